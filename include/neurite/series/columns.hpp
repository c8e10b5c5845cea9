#pragma once

// The columns that a series model reads, and how their rows become a recording.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/series/signals.hpp>
#include <neurite/table/format.hpp>
#include <neurite/table/raw_rows.hpp>
#include <neurite/table/table.hpp>
#include <neurite/table/timeline.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

namespace neurite::detail::series {

inline matrix<double> unmeasured(std::size_t rows, std::size_t columns) {
    auto made = make_matrix<double>(rows, columns);
    std::fill_n(made.data(), made.size(), not_measured);
    return made;
}

/// A record's rows on even steps, scaled. A step that has no row is NaN, but for short gaps in the inputs.
struct stepped_record {
    recording signals;
    /// The step that each of the record's rows became.
    std::vector<std::size_t> places;
};

struct series_columns {
    std::vector<target_signal> targets{};
    /// How the inputs' cells are read.
    graphs::encoding inputs{};
    std::vector<input_signal> signals{};
    std::string groups{};
    tables::timeline time{};
    /// How the file that was learned from was written.
    csv_format format{};

    /// Inputs that are missing for up to so many steps are interpolated.
    static constexpr std::size_t longest_bridge = 3;

    static void fields(auto& self, auto visit) {
        visit("targets", self.targets);
        visit("inputs", self.inputs);
        visit("signals", self.signals);
        visit("groups", self.groups);
        visit("time", self.time);
        visit("format", self.format);
    }

    void check() const {
        require(!targets.empty(), "a series model needs a target");
        require(std::ranges::all_of(signals, [&](const input_signal& each) { return each.column < inputs.size(); }),
                "each signal must be of one of the model's inputs");
    }

    /// Each row's targets, with NaN for a gap, a code for one, or a column that is not there.
    /// @throws error, with the line, at text or an infinity.
    [[nodiscard]] matrix<double> raw_targets(const table& rows) const {
        matrix<double> raw = unmeasured(rows.rows(), targets.size());
        for (std::size_t k = 0; k < targets.size(); ++k) {
            if (!tables::has_column(rows, targets[k].name)) {
                continue;
            }
            const graphs::encoding one{
                {.name = targets[k].name, .optional = true, .missing_codes = targets[k].missing_codes}};
            const matrix<double> values = tables::raw_rows(one, rows);
            for (std::size_t row = 0; row < rows.rows(); ++row) {
                raw(row, k) = values(row, 0);
            }
        }
        return raw;
    }

    /// Each row's inputs, as a simulator takes them, with NaN for a gap.
    /// @throws error, with the line, at a cell that its column does not take.
    [[nodiscard]] matrix<double> raw_inputs(const table& rows) const {
        matrix<double> raw = tables::raw_rows(inputs, rows);
        for (const input_signal& each : signals) {
            for (std::size_t row = 0; row < rows.rows() && each.presence; ++row) {
                raw(row, each.column) = is_nan(raw(row, each.column)) ? 0 : 1;
            }
        }
        return raw;
    }

    /// `lead` steps with no row go before the record's first.
    /// @throws error if most steps would have no row.
    [[nodiscard]] stepped_record on_steps(const table& rows, const tables::timed_rows& record, const matrix<double>& u,
                                          const matrix<double>& y, std::size_t lead = 0) const {
        stepped_record made{.signals = {}, .places = places_of(rows, record, lead)};
        const std::size_t count = made.places.empty() ? 0 : made.places.back() + 1;
        made.signals.inputs = unmeasured(count, signals.size());
        made.signals.outputs = unmeasured(count, targets.size());
        for (std::size_t k = 0; k < record.rows.size(); ++k) {
            for (std::size_t j = 0; j < signals.size(); ++j) {
                made.signals.inputs(made.places[k], j) = signals[j].scaled(u(record.rows[k], signals[j].column));
            }
            for (std::size_t j = 0; j < targets.size(); ++j) {
                made.signals.outputs(made.places[k], j) = targets[j].scaled(y(record.rows[k], j));
            }
        }
        bridge_gaps(made.signals.inputs);
        return made;
    }

private:
    /// A model with inputs cannot cross a long gap, so that takes no more steps than show it to be long.
    [[nodiscard]] std::vector<std::size_t> places_of(const table& rows, const tables::timed_rows& record,
                                                     std::size_t lead) const {
        constexpr std::size_t most_steps_a_row = 5;
        constexpr std::size_t spare_steps = 1000;
        std::vector<std::size_t> places(record.steps.size(), lead);
        for (std::size_t k = 1; k < places.size(); ++k) {
            const std::size_t apart = record.steps[k] - record.steps[k - 1];
            places[k] = places[k - 1] + (inputs.empty() ? apart : std::min<std::size_t>(apart, longest_bridge + 2));
            if (places[k] > lead + (most_steps_a_row * places.size()) + spare_steps) {
                fail(rows.place(record.rows[k]), ": after a gap of ", apart, " steps in ", listed(time.clock.names()),
                     ", most of the series is missing; keep the rows on one side of it");
            }
        }
        return places;
    }

    static void bridge_gaps(matrix<double>& values) {
        const matrix<double> lines = interpolated(values);
        const std::size_t rows = values.shape()[0];
        for (std::size_t k = 0; k < values.shape()[1]; ++k) {
            for (std::size_t first = 0, end = 0; first < rows; first = ++end) {
                while (end < rows && is_nan(values(end, k))) {
                    ++end;
                }
                if (end - first <= longest_bridge && end - first < rows) {
                    for (std::size_t row = first; row < end; ++row) {
                        values(row, k) = lines(row, k);
                    }
                }
            }
        }
    }
};

} // namespace neurite::detail::series
