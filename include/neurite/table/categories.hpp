#pragma once

// Which labels are one category.

#include <neurite/base/compiler.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/column.hpp>
#include <neurite/table/row_list.hpp>
#include <neurite/table/text.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace neurite::detail::tables {

/// A number without its idle zeros, so that 007 is 7 and 1.50 is 1.5. Other text is as it was.
NEURITE_COLD inline std::string without_idle_zeros(std::string_view label) {
    if (label.find_first_not_of("0123456789.-") != std::string_view::npos || std::ranges::count(label, '.') > 1) {
        return std::string{label};
    }
    while (label.size() > 1 && label[0] == '0' && is_digit(label[1])) {
        label.remove_prefix(1);
    }
    while (label.find('.') != std::string_view::npos && (label.back() == '0' || label.back() == '.')) {
        label.remove_suffix(1);
    }
    return std::string{label};
}

/// Finds the place of a label in a list: as it is spelt, or else in another letter case or with other idle zeros.
class label_index {
public:
    explicit label_index(const std::vector<std::string>& labels, bool exact_case = false)
        : m_size{labels.size()}, m_exact_case{exact_case} {
        for (std::size_t k = 0; k < labels.size(); ++k) {
            m_spelt.emplace(composed(labels[k]), k);
            if (const auto [place, added] = m_loose.emplace(loose(labels[k]), k); !added) {
                place->second = m_size;
            }
        }
    }

    /// The size of the list, if it is not there.
    std::size_t operator()(const std::string& label) const {
        if (const auto found = m_spelt.find(label); found != m_spelt.end()) {
            return found->second;
        }
        if (const auto found = m_spelt.find(composed(label)); found != m_spelt.end()) {
            return found->second;
        }
        const auto found = m_loose.find(loose(label));
        return found == m_loose.end() ? m_size : found->second;
    }

private:
    [[nodiscard]] std::string loose(std::string_view label) const {
        return without_idle_zeros(m_exact_case ? composed(label) : folded(label));
    }

    std::size_t m_size;
    bool m_exact_case;
    std::unordered_map<std::string, std::size_t> m_spelt, m_loose;
};

struct category {
    /// The commonest spelling.
    std::string label;
    std::size_t count = 0;
    /// Those in another letter case.
    std::vector<std::string> other_spellings{};
};

/// Whether letter case may carry a label's meaning, as it does in a symbol such as mW or in a genotype such as AaBb.
inline bool is_symbol(std::string_view lowered) {
    bool paired = lowered.size() % 2 == 0;
    for (std::size_t k = 0; k + 1 < lowered.size(); k += 2) {
        paired = paired && lowered[k] == lowered[k + 1];
    }
    const bool word = is_one_of(lowered, {"m", "f", "y", "n", "t", "no", "ok", "on", "up"});
    return !word && (lowered.size() <= 2 || paired);
}

/// A column's values. Text is in alphabetical order, and numbers are in order of size.
struct category_list {
    std::vector<category> all;
    /// Whether labels that differ only in letter case were kept apart.
    bool exact_case = false;

    /// Unless `match_case` says, case matters if only symbols differ in it, and too often for slips of the hand.
    NEURITE_COLD explicit category_list(const column& from, std::optional<bool> match_case = {}) {
        const auto groups = spellings_of(from);
        exact_case = match_case ? *match_case : case_matters(groups);
        for (const auto& [key, spellings] : groups) {
            for (const category& spelt : spellings) {
                if (exact_case || &spelt == &spellings.front()) {
                    all.push_back(spelt);
                } else {
                    all.back().count += spelt.count;
                    all.back().other_spellings.push_back(spelt.label);
                }
            }
        }
    }

    /// As in "'Male' = 'male' = 'MALE'; 'No' = 'no'", or empty.
    [[nodiscard]] NEURITE_COLD std::string merges() const {
        std::string out;
        for (const category& each : all) {
            if (!each.other_spellings.empty()) {
                out += (out.empty() ? "" : "; ") + cited(each.label);
            }
            for (const std::string& other : each.other_spellings) {
                out += " = " + cited(other);
            }
        }
        return out;
    }

private:
    /// For each number and folded label, its spellings from the commonest down.
    using spelling_groups = std::map<std::pair<double, std::string>, std::vector<category>>;

    NEURITE_COLD static spelling_groups spellings_of(const column& from) {
        struct tally {
            std::size_t count = 0;
            double number = 0;
        };
        std::unordered_map<std::string, tally> labels;
        for (std::size_t row = 0; row < from.size(); ++row) {
            if (!from.missing(row)) {
                tally& seen = labels[from.label(row)];
                seen = {seen.count + 1, from.type == column_type::text ? 0 : from.numbers[row]};
            }
        }
        spelling_groups groups;
        for (const auto& [label, seen] : labels) {
            // A program that meets a gap writes 1 as 1.0, which is no other label.
            const bool floated = from.type == column_type::number && label.ends_with(".0");
            const std::string spelt = composed(floated && labels.contains(label.substr(0, label.size() - 2))
                                                   ? label.substr(0, label.size() - 2)
                                                   : label);
            auto& group = groups[{seen.number, folded(spelt)}];
            auto same = std::ranges::find(group, spelt, &category::label);
            (same == group.end() ? group.emplace_back(category{spelt}) : *same).count += seen.count;
        }
        for (auto& [key, group] : groups) {
            sort_by(group,
                    [](const category& each) { return std::pair{-static_cast<double>(each.count), each.label}; });
        }
        return groups;
    }

    NEURITE_COLD static bool case_matters(const spelling_groups& groups) {
        bool common = false;
        for (const auto& [key, group] : groups) {
            if (group.size() > 1) {
                if (key.second.size() > 2 && !is_symbol(key.second)) {
                    return false;
                }
                common =
                    common || (is_symbol(key.second) && group[1].count > 1 && 10 * group[1].count >= group[0].count);
            }
        }
        return common;
    }
};

} // namespace neurite::detail::tables
