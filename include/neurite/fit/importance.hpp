#pragma once

// Which inputs matter, and how.

#include <neurite/base/random.hpp>
#include <neurite/data/split.hpp>
#include <neurite/fit/dataset.hpp>
#include <neurite/fit/model.hpp>
#include <neurite/fit/record.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

namespace neurite {
namespace detail {

/// Adds, for each column, how much the sum of the squared errors rises when its inputs are shuffled among the rows.
template <scalar T, std::invocable<const matrix<T>&> Error>
void add_rises(std::vector<double>& rises, const encoding& columns, const matrix<T>& x, std::size_t rounds,
               generator& random, Error error) {
    const double base = error(x);
    matrix<T> shuffled = x;
    auto order = indices(x.shape()[0]);
    for (std::size_t k = 0, at = 0; k < columns.size(); at += columns[k++].width()) {
        const auto place = [&](auto source_of) {
            for (std::size_t row = 0; row < order.size(); ++row) {
                std::copy_n(&x(source_of(row), at), columns[k].width(), &shuffled(row, at));
            }
        };
        for (std::size_t round = 0; round < rounds; ++round) {
            random.shuffle(order);
            place([&](std::size_t row) { return order[row]; });
            rises[k] += (error(shuffled) - base) / static_cast<double>(rounds);
        }
        place(std::identity{});
    }
}

inline std::vector<input_share> shares_from(const encoding& columns, std::vector<double> rises) {
    std::ranges::replace_if(rises, [](double rise) { return rise < 0; }, 0.0);
    const double total = std::accumulate(rises.begin(), rises.end(), 0.0);
    std::vector<input_share> shares;
    for (std::size_t k = 0; k < columns.size(); ++k) {
        shares.push_back({columns[k].name, total > 0 ? rises[k] / total : 0});
    }
    return shares;
}

/// The sum of the squared errors of outputs, in standard units or in probabilities, against encoded targets.
template <scalar T>
double squared_errors(const target_columns& targets, const matrix<T>& y, const matrix<T>& t) {
    const matrix<double> outputs = targets.classifies() ? targets.decode(y) : to_matrix<double>(y, "the outputs");
    return std::transform_reduce(outputs.data(), outputs.data() + outputs.size(), t.data(), 0.0, std::plus{},
                                 [](double a, double b) { return (a - b) * (a - b); });
}

} // namespace detail

/// Permutation importance (Breiman 2001) of each column, on rows that the model did not train on.
template <any_network Net>
std::vector<input_share> importance(const model<Net>& fitted, const table& held_out, seed start = {}) {
    using T = typename Net::value_type;
    const table rows = held_out.take_rows(detail::rows_with(held_out, detail::places_of(held_out, fitted.targets())));
    detail::require(rows.rows() > 1, "importance needs at least two rows that have a target");
    const auto& targets = fitted.target_columns();
    const matrix<T> t = targets.template encode<T>(targets.read(rows));
    std::vector<double> rises(fitted.inputs());
    generator random{start};
    detail::add_rises(rises, fitted.columns(),
                      detail::encode_rows<T>(fitted.columns(), detail::rows_of(fitted.samples(rows))), 5, random,
                      [&](const matrix<T>& x) { return detail::squared_errors(targets, fitted.net().predict(x), t); });
    return detail::shares_from(fitted.columns(), rises);
}

/// The outputs as one column goes through its range or its categories, and the others stay at their typical values.
struct response_curve {
    input_column column;
    std::vector<double> values;
    matrix<double> outputs; ///< a row for each value
};

template <any_network Net>
std::vector<response_curve> response_curves(const model<Net>& fitted, std::size_t points = 41) {
    detail::require(points >= 2 && points <= 100'000, "a curve has from 2 to 100,000 points, not ", points);
    std::vector<double> sample(fitted.inputs());
    std::ranges::transform(fitted.columns(), sample.begin(), &input_column::typical);
    std::vector<response_curve> curves;
    for (const input_column& each : fitted.columns()) {
        const std::size_t count = each.categorical() ? each.width() : points;
        double& varied = sample[curves.size()];
        response_curve curve{each, {}, detail::make_matrix<double>(count, fitted.outputs())};
        for (std::size_t k = 0; k < count; ++k) {
            const auto step = static_cast<double>(k);
            varied = each.categorical() ? step : std::lerp(each.low, each.high, step / static_cast<double>(count - 1));
            curve.values.push_back(varied);
            std::copy_n(fitted(sample).data(), fitted.outputs(), &curve.outputs(k, 0));
        }
        varied = each.typical;
        curves.push_back(std::move(curve));
    }
    return curves;
}

} // namespace neurite
