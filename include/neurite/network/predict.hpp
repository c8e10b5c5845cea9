#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/network/sample_pass.hpp>
#include <neurite/network/shallow_pass.hpp>
#include <neurite/network/tile_pass.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>
#include <vector>

namespace neurite::detail::inline NEURITE_TARGET {

/// Apart from `predict_sample`, so that one kernel serves every type of sample.
template <class Pass, scalar T>
NEURITE_INLINE void forward_sample(const Pass& memory, const T* w, const T* x) {
    memory.run([=](auto pass) NEURITE_LAMBDA { pass.template forward<false>(w, x); });
}

/// Writes the outputs for one sample.
template <class Architecture, scalar T, sample S>
NEURITE_FLAT NEURITE_INLINE void predict_sample(const Architecture& shape, const T* w, const S& x, T* y) {
    static_cast<void>(fits<S, Architecture::declared[0]>::value);
    if constexpr (!Architecture::is_static && shallow<Architecture> && simd_vector<simd::widest<T>>) {
        const std::size_t units = shape.template width<1>();
        if (is_small_and_shallow(shape.inputs(), units, shape.outputs())) {
            std::array<T, most_shallow_inputs> spare;
            const T* const at = read_sample(x, shape.inputs(), spare.data(), "a sample");
            *y = simd::with_widest<T>(simd::current_level(), [&]<pack V>(std::type_identity<V>) NEURITE_LAMBDA {
                return shallow_pass<typename Architecture::template activation_at<0>, V>(w, at, shape.inputs(), units);
            });
            return;
        }
    }
    with_sample_pass<false>(shape, [&](auto memory) NEURITE_LAMBDA {
        const T* const at = read_sample(x, shape.inputs(), memory.input(), "a sample");
        forward_sample(memory, w, at);
        if (shape.outputs() == 1) { // For a dynamic width, copy_n is a call.
            *y = *memory.output();
        } else {
            std::copy_n(memory.output(), std::size_t{shape.outputs()}, y);
        }
    });
}

/// Writes a row of outputs for each row of x.
template <class Architecture, scalar T, executor Executor>
void predict_rows(const Architecture& shape, const T* w, const rows_view<T>& x, T* y, const Executor& executor) {
    const chunking chunks{kernel::tiles_in(x.count)};
    const std::size_t workers = executor.workers(chunks.count(), x.count * shape.size());
    std::vector<tile_pass<Architecture>> passes;
    passes.reserve(workers);
    while (passes.size() < workers) {
        passes.emplace_back(shape, pass_kind::forward);
    }
    const auto compute = [&](std::size_t worker, std::size_t chunk) {
        auto& pass = passes[worker];
        const std::size_t end = std::min<std::size_t>(x.count, chunks.first(chunk + 1) * kernel::tile_rows);
        for (std::size_t row = chunks.first(chunk) * kernel::tile_rows; row < end; row += kernel::tile_rows) {
            pass.template forward<false>(w, pass.read_inputs(x[row], x.count - row));
            pass.write_outputs(y + (row * shape.outputs()), end - row); // What lies past `end` is another thread's.
        }
    };
    executor.run(workers, chunks.count(), compute, [](std::size_t /*worker*/) {});
}

} // namespace neurite::detail::inline NEURITE_TARGET
