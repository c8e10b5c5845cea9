#pragma once

// Applies the user's options to the columns' verdicts, and looks at the columns side by side.

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/text.hpp>
#include <neurite/fit/options.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/table/column_choice.hpp>
#include <neurite/table/leaks.hpp>
#include <neurite/table/row_list.hpp>
#include <neurite/table/table.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace neurite::detail::fitting {

/// What the user has said of a column.
struct column_options {
    bool target = false;
    bool ignored = false;
    bool kept = false;
    bool as_numbers = false;
    bool groups = false;
    bool weights = false;
    bool increasing = false;
    bool decreasing = false;

    [[nodiscard]] column_direction direction() const {
        if (increasing) {
            return column_direction::increasing;
        }
        return decreasing ? column_direction::decreasing : column_direction::any;
    }
};

NEURITE_COLD inline void require_direction_possible(const column_options& said, const column& cells) {
    const std::string name = cited(cells.name);
    require(!said.increasing || !said.decreasing, "column ", name, " cannot be both increasing and decreasing");
    require(!said.target, "the target ", name, " cannot be increasing or decreasing: name the inputs that it follows");
    require(!said.ignored, "column ", name, " is ignored, so it cannot be increasing or decreasing");
    require(cells.type != column_type::text, "column ", name,
            " holds text, which has no order, so it cannot be increasing or decreasing",
            cells.source.obstacle.empty() ? "" : ": ", cells.source.obstacle);
}

NEURITE_COLD inline std::vector<column_options> options_by_column(const table& data, const name_list& targets,
                                                                  const fit_options& options) {
    require(!targets.names.empty(), "name at least one target");
    std::vector<column_options> all(data.columns().size());
    const auto refuse_twice = [&](std::size_t k) {
        fail("column ", cited(data.columns()[k].name),
             " is named more than once among the targets, the weights and the columns to ignore and to keep");
    };
    const auto mark = [&](const std::vector<std::string>& names, bool column_options::* said) {
        for (const std::string& name : names) {
            const std::size_t k = data.index(name);
            if (said == &column_options::target && all[k].target) {
                refuse_twice(k);
            }
            all[k].*said = true;
        }
    };
    const auto if_any = [](const std::string& name) {
        return name.empty() ? std::vector<std::string>{} : std::vector{name};
    };
    mark(targets.names, &column_options::target);
    mark(options.ignore, &column_options::ignored);
    mark(options.keep, &column_options::kept);
    mark(options.as_numbers, &column_options::as_numbers);
    mark(options.increasing, &column_options::increasing);
    mark(options.decreasing, &column_options::decreasing);
    mark(if_any(options.groups), &column_options::groups);
    mark(if_any(options.weights), &column_options::weights);
    for (std::size_t k = 0; k < all.size(); ++k) {
        const column_options& said = all[k];
        const column& each = data.columns()[k];
        if ((said.target && (said.ignored || said.kept || said.weights)) || (said.ignored && said.kept)) {
            refuse_twice(k);
        }
        require(!said.target || !said.groups, "the target ", cited(each.name), " cannot name the groups");
        require(!said.as_numbers || each.type != column_type::text, "column ", cited(each.name),
                " holds text, so it cannot be taken as numbers", each.source.obstacle.empty() ? "" : ": ",
                each.source.obstacle);
        if (said.direction() != column_direction::any) {
            require_direction_possible(said, each);
        }
    }
    return all;
}

NEURITE_COLD inline void apply_options(const column_options& said, tables::input_candidate& to) {
    const tables::column_name name{to.cells->name};
    to.direction = said.direction();
    const bool directed = to.direction != column_direction::any;
    require(!directed || to.has.present > 0, "column ", cited(to.cells->name),
            " is empty, so it cannot be increasing or decreasing");
    if ((said.as_numbers || directed) && to.has.present > 0 && !said.ignored) {
        to.verdict = {};
        to.as_numbers = said.as_numbers;
    } else if (said.kept) {
        to.keep();
    } else if (said.groups || said.weights) {
        to.verdict = {tables::column_role::unused, said.groups ? "it names the groups" : "it holds the weights"};
    } else if (said.ignored) { // Rows of one patient belong together, whether or not the model is told the patient.
        to.verdict = {tables::column_role::unused, "it is ignored, as asked",
                      name.identifies() || name.names_individuals() ? to.verdict.groups : tables::grouping::none};
    }
}

/// @throws error if a column has a direction, and the classes are too many for one.
NEURITE_COLD inline void note_directions(const graphs::encoding& inputs, const head& targets,
                                         std::vector<std::string>& notes) {
    for (const input_column& each : inputs) {
        if (each.direction == column_direction::any) {
            continue;
        }
        require(targets.classes.size() <= 2, "column ", cited(each.name), " cannot be increasing or decreasing, since ",
                cited(targets.names.front()), " has ", targets.classes.size(),
                " classes, which have no order: fit two classes, or their ranks as numbers");
        notes.push_back(text("As ", cited(each.name), " rises, ",
                             targets.classifies() ? "the probability of " + cited(targets.classes.back())
                                                  : "the prediction of " + listed(targets.names),
                             each.direction == column_direction::increasing ? " never falls" : " never rises"));
    }
}

