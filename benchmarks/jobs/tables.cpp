// Reading a table of numbers, and what pruning gains on the concrete table.

#include <neurite/fit.hpp>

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

/// An iteration is one row of a batch.
void pruning(benchmark::State& state) {
    static const auto table = nn::read_csv(EXAMPLE_DATA "/concrete.csv");
    static const std::array models{nn::fit(table, "compressive_strength"),
                                   nn::fit(table, "compressive_strength", {.prune = true})};
    const auto& model = models.at(static_cast<std::size_t>(state.range(0)));
    const nn::matrix<float> rows = nn::scaling::standard(model.samples(table)).apply(model.samples(table));
    while (state.KeepRunningBatch(static_cast<benchmark::IterationCount>(table.rows()))) {
        benchmark::DoNotOptimize(model.net().predict(rows).data());
    }
    state.counters["units"] = static_cast<double>(model.net().widths()[1]);
    state.counters["error"] = model.record().errors[0].network.typical;
}
BENCHMARK(pruning)->Name("pruning/concrete")->Arg(0)->Arg(1);

} // namespace
