#pragma once

// What the targets are, and which of their cells to believe.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/fit/options.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/table/categories.hpp>
#include <neurite/table/column_choice.hpp>
#include <neurite/table/column_profile.hpp>
#include <neurite/table/far_values.hpp>
#include <neurite/table/table.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace neurite::detail {

inline std::vector<std::string> classes_of(const column& target, std::optional<bool> match_case,
                                           std::vector<std::string>& notes) {
    constexpr std::size_t few = 20;
    const category_list found{target, match_case};
    const std::size_t count = found.all.size();
    const std::string& obstacle = target.source.obstacle;
    require(count > 1, "the target ", cited(target.name), " has only one class", missing_words_of(target));
    require(count <= fit_options::max_classes && (count < few || 2 * count <= target.size()), "the target ",
            cited(target.name), " has ", count, " classes in ", target.size(),
            " rows, but classes need two rows each on average, and number at most ", fit_options::max_classes,
            obstacle.empty() ? "" : "; it is text because ", obstacle);
    note_letter_case(target.name, found, notes);
    if (!obstacle.empty() && 2 * count >= few) {
        notes.push_back(text(cited(target.name), " is taken as classes, since ", obstacle));
    }
    std::vector<std::string> labels(count);
    std::ranges::transform(found.all, labels.begin(), &category::label);
    return labels;
}

/// The bounds that a target's values show, if there are enough of them for that to be no chance.
inline target_kind bounds_of(const column& target, std::vector<std::string>& notes) {
    constexpr std::size_t fewest_rows = 10;
    constexpr double near_one = 0.95;
    const auto values = distinct_values(target.numbers);
    const auto rows =
        static_cast<std::size_t>(std::ranges::count_if(target.numbers, [](double y) { return !is_nan(y); }));
    if (values.size() == 2 && values.front().value == 0 && values.back().value == 1) {
        notes.push_back(text(cited(target.name), " is 0 or 1, so the prediction is the probability of a 1"));
        return target_kind::probability;
    }
    if (rows < fewest_rows || values.front().value < 0) {
        return target_kind::number;
    }
    const bool fraction = values.size() > 1 && values.back().value <= 1 && values.back().value >= near_one;
    notes.push_back(text(cited(target.name), fraction ? " lies between 0 and 1, and so does its prediction"
                                                      : " is never negative, and nor is its prediction"));
    return fraction ? target_kind::fraction : target_kind::non_negative;
}

/// A target of numbers with NaN for its codes and, unless they are to be kept, for its wild cells. It gives the codes
/// too.
inline column believed_target(const table& data, const column& target, bool keep_wild, std::vector<double>& codes,
                              std::vector<std::string>& notes) {
    far_values distant = find_far_values(target.numbers, true);
    if (keep_wild) {
        distant.wild.clear();
    }
    note_far_values(data, target, distant, "it is not trained on", notes);
    codes = distant.codes;
    column believed = target;
    for (const auto* const values : {&distant.codes, &distant.wild}) {
        for (const std::size_t row : rows_holding(target, *values)) {
            believed.numbers[row] = not_a_number();
        }
    }
    believed.source.spelling_of.clear();
    return believed;
}

/// Says how many of a target's cells the file left without a value, and what they read.
inline void note_missing_targets(const column& target, bool alone, std::vector<std::string>& notes) {
    std::size_t count = 0;
    for (std::size_t row = 0; row < target.size(); ++row) {
        count += target.missing(row) ? 1U : 0U;
    }
    if (count == 0) {
        return;
    }
    const bool may_be_class = target.type == column_type::text && !target.source.missing_words.empty();
    notes.push_back(text(alone ? "Left out for having no target: "
                               : text("Not used for ", cited(target.name), ", which they lack: "),
                         counted(count, "row"), missing_words_of(target),
                         may_be_class ? "; if that is a class, read the file with .keep_na (--keep-na)" : ""));
}

} // namespace neurite::detail
