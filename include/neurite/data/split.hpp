#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>
#include <neurite/tensor/plain.hpp>
#include <neurite/tensor/rows.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>

namespace neurite {

/// Rows to train on, and rows held out.
template <scalar T, detail::result_family Results = NEURITE_RESULTS(T)>
struct data_split {
    typename Results::template matrix<T> inputs;
    typename Results::template matrix<T> targets;
    typename Results::template matrix<T> held_inputs;
    typename Results::template matrix<T> held_targets;
};

namespace detail::inline NEURITE_TARGET {

template <scalar T, result_family Results = NEURITE_RESULTS(T)>
auto take_rows(const rows_view<T>& from, std::span<const std::size_t> which) {
    auto taken = Results::template make_matrix<T>(which.size(), from.columns);
    for (std::size_t k = 0; k < which.size(); ++k) {
        std::copy_n(from[which[k]], from.columns, taken.data() + (k * from.columns));
    }
    return taken;
}

template <result_family Results, rows_argument X, rows_argument Y,
          scalar T = std::common_type_t<real_of<X>, real_of<Y>>>
data_split<T, Results> split_rows(const X& inputs, const Y& targets, double fraction, std::optional<seed> shuffle) {
    const rows<T> x{inputs, "the inputs"};
    const rows<T> t{targets, "the targets"};
    require_same_rows(x.count, t.count);
    require_fraction(fraction, "the fraction to hold out");
    const auto held = static_cast<std::size_t>(std::round(fraction * static_cast<double>(x.count)));
    require(held > 0 && held < x.count, "holding out ", fraction, " of ", x.count, " rows leaves one part empty");
    auto order = indices(x.count);
    if (shuffle) {
        generator{*shuffle}.shuffle(order);
    }
    const auto first = std::span{order}.first(x.count - held);
    const auto last = std::span{order}.last(held);
    return {take_rows<T, Results>(x, first), take_rows<T, Results>(t, first), take_rows<T, Results>(x, last),
            take_rows<T, Results>(t, last)};
}

} // namespace detail::inline NEURITE_TARGET

inline namespace NEURITE_TARGET {

/// Holds out a random fraction of the rows.
/// @throws error if the inputs and the targets differ in their rows, or a part would be empty.
template <rows_argument X, rows_argument Y, detail::result_family Results = NEURITE_RESULTS(X)>
auto split(const X& inputs, const Y& targets, double fraction, seed start = {}) {
    return detail::split_rows<Results>(inputs, targets, fraction, start);
}

/// Holds out the last rows, as a series in time needs.
/// @throws error as `split` does.
template <rows_argument X, rows_argument Y, detail::result_family Results = NEURITE_RESULTS(X)>
auto split_in_order(const X& inputs, const Y& targets, double fraction) {
    return detail::split_rows<Results>(inputs, targets, fraction, std::nullopt);
}

} // namespace NEURITE_TARGET
} // namespace neurite
