#pragma once

// What a head trains on, and how its errors are measured, in the units of a network's outputs.

#include <neurite/base/scalar.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/values.hpp>
#include <neurite/network/losses.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

namespace neurite::detail::fitting {

/// Stands for a missing target in training, where every number must be finite.
inline constexpr double absent_target = 1e30;

inline bool is_absent(double target) { return target > absent_target / 2; }

/// Whether every output is a number with a scale, and so trains on its squared error.
inline bool is_least_squares(const head& targets) {
    return !targets.classifies() &&
           std::count(targets.kinds.begin(), targets.kinds.end(), target_kind::probability) == 0;
}

/// Raw targets, in which NaN is a gap and classes are one-hot, as what the outputs train on.
inline matrix<double> encode_targets(const head& targets, const rows_view<double>& raw) {
    auto t = make_matrix<double>(raw.count, raw.columns);
    for (std::size_t k = 0; k < raw.size(); ++k) {
        const double value = targets.classifies() ? raw.data[k] : targets.scales[k % raw.columns].apply(raw.data[k]);
        t.data()[k] = is_nan(raw.data[k]) ? absent_target : value;
    }
    return t;
}

/// Turns a row of outputs into what they say of the encoded targets: logits become probabilities.
inline void to_expected_targets(const head& targets, double* y) {
    if (targets.classifies()) {
        targets.decode(y);
    }
    for (std::size_t k = 0; k < targets.kinds.size(); ++k) {
        if (targets.kinds[k] == target_kind::probability) {
            y[k] = 1 / (1 + std::exp(-y[k]));
        }
    }
}

/// Cross-entropy for classes and probabilities, and squared error for other numbers. A missing target adds nothing.
struct head_loss {
    const head* targets;

    template <pack V>
    [[nodiscard]] V evaluate(values<V> y, values<V> t, results<V> dy) const {
        if (targets->classifies()) {
            return softmax_cross_entropy::evaluate(y, t, dy);
        }
        const V zero = math::splat<V>(0);
        V sum = zero;
        for (std::size_t k = 0; k < y.size(); ++k) {
            const V z = y[k];
            const auto known = t[k] < math::splat<V>(absent_target / 2);
            const V target = math::select<V>(known, t[k], zero);
            V slope = z - target;
            V loss = math::splat<V>(0.5) * slope * slope;
            if (targets->kinds[k] == target_kind::probability) {
                slope = math::sigmoid(z) - target;
                loss = act::softplus::value(z) - (target * z);
            }
            dy.set(k, math::select<V>(known, slope, zero));
            sum = sum + math::select<V>(known, loss, zero);
        }
        return sum;
    }

    [[nodiscard]] double scale(std::size_t outputs) const {
        return targets->classifies() ? 1 : squared_error::scale(outputs);
    }
};

} // namespace neurite::detail::fitting
