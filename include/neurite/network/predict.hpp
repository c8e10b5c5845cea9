#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/network/plain_pass.hpp>
#include <neurite/network/sample_pass.hpp>
#include <neurite/network/shallow_pass.hpp>
#include <neurite/network/tile_pass.hpp>
#include <neurite/tensor/rows.hpp>
#include <neurite/tensor/sample.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <type_traits>
#include <vector>

namespace neurite::detail {

/// Rows in an array that may be written to.
template <class Room>
concept writable_rows = rows_like<std::remove_cvref_t<Room>> && requires(Room& room) {
    requires !std::is_const_v<std::remove_pointer_t<decltype(std::data(room))>>;
};

inline namespace NEURITE_TARGET {

/// Apart from `predict_sample`, so that one kernel serves every type of sample.
template <class Pass, scalar T>
NEURITE_INLINE void forward_sample(const Pass& memory, const T* w, const T* x) {
    memory.run([=](auto pass) NEURITE_LAMBDA { pass.template forward<false>(w, x); });
}

template <class Architecture>
constexpr bool takes_plain_loops() {
    if constexpr (NEURITE_PLAIN_LOOPS == 1 && Architecture::is_static) {
        using T = typename Architecture::value_type;
        return machine_float<T> &&
               sample_pass<Architecture>::forward_size(Architecture{}) <= most_static_stack / sizeof(T);
    } else {
        return false;
    }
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
    if constexpr (takes_plain_loops<Architecture>()) {
        T spare[Architecture::declared[0]];
        plain_pass<Architecture>(w, read_sample(x, sizeof spare / sizeof(T), spare, "a sample"), y);
    } else {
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
}

/// A network whose parameters are converted to numbers of another type.
template <class Architecture, scalar U>
struct in_other_numbers {
    typename Architecture::template with_scalar<U> shape;
    buffer<U> parameters;

    in_other_numbers(const Architecture& original, const typename Architecture::value_type* w)
        : shape{original.widths()}, parameters{original.size() + padding} {
        for (std::size_t k = 0; k < original.size(); ++k) {
            parameters[k] = number_cast<U>(w[k]);
        }
    }
};

/// The outputs for one sample. Numbers that carry more than T does are computed in their own type.
template <result_family Results, class Architecture, scalar T, sample S>
NEURITE_INLINE auto outputs_in(const Architecture& shape, const T* w, const S& x) {
    using given = sample_element<S>;
    if constexpr (Architecture::is_static && richer_than<given, T> && scalar<given>) {
        static_cast<void>(fits<S, Architecture::declared[0]>::value);
        std::array<given, Architecture::declared[0]> spare{};
        std::array<given, Architecture::declared_outputs> y{};
        plain_pass<Architecture>(w, read_sample(x, spare.size(), spare.data(), "a sample"), y.data());
        return y;
    } else if constexpr (richer_than<given, T> && scalar<given>) {
        const in_other_numbers<Architecture, given> net{shape, w};
        auto y = plain_results::make_vector<given, Architecture::declared_outputs>(shape.outputs());
        predict_sample(net.shape, net.parameters.data(), x, y.data());
        return y;
    } else {
        auto y = Results::template make_vector<T, Architecture::declared_outputs>(shape.outputs());
        predict_sample(shape, w, x, y.data());
        return y;
    }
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
            pass.forward_from_rows(w, x[row], x.count - row);
            pass.write_outputs(y + (row * shape.outputs()), end - row); // What lies past `end` is another thread's.
        }
    };
    executor.run(workers, chunks.count(), compute, [](std::size_t /*worker*/) {});
}

/// The stack that `predict_into` lends to a tile pass: what static widths need, up to a limit.
template <class Architecture>
inline constexpr std::size_t tile_stack = [] {
    constexpr std::size_t most = most_static_stack / sizeof(typename Architecture::value_type);
    if constexpr (Architecture::is_static) {
        return tile_pass<Architecture>::forward_size(Architecture{}) <= most
                   ? tile_pass<Architecture>::forward_size(Architecture{})
                   : 0;
    } else {
        return most;
    }
}();

/// Predicts rows of any kind, a tile at a time in the memory given.
template <class Architecture, scalar T, rows_argument E>
void predict_by_tiles(const Architecture& shape, const T* w, const E& samples, std::size_t count, T* y, T* memory) {
    constexpr std::size_t rows = kernel::tile_rows;
    const std::array<std::size_t, 2> size{count, shape.inputs()};
    tile_pass<Architecture, std::span<T>> pass{shape, memory};
    const auto write = [&](std::size_t first) { pass.write_outputs(y + (first * shape.outputs()), count - first); };
    if (const T* const x = own_rows<T>(samples, size)) {
        for (std::size_t row = 0; row < count; row += rows) {
            pass.forward_from_rows(w, x + (row * shape.inputs()), count - row);
            write(row);
        }
        return;
    }
    T* const tile = pass.inputs();
    std::fill_n(tile, shape.inputs() * rows, T(0.0));
    for_each_element(samples, size, [&, row = std::size_t{0}, column = std::size_t{0}](const auto& value) mutable {
        tile[(column * rows) + (row % rows)] = converted<T>(value);
        if (++column == shape.inputs()) {
            column = 0;
            ++row;
            if (row % rows == 0 || row == count) {
                pass.template forward<false>(w, tile);
                write((row - 1) / rows * rows);
            }
        }
    });
}

/// The same a sample at a time, for a network whose tiles the stack cannot hold.
template <class Architecture, scalar T, rows_argument E>
void predict_by_samples(const Architecture& shape, const T* w, const E& samples, std::size_t count, T* y) {
    with_sample_pass<false>(shape, [&](auto memory) {
        for_each_element(samples, {count, shape.inputs()}, [&, column = std::size_t{0}](const auto& value) mutable {
            memory.input()[column] = converted<T>(value);
            if (++column == shape.inputs()) {
                column = 0;
                forward_sample(memory, w, static_cast<const T*>(memory.input()));
                y = std::copy_n(memory.output(), std::size_t{shape.outputs()}, y);
            }
        });
    });
}

/// Writes a row of outputs for each of some rows, with no memory but the stack.
template <class Architecture, scalar T, rows_argument E, writable_rows Room>
void predict_into(const Architecture& shape, const T* w, const E& samples, Room& room) {
    static_assert(std::same_as<element_of<std::remove_const_t<Room>>, T>,
                  "neurite: give room for the outputs in the network's own scalar");
    const auto [count, columns] = shape_of(samples, "the inputs");
    rows_view<T>{nullptr, count, count == 0 ? shape.inputs() : columns}.require_columns(shape.inputs(), "the inputs");
    const auto given = shape_of(room, "the outputs");
    const std::size_t size = count * shape.outputs();
    require(given[0] * given[1] == size && (given[1] <= 1 || given[1] == shape.outputs()),
            "the room for the outputs must be ", count, " × ", std::size_t{shape.outputs()}, " values, but it is ",
            given[0], " × ", given[1]);
    if (count == 0) {
        return;
    }
    T* const y = const_cast<T*>(own_rows<T>(room, given)); // `writable_rows` says that it is not const.
    require(y != nullptr, "the room for the outputs must be one array, row by row");
    const T* const x = own_rows<T>(samples, {count, columns});
    require(x == nullptr || !(std::less{}(x, static_cast<const T*>(y + size)) &&
                              std::less{}(static_cast<const T*>(y), x + (count * columns))),
            "the room for the outputs must lie apart from the inputs");
    if constexpr (tile_stack<Architecture> > 0) {
        if (tile_pass<Architecture>::forward_size(shape) <= tile_stack<Architecture>) {
            alignas(alignment) std::array<T, tile_stack<Architecture>> memory;
            predict_by_tiles(shape, w, samples, count, y, memory.data());
            return;
        }
    }
    if constexpr (tile_stack<Architecture> == 0 || !Architecture::is_static) {
        predict_by_samples(shape, w, samples, count, y);
    }
}

} // namespace NEURITE_TARGET
} // namespace neurite::detail
