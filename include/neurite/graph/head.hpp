#pragma once

// From a network's outputs to raw units or probabilities, and from targets to what the outputs are trained on.

#include <neurite/base/error.hpp>
#include <neurite/base/fields.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/data/classes.hpp>
#include <neurite/data/scaling.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace neurite {

/// What values a target of numbers can take.
enum class target_kind : unsigned char {
    number,       ///< any: the output is unscaled
    non_negative, ///< a count or an amount: that, and never below 0
    fraction,     ///< that, and never above 1
    probability,  ///< the mean of two values, such as the chance of a 1: the logistic function of the output, unscaled
};

/// The names of the values, in order, for files and messages.
constexpr std::array<std::string_view, 4> names_of(target_kind /*any*/) {
    return {"number", "non_negative", "fraction", "probability"};
}

/// What a model predicts: some numbers, or the probabilities of one column's classes.
struct head {
    /// The target columns.
    std::vector<std::string> names;
    /// If there are any, the outputs are their logits, and the other lists are empty.
    std::vector<std::string> classes{};
    /// For each target, from raw numbers to the network's outputs.
    std::vector<column_scale> scales{};
    std::vector<target_kind> kinds{};

    /// Whether it has classes.
    [[nodiscard]] bool classifies() const { return !classes.empty(); }
    /// The number of outputs.
    [[nodiscard]] std::size_t width() const { return classifies() ? classes.size() : names.size(); }
    /// The classes, or else the targets.
    [[nodiscard]] const std::vector<std::string>& output_names() const { return classifies() ? classes : names; }

    /// The possible value of target k that is nearest to y. A NaN stays one.
    [[nodiscard]] double bounded(std::size_t k, double y) const {
        if (kinds[k] == target_kind::number) {
            return y;
        }
        if (kinds[k] == target_kind::probability) {
            const auto [least, greatest] = std::minmax({scales[k].invert(0), scales[k].invert(1)});
            return std::clamp(y, least, greatest);
        }
        y = y < 0 ? 0 : y;
        return kinds[k] == target_kind::fraction && y > 1 ? 1 : y;
    }

    /// Turns one row of a network's outputs into raw units or probabilities.
    void decode(double* y) const {
        if (classifies()) {
            detail::softmax_in_place(std::span{y, width()});
        }
        for (std::size_t k = 0; k < kinds.size(); ++k) {
            y[k] = kinds[k] == target_kind::probability ? scales[k].invert(1 / (1 + std::exp(-y[k])))
                                                        : bounded(k, scales[k].invert(y[k]));
        }
    }

    /// Turns a change in the network's outputs into the change in the decoded outputs y.
    void chain(const double* y, double* change) const {
        if (classifies()) {
            double mean = 0;
            for (std::size_t k = 0; k < width(); ++k) {
                mean += y[k] * change[k];
            }
            for (std::size_t k = 0; k < width(); ++k) {
                change[k] = y[k] * (change[k] - mean);
            }
        }
        for (std::size_t k = 0; k < kinds.size(); ++k) {
            change[k] *= slope(k, y[k]);
        }
    }

    /// @private
    static void fields(auto& self, auto visit) {
        visit("names", self.names);
        visit("classes", self.classes);
        visit("scales", self.scales);
        visit("kinds", self.kinds);
        if constexpr (!std::is_const_v<std::remove_reference_t<decltype(self)>>) {
            if (detail::reads_format_before(visit, 3)) {
                self.clear_scales_of_probabilities();
            }
        }
    }

    /// @private
    void check() const {
        detail::require(scales.size() == kinds.size() &&
                            (classifies() ? names.size() == 1 && scales.empty() : names.size() == scales.size()),
                        "the targets must be one column of classes, or numbers with a scale and a kind each");
        detail::require(std::set(output_names().begin(), output_names().end()).size() == width(),
                        "two outputs have the same name");
    }

private:
    /// Before version 3 of the format, they had no effect.
    void clear_scales_of_probabilities() {
        for (std::size_t k = 0; k < kinds.size() && k < scales.size(); ++k) {
            scales[k] = kinds[k] == target_kind::probability ? column_scale{} : scales[k];
        }
    }

    [[nodiscard]] double slope(std::size_t k, double y) const {
        if (kinds[k] == target_kind::probability) {
            const double chance = scales[k].apply(y);
            return chance * (1 - chance) * scales[k].spread / scales[k].span;
        }
        const bool at_bound =
            (kinds[k] != target_kind::number && y == 0) || (kinds[k] == target_kind::fraction && y == 1);
        return at_bound ? 0 : scales[k].spread / scales[k].span;
    }
};

} // namespace neurite
