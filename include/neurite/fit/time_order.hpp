#pragma once

// Whether the rows are a series in time, and in what order.

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/text.hpp>
#include <neurite/fit/dataset.hpp>
#include <neurite/fit/persistence.hpp>
#include <neurite/table/clock_columns.hpp>
#include <neurite/table/column_names.hpp>
#include <neurite/table/column_profile.hpp>
#include <neurite/table/row_list.hpp>
#include <neurite/table/table.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail::fitting {

struct time_order {
    /// Each row's place in time, which rows of one moment share.
    std::vector<std::size_t> ranks;
    std::string evidence;
    /// The columns that tell the time.
    std::vector<std::string> columns{};

    /// The rows from the earliest to the latest.
    [[nodiscard]] std::vector<std::size_t> rows() const {
        return tables::sorted_places(ranks.size(), [&](std::size_t a, std::size_t b) { return ranks[a] < ranks[b]; });
    }
};

/// A row with no time takes that of the one before.
NEURITE_COLD inline time_order order_by(const tables::clock_columns& clock, const std::vector<std::size_t>& rows) {
    time_order order{std::vector<std::size_t>(rows.size()), {}};
    for (const column* part : clock) {
        std::vector<std::pair<std::size_t, double>> keys(rows.size());
        double time = std::numeric_limits<double>::lowest();
        for (std::size_t k = 0; k < rows.size(); ++k) {
            time = part->missing(rows[k]) ? time : part->numbers[rows[k]];
            keys[k] = {order.ranks[k], time};
        }
        auto sorted = keys;
        std::sort(sorted.begin(), sorted.end());
        sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
        for (std::size_t k = 0; k < rows.size(); ++k) {
            order.ranks[k] =
                static_cast<std::size_t>(std::lower_bound(sorted.begin(), sorted.end(), keys[k]) - sorted.begin());
        }
        order.columns.push_back(part->name);
    }
    order.evidence = text("they follow ", listed(order.columns));
    return order;
}

/// How time moves down the rows.
struct time_steps {
    std::size_t forward = 0;
    std::size_t back = 0;
    std::size_t moments = 0;

    explicit time_steps(const std::vector<std::size_t>& ranks) : moments{*std::ranges::max_element(ranks) + 1} {
        for (std::size_t k = 1; k < ranks.size(); ++k) {
            forward += ranks[k] > ranks[k - 1] ? 1U : 0U;
            back += ranks[k] < ranks[k - 1] ? 1U : 0U;
        }
    }

    [[nodiscard]] bool sorted() const { return forward == 0 || back == 0; }
    /// Whether it runs one way but for some fresh starts, as where one site's years follow another's.
    [[nodiscard]] bool runs() const {
        return 4 * std::min<std::size_t>(forward, back) <= std::max<std::size_t>(forward, back);
    }
};

/// Whether each target is much like that of the row before it in time.
inline bool targets_follow(const time_order& order, const rows_view<double>& t) {
    constexpr double alike = 0.5;
    const auto rows = order.rows();
    double mean = 0;
    for (std::size_t k = 0; k < t.columns; ++k) {
        std::vector<double> values(rows.size());
        std::ranges::transform(rows, values.begin(), [&](std::size_t row) { return t[row][k]; });
        mean += neighbour_correlation(centred(std::move(values))) / static_cast<double>(t.columns);
    }
    return mean > alike;
}

/// Whether a clock counts from the start of each individual's record, as an age or the time since a dose does: it is no
/// part of a calendar, and begins near 0.
inline bool tells_elapsed_time(const tables::clock_columns& clock) {
    const auto times = tables::distinct_values(clock.front()->numbers);
    const bool calendar = clock.size() > 1 || tables::column_name{clock.front()->name}.calendar_part() == 0U;
    return clock.front()->type == column_type::number && !calendar && times.size() > 1 &&
           2 * times.front().value <= times.back().value;
}

