#pragma once

// Automatic relevance determination (MacKay 1994; Neal 1996): each input's weights get a decay of their own. Scaling an
// input by its relevance r, and its weights by 1 / r, keeps the function and divides their decay by r².

#include <neurite/fit/recipe.hpp>
#include <neurite/fit/training_set.hpp>
#include <neurite/network/initialisers.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail::fitting {

/// The sum of the squares of each row of a matrix that has so many columns.
template <machine_float T>
std::vector<double> row_squares(std::span<const T> weights, std::size_t columns) {
    std::vector<double> squares(weights.size() / columns);
    for (std::size_t k = 0; k < weights.size(); ++k) {
        squares[k / columns] += static_cast<double>(weights[k] * weights[k]);
    }
    return squares;
}

/// Each input's relevance, from the weights of a dense layer: the root of the length of its weights, over the root
/// mean square of those roots. That makes the decay a group lasso.
template <machine_float T>
std::vector<double> relevance_of(std::span<const T> weights, std::size_t units) {
    std::vector<double> relevance = row_squares(weights, units);
    double mean_length = 0;
    for (double& each : relevance) {
        each = std::sqrt(each);
        mean_length += each / static_cast<double>(relevance.size());
    }
    for (double& each : relevance) {
        each = mean_length > 0 ? std::lerp(std::sqrt(each / mean_length), 1, recipe::relevance::floor) : 1;
    }
    return relevance;
}

/// Multiplies the weights from each input of a dense layer by a power of its relevance, 1 or -1.
template <machine_float T>
void scale_weights(std::span<T> weights, const std::vector<double>& relevance, int power) {
    const std::size_t units = weights.size() / relevance.size();
    for (std::size_t i = 0; i < relevance.size(); ++i) {
        const auto factor = static_cast<T>(std::pow(relevance[i], power));
        for (T& weight : weights.subspan(i * units, units)) {
            weight *= factor;
        }
    }
}

template <machine_float T>
void scale_inputs(matrix<T>& x, const std::vector<double>& relevance) {
    for (T* row = x.data(); row != x.data() + x.size(); row += relevance.size()) {
        for (std::size_t i = 0; i < relevance.size(); ++i) {
            row[i] *= static_cast<T>(relevance[i]);
        }
    }
}

/// A strong decay silences units, which a weaker one cannot wake. Those take the incoming weights of a fresh layer.
template <machine_float T>
void restart_silent_units(std::span<T> hidden, std::span<const T> fresh, std::span<T> outgoing, std::size_t units) {
    const std::size_t outputs = outgoing.size() / units;
    const double length = init::nguyen_widrow::length(std::max<std::size_t>((hidden.size() / units) - 1, 1), units);
    const auto shortened = static_cast<T>(std::min<double>(1, recipe::relevance::restart_length / length));
    const std::vector<double> squares = row_squares<T>(outgoing, outputs);
    for (std::size_t j = 0; j < units; ++j) {
        if (squares[j] >= recipe::relevance::silent) {
            continue;
        }
        for (T& weight : outgoing.subspan(j * outputs, outputs)) {
            weight *= static_cast<T>(recipe::relevance::restart_output);
        }
        for (std::size_t k = j; k < hidden.size(); k += units) {
            hidden[k] = shortened * fresh[k];
        }
    }
}

} // namespace neurite::detail::fitting
