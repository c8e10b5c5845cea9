#pragma once

// A guess never costs true data: what the other columns explain is kept, whatever it looks like.

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/categories.hpp>
#include <neurite/table/csv/dates.hpp>
#include <neurite/table/far_values.hpp>
#include <neurite/table/other_columns.hpp>
#include <neurite/table/row_list.hpp>
#include <neurite/table/table.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace neurite::detail::tables {

/// A difference of so many standard errors is taken to be no chance.
inline constexpr double significant = 3;

/// The rows in which a column has one of some values.
inline row_list rows_holding(const column& from, const std::vector<double>& values) {
    row_list rows = indices(values.empty() ? 0 : from.numbers.size());
    std::erase_if(rows, [&](std::size_t row) { return std::ranges::count(values, from.numbers[row]) == 0; });
    return rows;
}

/// Whether a fit to the rows of a column's bulk, or to their logarithms, predicts some far rows of one value at least
/// half as far from the median as they are.
NEURITE_COLD inline bool lie_on_trend(const column& from, const row_list& far_rows, row_list bulk,
                                      const other_columns& others) {
    std::vector<double> values(bulk.size());
    std::ranges::transform(bulk, values.begin(), [&](std::size_t row) { return from.numbers[row]; });
    bulk.insert(bulk.end(), far_rows.begin(), far_rows.end());
    const auto reaches = [&](const std::function<double(double)>& scaled) {
        std::vector<double> response(values.size());
        std::ranges::transform(values, response.begin(), scaled);
        const double middle = median_of(response);
        const double wanted = scaled(from.numbers[far_rows.front()]) - middle;
        // Any step will do, since a late term may do nothing in the bulk and harm far outside it.
        return std::ranges::any_of(others.predict(response, bulk, {from.name}), [&](const std::vector<double>& all) {
            return (median_of({all.data() + values.size(), all.data() + all.size()}) - middle) / wanted > 0.5;
        });
    };
    return reaches(std::identity{}) || reaches(logarithm_for(values));
}

/// The far values of a column that the other columns do not explain. They explain a value that lies on their trend,
/// and one whose rows they tell from the rest, as those of a plateau. Which rows are missing may depend on them too, so
/// rows that look like a code must be told apart almost without fail, and a negative code or a date is no plateau.
NEURITE_COLD inline far_values unexplained_values(const column& from, bool target, const other_columns& others) {
    constexpr double almost_all = 0.95;
    far_values distant = find_far_values(from.numbers, target);
    row_list bulk = indices(distant.size() > 0 ? from.size() : 0);
    std::erase_if(bulk,
                  [&](std::size_t row) { return !is_finite(from.numbers[row]) || distant.holds(from.numbers[row]); });
    generator random;
    bulk = sample_of(bulk, other_columns::most_rows, random);
    const auto explained = [&, all = distant](double x, std::vector<double> alike) {
        std::erase_if(alike, [&](double other) { return (other < all.low) != (x < all.low); });
        const auto rows_of = [&](const auto& values) {
            return sample_of(rows_holding(from, values), other_columns::most_rows, random);
        };
        if (all.is_absurd(x) || lie_on_trend(from, rows_of(std::vector{x}), bulk, others)) {
            return !all.is_absurd(x);
        }
        const bool code = looks_like_code(x) || (x < 0 && all.low >= 0);
        const separation found = others.tell_apart(rows_of(alike), bulk, from.name);
        return from.type != column_type::date && !(code && x < 0) &&
               (found.share > almost_all || (!code && found.z > significant));
    };
    const auto keep_if = [&](bool is_data, double x) {
        distant.low = is_data ? std::min<double>(distant.low, x) : distant.low;
        distant.high = is_data ? std::max<double>(distant.high, x) : distant.high;
    };
    for (const double x : distant.codes) {
        keep_if(explained(x, {x}), x);
    }
    for (const double x : distant.outliers) { // Those of one end are told apart together.
        keep_if(explained(x, distant.outliers), x);
    }
    const auto is_data = [&](double x) { return x >= distant.low && x <= distant.high; };
    std::erase_if(distant.codes, is_data);
    std::erase_if(distant.outliers, is_data);
    return distant;
}

