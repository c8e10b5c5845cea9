#pragma once

// What is timed, and how a library enters.

#include <benchmark/benchmark.h>

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace contest {

inline constexpr std::size_t rows = 4096;
inline constexpr double rate = 1e-5; // Small, so that the weights keep their size however long the timing takes.
inline constexpr double momentum = 0.9;

/// Tanh hidden layers and a linear last one, with row-major rows. The weights are in neurite's order.
template <class T>
struct problem {
    std::vector<std::size_t> widths;
    std::vector<T> weights;
    std::vector<T> inputs;
    std::vector<T> targets;
};

/// One library's ways through all the rows. Those that it lacks are left empty.
template <class T>
struct entry {
    std::string name;
    /// Each returns the outputs, row by row.
    std::function<std::span<const T>()> one_sample{};
    std::function<std::span<const T>()> latency{};
    std::function<std::span<const T>()> batch{};
    /// Returns the mean squared error.
    std::function<double()> gradient{};
    std::function<void()> row_by_row{};
    /// The latest gradient and the present weights, for checking.
    std::function<std::vector<T>()> read_gradient{};
    std::function<std::vector<T>()> read_weights{};
};

template <class T>
using entries = std::vector<entry<T>>;

/// Sets an entry's one-sample tasks from `predict(x, y)`. No call may share work with the next, and for the latency
/// each one's address waits for the last one's output.
template <class T, class Predict>
void enter_one_sample(entry<T>& into, const problem<T>& task, const Predict& predict) {
    const auto pass = [&task, predict]<bool Chained>(std::bool_constant<Chained>) {
        return [&task, predict, outputs = std::vector<T>(task.targets.size())]() mutable {
            const std::size_t in = task.widths.front();
            const std::size_t out = task.widths.back();
            const T* x = task.inputs.data();
            T* const end = outputs.data() + outputs.size();
            for (T* y = outputs.data(); y != end; y += out, x += in) {
                predict(x, y);
                if constexpr (Chained) {
                    x += static_cast<std::ptrdiff_t>(y[0] * T(1e-9));
                }
                benchmark::ClobberMemory();
            }
            return std::span<const T>{outputs};
        };
    };
    into.one_sample = pass(std::false_type{});
    into.latency = pass(std::true_type{});
}

/// Sets an entry's row-by-row task from `update(x, t)`.
template <class T, class Update>
void enter_row_by_row(entry<T>& into, const problem<T>& task, const Update& update) {
    into.row_by_row = [&task, update] {
        for (std::size_t row = 0; row < rows; ++row) {
            update(&task.inputs[row * task.widths.front()], &task.targets[row * task.widths.back()]);
        }
    };
}

/// Calls `f.template operator()<Widths...>()` for the one of the four shapes that has these widths.
template <class F>
auto with_static_widths(const std::vector<std::size_t>& widths, F f) {
    switch (widths.front()) {
    case 8: return f.template operator()<8, 5, 1>();
    case 16: return f.template operator()<16, 32, 32, 4>();
    case 64: return f.template operator()<64, 128, 128, 10>();
    default: return f.template operator()<784, 128, 10>();
    }
}

/// The scalar of this program.
using real = CONTEST_SCALAR;

entries<real> neurite_static(const problem<real>& task);
entries<real> neurite_dynamic(const problem<real>& task);
entries<real> eigen(const problem<real>& task);
entries<real> fann(const problem<real>& task);
entries<real> onnx_runtime(const problem<real>& task);

/// Registers the timings of models and graphs.
void time_models();

} // namespace contest
