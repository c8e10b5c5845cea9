#pragma once

// A call on a basket in Bachelier's model, learned from simulated payoffs (Huge and Savine 2020, "Differential machine
// learning"). The assets start at 1, are observed after a year, and the call on their weighted mean ends a year later.

#include <neurite/equations.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <vector>

namespace basket {

namespace nn = neurite;

inline constexpr std::size_t assets = 20;
inline constexpr std::size_t payoffs = 8192;
inline constexpr double strike = 1.1;
/// Of the basket, in a year.
inline constexpr double volatility = 0.2;
/// The states to learn from are spread by this much more than the market's.
inline constexpr double widening = 1.5;

using state = std::array<double, assets>;

using net_type = nn::network<double, nn::input<assets>, nn::dense<16, nn::act::softplus>, nn::dense<1>>;

/// Random weights, volatilities and correlations.
class market {
public:
    explicit market(nn::generator& random) {
        double total = 0;
        for (std::size_t i = 0; i < assets; ++i) {
            total += m_weights[i] = random.uniform(1, 10);
            const double own_volatility = random.uniform(5, 50);
            for (double& loading : m_loadings[i]) {
                loading = own_volatility * random.uniform(-1, 1);
            }
        }
        for (double& weight : m_weights) {
            weight /= total;
        }
        double variance = 0;
        for (std::size_t k = 0; k < factors; ++k) {
            double exposure = 0;
            for (std::size_t i = 0; i < assets; ++i) {
                exposure += m_weights[i] * m_loadings[i][k];
            }
            variance += exposure * exposure;
        }
        m_scale = volatility / std::sqrt(variance);
    }

    /// The assets after a year.
    [[nodiscard]] state draw(double spread, nn::generator& random) const {
        state at;
        at.fill(1);
        for (std::size_t k = 0; k < factors; ++k) {
            const double shock = spread * m_scale * random.normal();
            for (std::size_t i = 0; i < assets; ++i) {
                at[i] += m_loadings[i][k] * shock;
            }
        }
        return at;
    }

    [[nodiscard]] const state& weights() const { return m_weights; }

    /// The basket less the strike.
    [[nodiscard]] double gain(const state& at) const { return nn::kernel::dot(at, m_weights) - strike; }

    /// Bachelier's formula.
    [[nodiscard]] double price(const state& at) const {
        const double z = gain(at) / volatility;
        const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
        return volatility * ((z * nn::math::normal_cdf(z)) + density);
    }

private:
    static constexpr std::size_t factors = 2 * assets;

    state m_weights{};
    std::array<std::array<double, factors>, assets> m_loadings{};
    double m_scale = 1;
};

struct errors {
    double with_slopes;
    double without;
    /// In any epoch of ten times as many, which no rule for stopping early could better.
    double least_without;
};

/// Relative L2 errors of the price, on fresh states of the market. Both networks have the same start and the same
/// training.
inline errors compare(nn::seed start) {
    constexpr std::size_t epochs = 50;
    nn::generator random{start};
    const market world{random};
    std::vector<state> states(payoffs);
    std::vector<double> paid(payoffs);
    std::vector<state> slopes(payoffs); // Of each payoff by its state, along its path.
    for (std::size_t row = 0; row < payoffs; ++row) {
        states[row] = world.draw(widening, random);
        const double gain = world.gain(states[row]) + (volatility * random.normal());
        paid[row] = std::max<double>(gain, 0);
        slopes[row] = gain > 0 ? world.weights() : state{};
    }
    std::vector<state> fresh(4096);
    std::generate(fresh.begin(), fresh.end(), [&] { return world.draw(1, random); });

    // Both are standardised, and the slopes with them.
    const nn::matrix<double> raw = nn::detail::to_matrix<double>(states, "the states");
    const xt::xtensor<double, 1> spread = xt::stddev(raw, {0});
    const xt::xtensor<double, 1> y = xt::adapt(paid);
    const double centre = xt::mean(y)();
    const double size = xt::stddev(y)();
    const nn::matrix<double> x = (raw - 1) / spread;
    const nn::matrix<double> dy_dx = nn::detail::to_matrix<double>(slopes, "the slopes") * spread / size;
    const nn::matrix<double> x_fresh = (nn::detail::to_matrix<double>(fresh, "the states") - 1) / spread;
    const auto error_of = [&](const net_type& net) {
        const auto found = net.predict(x_fresh);
        double squares = 0;
        double prices = 0;
        for (std::size_t row = 0; row < fresh.size(); ++row) {
            squares += std::pow(centre + (size * found(row, 0)) - world.price(fresh[row]), 2);
            prices += std::pow(world.price(fresh[row]), 2);
        }
        return std::sqrt(squares / prices);
    };

    const nn::lbfgs trainer;
    const nn::matrix<double> t = xt::view((y - centre) / size, xt::all(), xt::newaxis());
    errors found{1, 1, 1};
    net_type net{nn::init::glorot{}, start};
    const auto keep_least = [&](const nn::progress& now) {
        const double error = error_of(net);
        found.without = now.epoch <= epochs ? error : found.without;
        found.least_without = std::min<double>(found.least_without, error);
    };
    nn::train(net, x, t, trainer, {.epochs = 10 * epochs, .callback = keep_least});

    // As in the paper, each of the 20 slopes counts as much as the value does, for its size.
    const double weight = assets / xt::mean(dy_dx * dy_dx)();
    net = net_type{nn::init::glorot{}, start};
    nn::train(net, nn::equations{nn::match_values(x, t), nn::match_slopes(x, dy_dx, {.weight = weight})}, trainer,
              {.epochs = epochs});
    found.with_slopes = error_of(net);
    return found;
}

} // namespace basket
