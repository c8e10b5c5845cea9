#pragma once

#include <neurite/core.hpp>

#include <benchmark/benchmark.h>

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace routes {

namespace nn = neurite;

inline constexpr std::size_t rows = 1024;

using tanh32 = nn::dense<32, nn::act::tanh>;
using small = nn::network<float, nn::input<8>, nn::dense<5, nn::act::tanh>, nn::dense<1>>;
using medium = nn::network<float, nn::input<16>, tanh32, tanh32, nn::dense<4>>;

/// Uniform in [-1, 1).
inline std::vector<float> draw(std::size_t count) {
    nn::generator random;
    std::vector<float> all(count);
    for (float& each : all) {
        each = static_cast<float>(random.uniform(-1, 1));
    }
    return all;
}

/// Times a pass over all the rows, under the name SHAPE/TASK/ENTRY.
template <class Pass>
void time_pass(const std::string& name, Pass pass) {
    benchmark::RegisterBenchmark(name.c_str(), [pass = std::move(pass)](benchmark::State& state) mutable {
        while (state.KeepRunningBatch(rows)) {
            pass();
            benchmark::ClobberMemory();
        }
    });
}

/// A pass of `predict(x, y)` over rows of these widths.
template <class Predict>
auto one_at_a_time(std::size_t inputs, std::size_t outputs, Predict predict) {
    return [=, x = draw(rows * inputs), y = std::vector<float>(rows * outputs)]() mutable {
        const float* from = x.data();
        float* to = y.data();
        for (std::size_t row = 0; row < rows; ++row, from += inputs, to += outputs) {
            predict(from, to);
            benchmark::ClobberMemory();
        }
    };
}

/// Each file has its own, compiled with its own flags.
template <nn::any_network Net>
static auto one_sample(const Net& net) {
    constexpr std::size_t in = Net::static_inputs;
    constexpr std::size_t out = Net::static_outputs;
    return one_at_a_time(in, out, [net](const float* x, float* y) { net(std::span{x, in}, std::span{y, out}); });
}

/// Registers the timings of the file that is built at -O0.
void time_unoptimised();

} // namespace routes
