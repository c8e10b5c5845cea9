#pragma once

// What a column is. This is the one place that decides it.

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/column.hpp>
#include <neurite/table/column_names.hpp>
#include <neurite/table/column_profile.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

namespace neurite::detail::tables {

enum class column_role : unsigned char {
    quantity,   ///< a number or a date
    categories, ///< an input for each common value
    presence,   ///< only whether it has a value
    unused,
};

/// Whether rows with one value of a column belong together.
enum class grouping : unsigned char {
    none,
    possible, ///< the column is an input, and new rows may or may not have the same values
    certain,  ///< new rows will be of new individuals
};

struct column_verdict {
    column_role role = column_role::quantity;
    /// Why, unless it is plain.
    std::string reason{};
    grouping groups = grouping::none;
};

/// With fewer values than this, a column cannot be dealt into folds, and is no identifier.
inline constexpr std::size_t fewest_groups = 5;
/// So many values are more likely to be individuals than kinds or settings.
inline constexpr std::size_t crowd = 15;
/// A category with fewer rows than this would be learned by heart.
inline constexpr std::size_t rows_for_a_category = 4;

/// Whether whole numbers are codes of one width, such as 02134. A quantity that was padded, such as 00202, mostly
/// leaves more than one place empty, and seldom repeats each of its values.
NEURITE_COLD inline bool has_padded_codes(const column& candidate, const column_profile& has) {
    const auto& spellings = candidate.source.spellings;
    if (spellings.empty() || column_name{candidate.name}.tells_time()) {
        return false;
    }
    const std::size_t width = spellings.front().text.size();
    std::size_t padded = 0;
    std::size_t filled = 0;
    for (std::size_t row = 0; row < candidate.size(); ++row) {
        const std::string label = candidate.label(row);
        if (!label.empty() && (label.size() != width || !std::ranges::all_of(label, is_digit))) {
            return false;
        }
        padded += label.starts_with('0') ? 1U : 0U;
        filled += !label.empty() && !label.starts_with("00") ? 1U : 0U;
    }
    return width >= 3 && padded > 0 && (2 * filled > has.present || 20 * has.unshared <= has.present);
}

NEURITE_COLD inline bool counts_rows(const column& candidate, const column_profile& has) {
    const column_name name{candidate.name};
    if (candidate.type != column_type::number || !has.numbered || has.present < fewest_groups) {
        return false;
    }
    if (candidate.source.unnamed || candidate.name.starts_with("Unnamed")) {
        return has.rows_each_below(rows_for_a_category); // It may have been shuffled, thinned, or joined to another.
    }
    if (name.names_index()) {
        return has.unique();
    }
    if (name.wordless()) {
        return has.gapless && (has.least == 0 || has.least == 1);
    }
    return (name.may_count() && has.gapless) || (name.identifies() && has.monotonic && has.unique());
}

/// For a column of text or of whole numbers that names things.
inline column_verdict judge_identifier(const column_profile& has, bool individuals) {
    if (has.distinct < fewest_groups && !has.unique()) {
        return {column_role::categories};
    }
    if (individuals || has.rows_each_below(rows_for_a_category)) {
        const bool repeats = has.distinct >= fewest_groups && 10 * has.unshared <= 9 * has.present;
        return {column_role::unused, "it is an identifier", repeats ? grouping::certain : grouping::none};
    }
    return {column_role::categories, "its name says that it identifies things", grouping::possible};
}

NEURITE_COLD inline column_verdict judge_text(const column& candidate, const column_profile& has) {
    const column_name name{candidate.name};
    if (name.holds_prose() && has.words > 3) {
        return {column_role::unused, "it is free text"};
    }
    const bool individuals =
        name.names_individuals() && (has.numbered || has.distinct >= crowd); // Not a school's subjects.
    if (individuals || name.identifies()) {
        return judge_identifier(has, individuals);
    }
    const std::string& obstacle = candidate.source.obstacle;
    if (has.distinct < fewest_groups || !has.rows_each_below(2)) {
        const bool small_groups =
            has.distinct >= crowd && has.rows_each_below(rows_for_a_category + 2) && obstacle.empty();
        return {column_role::categories, obstacle, small_groups ? grouping::possible : grouping::none};
    }
    const std::string reason = obstacle.empty() ? text("it has ", has.distinct, " values in ", has.present,
                                                       " rows, as an identifier or free text does")
                                                : obstacle;
    const bool often_missing = 20 * (has.rows - has.present) >= has.rows;
    const bool paired = 2 * has.unshared <= has.present && obstacle.empty() && !often_missing;
    return {often_missing ? column_role::presence : column_role::unused, reason,
            paired ? grouping::certain : grouping::none};
}

NEURITE_COLD inline column_verdict judge_numbers(const column& candidate, const column_profile& has) {
    const column_name name{candidate.name};
    if (counts_rows(candidate, has)) {
        return {column_role::unused, has.gapless ? "it counts the rows" : "it is an index of the rows"};
    }
    if (!has.numbered) {
        return {};
    }
    if (name.identifies() || (name.names_individuals() && has.distinct >= fewest_groups)) {
        return judge_identifier(has, name.names_individuals());
    }
    if (has.distinct > 2 && !has.rows_each_below(rows_for_a_category)) {
        if (has_padded_codes(candidate, has)) {
            return {column_role::categories, "its numbers have leading zeros, as codes do"};
        }
        if (name.names_codes()) {
            return {column_role::categories, "its name says that its numbers are codes"};
        }
    }
    const bool steps = has.gapless && has.monotonic && has.present >= 2 * fewest_groups;
    return {column_role::quantity, steps ? "it moves by one in each row, so ignore it if it only counts them" : ""};
}

/// What a column is, from its name and its cells.
NEURITE_COLD inline column_verdict judge_column(const column& candidate, const column_profile& has) {
    if (has.present == 0) {
        return {column_role::unused, "it is empty"};
    }
    if (has.distinct == 1) {
        return has.has_gaps() ? column_verdict{column_role::presence, "it has one value or none"}
                              : column_verdict{column_role::unused, "it has only one value"};
    }
    if (candidate.type == column_type::date) {
        return {};
    }
    return candidate.type == column_type::text ? judge_text(candidate, has) : judge_numbers(candidate, has);
}

} // namespace neurite::detail::tables
