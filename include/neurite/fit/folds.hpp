#pragma once

// Which rows to hold out, so that the error on them is the error that new rows will have.

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/fit/dataset.hpp>
#include <neurite/fit/fold.hpp>
#include <neurite/fit/options.hpp>
#include <neurite/fit/time_order.hpp>
#include <neurite/table/row_list.hpp>
#include <neurite/table/table.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace neurite::detail::fitting {

/// Each fold holds out a fifth of the rows, but large data need fewer of them for as good an estimate.
inline constexpr std::size_t fold_parts = 5;
inline std::size_t fold_count(std::size_t rows) { return rows <= 10'000 ? fold_parts : (rows <= 30'000 ? 3 : 2); }

/// For each row, a number that it shares with all rows of the same inputs. Where the inputs take so few values that new
/// rows will repeat them too, as in an experiment of a few doses, the targets must be the same as well.
inline std::vector<std::size_t> duplicate_groups(const dataset& data, bool by_targets = false) {
    constexpr std::size_t few_settings = 20;
    std::unordered_map<std::uint64_t, std::size_t> numbers;
    std::vector<std::size_t> groups(data.rows.size());
    for (std::size_t row = 0; row < groups.size(); ++row) {
        std::uint64_t hash = 0;
        const auto mix = [&](const rows_view<double>& part) {
            for (std::size_t k = 0; k < part.columns; ++k) {
                hash = generator{hash ^ std::bit_cast<std::uint64_t>(part[row][k] + 0.0)}.bits(); // -0 + 0 is 0.
            }
        };
        mix(rows_of(data.x));
        if (by_targets) {
            mix(rows_of(data.t));
        }
        groups[row] = numbers.emplace(hash, numbers.size()).first->second;
    }
    const bool few = numbers.size() < few_settings && 2 * numbers.size() <= groups.size();
    return few && !by_targets ? duplicate_groups(data, true) : groups;
}

inline std::size_t count_of_groups(const std::vector<std::size_t>& groups) {
    return *std::ranges::max_element(groups) + 1;
}

/// Deals groups out at random, each class in its turn. There are no folds for fewer than `fewest` groups.
NEURITE_COLD inline fold_plan dealt_folds(const dataset& data, const std::vector<std::size_t>& groups,
                                          std::size_t fewest, seed start) {
    const std::size_t count = count_of_groups(groups);
    if (count < fewest) {
        return {};
    }
    const rows_view<double> t = rows_of(data.t);
    std::vector<std::ptrdiff_t> classes(count);
    for (std::size_t row = 0; row < groups.size(); ++row) {
        if (data.targets.classifies()) {
            classes[groups[row]] = std::max_element(t[row], t[row + 1]) - t[row];
        } else if (data.targets.kinds.front() == target_kind::probability) {
            classes[groups[row]] = t[row][0] == t[0][0] ? 1 : 0;
        }
    }
    auto order = indices(count);
    generator{start}.shuffle(order);
    tables::sort_by(order, [&](std::size_t group) { return classes[group]; });
    const std::size_t parts = std::min<std::size_t>(fold_parts, count);
    const std::size_t used = std::min<std::size_t>(fold_count(groups.size()), parts);
    std::vector<std::size_t> part_of(count);
    for (std::size_t k = 0; k < count; ++k) {
        part_of[order[k]] = k % parts;
    }
    fold_plan plan{std::vector<fold>(used),
                   used == parts ? text(used, "-fold cross-validation") : text(used, " of ", parts, " folds")};
    for (std::size_t k = 0; k < used; ++k) {
        for (std::size_t row = 0; row < groups.size(); ++row) {
            (part_of[groups[row]] == k ? plan.folds[k].held : plan.folds[k].training).push_back(row);
        }
    }
    return plan;
}

inline fold_plan shuffled_folds(const dataset& data, seed start) {
    const auto groups = duplicate_groups(data);
    fold_plan plan = dealt_folds(data, groups, 3, start);
    if (const std::size_t repeats = groups.size() - count_of_groups(groups); repeats > 0) {
        plan.method += text(", with ", repeats, " duplicate rows kept beside their twins");
    }
    return plan;
}

