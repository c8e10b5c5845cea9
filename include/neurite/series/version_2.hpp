#pragma once

// A series model as version 2 of the file format has it, and the same model as it is now.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/series/definition.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail::series::version_2 {

enum class time_unit : unsigned char { number, day, working_day, month };

constexpr std::array<std::string_view, 4> names_of(time_unit /*any*/) {
    return {"number", "day", "working_day", "month"};
}

struct series_clock {
    std::string name{};
    std::string part_name{};
    double parts = 1;
    time_unit unit = time_unit::number;
    double step = 1;
    double last = 0;

    static void fields(auto& self, auto visit) {
        visit("name", self.name);
        visit("part_name", self.part_name);
        visit("parts", self.parts);
        visit("unit", self.unit);
        visit("step", self.step);
        visit("last", self.last);
    }

    /// Sets a timeline, and returns the last time on it.
    double migrate(tables::timeline& to) const {
        require(step > 0 && parts >= 1, "the time step must be positive");
        to.calendar.step = step;
        if (name.empty()) {
            return last;
        }
        if (!part_name.empty()) { // It counted months or quarters.
            const tables::time_part part =
                parts == tables::months_in_year ? tables::time_part::month : tables::time_part::quarter;
            to.clock.parts = {{name, tables::time_part::year}, {part_name, part}};
            to.calendar = {.unit = detail::tables::time_unit::month, .step = step * tables::months_in_year / parts};
            tables::moment then;
            then.set(tables::time_part::year, std::floor(last / parts));
            then.set(part, std::fmod(last, parts) + 1);
            return is_finite(then.time()) ? then.time() : 0;
        }
        to.clock.parts = {{name, unit == time_unit::number ? tables::time_part::count : tables::time_part::date}};
        if (unit == time_unit::working_day) {
            constexpr double first_monday = -3;
            to.calendar = {.unit = detail::tables::time_unit::day,
                           .cycle = 7,
                           .open = {0, 1, 2, 3, 4},
                           .origin = first_monday + last - std::floor(last)};
        } else if (unit == time_unit::month) {
            to.calendar.unit = detail::tables::time_unit::month;
            to.calendar.fall_on_days_of({last});
        } else if (unit == time_unit::day) {
            to.calendar.unit = detail::tables::time_unit::day;
        }
        return last;
    }
};

struct series_columns {
    target_signal target{};
    std::vector<target_signal> inputs{};
    series_clock clock{};
    csv_format format{};

    static void fields(auto& self, auto visit) {
        visit("target", self.target);
        visit("inputs", self.inputs);
        visit("clock", self.clock);
        visit("format", self.format);
    }
};

struct series_member {
    double weight = 1;
    series_system system{};

    static void fields(auto& self, auto visit) {
        visit("weight", self.weight);
        visit("system", self.system);
    }
};

struct series_definition {
    series_columns columns{};
    std::vector<series_member> members{};
    /// The standard deviation of the scaled error at 1, 2, ... steps ahead, and what its square then grows by.
    std::vector<double> spreads{};
    double variance_growth = 0;
    /// The last steps that were learned from: the scaled inputs, and then the target.
    matrix<double> latest{};

    static void fields(auto& self, auto visit) {
        visit("columns", self.columns);
        visit("members", self.members);
        visit("spreads", self.spreads);
        visit("variance_growth", self.variance_growth);
        visit("latest", self.latest);
    }

    void check() const {
        require(!spreads.empty() && variance_growth >= 0, "a series model needs the spreads of its errors");
        require(latest.shape()[0] > 0 && latest.shape()[1] == columns.inputs.size() + 1,
                "the latest rows must have the inputs and the target");
        static_cast<void>(migrated());
    }

    [[nodiscard]] detail::series::series_definition migrated() const {
        detail::series::series_definition made{.columns = {.targets = {columns.target}, .format = columns.format}};
        for (const target_signal& each : columns.inputs) {
            made.columns.signals.push_back(
                {.column = made.columns.inputs.size(), .mean = each.mean, .spread = each.spread});
            made.columns.inputs.push_back({.name = each.name, .optional = true});
        }
        for (const series_member& each : members) {
            made.members.push_back({each.system, {each.weight}});
        }
        made.check_members();
        error_curve& curve = made.errors.emplace_back(error_curve{.spreads = spreads});
        while (curve.steps.size() < spreads.size()) {
            curve.steps.push_back(static_cast<double>(curve.steps.size() + 1));
        }
        constexpr double later = 1e7;
        curve.steps.push_back(curve.steps.back() + later);
        curve.spreads.push_back(std::hypot(spreads.back(), std::sqrt(later * variance_growth)));
        curve.check();
        made.ends = {{.time = columns.clock.migrate(made.columns.time)}};
        replay(made);
        return made;
    }

    /// The raw targets of the latest rows.
    [[nodiscard]] std::vector<double> latest_targets() const {
        std::vector<double> values = tables::column_of(rows_of(latest), columns.inputs.size(), latest.shape()[0]);
        std::ranges::transform(values, values.begin(), [&](double scaled) { return columns.target.raw(scaled); });
        return values;
    }

private:
    /// Finds the state at the end of the latest rows. A member's feedback has exploded if, though it is shown each of
    /// those, it ends by predicting far outside them all, and by enough to matter to the blend.
    void replay(detail::series::series_definition& made) const {
        constexpr std::size_t last_steps = 30;
        const auto rows = rows_of(latest);
        const auto [low, high] = std::ranges::minmax(tables::column_of(rows, rows.columns - 1, rows.count));
        blend_stepper run{made.members};
        for (std::size_t row = 0; row < rows.count; ++row) {
            for (blend_stepper::part& each : run.parts()) {
                const double y = each.run.advance(rows[row], rows[row] + rows.columns - 1)[0];
                const double outside = std::max<double>(low - y, y - high);
                const bool exploded =
                    !is_finite(y) || (outside > high - low && each.weights[0] * outside > spreads.front());
                made.explodes = made.explodes ||
                                (exploded && row + last_steps >= rows.count && 2 * row >= rows.count && high > low);
            }
        }
        made.ends[0].state = run.state();
        if (made.explodes) {
            std::ranges::fill(made.ends[0].state, 0);
        }
    }
};

} // namespace neurite::detail::series::version_2