/// A note for a column's codes, and one that names the lines of its outliers and ends in `remedy`. An outlier may be
/// somebody's true value, so it is not quoted.
NEURITE_COLD inline void note_far_values(const table& data, const column& from, const far_values& distant,
                                         const char* remedy, std::vector<std::string>& notes) {
    for (const double x : distant.codes) {
        notes.push_back(text("In ", cited(from.name), ", ",
                             from.type == column_type::date ? date_text(x) : column::plain_text(x),
                             " is taken as a code for missing, since it is in ", rows_holding(from, {x}).size(),
                             " rows, far from all other values, and no other column explains it"));
    }
    std::string places;
    for (const std::size_t row : rows_holding(from, distant.outliers)) {
        places += text(places.empty() ? "" : ", ", data.place(row));
    }
    if (!places.empty()) {
        notes.push_back(text("In ", cited(from.name), ", the value on ", places,
                             " is far from all others, and no other column explains it, so ", remedy));
    }
}

/// What the user has `stated`, or else true if the other columns tell apart two labels that differ only in letter case.
NEURITE_COLD inline std::optional<bool> case_matters(const column& from, std::optional<bool> stated,
                                                     const other_columns& others) {
    if (stated || from.type != column_type::text) {
        return stated;
    }
    const auto rows_spelt = [&](const std::string& label) {
        row_list rows = indices(from.size());
        std::erase_if(rows, [&](std::size_t row) { return from.texts[row] != label; });
        return rows;
    };
    const auto has_two_meanings = [&](const category& each) {
        return each.count >= 2 * rows_for_a_category && !each.other_spellings.empty() &&
               others.tell_apart(rows_spelt(each.label), rows_spelt(each.other_spellings.front()), from.name).z >
                   significant;
    };
    return std::ranges::any_of(category_list{from, false}.all, has_two_meanings) ? std::optional{true} : std::nullopt;
}

/// Whether whole numbers that are named like an identifier are a quantity after all, as a pipe's inner diameter "ID"
/// is: they are no numbering, and what the other columns leave of a target rises or falls with them.
NEURITE_COLD inline bool measures_something(const column& candidate, const column& target,
                                            const other_columns& others) {
    row_list rows = indices(target.size());
    std::erase_if(rows, [&](std::size_t row) { return candidate.missing(row) || target.missing(row); });
    generator random;
    rows = sample_of(rows, other_columns::most_rows, random);
    const auto all = distinct_values(candidate.numbers);
    std::size_t in_sequence = 0;
    for (std::size_t k = 1; k < all.size(); ++k) {
        in_sequence += all[k].value == all[k - 1].value + 1 && all[k].count == all[k - 1].count ? 1U : 0U;
    }
    if (rows.empty() || all.front().value <= 1 || 2 * in_sequence > all.size()) {
        return false;
    }
    std::vector<double> response(rows.size());
    std::ranges::transform(rows, response.begin(), [&](std::size_t row) {
        return target.type == column_type::text ? static_cast<double>(target.texts[row] == target.texts[rows[0]])
                                                : target.numbers[row];
    });
    const std::vector<double> fitted = others.predict(response, rows, {candidate.name, target.name}).back();
    std::map<double, std::vector<double>> residuals; // The rows of one value count as one.
    for (std::size_t k = 0; k < rows.size(); ++k) {
        residuals[candidate.numbers[rows[k]]].push_back(response[k] - fitted[k]);
    }
    correlation with_target;
    for (const auto& [value, own] : residuals) {
        with_target.add(value, median_of(own));
    }
    const double fisher_z = std::atanh(std::min<double>(std::abs(with_target.value()), 0.999));
    return with_target.count > 3 && fisher_z * std::sqrt(with_target.count - 3) > significant;
}

} // namespace neurite::detail::tables