inline fold_plan group_folds(const dataset& data, const row_groups& groups, seed start) {
    fold_plan plan = dealt_folds(data, groups.of_row, 2, start);
    require(!plan.folds.empty(), "the groups, ", cited(groups.column), ", must be two or more for one to be held out");
    plan.method += text(" that holds out whole groups: for rows of a new ", cited(groups.column));
    plan.cautious = true;
    return plan;
}

/// Each fold trains on the past and holds out the tenth that follows. Rows of one time stay together.
NEURITE_COLD inline fold_plan later_folds(const time_order& order) {
    constexpr std::size_t parts = 10;
    const auto rows = order.rows();
    const auto cut = [&](std::size_t part) {
        std::size_t at = rows.size() * part / parts;
        while (at > 0 && at < rows.size() && order.ranks[rows[at]] == order.ranks[rows[at - 1]]) {
            ++at;
        }
        return rows.begin() + static_cast<std::ptrdiff_t>(at);
    };
    fold_plan plan{{},
                   text("later rows, for predicting the future of a series in time: ", order.evidence),
                   true,
                   order.columns.empty() ? "" : order.columns.front()};
    for (std::size_t part = parts - fold_count(rows.size()); part < parts; ++part) {
        if (cut(part) != rows.begin() && cut(part) != cut(part + 1)) {
            plan.folds.push_back({{rows.begin(), cut(part)}, {cut(part), cut(part + 1)}});
        }
    }
    return plan;
}

/// Later rows by an input of dates, if there is one, whether or not the rows are a series.
inline fold_plan folds_by_date(const dataset& data, const table& source) {
    for (const tables::clock_columns& clock : tables::possible_clocks(source, data.targets.names)) {
        if (clock[0]->type == column_type::date && !tables::holds_times_of_day(*clock[0]) &&
            std::ranges::count(data.inputs, clock[0]->name, &input_column::name) > 0) {
            return later_folds(order_by(clock, data.rows));
        }
    }
    return {};
}

/// The folds that choose and train a model, and any others that only estimate the error of that choice.
struct fold_plans {
    fold_plan choosing;
    /// Their errors are listed first, unless the choosing folds are cautious themselves.
    std::optional<fold_plan> other{};
};

/// The folds of rows that are stated to be a series. There are none for a curve, which is fitted between its rows.
inline fold_plan stated_later_folds(const dataset& data, const table& source) {
    const time_order order = *find_time_order(data, source, true);
    const bool curve = data.inputs.size() == 1 && std::ranges::count(order.columns, data.inputs[0].name) > 0;
    return curve ? fold_plan{} : later_folds(order);
}

/// A guess at an order in time, or at groups that are an input, has no say in the model, so a wrong one costs nothing.
NEURITE_COLD inline fold_plans plan_folds(const dataset& data, const table& source, const fit_options& options) {
    const bool stated_series = options.series == true;
    const bool stated_groups = !options.groups.empty();
    if (fold_plan later = stated_series ? stated_later_folds(data, source) : fold_plan{}; !later.folds.empty()) {
        return {later, stated_groups ? std::optional{group_folds(data, *data.groups, options.seed)} : std::nullopt};
    }
    const bool known = data.groups && data.groups->kind == tables::grouping::certain;
    const auto individuals =
        options.find_groups && !stated_series && !known ? individuals_over_time(data, source) : std::nullopt;
    const std::optional<row_groups>& groups = individuals ? individuals : data.groups;
    fold_plan shuffled = shuffled_folds(data, options.seed);
    if (groups && groups->kind == tables::grouping::certain) {
        shuffled.method += text(": for more rows of a known ", cited(groups->column));
        return {group_folds(data, *groups, options.seed),
                stated_groups || stated_series ? std::nullopt : std::optional{shuffled}};
    }
    const auto order =
        individuals || options.series == false ? std::nullopt : find_time_order(data, source, stated_series);
    fold_plan cautious = order ? later_folds(*order) : fold_plan{};
    if (cautious.folds.empty() && groups && groups->count() > 1) {
        cautious = group_folds(data, *groups, options.seed);
    }
    if (cautious.folds.empty()) {
        return {shuffled};
    }
    shuffled.method += ": for rows from among the same times and groups";
    return {shuffled, cautious};
}

} // namespace neurite::detail::fitting
