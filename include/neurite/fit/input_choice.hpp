#pragma once

// Applies the user's options to the columns' verdicts, and looks at the columns side by side.

#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/text.hpp>
#include <neurite/fit/options.hpp>
#include <neurite/table/column_choice.hpp>
#include <neurite/table/leaks.hpp>
#include <neurite/table/table.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace neurite::detail {

/// What the user has said of a column.
struct column_wishes {
    bool target = false;
    bool ignored = false;
    bool kept = false;
    bool as_numbers = false;
    bool groups = false;
    bool weights = false;
};

inline std::vector<column_wishes> wishes_for(const table& data, const name_list& targets, const fit_options& options) {
    require(!targets.names.empty(), "name at least one target");
    std::vector<column_wishes> all(data.columns().size());
    const auto refuse_twice = [&](std::size_t k) {
        fail("column ", cited(data.columns()[k].name),
             " is named more than once among the targets, the weights and the columns to ignore and to keep");
    };
    const auto mark = [&](const std::vector<std::string>& names, bool column_wishes::* wish) {
        for (const std::string& name : names) {
            const std::size_t k = data.index(name);
            if (wish == &column_wishes::target && all[k].target) {
                refuse_twice(k);
            }
            all[k].*wish = true;
        }
    };
    const auto if_any = [](const std::string& name) {
        return name.empty() ? std::vector<std::string>{} : std::vector{name};
    };
    mark(targets.names, &column_wishes::target);
    mark(options.ignore, &column_wishes::ignored);
    mark(options.keep, &column_wishes::kept);
    mark(options.as_numbers, &column_wishes::as_numbers);
    mark(if_any(options.groups), &column_wishes::groups);
    mark(if_any(options.weights), &column_wishes::weights);
    for (std::size_t k = 0; k < all.size(); ++k) {
        const column_wishes& wish = all[k];
        const column& each = data.columns()[k];
        if ((wish.target && (wish.ignored || wish.kept || wish.weights)) || (wish.ignored && wish.kept)) {
            refuse_twice(k);
        }
        require(!wish.target || !wish.groups, "the target ", cited(each.name), " cannot name the groups");
        require(!wish.as_numbers || each.type != column_type::text, "column ", cited(each.name),
                " holds text, so it cannot be taken as numbers", each.source.obstacle.empty() ? "" : ": ",
                each.source.obstacle);
    }
    return all;
}

inline void apply_wishes(const column_wishes& wish, input_candidate& to) {
    const column_name name{to.cells->name};
    if (wish.as_numbers && to.has.present > 0 && !wish.ignored) {
        to.verdict = {};
        to.as_numbers = true;
    } else if (wish.kept) {
        to.keep();
    } else if (wish.groups || wish.weights) {
        to.verdict = {column_role::unused, wish.groups ? "it names the groups" : "it holds the weights"};
    } else if (wish.ignored) { // Rows of one patient belong together, whether or not the model is told the patient.
        to.verdict = {column_role::unused, "it is ignored, as asked",
                      name.identifies() || name.names_individuals() ? to.verdict.groups : grouping::none};
    }
}

/// A column that is all there is to go on is used, unless no value of its text comes twice.
inline void spare_the_only_input(std::vector<input_candidate>& all, const std::vector<column_wishes>& wishes) {
    std::vector<input_candidate*> offered;
    std::vector<input_candidate*> varied;
    for (std::size_t k = 0; k < all.size(); ++k) {
        if (!wishes[k].ignored && !wishes[k].groups && !wishes[k].weights) {
            offered.push_back(&all[k]);
            if (all[k].has.distinct > 1 || all[k].verdict.role != column_role::unused) {
                varied.push_back(&all[k]);
            }
        }
    }
    if (varied.size() == 1 || offered.size() == 1) {
        input_candidate& only = varied.empty() ? *offered.front() : *varied.front();
        if (only.cells->type != column_type::text || !only.has.unique() || only.has.distinct < fewest_groups) {
            only.keep();
        }
    }
}

/// Leaves out a copy of a target, and warns of an input that comes close to one.
inline void look_for_leaks(std::vector<input_candidate>& all, const std::vector<column_wishes>& wishes,
                           const column& target, bool classes, std::vector<std::string>& notes) {
    const auto used = [](const input_candidate& each) { return each.verdict.role != column_role::unused; };
    auto by_target = indices(classes ? 0 : target.size());
    std::erase_if(by_target, [&](std::size_t row) { return target.missing(row); });
    std::ranges::stable_sort(by_target, {}, [&](std::size_t row) { return target.numbers[row]; });
    if (std::ranges::count_if(all, used) < 2) { // A calibration has one input, and that tracks its target.
        return;
    }
    for (std::size_t k = 0; k < all.size(); ++k) {
        const column& input = *all[k].cells;
        if (!used(all[k]) || wishes[k].kept || wishes[k].as_numbers) {
            continue;
        }
        if (is_copy(input, target)) {
            all[k].verdict = {column_role::unused, text("it is a copy of the target ", cited(target.name))};
        } else if (classes ? pairs_with(input, target)
                           : input.type == column_type::number && tracks(input, target, by_target)) {
            notes.push_back(text(cited(input.name), " gives ", cited(target.name),
                                 " away almost exactly: ignore it if it is a copy, or is not known when predicting"));
        }
    }
}

/// Finds each quantity's codes and wild cells, and returns the rows to leave out for the latter. If those are more than
/// can be spared, the cells become gaps instead.
inline std::vector<std::size_t> screen_values(std::vector<input_candidate>& all, const table& data, bool keep_wild,
                                              std::vector<std::string>& notes) {
    std::vector<std::size_t> rows;
    for (input_candidate& each : all) {
        if (each.verdict.role == column_role::quantity && !each.as_numbers) {
            each.distant = find_far_values(each.cells->numbers, false);
            if (keep_wild) {
                each.distant.wild.clear();
            }
            const auto own = rows_holding(*each.cells, each.distant.wild);
            rows.insert(rows.end(), own.begin(), own.end());
        }
    }
    std::ranges::sort(rows);
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    const bool spared = rows.size() <= std::max<std::size_t>(data.rows() / 20, 1);
    for (input_candidate& each : all) {
        note_far_values(data, *each.cells, each.distant, spared ? "its row is left out" : "it is taken as missing",
                        notes);
        if (!spared) {
            each.distant.codes.insert(each.distant.codes.end(), each.distant.wild.begin(), each.distant.wild.end());
            each.distant.wild.clear();
        }
    }
    return spared ? rows : std::vector<std::size_t>{};
}

/// The column that groups the rows most surely, and then most coarsely, if any does.
inline const input_candidate* likeliest_groups(const std::vector<input_candidate>& all) {
    const auto doubt = [](const input_candidate& each) {
        return std::tuple{each.verdict.groups != grouping::certain, !column_name{each.cells->name}.names_individuals(),
                          each.has.distinct, each.cells->name};
    };
    const input_candidate* best = nullptr;
    for (const input_candidate& each : all) {
        if (each.verdict.groups != grouping::none && (best == nullptr || doubt(each) < doubt(*best))) {
            best = &each;
        }
    }
    return best;
}

} // namespace neurite::detail
