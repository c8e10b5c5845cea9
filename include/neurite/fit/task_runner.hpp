#pragma once

#include <neurite/base/executor.hpp>

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <limits>
#include <vector>

namespace neurite::detail::fitting {

/// Calls `task(k)` for each k below a count, in any order and perhaps side by side.
using task_runner = std::function<void(std::size_t count, const std::function<void(std::size_t)>& task)>;

/// Each of an executor's workers takes the next task when it is free. If some throw, the first of them is rethrown.
template <executor Executor>
task_runner runner_on(const Executor& executor) {
    return [&executor](std::size_t count, const std::function<void(std::size_t)>& task) {
        if (count == 0) {
            return;
        }
        std::atomic<std::size_t> next{0};
        std::vector<std::exception_ptr> failures(count);
        const auto work = [&](std::size_t /*worker*/, std::size_t /*chunk*/) {
            for (std::size_t k = next++; k < count; k = next++) {
                try {
                    task(k);
                } catch (...) {
                    failures[k] = std::current_exception();
                }
            }
        };
        constexpr std::size_t much_work = (std::numeric_limits<std::size_t>::max)();
        const std::size_t workers = executor.workers(count, much_work);
        executor.run(workers, workers, work, [](std::size_t /*worker*/) {});
        for (const std::exception_ptr& failure : failures) {
            if (failure) {
                std::rethrow_exception(failure);
            }
        }
    };
}

} // namespace neurite::detail::fitting
