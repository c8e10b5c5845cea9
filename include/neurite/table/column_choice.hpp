#pragma once

// Which columns of a table are inputs, and of what kind.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/table/categories.hpp>
#include <neurite/table/column_names.hpp>
#include <neurite/table/table.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

namespace neurite::detail {

/// The most categories of a column that get an input each. The rarer ones are pooled.
inline constexpr std::size_t max_categories = 200;

/// How many values a column has, and how they run.
struct column_profile {
    std::size_t present = 0;
    std::size_t distinct = 0;
    bool whole = true;
    bool rising = true;   ///< never falls
    bool falling = true;  ///< never rises
    bool gapless = false; ///< holds each whole number of its range once
    std::size_t longest = 0;

    explicit column_profile(const column& of) {
        if (of.type == column_type::text) {
            for (const auto& [label, count] : categories_of(of)) {
                present += count;
                ++distinct;
                longest = std::max<std::size_t>(longest, static_cast<std::size_t>(std::ranges::count(label, ' ')) + 1);
            }
            whole = rising = falling = false;
            return;
        }
        std::vector<double> values = of.numbers;
        std::erase_if(values, is_nan);
        present = values.size();
        whole = std::ranges::all_of(values, [](double x) { return x == std::floor(x); });
        rising = std::ranges::is_sorted(values);
        falling = std::ranges::is_sorted(values, std::greater{});
        std::ranges::sort(values);
        distinct = static_cast<std::size_t>(std::unique(values.begin(), values.end()) - values.begin());
        gapless = whole && present > 0 && distinct == present &&
                  values.back() - values.front() + 1 == static_cast<double>(present);
    }
};

/// Why a column would only be learned by heart, or nothing if it may be an input.
inline std::string objection_to(const column& candidate, const column_profile& has) {
    const column_name name{candidate.name};
    const bool varied = 4 * has.distinct > has.present;
    if (candidate.type == column_type::text) {
        if (name.holds_prose() && has.longest > 3) {
            return "it is free text";
        }
        const bool unique = has.distinct >= 5 && 2 * has.distinct > has.present;
        return unique || (name.identifies() && varied) ? "it is an identifier or free text" : "";
    }
    if (candidate.type == column_type::date || !has.whole) {
        return {};
    }
    const bool counts = has.gapless || (has.rising && has.distinct == has.present);
    if (counts && has.present >= 5 && (name.identifies() || name.may_count())) {
        return "it counts the rows";
    }
    return name.identifies() && varied ? "it is an identifier" : "";
}

/// Pools the categories that too few rows have.
inline void choose_categories(input_column& input, const column& from, std::vector<std::string>& notes) {
    auto all = categories_of(from);
    std::vector<std::size_t> counts(all.size());
    std::ranges::transform(all, counts.begin(), &category::count);
    std::ranges::sort(counts, std::greater{});
    std::size_t least = std::clamp<std::size_t>(from.size() / 50, 2, 5);
    least = counts.front() < least ? 0 : least;
    least = counts.size() > max_categories ? std::max<std::size_t>(least, counts[max_categories - 1]) : least;
    for (category& each : all) {
        if (each.count >= least && input.categories.size() < max_categories) {
            input.categories.push_back(std::move(each.label));
        }
    }
    const std::size_t rare = all.size() - input.categories.size();
    input.type = column_type::text;
    input.pooled = rare > 0;
    notes.push_back(text(cited(input.name), " is one-hot over ", listed(input.categories, 6),
                         rare > 0 ? text(", with ", rare, " rare categories pooled, as unseen ones will be") : ""));
}

inline input_column input_from(const column& from, const column_profile& has, std::vector<std::string>& notes) {
    input_column input{from.name, from.type, has.present < from.size()};
    const bool labels = from.type == column_type::number && has.whole && column_name{from.name}.identifies() &&
                        4 * has.distinct <= has.present;
    if (from.type == column_type::text || labels) {
        choose_categories(input, from, notes);
    } else if (from.type == column_type::date) {
        notes.push_back(text(cited(from.name), " holds dates, which are taken as days since 1970"));
    } else if (has.gapless && has.rising && has.present >= 10) {
        notes.push_back(text(cited(from.name), " goes up by one in each row: ignore it if it only counts them"));
    }
    if (input.optional) {
        notes.push_back(text(cited(from.name), " is missing in ", counted(from.size() - has.present, "row"),
                             ", and is filled in with ",
                             input.categorical() ? "the categories' shares" : "its median"));
    }
    return input;
}

/// The inputs among the columns at the places in `candidates`. Those in `kept` are spared all judgement.
inline encoding choose_inputs(const table& data, const std::vector<std::size_t>& candidates,
                              const std::vector<std::size_t>& kept, std::vector<std::string>& notes) {
    std::vector<column_profile> profiles;
    profiles.reserve(candidates.size());
    for (const std::size_t k : candidates) {
        profiles.emplace_back(data.columns()[k]);
    }
    const bool alone = std::ranges::count_if(profiles, [](const column_profile& has) { return has.distinct > 1; }) == 1;
    encoding inputs;
    for (std::size_t k = 0; k < candidates.size(); ++k) {
        const column& candidate = data.columns()[candidates[k]];
        const column_profile& has = profiles[k];
        std::string objection = has.present == 0 ? "it is empty" : "";
        if (has.present > 0 && std::ranges::count(kept, candidates[k]) == 0) {
            if (has.distinct == 1 && candidates.size() > 1) {
                objection = "it has only one value";
            } else if (!alone) {
                objection = objection_to(candidate, has);
            }
        }
        if (objection.empty()) {
            inputs.push_back(input_from(candidate, has, notes));
        } else {
            notes.push_back(text(cited(candidate.name), " is left out: ", objection));
        }
    }
    require(!inputs.empty(), "no column is left as an input",
            notes.empty() ? "" : text(" (", notes.back(), "): keep one by name"));
    return inputs;
}

} // namespace neurite::detail
