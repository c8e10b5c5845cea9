#pragma once

// What a table's other columns say about some rows of one column: the test that is made before data is set aside.

#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/table/column.hpp>
#include <neurite/table/column_profile.hpp>
#include <neurite/table/column_role.hpp>
#include <neurite/table/far_values.hpp>
#include <neurite/table/row_list.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail::tables {

/// Least squares by forward selection. A term enters if its t² passes 2 log(the number of terms), the risk inflation
/// criterion of Foster and George (1994). The terms have values for the response's rows and then for any further
/// rows. For each step, it returns a prediction for each of the `rows` in all.
inline std::vector<std::vector<double>> forward_selection(std::vector<std::vector<double>> terms,
                                                          std::vector<double> response, std::size_t rows) {
    constexpr std::size_t most_terms = 10;
    constexpr double rounding = 1e-20;
    const auto dot = [&](const std::vector<double>& a, const std::vector<double>& b) {
        return std::inner_product(a.data(), a.data() + response.size(), b.data(), 0.0);
    };
    const auto add = [](std::vector<double>& sum, double factor, const std::vector<double>& term) {
        std::transform(sum.begin(), sum.end(), term.begin(), sum.begin(),
                       [=](double a, double b) { return a + (factor * b); });
    };
    const double entry = 2 * std::log(static_cast<double>(terms.size() + 2));
    std::vector<std::vector<double>> path;
    std::vector<double> predictions(rows);
    std::vector<double> entering(rows, 1); // The constant is first.
    for (std::size_t taken = 1; !entering.empty(); ++taken) {
        const std::vector<double> axis = std::exchange(entering, {});
        const double length = dot(axis, axis);
        const double weight = dot(response, axis) / length;
        add(predictions, weight, axis);
        path.push_back(predictions);
        add(response, -weight, axis);
        const double freedom = static_cast<double>(response.size()) - static_cast<double>(taken) - 1;
        double best_gain = dot(response, response) * entry / (entry + std::max<double>(freedom, 0));
        for (std::vector<double>& term : terms) {
            const double before = dot(term, term);
            add(term, -dot(term, axis) / length, axis);
            const double after = dot(term, term);
            if (after <= rounding * before) {
                std::ranges::fill(term, 0);
            } else if (const double gain = std::pow(dot(term, response), 2) / after;
                       gain > best_gain && freedom > 0 && taken <= most_terms) {
                best_gain = gain;
                entering = term;
            }
        }
    }
    return path;
}

/// How well two sets of rows are told apart, by the test of Mann and Whitney (1947).
struct separation {
    /// The share of pairs of rows, one from each set, that are put in the right order: 0.5 by chance.
    double share = 0.5;
    /// That less 0.5, in standard errors.
    double z = 0;
};

/// A function that acts like a logarithm on a column's values, whatever their signs.
inline std::function<double(double)> logarithm_for(std::span<const double> values) {
    double least = 0;
    for (const double x : values) {
        least = is_finite(x) && x != 0 && (least == 0 || std::abs(x) < least) ? std::abs(x) : least;
    }
    return [least](double x) { return least > 0 ? std::asinh(x / least) : 0; };
}

/// Predicts from a table's quantities, their squares and their logarithms, and from its common categories. Dates and
/// counters have no say, since a sensor that fails does so for a run of rows. Nor have codes for missing, which come
/// in several columns at once.
class other_columns {
public:
    /// No test reads more rows of one kind.
    static constexpr std::size_t most_rows = 1000;

    /// It refers to the columns, which have the same rows. Of a wide table it reads the first hundred.
    explicit other_columns(std::vector<const column*> columns) : m_columns{std::move(columns)} {}

    /// Fits a response, which has a value for each of the first `rows`, and predicts all of them at each step. The
    /// columns that are named in `apart_from` are not used.
    [[nodiscard]] std::vector<std::vector<double>> predict(std::vector<double> response, const row_list& rows,
                                                           const std::vector<std::string>& apart_from) const {
        std::vector<std::vector<double>> values;
        for (const term& each : terms()) {
            if (std::ranges::count(apart_from, each.of->name) == 0) {
                std::ranges::transform(rows, values.emplace_back(rows.size()).begin(), each.at_row);
            }
        }
        return forward_selection(std::move(values), std::move(response), rows.size());
    }

