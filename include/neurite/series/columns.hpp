#pragma once

// The columns that a series model reads, and how they become a recording.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/series/clock.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/table/format.hpp>
#include <neurite/table/table.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail {

/// What steadies the variance of a series whose swings grow with its level (Box and Cox 1964).
enum class series_transform : unsigned char { none, square_root, logarithm };

constexpr std::array<std::string_view, 3> names_of(series_transform /*any*/) {
    return {"none", "square_root", "logarithm"};
}

/// A column, and the scale on which the dynamic models see it.
struct signal_column {
    std::string name{};
    series_transform transform = series_transform::none;
    double mean = 0;
    double spread = 1;
    /// Under a transform, a value below this is taken as this: half the least that was learned from.
    double least = 0;

    template <class Self, class Visit>
    static void fields(Self& self, Visit visit) {
        visit("name", self.name);
        visit("transform", self.transform);
        visit("mean", self.mean);
        visit("spread", self.spread);
        visit("least", self.least);
    }

    [[nodiscard]] double scaled(double raw) const {
        if (transform != series_transform::none) {
            raw = raw < least ? least : raw;
            raw = transform == series_transform::logarithm ? std::log(raw) : std::sqrt(raw);
        }
        return (raw - mean) / spread;
    }

    [[nodiscard]] double raw(double scaled) const {
        const double value = mean + (spread * scaled);
        if (transform == series_transform::square_root) {
            return value < 0 ? 0 : value * value;
        }
        return transform == series_transform::logarithm ? std::exp(value) : value;
    }

    /// Gives the numbers that are there a mean of 0 and a variance of 1.
    void standardise(std::vector<double> values) {
        std::erase_if(values, [](double value) { return is_nan(value); });
        require(!values.empty(), "column ", cited(name), " has no values");
        mean = 0;
        spread = 1;
        least = std::ranges::min(values) / 2;
        std::ranges::transform(values, values.begin(), [&](double value) { return scaled(value); });
        const auto count = static_cast<double>(values.size());
        const auto [low, high] = std::ranges::minmax(values);
        const double range = high - low; // In its units, no square overflows or vanishes.
        require(is_finite(range), "the range of column ", cited(name), " overflows a double");
        mean = low;
        if (range > 0) {
            double variance = 0;
            for (const double value : values) {
                mean += (value - low) / count;
            }
            for (const double value : values) {
                variance += std::pow((value - mean) / range, 2) / count;
            }
            spread = range * std::sqrt(variance);
        }
    }
};

/// A table's rows on even steps.
struct timed_rows {
    recording signals;
    /// The row of `signals` that each row of the table became.
    std::vector<std::size_t> places;
};

struct series_columns {
    signal_column target;
    std::vector<signal_column> inputs;
    series_clock clock;
    /// How the file that was learned from was written.
    csv_format format{};

    /// Inputs that are missing for up to so many steps are interpolated.
    static constexpr std::size_t longest_bridge = 3;

    template <class Self, class Visit>
    static void fields(Self& self, Visit visit) {
        visit("target", self.target);
        visit("inputs", self.inputs);
        visit("clock", self.clock);
        visit("format", self.format);
    }

    /// A column's numbers, with NaN where one is missing.
    /// @throws error, with the line, at text or an infinity.
    static std::vector<double> numbers_of(const table& rows, const std::string& name) {
        const column& from = rows[name];
        std::vector<double> numbers = from.numbers;
        numbers.resize(rows.rows(), not_measured);
        for (std::size_t row = 0; row < rows.rows(); ++row) {
            if (!from.missing(row) && !is_finite(numbers[row])) {
                fail(rows.place(row), ": column ", cited(name), " must hold finite numbers, but it has ",
                     from.type == column_type::text ? "text, such as " : "", cited(from.label(row)));
            }
        }
        return numbers;
    }

    /// The inputs and these values of the target, scaled. Steps that have no row are NaN, but for short gaps in inputs.
    [[nodiscard]] timed_rows read(const table& rows, const std::vector<double>& measured) const {
        timed_rows made{.signals = {}, .places = places_of(rows)};
        const std::size_t count = made.places.empty() ? 0 : made.places.back() + 1;
        made.signals.outputs = make_matrix<double>(count, 1);
        made.signals.inputs = make_matrix<double>(count, inputs.size());
        const auto fill = [&](matrix<double>& to, std::size_t k, const signal_column& scale, const auto& numbers) {
            for (std::size_t row = 0; row < count; ++row) {
                to(row, k) = not_measured;
            }
            for (std::size_t row = 0; row < numbers.size(); ++row) {
                to(made.places[row], k) = scale.scaled(numbers[row]);
            }
        };
        fill(made.signals.outputs, 0, target, measured);
        for (std::size_t k = 0; k < inputs.size(); ++k) {
            fill(made.signals.inputs, k, inputs[k], numbers_of(rows, inputs[k].name));
        }
        bridge_gaps(made.signals.inputs);
        return made;
    }

private:
    /// A model with inputs cannot cross a long gap, so that takes no more rows than show it to be long.
    [[nodiscard]] std::vector<std::size_t> places_of(const table& rows) const {
        constexpr std::size_t most_steps_a_row = 5;
        constexpr std::size_t spare_steps = 1000;
        const std::vector<std::size_t> steps = clock.steps_of(rows);
        std::vector<std::size_t> places(steps.size());
        for (std::size_t row = 1; row < steps.size(); ++row) {
            const std::size_t apart = steps[row] - steps[row - 1];
            places[row] = places[row - 1] + (inputs.empty() ? apart : std::min<std::size_t>(apart, longest_bridge + 2));
            if (places[row] > (most_steps_a_row * steps.size()) + spare_steps) {
                fail(rows.place(row), ": after a gap of ", apart, " steps in ", cited(clock.name),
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

} // namespace neurite::detail
