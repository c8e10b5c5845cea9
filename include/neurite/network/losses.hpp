#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/values.hpp>
#include <neurite/network/activations.hpp>
#include <neurite/tensor/tensor.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>

namespace neurite {

/// `evaluate(y, t, dy)` returns one row's loss and sets its gradient by the outputs, for any pack. The textbook rules
/// descend the mean of that over a batch. The reported loss is the mean over all rows times `scale(outputs)`.
/// An optional `accepts(t)` says whether a row of targets is of the kind that `expects` names.
template <class L>
concept loss_function =
    std::copy_constructible<L> && requires(const L loss, values<double> y, results<double> dy, std::size_t outputs) {
        { loss.evaluate(y, y, dy) } -> std::same_as<double>;
        { loss.scale(outputs) } -> std::convertible_to<double>;
    };

/// A loss that Levenberg-Marquardt can minimise. It is a sum over the outputs, its scale is 2 / outputs, and
/// `curvature(y, t)` is its second derivative by one output, or a stand-in for that which is never negative.
template <class L>
concept gauss_newton_loss = loss_function<L> && requires(const L loss, double y) {
    { loss.curvature(y, y) } -> std::same_as<double>;
};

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
        double sum = 0;
        for (std::size_t k = 0; k < t.size(); ++k) {
            sum += static_cast<double>(t[k]);
        }
        return t.size() >= 2 && binary_cross_entropy::accepts(t) && std::abs(sum - 1) < 1e-4;
    }
};

namespace detail {

/// Throws unless a loss can take these rows of targets.
template <loss_function Loss, scalar T>
void require_targets(const Loss& loss, const rows_view<T>& targets) {
    if constexpr (requires { Loss::expects; }) {
        for (std::size_t row = 0; row < targets.count; ++row) {
            require(loss.accepts(values<T>{targets[row], targets.columns}), "the targets must be ", Loss::expects,
                    ", but row ", row, " (counting from 0) is not");
        }
    }
}

/// Whether a network's outputs are what the loss reads.
template <class Architecture, class Loss>
concept feeds = !requires { Loss::on_logits; } ||
                std::same_as<typename Architecture::template activation_at<Architecture::depth - 1>, act::linear>;

/// Stops the build where a loss on logits would squash the outputs a second time.
template <class Architecture, loss_function Loss>
constexpr void require_suitable_outputs() {
    static_assert(feeds<Architecture, Loss>,
                  "neurite: cross-entropy takes logits, so make the last layer linear and read probabilities "
                  "with nn::sigmoid or nn::softmax");
}

} // namespace detail
} // namespace neurite
