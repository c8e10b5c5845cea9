#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <exception>
#include <span>

namespace neurite {

/// The place where sums over rows are computed: this thread, several threads, or several processes.
template <class E>
concept executor = requires { requires std::copy_constructible<E>; } &&
                   requires(const E e, std::size_t count, std::span<double> numbers,
                            void (*compute)(std::size_t, std::size_t), void (*collect)(std::size_t)) {
                       { e.workers(count, count) } -> std::same_as<std::size_t>;
                       e.run(count, count, compute, collect);
                       e.sum(numbers);
                       e.share(numbers);
                   };

/// Runs everything on the calling thread.
struct serial {
    /// How many workers to use on `chunks` pieces of work that take `products` multiplications in all.
    [[nodiscard]] static std::size_t workers(std::size_t /*chunks*/, std::size_t /*products*/) { return 1; }

    /// Calls `compute(worker, chunk)` for each chunk, and then `collect(worker)`, one at a time in the chunks' order.
    template <std::invocable<std::size_t, std::size_t> Compute, std::invocable<std::size_t> Collect>
    static void run(std::size_t /*workers*/, std::size_t chunks, Compute compute, Collect collect) {
        for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
            compute(0, chunk);
            collect(0);
        }
    }

    /// Replaces the numbers by their sums over all processes, the same to the bit in each.
    template <scalar T>
    static void sum(std::span<T> /*numbers*/) {}

    /// Replaces the numbers by those of the first process.
    template <scalar T>
    static void share(std::span<T> /*numbers*/) {}
};

namespace detail {

inline namespace NEURITE_TARGET {

/// The sum of one number from each process.
template <executor Executor>
double total(const Executor& executor, double number) {
    executor.sum(std::span<double>{&number, 1});
    return number;
}

/// Runs `f` in every process. If it throws in any, this throws in all, so that none is left waiting for the others.
template <executor Executor, std::invocable F>
void together([[maybe_unused]] const Executor& executor, F f) {
#ifdef NEURITE_EXCEPTIONS
    if constexpr (!std::same_as<Executor, serial>) {
        std::exception_ptr failure;
        try {
            f();
        } catch (...) {
            failure = std::current_exception();
        }
        const double failures = total(executor, failure ? 1 : 0);
        if (failure) {
            std::rethrow_exception(failure);
        }
        require(failures == 0, "another process met an error, so training has ended in all of them");
        return;
    }
#endif
    f();
}

} // namespace NEURITE_TARGET

/// Cuts tiles into runs that are summed apart. The cut depends on their number alone, so threads change no bit.
class chunking {
public:
    explicit chunking(std::size_t tiles, std::size_t least_tiles = usual_tiles)
        : m_tiles{tiles}, m_count{std::min<std::size_t>(most, (tiles + least_tiles - 1) / least_tiles)} {}

    [[nodiscard]] std::size_t count() const { return m_count; }
    [[nodiscard]] std::size_t first(std::size_t chunk) const { return m_tiles * chunk / m_count; }

private:
    static constexpr std::size_t most = 64;
    static constexpr std::size_t usual_tiles = 16; // Enough work to hide the cost of adding up a chunk.

    std::size_t m_tiles;
    std::size_t m_count;
};

} // namespace detail
} // namespace neurite
