#pragma once

#include <neurite/base/executor.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>

#ifndef _OPENMP
#error "neurite: link the CMake target neurite::openmp or compile with -fopenmp; Clang needs libomp-dev for it"
#endif

#include <omp.h>

namespace neurite {

/// Shares the chunks of rows among threads. They are added up in the same order as on one thread, so the results are
/// the same to the bit. Activations, layers and losses must not throw under it.
struct openmp {
    /// The most threads to use. 0 leaves it to OpenMP, and so to OMP_NUM_THREADS.
    std::size_t threads = 0;

    /// Small work stays on the calling thread, since waking another would cost more than it saves.
    [[nodiscard]] std::size_t workers(std::size_t chunks, std::size_t products) const {
        constexpr std::size_t least_products_each = 200'000;
        const std::size_t allowed = threads > 0 ? threads : static_cast<std::size_t>(omp_get_max_threads());
        return std::max<std::size_t>(1, std::min<std::size_t>({allowed, chunks, products / least_products_each}));
    }

    template <std::invocable<std::size_t, std::size_t> Compute, std::invocable<std::size_t> Collect>
    static void run(std::size_t workers, std::size_t chunks, Compute compute, Collect collect) {
        if (workers == 1) {
            serial::run(workers, chunks, compute, collect);
            return;
        }
        const auto end = static_cast<std::ptrdiff_t>(chunks); // OpenMP 2, which MSVC has, needs a signed index.
#pragma omp parallel for ordered schedule(static, 1) num_threads(static_cast<int>(workers))
        for (std::ptrdiff_t chunk = 0; chunk < end; ++chunk) {
            const auto worker = static_cast<std::size_t>(omp_get_thread_num());
            compute(worker, static_cast<std::size_t>(chunk));
#pragma omp ordered
            collect(worker);
        }
    }

    template <scalar T>
    static void sum(std::span<T> /*numbers*/) {}

    template <scalar T>
    static void share(std::span<T> /*numbers*/) {}
};

} // namespace neurite
