// One sample of a 16-32-32-4 network from an ONNX file: in ONNX Runtime, as a graph, and as its static type.

#include <neurite/onnx.hpp>

#include <benchmark/benchmark.h>
#include <onnxruntime_cxx_api.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>

namespace {

namespace nn = neurite;

constexpr std::size_t inputs = 16;
constexpr std::size_t outputs = 4;
using net_t = nn::network<float, nn::input<inputs>, nn::dense<32, nn::act::tanh>, nn::dense<32, nn::act::tanh>,
                          nn::dense<outputs>>;

const std::string file = nn::to_onnx(net_t{nn::seed{1}});

std::array<float, inputs> sample() {
    std::array<float, inputs> x{};
    for (std::size_t k = 0; k < inputs; ++k) {
        x[k] = std::sin(static_cast<float>(k));
    }
    return x;
}

/// The runtime at its best: every optimisation, one thread, and tensors that are made once.
void in_onnx_runtime(benchmark::State& state, bool bound) {
    const Ort::Env environment;
    Ort::SessionOptions options;
    options.SetIntraOpNumThreads(1).SetInterOpNumThreads(1).SetGraphOptimizationLevel(ORT_ENABLE_ALL);
    Ort::Session session{environment, file.data(), file.size(), options};

    std::array<float, inputs> x = sample();
    std::array<float, outputs> y{};
    const auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
    const auto tensor_of = [&](auto& numbers) {
        const std::array<std::int64_t, 2> shape{1, static_cast<std::int64_t>(numbers.size())};
        return Ort::Value::CreateTensor<float>(memory, numbers.data(), numbers.size(), shape.data(), shape.size());
    };
    const Ort::Value in = tensor_of(x);
    Ort::Value out = tensor_of(y);
    const char* const in_name = "input";
    const char* const out_name = "output";
    Ort::IoBinding binding{session};
    binding.BindInput(in_name, in);
    binding.BindOutput(out_name, out);
    const Ort::RunOptions plain;
    while (state.KeepRunning()) {
        bound ? session.Run(plain, binding) : session.Run(plain, &in_name, &in, 1, &out_name, &out, 1);
    }

    const auto ours = nn::from_onnx(file)(x);
    for (std::size_t j = 0; j < outputs; ++j) {
        if (!(std::abs(ours[j] - y[j]) < 1e-5)) {
            state.SkipWithError("the outputs differ");
        }
    }
}

void as_graph(benchmark::State& state) {
    const nn::graph imported = nn::from_onnx(file);
    std::array<float, inputs> x = sample();
    std::array<double, outputs> y{};
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(x);
        imported(x, y);
        benchmark::DoNotOptimize(y);
    }
}

void as_static_type(benchmark::State& state) {
    net_t typed{nn::from_onnx(file)};
    std::array<float, inputs> x = sample();
    benchmark::DoNotOptimize(typed.data());
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(x);
        auto y = typed(x);
        benchmark::DoNotOptimize(y);
    }
}

} // namespace

BENCHMARK_CAPTURE(in_onnx_runtime, run, false);
BENCHMARK_CAPTURE(in_onnx_runtime, binding, true);
BENCHMARK(as_graph);
BENCHMARK(as_static_type);
