#pragma once

// Where `fit_series` trains its candidates. Each is trained whole by one thread of one process, so neither changes a
// bit.

#include <neurite/base/error.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/fit/task_runner.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

namespace neurite::detail::series {

/// An executor without its type. It refers to that.
struct series_workers {
    fitting::task_runner run;
    std::size_t rank = 0;
    std::size_t processes = 1;
    /// Replaces numbers by their sums over the processes.
    std::function<void(std::span<double>)> sum;
    /// Runs a function in every process, and throws in all if it throws in any.
    std::function<void(const std::function<void()>&)> together;

    template <executor Executor>
    explicit series_workers(const Executor& executor)
        : run{fitting::runner_on(executor)}, sum{[&executor](std::span<double> numbers) { executor.sum(numbers); }},
          together{[&executor](const std::function<void()>& f) { detail::together(executor, std::cref(f)); }} {
        if constexpr (requires { executor.rank(); }) {
            rank = executor.rank();
            processes = static_cast<std::size_t>(total(executor, 1));
        }
    }

    /// Every process makes the same choices from its own arithmetic, so this is asked before each exchange. Those that
    /// have parted ways all meet here, and none is left waiting.
    /// @throws error in all of them, unless they give the same checksum.
    void require_same(double checksum, const char* otherwise) const {
        double first = rank == 0 ? checksum : 0;
        sum({&first, 1});
        double others = first == checksum ? 0 : 1;
        sum({&others, 1});
        require(others == 0, otherwise);
    }

    static constexpr const char* rounding_differs =
        "the processes round differently, so they cannot share one search: give fit_series processes on like "
        "processors, or set NEURITE_ISA and OPENBLAS_CORETYPE alike in all";
};

/// A sum that any bit of any of the numbers moves, whatever their sizes.
class checksum {
public:
    void add(double x) { m_bits = (m_bits ^ std::bit_cast<std::uint64_t>(x)) * prime; }
    [[nodiscard]] double value() const { return static_cast<double>((m_bits ^ (m_bits >> 32U)) & 0xffff'ffffU); }

private:
    static constexpr std::uint64_t prime = 0x100'0000'01b3; // Of FNV-1a.
    std::uint64_t m_bits = 1;
};

} // namespace neurite::detail::series
