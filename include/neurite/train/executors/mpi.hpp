#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/executor.hpp>

#include <concepts>
#include <cstddef>
#include <span>

#if !__has_include(<mpi.h>)
#error "neurite: install MPI (libopenmpi-dev, or openmpi from conda-forge) and link the CMake target neurite::mpi"
#endif

#include <mpi.h>

namespace neurite {

/// Sums over the rows of every process in a communicator. All of them call `train` with the same trainer, each with its
/// own rows or with none. They start from the first one's weights and end with the same weights.
/// @pre With a `Local` executor that has threads, MPI was started with MPI_THREAD_FUNNELED or more.
template <executor Local = serial>
struct mpi {
    MPI_Comm communicator = MPI_COMM_WORLD;
    /// How each process works through its own rows.
    Local local{};

    [[nodiscard]] std::size_t workers(std::size_t chunks, std::size_t products) const {
        return local.workers(chunks, products);
    }

    template <std::invocable<std::size_t, std::size_t> Compute, std::invocable<std::size_t> Collect>
    void run(std::size_t workers, std::size_t chunks, Compute compute, Collect collect) const {
        local.run(workers, chunks, compute, collect);
    }

    /// The place of this process among them, from 0.
    [[nodiscard]] std::size_t rank() const {
        require_running();
        int place = 0;
        check(MPI_Comm_rank(communicator, &place));
        return static_cast<std::size_t>(place);
    }

    /// MPI_Allreduce need not give every process the same bits, so one adds up and tells the others.
    template <std::floating_point T>
    void sum(std::span<T> numbers) const {
        const bool first = rank() == 0;
        check(MPI_Reduce(first ? MPI_IN_PLACE : numbers.data(), first ? numbers.data() : nullptr,
                         static_cast<int>(numbers.size()), type_of<T>(), MPI_SUM, 0, communicator));
        share(numbers);
    }

    template <std::floating_point T>
    void share(std::span<T> numbers) const {
        require_running();
        check(MPI_Bcast(numbers.data(), static_cast<int>(numbers.size()), type_of<T>(), 0, communicator));
    }

private:
    template <std::floating_point T>
    static MPI_Datatype type_of() {
        if constexpr (std::same_as<T, float>) {
            return MPI_FLOAT;
        } else {
            return std::same_as<T, double> ? MPI_DOUBLE : MPI_LONG_DOUBLE;
        }
    }

    static void require_running() {
        int started = 0;
        int ended = 0;
        check(MPI_Initialized(&started));
        check(MPI_Finalized(&ended));
        detail::require(started != 0 && ended == 0, "train with nn::mpi between MPI_Init and MPI_Finalize");
        if constexpr (!std::same_as<Local, serial>) {
            int level = MPI_THREAD_SINGLE;
            int is_main = 0;
            check(MPI_Query_thread(&level));
            check(MPI_Is_thread_main(&is_main));
            detail::require(level > MPI_THREAD_FUNNELED || (level == MPI_THREAD_FUNNELED && is_main != 0),
                            "for threads within a rank, start MPI by MPI_Init_thread with MPI_THREAD_FUNNELED, and "
                            "train on the thread that did so");
        }
    }

    static void check(int status) { detail::require(status == MPI_SUCCESS, "MPI failed with the code ", status); }
};

} // namespace neurite
