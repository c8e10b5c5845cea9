// Training and prediction as the rows grow, on one thread and on two.

#include "../friedman.hpp"

#include <neurite/openmp.hpp>

#include <benchmark/benchmark.h>

#include <malloc.h>

namespace {

namespace nn = neurite;
using net_t = nn::network<float, nn::input<10>, nn::dense<32, nn::act::tanh>, nn::dense<1>>;

double heap_bytes() { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd); }

/// Fifty epochs, each of one gradient.
template <nn::executor Executor>
void training(benchmark::State& state, Executor executor) {
    const friedman data{static_cast<std::size_t>(state.range(0))};
    const auto packed = static_cast<double>((data.inputs.size() + data.targets.size()) * sizeof(float));
    const double before = heap_bytes();
    const auto measure = [&](const nn::progress& now) {
        if (now.reason && state.counters.empty()) {
            state.counters["bytes"] = heap_bytes() - before - packed;
        }
    };
    while (state.KeepRunning()) {
        net_t net;
        nn::train(net, data.inputs, data.targets, nn::rprop{}, {.epochs = 50, .callback = measure}, executor);
    }
}

template <nn::executor Executor>
void prediction(benchmark::State& state, Executor executor) {
    const friedman data{static_cast<std::size_t>(state.range(0))};
    const net_t net;
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(net.predict(data.inputs, executor).data());
    }
}

void sizes(benchmark::internal::Benchmark* each) {
    each->Arg(100)->Arg(2000)->Arg(100'000)->Arg(1'000'000)->UseRealTime();
}

BENCHMARK_CAPTURE(training, serial, nn::serial{})->Apply(sizes);
BENCHMARK_CAPTURE(training, openmp, nn::openmp{2})->Apply(sizes);
BENCHMARK_CAPTURE(prediction, serial, nn::serial{})->Apply(sizes);
BENCHMARK_CAPTURE(prediction, openmp, nn::openmp{2})->Apply(sizes);

} // namespace