/// The coarsest column that numbers or names individuals, each of which is measured once at each of several times.
/// Many numbered ones are certainly groups, since a model could only learn their numbers by heart.
NEURITE_COLD inline std::optional<row_groups> individuals_over_time(const dataset& data, const table& source) {
    std::optional<row_groups> coarsest;
    for (const tables::clock_columns& clock : tables::possible_clocks(source, data.targets.names)) {
        const time_order order = tells_elapsed_time(clock) ? order_by(clock, data.rows) : time_order{};
        if (order.ranks.empty() || !time_steps{order.ranks}.runs() || time_steps{order.ranks}.sorted()) {
            continue;
        }
        const table rows = source.take_rows(data.rows);
        for (const column& each : rows.columns()) {
            const tables::column_profile has{each};
            if (!has.numbered && each.type != column_type::text) {
                continue;
            }
            const bool certain = each.type == column_type::number && has.distinct >= tables::crowd;
            row_groups groups = groups_in(each, certain ? tables::grouping::certain : tables::grouping::possible, {});
            std::set<std::pair<std::size_t, std::size_t>> measured;
            for (std::size_t row = 0; row < order.ranks.size(); ++row) {
                measured.emplace(groups.of_row[row], order.ranks[row]);
            }
            if (measured.size() == order.ranks.size() && has.distinct >= tables::fewest_groups && !has.has_gaps() &&
                !has.rows_each_below(tables::rows_for_a_category) &&
                std::ranges::count(data.targets.names, each.name) == 0 &&
                (!coarsest || groups.count() < coarsest->count())) {
                coarsest = std::move(groups);
            }
        }
    }
    return coarsest;
}

/// Rows are a series if they run in the order of a clock, or their targets follow one. With no clock, they are one if
/// neighbours are alike for no reason that the inputs explain. If the user has `stated` that they are, any clock will
/// do.
NEURITE_COLD inline std::optional<time_order> find_time_order(const dataset& data, const table& source, bool stated) {
    constexpr std::size_t fewest_dates = 5;
    constexpr std::size_t fewest_times = 20; // Fewer may be the durations of an experiment, or the years of models.
    if (!stated && data.rows.size() < fewest_times) {
        return std::nullopt;
    }
    const rows_view<double> x = rows_of(data.x);
    const rows_view<double> t = rows_of(data.t);
    bool has_clock = false;
    for (const tables::clock_columns& clock : tables::possible_clocks(source, data.targets.names)) {
        time_order order = order_by(clock, data.rows);
        const time_steps steps{order.ranks};
        const bool dated = clock[0]->type == column_type::date && !tables::holds_times_of_day(*clock[0]);
        const auto part = tables::column_name{clock[0]->name}.calendar_part();
        // A clock that starts afresh may be a cycle, as the hour is, unless it counts from the year.
        const bool absolute = dated || (clock[0]->type == column_type::number && part.value_or(0) == 0);
        const bool runs = steps.sorted() || (absolute && steps.runs());
        const bool yearly = part == 0U && (clock.size() > 1 || !steps.sorted());
        const bool calendar =
            part == 0U && clock.size() > 1 && tables::column_name{clock[0]->name}.words() == 1; // Not "Year Built".
        if (steps.moments < fewest_dates) {
            continue;
        }
        if (runs ? stated || dated || yearly || steps.moments >= fewest_times
                 : (dated || calendar) && (stated || targets_follow(order, t))) {
            return order;
        }
        has_clock = has_clock || steps.runs();
    }
    if (stated) {
        return time_order{indices(data.rows.size()), "as stated"};
    }
    if ((has_clock || !is_sweep(x)) && has_unexplained_persistence(data.inputs, x, t)) {
        return time_order{indices(data.rows.size()), "neighbours are alike for no reason that the inputs explain"};
    }
    return std::nullopt;
}

} // namespace neurite::detail::fitting
