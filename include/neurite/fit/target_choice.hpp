#pragma once

// What the targets are, and which of their cells are trained on.

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/fit/options.hpp>
#include <neurite/table/categories.hpp>
#include <neurite/table/column_choice.hpp>
#include <neurite/table/csv/numbers.hpp>
#include <neurite/table/screening.hpp>
#include <neurite/table/table.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace neurite::detail::fitting {

NEURITE_COLD inline std::vector<std::string> classes_of(const column& target, std::optional<bool> match_case,
                                                        std::vector<std::string>& notes) {
    constexpr std::size_t few = 20;
    const tables::category_list found{target, match_case};
    const std::size_t count = found.all.size();
    const std::string& obstacle = target.source.obstacle;
    require(count > 1, "the target ", cited(target.name), " has only one class", tables::missing_words_of(target));
    require(count <= fit_options::max_classes && (count < few || 2 * count <= target.size()), "the target ",
            cited(target.name), " has ", count, " classes in ", target.size(),
            " rows, but classes need two rows each on average, and number at most ", fit_options::max_classes,
            obstacle.empty() ? "" : "; it is text because ", obstacle);
    tables::note_letter_case(target.name, found, notes);
    if (!obstacle.empty() && 2 * count >= few) {
        notes.push_back(text(cited(target.name), " is taken as classes, since ", obstacle));
    }
    std::vector<std::string> labels(count);
    std::ranges::transform(found.all, labels.begin(), &tables::category::label);
    return labels;
}

/// A target of numbers with NaN for its codes and, unless they are to be kept, for its outliers. It gives the codes
/// too.
NEURITE_COLD inline column screened_target(const table& data, const column& target, const tables::other_columns& others,
                                           bool keep_outliers, std::vector<double>& codes,
                                           std::vector<std::string>& notes) {
    tables::far_values distant = tables::unexplained_values(target, true, others);
    if (keep_outliers) {
        distant.outliers.clear();
    }
    tables::note_far_values(data, target, distant, "it is not trained on", notes);
    codes = distant.codes;
    column screened = target;
    std::ranges::replace_if(screened.numbers, [&](double y) { return distant.holds(y); }, not_a_number());
    screened.source.spelling_of.clear();
    return screened;
}

/// A word or two among grades make an input a column of categories, but in a target they are more likely slips.
inline void refuse_stray_words(const table& data, const column& target) {
    constexpr std::size_t most_slips = 2;
    tables::row_list words = indices(target.source.obstacle.empty() ? 0 : target.size());
    std::erase_if(words, [&](std::size_t row) { return target.missing(row) || tables::is_number(target.texts[row]); });
    if (!words.empty() && words.size() <= most_slips && 2 * words.size() < target.size()) {
        fail(data.place(words[0]), ", column ", cited(target.name), ": ", cited(target.texts[words[0]]),
             " is not a number: correct the cell, or state that it means missing or that the target holds classes");
    }
}

/// Says how many of a target's cells the file left without a value, and what they read.
NEURITE_COLD inline void note_missing_targets(const column& target, bool alone, std::vector<std::string>& notes) {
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
                         counted(count, "row"), tables::missing_words_of(target),
                         may_be_class ? "; if that is a class, read the file with .keep_na (--keep-na)" : ""));
}

} // namespace neurite::detail::fitting
