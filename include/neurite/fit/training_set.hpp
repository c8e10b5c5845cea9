#pragma once

#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/fit/directions.hpp>
#include <neurite/fit/head_loss.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/table/row_list.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace neurite::detail::fitting {

/// Encoded rows in a network's scalar. There are no weights if all rows count alike.
template <machine_float T>
struct examples {
    matrix<T> x;
    matrix<T> t;
    std::vector<double> weights{};

    [[nodiscard]] std::size_t count() const { return x.shape()[0]; }
    [[nodiscard]] std::size_t inputs() const { return x.shape()[1]; }
    [[nodiscard]] std::size_t outputs() const { return t.shape()[1]; }
    [[nodiscard]] double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }

    [[nodiscard]] bool has_gaps() const { return std::any_of(t.data(), t.data() + t.size(), is_absent); }

    /// Some of the rows, in any scalar.
    template <machine_float U>
    [[nodiscard]] examples<U> take(std::span<const std::size_t> which) const {
        examples<U> taken{make_matrix<U>(which.size(), inputs()), make_matrix<U>(which.size(), outputs())};
        const auto convert = [](T value) { return static_cast<U>(value); };
        for (std::size_t k = 0; k < which.size(); ++k) {
            const T* const own_x = rows_of(x)[which[k]];
            const T* const own_t = rows_of(t)[which[k]];
            std::transform(own_x, own_x + inputs(), taken.x.data() + (k * inputs()), convert);
            std::transform(own_t, own_t + outputs(), taken.t.data() + (k * outputs()), convert);
            if (!weights.empty()) {
                taken.weights.push_back(weights[which[k]]);
            }
        }
        return taken;
    }

    /// The rows that have every target.
    [[nodiscard]] examples complete() const {
        std::vector<std::size_t> kept;
        for (std::size_t row = 0; row < count(); ++row) {
            if (std::none_of(rows_of(t)[row], rows_of(t)[row + 1], is_absent)) {
                kept.push_back(row);
            }
        }
        return take<T>(kept);
    }
};

/// All the rows of a fit, encoded. The inputs may be sorted by what they hold, so that the order of a table's columns
/// has no say in the model.
struct training_set {
    graphs::encoding columns;
    head targets;
    examples<double> all;
    /// Where each input of the columns lies in `all.x`.
    std::vector<std::size_t> places;
    fitting::directions directions;

    /// The weights are brought to a mean of 1.
    training_set(graphs::encoding inputs, head outputs, const rows_view<double>& raw_x, const rows_view<double>& raw_t,
                 std::vector<double> weights, bool sorted)
        : columns{std::move(inputs)}, targets{std::move(outputs)},
          all{graphs::encode_rows<double>(columns, raw_x), encode_targets(targets, raw_t), std::move(weights)},
          places{indices(all.inputs())} {
        double mean = 0;
        for (const double weight : all.weights) {
            mean += weight / static_cast<double>(all.count());
        }
        for (double& weight : all.weights) {
            weight /= mean;
        }
        if (sorted) {
            sort_inputs();
        }
        directions = directions_of(columns, targets, places);
    }

    /// Other raw rows, encoded as these are.
    [[nodiscard]] matrix<double> encode(const rows_view<double>& raw) const {
        matrix<double> x = graphs::encode_rows<double>(columns, raw);
        move_to_places(x);
        return x;
    }

    /// Where the first input of each column that passes a test lies in `all.x`, and those of its cycles if wanted.
    [[nodiscard]] tables::row_list inputs_of(const std::function<bool(const input_column&)>& wanted,
                                             bool cycles = false) const {
        tables::row_list found;
        for (std::size_t k = 0, at = 0; k < columns.size(); at += columns[k++].width()) {
            const std::size_t count = wanted(columns[k]) ? 1 + (cycles ? 2 * columns[k].cycles.size() : 0) : 0;
            found.insert(found.end(), &places[at], &places[at] + count);
        }
        std::sort(found.begin(), found.end());
        return found;
    }

    /// Encoded rows, with some of their inputs clamped to the range that those have in some of these rows.
    [[nodiscard]] matrix<double> clamped(matrix<double> x, const tables::row_list& inputs,
                                         const tables::row_list& among) const {
        for (const std::size_t input : inputs) {
            const auto value = [&](std::size_t row) { return rows_of(all.x)[row][input]; };
            const auto [first, last] = std::ranges::minmax(among, {}, value);
            for (std::size_t k = input; k < x.size(); k += all.inputs()) {
                x.data()[k] = std::clamp(x.data()[k], value(first), value(last));
            }
        }
        return x;
    }

private:
    void sort_inputs() {
        const rows_view<double> x = rows_of(all.x);
        const tables::row_list order = tables::sorted_places(places.size(), [&](std::size_t a, std::size_t b) {
            std::size_t row = 0;
            while (row + 1 < x.count && x[row][a] == x[row][b]) {
                ++row;
            }
            return x[row][a] < x[row][b];
        });
        for (std::size_t k = 0; k < order.size(); ++k) {
            places[order[k]] = k;
        }
        move_to_places(all.x);
    }

    void move_to_places(matrix<double>& x) const {
        std::vector<double> old(places.size());
        for (double* row = x.data(); row != x.data() + x.size(); row += places.size()) {
            std::copy_n(row, old.size(), old.begin());
            for (std::size_t k = 0; k < places.size(); ++k) {
                row[places[k]] = old[k];
            }
        }
    }
};

/// Each row's weighted squared error, in standard units or in probabilities, given a network's outputs.
inline std::vector<double> row_errors(const head& targets, matrix<double> y, const examples<double>& truth) {
    const rows_view<double> t = rows_of(truth.t);
    std::vector<double> errors(t.count);
    for (std::size_t row = 0; row < t.count; ++row) {
        double* const own = y.data() + (row * t.columns);
        to_expected_targets(targets, own);
        for (std::size_t k = 0; k < t.columns; ++k) {
            const double error = is_absent(t[row][k]) ? 0 : own[k] - t[row][k];
            errors[row] += truth.weight(row) * error * error;
        }
    }
    return errors;
}

inline double sum_of(const std::vector<double>& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

inline double squared_errors(const head& targets, matrix<double> y, const examples<double>& truth) {
    return sum_of(row_errors(targets, std::move(y), truth));
}

} // namespace neurite::detail::fitting
