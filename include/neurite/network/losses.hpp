#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/target.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/values.hpp>
#include <neurite/network/activations.hpp>
#include <neurite/tensor/rows.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>

namespace neurite {

/// `evaluate(y, t, dy)` returns one row's loss and sets its gradient by the outputs, for any pack. The textbook rules
/// descend the mean of that over a batch. The reported loss is the mean over all rows times `scale(outputs)`.
/// An optional `accepts(t)` says whether a row of targets is of the kind that `expects` names, and an optional
/// `check()` throws if a setting is out of its range.
template <class L>
concept loss_function = requires { requires std::copy_constructible<L>; } &&
                        requires(const L loss, values<double> y, results<double> dy, std::size_t outputs) {
                            { loss.evaluate(y, y, dy) } -> std::same_as<double>;
                            { loss.scale(outputs) } -> std::convertible_to<double>;
                        };

/// A loss that Levenberg-Marquardt can minimise. It is a sum over the outputs, its scale is 2 / outputs, and
/// `curvature(y, t)` is its second derivative by one output, or a stand-in for that which is never negative.
template <class L>
concept gauss_newton_loss = loss_function<L> && requires(const L loss, double y) {
    { loss.curvature(y, y) } -> std::same_as<double>;
};

inline namespace NEURITE_TARGET {

/// ½ Σ (y - t)² for a row. It is reported as the mean squared error over rows and outputs.
struct squared_error {
    template <pack V>
    NEURITE_INLINE static V evaluate(values<V> y, values<V> t, results<V> dy) {
        V sum = math::splat<V>(0);
        for (std::size_t k = 0; k < y.size(); ++k) {
            const V difference = y[k] - t[k];
            dy.set(k, difference);
            sum = math::fma(difference, difference, sum);
        }
        return math::splat<V>(0.5) * sum;
    }

    template <pack V>
    static V curvature(V /*y*/, V /*t*/) {
        return math::splat<V>(1);
    }

    static double scale(std::size_t outputs) { return 2 / static_cast<double>(outputs); }
};

/// Squared error for errors up to `delta`, and growing in a straight line beyond it, so that an outlier pulls no harder
/// than an error of `delta` does (Huber 1964). Where all errors are small it is reported as the mean squared error.
struct huber {
    /// In the targets' units. A little over the noise's standard deviation is usual.
    double delta = 1;

    template <pack V>
    [[nodiscard]] V evaluate(values<V> y, values<V> t, results<V> dy) const {
        V sum = math::splat<V>(0);
        for (std::size_t k = 0; k < y.size(); ++k) {
            const V difference = y[k] - t[k];
            const V slope = math::clamp<V>(difference, -delta, delta);
            dy.set(k, slope);
            sum = sum + (slope * (difference - (math::splat<V>(0.5) * slope)));
        }
        return sum;
    }

    /// That of the least parabola which touches the loss here and lies above it, as in iteratively reweighted least
    /// squares. The true one is 0 beyond `delta`, and would give no step at all from a poor start.
    template <pack V>
    [[nodiscard]] V curvature(V y, V t) const {
        return math::splat<V>(delta) / math::at_least<V>(math::abs<V>(y - t), math::splat<V>(delta));
    }

    static double scale(std::size_t outputs) { return 2 / static_cast<double>(outputs); }

    /// @throws error unless `delta` is positive and finite.
    void check() const { detail::require_positive(delta, "Huber's delta"); }
};

/// The pinball loss, which is least where a share `level` of the targets lie below the output (Koenker and Bassett
/// 1978). Reported as the mean over rows and outputs.
struct quantile {
    /// 0.5 gives the median.
    double level = 0.5;

    template <pack V>
    [[nodiscard]] V evaluate(values<V> y, values<V> t, results<V> dy) const {
        V sum = math::splat<V>(0);
        for (std::size_t k = 0; k < y.size(); ++k) {
            const V slope = math::select<V>(y[k] < t[k], math::splat<V>(-level), math::splat<V>(1 - level));
            dy.set(k, slope);
            sum = sum + (slope * (y[k] - t[k]));
        }
        return sum;
    }

    static double scale(std::size_t outputs) { return 1 / static_cast<double>(outputs); }

    /// @throws error unless `level` is between 0 and 1.
    void check() const {
        detail::require(detail::is_finite(level) && level > 0 && level < 1,
                        "a quantile's level must be above 0 and below 1, but it is ", level);
    }
};

/// Each output is the logarithm of an expected count μ. A row's loss is Σ μ - t - t log(μ / t), and it is reported as
/// the mean deviance, which is twice that, over rows and outputs.
struct poisson {
    static constexpr bool on_logarithms = true;
    static constexpr const char* expects = "counts or rates, which are not negative";

    template <pack V>
    static V evaluate(values<V> y, values<V> t, results<V> dy) {
        const V tiny = math::splat<V>(1e-30); // So that 0 log 0 is 0.
        V sum = math::splat<V>(0);
        for (std::size_t k = 0; k < y.size(); ++k) {
            const V difference = math::exp<V>(y[k]) - t[k];
            dy.set(k, difference);
            sum = sum + (difference - (t[k] * (y[k] - math::log<V>(math::at_least<V>(t[k], tiny)))));
        }
        return sum;
    }

    template <pack V>
    static V curvature(V y, V /*t*/) {
        return math::exp<V>(y);
    }

    static double scale(std::size_t outputs) { return 2 / static_cast<double>(outputs); }

    template <scalar T>
    static bool accepts(values<T> t) {
        for (std::size_t k = 0; k < t.size(); ++k) {
            if (t[k] < T(0.0)) {
                return false;
            }
        }
        return true;
    }
};

/// Each output is the logit of a yes-or-no question. Reported as the mean over rows and outputs.
struct binary_cross_entropy {
    static constexpr bool on_logits = true;
    static constexpr const char* expects = "probabilities from 0 to 1";

    template <pack V>
    static V evaluate(values<V> y, values<V> t, results<V> dy) {
        const V zero = math::splat<V>(0);
        V sum = zero;
        for (std::size_t k = 0; k < y.size(); ++k) {
            const V z = y[k];
            dy.set(k, math::sigmoid(z) - t[k]);
            // log(1 + eᶻ) - t z, in a form that cannot overflow.
            sum = sum + (math::at_least(z, zero) - (t[k] * z)) + math::log_1p(math::exp_of_negative<V>(-math::abs(z)));
        }
        return sum;
    }

    static double scale(std::size_t outputs) { return 1 / static_cast<double>(outputs); }

    template <scalar T>
    static bool accepts(values<T> t) {
        for (std::size_t k = 0; k < t.size(); ++k) {
            if (t[k] < T(0.0) || T(1.0) < t[k]) {
                return false;
            }
        }
        return true;
    }
};

/// The outputs are the logits of classes that exclude each other. Reported as the mean over rows.
struct softmax_cross_entropy {
    static constexpr bool on_logits = true;
    static constexpr const char* expects = "probabilities of two or more classes that sum to 1, as from nn::one_hot";

    template <pack V>
    static V evaluate(values<V> y, values<V> t, results<V> dy) {
        V top = y[0];
        for (std::size_t k = 1; k < y.size(); ++k) {
            top = math::at_least(y[k], top);
        }
        V total = math::splat<V>(0);
        V shortfall = math::splat<V>(0);
        for (std::size_t k = 0; k < y.size(); ++k) {
            dy.set(k, math::exp_of_negative<V>(y[k] - top));
            total = total + dy[k];
            shortfall = math::fma<V>(t[k], top - y[k], shortfall);
        }
        const V share = math::splat<V>(1) / total;
        for (std::size_t k = 0; k < y.size(); ++k) {
            dy.set(k, (dy[k] * share) - t[k]);
        }
        return math::log(total) + shortfall;
    }

    static double scale(std::size_t /*outputs*/) { return 1; }

    template <scalar T>
    static bool accepts(values<T> t) {
        constexpr double tolerance = 1e-4; // Of probabilities that were rounded to be written.
        double sum = 0;
        for (std::size_t k = 0; k < t.size(); ++k) {
            sum += static_cast<double>(t[k]);
        }
        return t.size() >= 2 && binary_cross_entropy::accepts(t) && std::abs(sum - 1) < tolerance;
    }
};

} // namespace NEURITE_TARGET

namespace detail {

template <loss_function Loss>
void require_settings([[maybe_unused]] const Loss& loss) {
    if constexpr (requires { loss.check(); }) {
        loss.check();
    }
}

/// Whether a loss can take these rows of targets. Where there are exceptions, it throws if not.
template <loss_function Loss, scalar T>
[[nodiscard]] bool targets_pass([[maybe_unused]] const Loss& loss, [[maybe_unused]] const rows_view<T>& targets) {
    if constexpr (requires { Loss::expects; }) {
        for (std::size_t row = 0; row < targets.count; ++row) {
            if (!passes(loss.accepts(values<T>{targets[row], targets.columns}), "the targets must be ", Loss::expects,
                        ", but row ", row, " (counting from 0) is not")) {
                return false;
            }
        }
    }
    return true;
}

template <loss_function Loss, scalar T>
void require_targets(const Loss& loss, const rows_view<T>& targets) {
    require(targets_pass(loss, targets), "the targets do not suit the loss");
}

template <class Loss>
concept reads_logits = requires { Loss::on_logits; };

template <class Loss>
concept reads_logarithms = requires { Loss::on_logarithms; };

/// Whether each layer that no other depends on is linear.
template <class Architecture>
inline constexpr bool ends_linear = [] {
    bool all = true;
    for_each_index<Architecture::depth>([&](auto i) {
        all = all && (Architecture::template is_hidden<i> ||
                      std::same_as<typename Architecture::template activation_at<i>, act::linear>);
    });
    return all;
}();

/// Whether a network's outputs are what the loss reads.
template <class Architecture, class Loss>
concept feeds = !(reads_logits<Loss> || reads_logarithms<Loss>) || ends_linear<Architecture>;

/// Stops the build where a loss would apply a second function to the outputs.
template <class Architecture, loss_function Loss>
constexpr void require_suitable_outputs() {
    static_assert(feeds<Architecture, Loss> || !reads_logits<Loss>,
                  "neurite: cross-entropy takes logits, so make the last layer linear and read probabilities "
                  "with nn::sigmoid or nn::softmax");
    static_assert(feeds<Architecture, Loss> || !reads_logarithms<Loss>,
                  "neurite: the Poisson loss takes logarithms, so make the last layer linear and read counts with exp");
}

} // namespace detail
} // namespace neurite
