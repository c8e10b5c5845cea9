// The jobs that peers/kohonen.R and peers/rbf.py do too.

#include <neurite/classic.hpp>
#include <neurite/table/csv/read.hpp>

#include <benchmark/benchmark.h>

#include <cstdlib>

namespace {

namespace nn = neurite;

/// A 20 × 20 map of the standardised measurements of white wines.
template <nn::map_rule Rule>
void map(benchmark::State& state, Rule rule) {
    const char* const folder = std::getenv("NEURITE_DATA");
    if (folder == nullptr) {
        state.SkipWithError("NEURITE_DATA is not set");
        return;
    }
    const auto all = nn::read_csv(std::filesystem::path{folder} / "tables/winequality-white.csv").numbers();
    const nn::matrix<float> raw = xt::view(all, xt::all(), xt::range(0, 11));
    const auto wines = nn::scaling::standard(raw).apply(raw);
    while (state.KeepRunning()) {
        nn::kohonen_map<float, 11> grid{20, 20};
        state.counters["error"] = nn::train(grid, wines, rule).loss;
    }
}
BENCHMARK_CAPTURE(map, batch, nn::batch_map{})->Arg(20);
BENCHMARK_CAPTURE(map, online, nn::online_map{})->Arg(20);

/// Predicts 10,000 points in three dimensions, in double.
void rbf(benchmark::State& state) {
    nn::generator random;
    const auto draw = [&](std::size_t rows, std::size_t columns) {
        auto all = nn::matrix<double>::from_shape({rows, columns});
        std::ranges::generate(all.storage(), [&] { return random.uniform(-1, 1); });
        return all;
    };
    const auto centres = static_cast<std::size_t>(state.range(0));
    const auto net = nn::fit_rbf(draw(centres, 3), draw(centres, 1), nn::exact_interpolation{}, {.spread = 0.3}).net;
    const auto points = draw(10'000, 3);
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(net.predict(points).data());
    }
}
BENCHMARK(rbf)->Name("rbf/prediction")->Arg(500);

} // namespace
