#pragma once

#include <neurite/base/executor.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/network/tile_pass.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace neurite::detail {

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

} // namespace neurite::detail