/// Evidence from values outranks evidence from a name, unless the name is that of individuals.
inline void reconsider_identifier(tables::input_candidate& each, const table& targets,
                                  const tables::other_columns& others) {
    const column& cells = *each.cells;
    const tables::column_name name{cells.name};
    const auto measured_by = [&](const column& target) { return tables::measures_something(cells, target, others); };
    if (cells.type == column_type::number && each.verdict.role != tables::column_role::quantity && name.identifies() &&
        !name.names_individuals() && !tables::counts_rows(cells, each.has) &&
        std::ranges::any_of(targets.columns(), measured_by)) {
        each.verdict = {tables::column_role::quantity,
                        "it is named like an identifier, but the target rises or falls with it"};
    }
}

/// A column that is all there is to go on is used, unless no value of its text comes twice.
NEURITE_COLD inline void spare_the_only_input(std::vector<tables::input_candidate>& all,
                                              const std::vector<column_options>& stated) {
    std::vector<tables::input_candidate*> offered;
    std::vector<tables::input_candidate*> varied;
    for (std::size_t k = 0; k < all.size(); ++k) {
        if (!stated[k].ignored && !stated[k].groups && !stated[k].weights) {
            offered.push_back(&all[k]);
            if (all[k].has.distinct > 1 || all[k].verdict.role != tables::column_role::unused) {
                varied.push_back(&all[k]);
            }
        }
    }
    if (varied.size() == 1 || offered.size() == 1) {
        tables::input_candidate& only = varied.empty() ? *offered.front() : *varied.front();
        if (only.cells->type != column_type::text || !only.has.unique() || only.has.distinct < tables::fewest_groups) {
            only.keep();
        }
    }
}

/// Leaves out a copy of a target, even in other words or codes, and warns of an input that comes close to one.
NEURITE_COLD inline void look_for_leaks(std::vector<tables::input_candidate>& all,
                                        const std::vector<column_options>& stated, const column& target, bool classes,
                                        std::vector<std::string>& notes) {
    const auto used = [](const tables::input_candidate& each) {
        return each.verdict.role != tables::column_role::unused;
    };
    auto by_target = indices(classes ? 0 : target.size());
    std::erase_if(by_target, [&](std::size_t row) { return target.missing(row); });
    tables::sort_by(by_target, [&](std::size_t row) { return target.numbers[row]; });
    if (std::ranges::count_if(all, used) < 2) { // A calibration has one input, and that tracks its target.
        return;
    }
    // Numbers such as 0 and 1, or 1 to 5, label the rows. A price that goes with each size is a fact to be learned.
    const auto values = tables::distinct_values(target.numbers);
    const bool two_valued = values.size() == 2;
    const bool labels =
        classes || two_valued || values.back().value - values.front().value + 1 == static_cast<double>(values.size());
    for (std::size_t k = 0; k < all.size(); ++k) {
        const column& input = *all[k].cells;
        if (!used(all[k]) || stated[k].kept || stated[k].as_numbers || all[k].direction != column_direction::any) {
            continue;
        }
        const bool paired =
            (classes || input.type == column_type::text || two_valued) && tables::pairs_with(input, target);
        if (tables::is_copy(input, target) || (paired && labels)) {
            all[k].verdict = {tables::column_role::unused, text("it is a copy of the target ", cited(target.name))};
        } else if (paired ||
                   (!classes && input.type == column_type::number && tables::tracks(input, target, by_target))) {
            notes.push_back(text(cited(input.name), " gives ", cited(target.name),
                                 " away almost exactly: ignore it if it is a copy, or is not known when predicting"));
        }
    }
}

/// Finds each quantity's codes and outliers, and returns the rows to leave out for the latter. If those are more than
/// can be spared, the cells become gaps instead.
NEURITE_COLD inline tables::row_list screen_values(std::vector<tables::input_candidate>& all, const table& data,
                                                   const tables::other_columns& others, bool keep_outliers,
                                                   std::vector<std::string>& notes) {
    tables::row_list rows;
    for (tables::input_candidate& each : all) {
        if (each.verdict.role == tables::column_role::quantity && !each.as_numbers) {
            each.distant = tables::unexplained_values(*each.cells, false, others);
            if (keep_outliers) {
                each.distant.outliers.clear();
            }
            const tables::row_list own = tables::rows_holding(*each.cells, each.distant.outliers);
            rows.insert(rows.end(), own.begin(), own.end());
        }
    }
    std::sort(rows.begin(), rows.end());
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    const bool spared = rows.size() <= std::max<std::size_t>(data.rows() / 20, 1);
    for (tables::input_candidate& each : all) {
        tables::note_far_values(data, *each.cells, each.distant,
                                spared ? "its row is left out" : "it is taken as missing", notes);
        each.outliers_are_gaps = !spared;
    }
    return spared ? rows : tables::row_list{};
}

/// The column that groups the rows most surely, and then most coarsely, if any does.
NEURITE_COLD inline const tables::input_candidate* likeliest_groups(const std::vector<tables::input_candidate>& all) {
    const auto doubt = [](const tables::input_candidate& each) {
        return std::tuple{each.verdict.groups != tables::grouping::certain,
                          !tables::column_name{each.cells->name}.names_individuals(), each.has.distinct,
                          each.cells->name};
    };
    const tables::input_candidate* best = nullptr;
    for (const tables::input_candidate& each : all) {
        if (each.verdict.groups != tables::grouping::none && (best == nullptr || doubt(each) < doubt(*best))) {
            best = &each;
        }
    }
    return best;
}

} // namespace neurite::detail::fitting
