#pragma once

// From what each column is to a model's inputs, with a note for each decision.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/table/categories.hpp>
#include <neurite/table/column_profile.hpp>
#include <neurite/table/column_role.hpp>
#include <neurite/table/csv/dates.hpp>
#include <neurite/table/date_cycles.hpp>
#include <neurite/table/far_values.hpp>
#include <neurite/table/table.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail {

/// The most categories of a column that get an input each. The rarer ones are pooled.
inline constexpr std::size_t max_categories = 200;

/// A column that may become an input.
struct input_candidate {
    const column* cells;
    column_profile has;
    column_verdict verdict;
    far_values distant{};
    /// Whether the user said to take its numbers as they are.
    bool as_numbers = false;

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

inline std::string value_text(const column& of, double x) {
    return of.type == column_type::date ? date_text(x) : column::plain_text(x);
}

inline std::string listed_values(const column& of, const std::vector<double>& numbers) {
    std::string out;
    for (const double x : numbers) {
        out += text(out.empty() ? "" : ", ", value_text(of, x));
    }
    return out;
}

/// The rows in which a column has one of some values.
inline std::vector<std::size_t> rows_holding(const column& from, const std::vector<double>& values) {
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < from.numbers.size() && !values.empty(); ++row) {
        if (std::ranges::count(values, from.numbers[row]) > 0) {
            rows.push_back(row);
        }
    }
    return rows;
}

/// A note for a column's codes, and one for its wild cells, which ends in `remedy`.
inline void note_far_values(const table& data, const column& from, const far_values& distant, const char* remedy,
                            std::vector<std::string>& notes) {
    if (!distant.codes.empty()) {
        notes.push_back(text("In ", cited(from.name), ", ", listed_values(from, distant.codes),
                             " is taken as a code for missing, since it is in ",
                             rows_holding(from, distant.codes).size(), " rows and far from all other values"));
    }
    std::string cells;
    for (const std::size_t row : rows_holding(from, distant.wild)) {
        cells += text(cells.empty() ? "" : ", ", value_text(from, from.numbers[row]), " on ", data.place(row));
    }
    if (!cells.empty()) {
        notes.push_back(text("In ", cited(from.name), ", ", cells,
                             " is too far from all other values to be believed, so ", remedy));
    }
}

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

/// Pools the categories that too few rows have. A column of groups always has a pool, for the groups to come.
inline void choose_categories(input_column& input, const input_candidate& from, std::optional<bool> match_case,
                              std::vector<std::string>& notes) {
    category_list found{*from.cells, match_case};
    note_letter_case(input.name, found, notes);
    std::vector<std::size_t> counts(found.all.size());
    std::ranges::transform(found.all, counts.begin(), &category::count);
    std::ranges::sort(counts, std::greater{});
    // One row in fifty is enough for an input, but never one row alone, and five always are.
    std::size_t least = std::clamp<std::size_t>(from.has.rows / 50, 2, 5);
    least = counts.front() < least ? 0 : least;
    least = counts.size() > max_categories ? std::max<std::size_t>(least, counts[max_categories - 1]) : least;
    for (category& each : found.all) {
        if (each.count >= least && input.categories.size() < max_categories) {
            input.categories.push_back(std::move(each.label));
        }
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
inline input_column input_from(const input_candidate& from, bool extra_inputs, std::optional<bool> match_case,
                               std::vector<std::string>& notes) {
    const column& cells = *from.cells;
    input_column input{cells.name, cells.type};
    input.missing_codes = from.distant.codes;
    for (const double x : from.distant.wild) { // One that is like a code may well come again.
        if (looks_like_code(x)) {
            input.missing_codes.push_back(x);
        }
    }
    const std::size_t gaps = from.has.rows - from.has.present + rows_holding(cells, from.distant.codes).size();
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
        std::vector<double> days = extra_inputs && !from.as_numbers ? cells.numbers : std::vector<double>{};
        std::erase_if(
            days, [&](double day) { return input.is_missing(day) || std::ranges::count(from.distant.wild, day) > 0; });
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

} // namespace neurite::detail
