#pragma once

// The scales on which dynamic models see a table's values.

#include <neurite/base/error.hpp>
#include <neurite/base/fields.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/data/scaling.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace neurite::detail::series {

/// The mean and the standard deviation, or 1 for none, of the numbers that are not NaN. @pre There is one.
inline std::pair<double, double> mean_and_spread(std::vector<double> values) {
    std::erase_if(values, [](double value) { return is_nan(value); });
    const column_scale scale = scaling::standard(values).columns().front();
    return {scale.origin, scale.spread > 0 ? scale.spread : 1};
}

/// What steadies the variance of a series whose swings grow with its level (Box and Cox 1964).
enum class series_transform : unsigned char { none, square_root, logarithm };

constexpr std::array<std::string_view, 3> names_of(series_transform /*any*/) {
    return {"none", "square_root", "logarithm"};
}

struct target_signal {
    std::string name{};
    series_transform transform = series_transform::none;
    double mean = 0;
    double spread = 1;
    /// Under a transform, a value below this is taken as this: half the least that was learned from.
    double least = 0;
    /// Above this a transform goes on along its tangent, so that no trend compounds without end.
    std::optional<double> knee{};
    /// What turns a prediction that comes back through a transform into the mean (Duan 1983).
    double smearing = 1;
    bool non_negative = false;
    /// Numbers that mean "missing", such as -9999.
    std::vector<double> missing_codes{};

    static void fields(auto& self, auto visit) {
        visit("name", self.name);
        visit("transform", self.transform);
        visit("mean", self.mean);
        visit("spread", self.spread);
        visit("least", self.least);
        if (!reads_format_before(visit, 3)) {
            visit("knee", self.knee);
            visit("smearing", self.smearing);
            visit("non_negative", self.non_negative);
            visit("missing_codes", self.missing_codes);
        }
    }

    void check() const {
        require(spread > 0 && smearing > 0 && knee.value_or(1) > 0 &&
                    (transform == series_transform::none || least >= 0),
                "a target's scale must be positive");
    }

    /// Takes this transform, and gives the values that are there a mean of 0 and a variance of 1 under it.
    void standardise(std::vector<double> values, series_transform under) {
        std::erase_if(values, [](double value) { return is_nan(value); });
        transform = under;
        const auto [low, high] = std::ranges::minmax(values);
        least = under == series_transform::none ? 0 : low / 2;
        knee = under == series_transform::none ? std::nullopt : std::optional{2 * high};
        std::ranges::transform(values, values.begin(), [&](double value) { return transformed(value); });
        std::tie(mean, spread) = mean_and_spread(std::move(values));
    }

    [[nodiscard]] double transformed(double raw) const {
        if (transform == series_transform::none || is_nan(raw)) {
            return raw;
        }
        const double curved =
            std::min<double>(std::max<double>(raw, least), knee.value_or(std::max<double>(raw, least)));
        const double value = transform == series_transform::logarithm ? std::log(curved) : std::sqrt(curved);
        return raw > curved ? value + ((raw - curved) / curve_slope(value)) : value;
    }

    [[nodiscard]] double scaled(double raw) const { return (transformed(raw) - mean) / spread; }

    /// The inverse of `scaled`, held at 0 where the target is never negative.
    [[nodiscard]] double raw(double scaled) const {
        double value = mean + (spread * scaled);
        if (transform != series_transform::none) {
            const double curved = curved_part(value);
            const double on_curve =
                transform == series_transform::logarithm ? std::exp(curved) : std::pow(std::max<double>(curved, 0), 2);
            value = on_curve + ((value - curved) * curve_slope(curved));
        }
        return non_negative && value < 0 ? 0 : value;
    }

    [[nodiscard]] double predicted(double scaled) const { return smearing * raw(scaled); }

    /// The derivative of `predicted`.
    [[nodiscard]] double slope(double scaled) const {
        const double value = mean + (spread * scaled);
        if (transform == series_transform::none) {
            return non_negative && value < 0 ? 0 : spread;
        }
        return smearing * spread * curve_slope(curved_part(value));
    }

private:
    [[nodiscard]] double curved_part(double value) const {
        return knee ? std::min<double>(value, transformed(*knee)) : value;
    }

    [[nodiscard]] double curve_slope(double value) const {
        return transform == series_transform::logarithm ? std::exp(value) : 2 * std::max<double>(value, 0);
    }
};

/// One input of the dynamic models: a column's value, or whether it is of one category.
struct input_signal {
    std::size_t column = 0;
    /// For a column of more than two categories.
    std::optional<std::size_t> category{};
    /// Whether the column's value is 1 where a table's cell has one, and else 0.
    bool presence = false;
    double mean = 0;
    double spread = 1;
    /// The ends of the ranges that the scaled values kept to, in order. With none, any value is familiar.
    std::vector<double> familiar{};

    static void fields(auto& self, auto visit) {
        visit("column", self.column);
        visit("category", self.category);
        visit("presence", self.presence);
        visit("mean", self.mean);
        visit("spread", self.spread);
        visit("familiar", self.familiar);
    }

    void check() const {
        require(spread > 0 && familiar.size() % 2 == 0 && std::ranges::is_sorted(familiar),
                "an input's spread must be positive, and its ranges in order");
    }

    [[nodiscard]] double scaled(double raw) const {
        return ((category && !is_nan(raw) ? static_cast<double>(raw == static_cast<double>(*category)) : raw) - mean) /
               spread;
    }

    /// Notes where some scaled values lie: within a twentieth of their range, and not in a gap of over a third of it.
    void learn_ranges(std::vector<double> values) {
        std::erase_if(values, [](double value) { return is_nan(value); });
        if (values.empty()) {
            return;
        }
        std::ranges::sort(values);
        const double range = values.back() - values.front();
        const double margin = range / 20;
        familiar = {values.front() - margin};
        for (std::size_t k = 1; k < values.size(); ++k) {
            if (values[k] - values[k - 1] > range / 3) {
                familiar.insert(familiar.end(), {values[k - 1] + margin, values[k] - margin});
            }
        }
        familiar.push_back(values.back() + margin);
    }

    [[nodiscard]] double nearest_familiar(double scaled) const {
        double nearest = scaled;
        for (std::size_t k = 0; k < familiar.size() && !is_nan(scaled); k += 2) {
            const double within = std::clamp(scaled, familiar[k], familiar[k + 1]);
            nearest = k == 0 || std::abs(within - scaled) < std::abs(nearest - scaled) ? within : nearest;
        }
        return nearest;
    }
};

} // namespace neurite::detail::series
