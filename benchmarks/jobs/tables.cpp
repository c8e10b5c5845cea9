// Reading a table of numbers, and models of the concrete table: what pruning gains, and what a second core does.

#include <neurite/fit.hpp>
#include <neurite/openmp.hpp>

#include <benchmark/benchmark.h>

namespace {

namespace nn = neurite;

/// 100,000 rows of ten numbers with so many digits.
void reading(benchmark::State& state) {
    nn::generator random;
    std::string text = "a,b,c,d,e,f,g,h,i,j\n";
    for (int cell = 1; cell <= 1'000'000; ++cell) {
        text += nn::detail::digits(random.uniform(-100, 100), static_cast<int>(state.range(0)));
        text += cell % 10 == 0 ? '\n' : ',';
    }
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(nn::parse_csv(text).rows());
    }
    state.counters["bytes"] = static_cast<double>(text.size());
}
BENCHMARK(reading)->Name("reading/numbers")->Arg(3)->Arg(6)->Arg(16);

const nn::table& concrete() {
    static const auto table = nn::read_csv(EXAMPLE_DATA "/concrete.csv");
    return table;
}

/// An iteration is one sample, through `model<>`.
void pruning(benchmark::State& state) {
    static const std::array models{nn::fit(concrete(), "compressive_strength"),
                                   nn::fit(concrete(), "compressive_strength", {.prune = true})};
    const auto& model = models.at(static_cast<std::size_t>(state.range(0)));
    const nn::matrix<double> rows = model.samples(concrete());
    std::array<double, 1> y{};
    while (state.KeepRunningBatch(static_cast<benchmark::IterationCount>(concrete().rows()))) {
        for (std::size_t row = 0; row < concrete().rows(); ++row) {
            model(std::span{&rows(row, 0), model.inputs()}, y);
            benchmark::DoNotOptimize(y);
        }
    }
    state.counters["units"] = model.has_net() ? static_cast<double>(model.net().widths()[1]) : 0;
    state.counters["error"] = model.record().errors[0].network.typical;
}
BENCHMARK(pruning)->Name("pruning/concrete")->Arg(0)->Arg(1);

void fitting(benchmark::State& state) {
    const nn::openmp executor{.threads = static_cast<std::size_t>(state.range(0))};
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(nn::fit(concrete(), "compressive_strength", executor).inputs());
    }
}
BENCHMARK(fitting)->Name("fitting/concrete")->Arg(1)->Arg(2)->UseRealTime();

} // namespace
