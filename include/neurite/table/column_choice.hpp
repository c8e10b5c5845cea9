#pragma once

// From what each column is to a model's inputs, with a note for each decision.

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/table/categories.hpp>
#include <neurite/table/column_profile.hpp>
#include <neurite/table/column_role.hpp>
#include <neurite/table/date_cycles.hpp>
#include <neurite/table/far_values.hpp>
#include <neurite/table/screening.hpp>
#include <neurite/table/table.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail::tables {

/// The most categories of a column that get an input each. The rarer ones are pooled.
inline constexpr std::size_t max_categories = 200;

/// A column that may become an input.
struct input_candidate {
    const column* cells;
    column_profile has;
    column_verdict verdict;
    /// Its codes and outliers.
    far_values distant{};
    /// Whether its outliers become gaps, and their rows are kept.
    bool outliers_are_gaps = false;
    /// Whether the user said to take its numbers as they are.
    bool as_numbers = false;
    column_direction direction = column_direction::any;

    explicit input_candidate(const column& from) : cells{&from}, has{from}, verdict{judge_column(from, has)} {}

    /// Uses it whatever it looks like, unless it is empty.
    void keep() {
        if (has.present > 0 &&
            (verdict.role == column_role::unused || (verdict.role == column_role::presence && has.distinct > 1))) {
            const bool labels = cells->type == column_type::text ||
                                (verdict.groups != grouping::none && !has.rows_each_below(rows_for_a_category));
            verdict = {labels ? column_role::categories : column_role::quantity, "",
                       verdict.groups == grouping::none ? grouping::none : grouping::possible};
        }
    }
};

inline void note_letter_case(const std::string& name, const category_list& found, std::vector<std::string>& notes) {
    if (const std::string merges = found.merges(); !merges.empty()) {
        notes.push_back(text("In ", cited(name), ", letter case is ignored: ", merges));
    } else if (found.exact_case) {
        notes.push_back(text("In ", cited(name), ", letter case tells labels apart"));
    }
}

/// As in " (cells that read 'NA' count as missing)", or empty if the missing cells were all blank.
inline std::string missing_words_of(const column& from) {
    return from.source.missing_words.empty()
               ? ""
               : text(" (cells that read ", listed(from.source.missing_words), " count as missing)");
}

/// Pools the categories that too few rows have, if together they have enough to learn from: unseen categories will join
/// the pool. A column of groups always has one, for the groups to come.
NEURITE_COLD inline void choose_categories(input_column& input, const input_candidate& from,
                                           std::optional<bool> match_case, std::vector<std::string>& notes) {
    category_list found{*from.cells, match_case};
    std::vector<std::size_t> counts(found.all.size());
    std::ranges::transform(found.all, counts.begin(), &category::count);
    std::sort(counts.begin(), counts.end());
    std::ranges::reverse(counts);
    // One row in fifty is enough for an input, but never one row alone, and five always are.
    constexpr std::size_t enough = 5;
    std::size_t least = std::clamp<std::size_t>(from.has.rows / 50, 2, enough);
    const std::size_t rare_rows =
        std::accumulate(std::ranges::upper_bound(counts, least, std::greater{}), counts.end(), std::size_t{0});
    least = counts.front() < least || (rare_rows < enough && from.verdict.groups == grouping::none) ? 0 : least;
    least = counts.size() > max_categories ? std::max<std::size_t>(least, counts[max_categories - 1]) : least;
    std::erase_if(found.all, [&](const category& each) { return each.count < least; });
    found.all.resize(std::min<std::size_t>(found.all.size(), max_categories));
    note_letter_case(input.name, found, notes);
    for (category& each : found.all) {
        input.categories.push_back(std::move(each.label));
    }
    const std::size_t rare = counts.size() - input.categories.size();
    input.type = column_type::text;
    input.exact_case = found.exact_case;
    input.pooled = rare > 0 || from.verdict.groups != grouping::none;
    notes.push_back(text(cited(input.name), " is one-hot over ", listed(input.categories, 6),
                         rare > 0 ? text(", with ", rare, " rare categories pooled, as unseen ones will be") : "",
                         from.verdict.reason.empty() ? "" : ", since ", from.verdict.reason));
}

/// Unless it may have `extra_inputs`, it gets no cycles and no gap indicator. @pre Its role is not `unused`.
NEURITE_COLD inline input_column input_from(const input_candidate& from, bool extra_inputs,
                                            std::optional<bool> match_case, std::vector<std::string>& notes) {
    const column& cells = *from.cells;
    input_column input{cells.name, cells.type};
    input.direction = from.direction;
    input.missing_codes = from.distant.codes;
    for (const double x : from.distant.outliers) { // One that is like a code may well come again.
        if (looks_like_code(x)) {
            input.missing_codes.push_back(x);
        }
    }
    const std::size_t gaps = from.has.rows - from.has.present + rows_holding(cells, from.distant.codes).size() +
                             (from.outliers_are_gaps ? from.distant.outliers.size() : 0);
    input.optional = gaps > 0;
    input.indicator = gaps > 0 && extra_inputs;
    if (from.verdict.role == column_role::presence) {
        if (input.categorical() && from.has.distinct == 1) { // Another word than the tick might mean the opposite.
            input.categories = {category_list{cells}.all.front().label};
        }
        input.pooled = input.categorical() && input.categories.empty();
        notes.push_back(
            text("Of ", cited(cells.name), " the model knows only whether it has a value: ", from.verdict.reason));
        return input;
    }
    if (from.verdict.role == column_role::categories) {
        choose_categories(input, from, match_case, notes);
    } else if (cells.type == column_type::date) {
        const bool may_cycle = extra_inputs && !from.as_numbers && from.direction == column_direction::any;
        std::vector<double> days = may_cycle ? cells.numbers : std::vector<double>{};
        std::erase_if(days, [&](double day) { return input.is_missing(day) || from.distant.holds(day); });
        const date_cycles cycles{days};
        input.cycles = cycles.periods;
        notes.push_back(text(cited(cells.name), " holds dates or times, which give ", cycles.meaning));
    } else if (!from.verdict.reason.empty()) {
        notes.push_back(text(cited(cells.name), " is used: ", from.verdict.reason));
    }
    if (gaps > 0) {
        notes.push_back(text(cited(cells.name), " is missing in ", counted(gaps, "row"), missing_words_of(cells),
                             input.indicator ? ", which a further input marks" : ", and is filled in"));
    }
    return input;
}

} // namespace neurite::detail::tables