    /// Learns from half of each set of rows which is which, and is judged on the other half; then the halves swap.
    [[nodiscard]] separation tell_apart(row_list these, row_list those, const std::string& apart_from) const {
        if (these.size() < 2 || those.size() < 2) {
            return {};
        }
        generator random;
        these = sample_of(std::move(these), most_rows, random);
        those = sample_of(std::move(those), most_rows, random);
        double right = 0;
        double pairs = 0;
        for (const std::size_t learning : {0U, 1U}) {
            row_list rows;
            const auto take_half = [&](const row_list& set, std::size_t first) {
                for (std::size_t k = first; k < set.size(); k += 2) {
                    rows.push_back(set[k]);
                }
                return rows.size();
            };
            std::vector<double> is_of_these(take_half(these, learning), 1);
            is_of_these.resize(take_half(those, learning), 0);
            const std::size_t end_of_these = take_half(these, 1 - learning);
            take_half(those, 1 - learning);
            const std::vector<double> scores = predict(is_of_these, rows, {apart_from}).back();
            for (std::size_t a = is_of_these.size(); a < end_of_these; ++a) {
                for (std::size_t b = end_of_these; b < scores.size(); ++b) {
                    right += scores[a] == scores[b] ? 0.5 : static_cast<double>(scores[a] > scores[b]);
                    ++pairs;
                }
            }
        }
        const auto m = static_cast<double>(these.size());
        const auto n = static_cast<double>(those.size());
        return {right / pairs, ((right / pairs) - 0.5) / std::sqrt((m + n + 1) / (12 * m * n))};
    }

private:
    struct term {
        const column* of;
        std::function<double(std::size_t row)> at_row;
    };

    /// They are made when they are first needed, which for most tables is never.
    const std::vector<term>& terms() const {
        constexpr std::size_t most_columns = 100;
        for (; m_columns_read < std::min<std::size_t>(m_columns.size(), most_columns); ++m_columns_read) {
            const column& each = *m_columns[m_columns_read];
            if (each.type != column_type::date &&
                judge_column(each, column_profile{each}).role != column_role::unused) {
                each.type == column_type::text ? add_categories(each) : add_quantity(each);
            }
        }
        return m_terms;
    }

    void add_categories(const column& from) const {
        constexpr std::size_t most_categories = 30;
        std::vector<category> all = category_list{from, true}.all;
        sort_by(all, [](const category& each) { return -static_cast<double>(each.count); });
        all.resize(std::min<std::size_t>(all.size(), most_categories));
        for (const category& each : all) {
            m_terms.push_back(
                {&from, [&from, label = each.label](std::size_t row) { return from.texts[row] == label; }});
        }
    }

    void add_quantity(const column& from) const {
        const auto is_gap = [distant = find_far_values(from.numbers, false)](double x) {
            return !is_finite(x) || (distant.holds(x) && (looks_like_code(x) || distant.is_absurd(x)));
        };
        std::vector<double> present = from.numbers;
        std::erase_if(present, is_gap);
        const double median = median_of(present);
        const auto value = [&from, is_gap, median](std::size_t row) {
            return is_gap(from.numbers[row]) ? median : from.numbers[row];
        };
        m_terms.push_back({&from, [=](std::size_t row) { return value(row) - median; }});
        m_terms.push_back({&from, [=](std::size_t row) { return std::pow(value(row) - median, 2); }});
        m_terms.push_back({&from, [=, log = logarithm_for(present)](std::size_t row) { return log(value(row)); }});
    }

    std::vector<const column*> m_columns;
    mutable std::size_t m_columns_read = 0;
    mutable std::vector<term> m_terms;
};

} // namespace neurite::detail::tables
