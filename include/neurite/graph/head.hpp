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
#include <optional>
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

namespace detail::graphs {

/// The operations that make a target of numbers from its output, in order: the logistic function if it has one, the
/// inverse of its scale, and any limits. A back end knows these, and no kinds of target.
struct decoder {
    bool logistic = false;
    column_scale scale{};
    std::optional<double> least{};
    std::optional<double> greatest{};

    /// The inverse of the scale is this times its argument, plus `offset()`.
    [[nodiscard]] double gain() const { return scale.spread / scale.span; }
    [[nodiscard]] double offset() const { return scale.invert(0); }

    /// A NaN stays one.
    [[nodiscard]] double limited(double y) const {
        y = least && y < *least ? *least : y;
        return greatest && y > *greatest ? *greatest : y;
    }

    [[nodiscard]] double operator()(double z) const {
        return limited(scale.invert(logistic ? 1 / (1 + std::exp(-z)) : z));
    }

    /// The derivative by the output, where the target is y.
    [[nodiscard]] double slope(double y) const {
        const double chance = scale.apply(y);
        return y == least || y == greatest ? 0 : gain() * (logistic ? chance * (1 - chance) : 1);
    }
};

} // namespace detail::graphs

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

    /// @private
    /// That of target k. This alone says what a kind of target is.
    [[nodiscard]] detail::graphs::decoder decoder_of(std::size_t k) const {
        switch (kinds[k]) {
        case target_kind::non_negative: return {false, scales[k], 0};
        case target_kind::fraction: return {false, scales[k], 0, 1};
        case target_kind::probability: return {true, scales[k]};
        default: return {false, scales[k]};
        }
    }

    /// The possible value of target k that is nearest to y. A NaN stays one.
    [[nodiscard]] double bounded(std::size_t k, double y) const {
        const detail::graphs::decoder target = decoder_of(k);
        const auto [at_least, at_most] = std::minmax({target.scale.invert(0), target.scale.invert(1)});
        return target.limited(target.logistic ? std::clamp(y, at_least, at_most) : y);
    }

    /// Turns one row of a network's outputs into raw units or probabilities.
    void decode(double* y) const {
        if (classifies()) {
            detail::softmax_in_place(std::span{y, width()});
        }
        for (std::size_t k = 0; k < kinds.size(); ++k) {
            y[k] = decoder_of(k)(y[k]);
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
            change[k] *= decoder_of(k).slope(y[k]);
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
};

} // namespace neurite
