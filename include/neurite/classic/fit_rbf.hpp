#pragma once

// Radial basis function networks, whose centres are placed by a policy and whose outputs are solved exactly.

#include <neurite/base/target.hpp>
#include <neurite/classic/epochs.hpp>
#include <neurite/classic/k_means.hpp>
#include <neurite/classic/rbf_interpolation.hpp>
#include <neurite/classic/rbf_selection.hpp>
#include <neurite/classic/spread.hpp>
#include <neurite/data/metrics.hpp>
#include <neurite/network/network.hpp>
#include <neurite/network/rbf.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <optional>
#include <utility>

namespace neurite {

/// A layer of radial units, and linear outputs.
template <machine_float T = double, std::size_t Inputs = dynamic, std::size_t Centres = dynamic,
          std::size_t Outputs = dynamic>
using rbf_network = network<T, input<Inputs>, rbf<Centres>, dense<Outputs>>;

/// What `fit_rbf` takes for every policy.
struct rbf_options {
    /// The distance at which a unit gives a half. If it is absent, it is chosen from the data.
    std::optional<double> spread{};
    /// Smooths the fit, by adding this to the diagonal of the equations for the output weights.
    double ridge = 0;
    neurite::seed seed{};

    static constexpr std::size_t max_centres = 10'000;
};

namespace detail::inline NEURITE_TARGET {

/// The logarithm of a loss that may be 0.
inline double log_of_loss(double loss) { return std::log(loss + (std::numeric_limits<double>::min)()); }

/// Schwarz's Bayesian information criterion, corrected for few rows.
inline double schwarz(double loss, std::size_t centres, std::size_t rows) {
    constexpr double least_freedom = 1e-3; // With none left, the penalty is merely huge.
    const auto n = static_cast<double>(rows);
    const auto k = static_cast<double>(centres);
    return (n * log_of_loss(loss)) + (k * std::log(n) * n / std::max<double>(n - k - 2, least_freedom));
}

/// The spread at which `cost(selection, rows)` is least, on a sample of the rows.
template <class Cost>
double selection_spread(const rbf_problem& given, const codebook<double, dynamic>& candidates, seed start, Cost cost) {
    constexpr std::size_t least_rows = 2000;
    constexpr std::size_t rows_a_centre = 4;
    const auto rows =
        some_rows(given.x.count, std::max<std::size_t>(least_rows, rows_a_centre * candidates.count()), start);
    const matrix<double> x = take_rows(given.x, rows);
    const matrix<double> t = take_rows(given.t, rows);
    const auto [gap, extent] =
        spacing_of(candidates.count() > 1 ? candidates : codebook<double, dynamic>{given.x, rows});
    return best_spread(gap, 2 * extent, [&](double spread) {
        centre_selection trial{{rows_of(x), rows_of(t), given.ridge, given.rounding}, candidates, spread};
        return cost(trial, rows.size());
    });
}

} // namespace detail::inline NEURITE_TARGET

inline namespace NEURITE_TARGET {

/// A centre on each distinct row, so that the network passes through every target. MATLAB's `newrbe`.
struct exact_interpolation {
    [[nodiscard]] static detail::rbf_solution solve(const detail::rbf_problem& given, std::size_t /*declared*/,
                                                    const rbf_options& options, report& done) {
        detail::require(given.x.count <= rbf_options::max_centres, "exact interpolation of ", given.x.count,
                        " rows needs a matrix of that size squared, and the limit is ", rbf_options::max_centres,
                        " rows: use nn::k_means or nn::orthogonal_growth");
        done.reason = stop::converged;
        return detail::interpolate(given, options.spread, options.seed);
    }
};

/// Centres where the rows cluster.
struct k_means {
    /// If it is absent, the network's static width, or else twice the root of the rows.
    std::optional<std::size_t> centres{};

    [[nodiscard]] detail::rbf_solution solve(const detail::rbf_problem& given, std::size_t declared,
                                             const rbf_options& options, report& done) const {
        constexpr std::size_t most_unasked = 300;
        const auto usual = std::min<std::size_t>(
            {static_cast<std::size_t>(2 * std::sqrt(given.x.count)), given.x.count, most_unasked});
        const std::size_t count = centres.value_or(declared == dynamic ? usual : declared);
        detail::require(count >= 1 && count <= given.x.count && count <= rbf_options::max_centres,
                        "there may be from 1 to ", rbf_options::max_centres, " centres, and no more than the ",
                        given.x.count, " rows, but ", count, " were asked for");
        generator random{options.seed};
        const auto points = detail::k_means_of(given.x, count, random);
        const auto take_all = [](detail::centre_selection& all, std::size_t /*rows*/) {
            while (all.grow()) {
            }
            return all.loss();
        };
        detail::centre_selection all{given, points,
                                     options.spread ? *options.spread
                                                    : detail::selection_spread(given, points, options.seed, take_all)};
        take_all(all, 0);
        done.reason = stop::converged;
        return all.solution(all.chosen(), count);
    }
};

/// Adds, one at a time, the row that lowers the error most as a centre. MATLAB's `newrb`. An epoch is one centre.
struct orthogonal_growth {
    /// The mean squared error to stop at. With none, it keeps the size that Schwarz's criterion prefers.
    std::optional<double> goal{};
    std::size_t most = 500;
    /// How many rows, at random, may become centres.
    std::size_t candidates = 1000;
    epoch_callback callback{};

    [[nodiscard]] detail::rbf_solution solve(const detail::rbf_problem& given, std::size_t declared,
                                             const rbf_options& options, report& done) const {
        detail::require(most >= 1 && candidates >= 1 &&
                            std::max<std::size_t>(most, candidates) <= rbf_options::max_centres,
                        "`most` and `candidates` must each be from 1 to ", rbf_options::max_centres);
        neurite::options limits{.epochs = std::min<std::size_t>(most, declared), .goal = goal};
        limits.check();
        const auto pool = [&](std::size_t count) {
            return detail::codebook<double, dynamic>{given.x, detail::some_rows(given.x.count, count, options.seed)};
        };
        const auto cost = [&](detail::centre_selection& trial, std::size_t rows) {
            const report tried = grow(trial, limits);
            const std::size_t size = size_to_keep(tried, trial.chosen(), rows);
            if (tried.reason == stop::goal) {
                return static_cast<double>(size) - reward_for_goal;
            }
            return goal ? detail::log_of_loss(trial.loss()) : detail::schwarz(tried.history[size], size, rows);
        };
        const auto points = pool(candidates);
        detail::centre_selection all{
            given, points,
            options.spread
                ? *options.spread
                : detail::selection_spread(given, pool(std::min<std::size_t>(candidates, candidates_for_spread)),
                                           options.seed, cost)};
        limits.callback = callback;
        done = grow(all, limits);
        done.best_epoch = size_to_keep(done, all.chosen(), given.x.count);
        return all.solution(done.best_epoch,
                            declared == dynamic ? std::max<std::size_t>(done.best_epoch, 1) : declared);
    }

private:
    /// Any spread that reaches the goal beats all that do not, and among those the fewest centres win.
    static constexpr double reward_for_goal = 1e12;
    /// Each spread that is tried costs their square.
    static constexpr std::size_t candidates_for_spread = 400;

    static report grow(detail::centre_selection& selection, const options& limits) {
        return detail::run_epochs(limits, selection.loss(), [&](std::size_t /*epoch*/) {
            const bool grown = selection.grow();
            return step_result{.value = selection.loss(), .end = grown ? std::nullopt : std::optional{stop::converged}};
        });
    }

    [[nodiscard]] std::size_t size_to_keep(const report& done, std::size_t chosen, std::size_t rows) const {
        const auto sizes = detail::indices(chosen + 1);
        return goal ? chosen : *std::ranges::min_element(sizes, {}, [&](std::size_t k) {
            return detail::schwarz(done.history[k], k, rows);
        });
    }
};

/// A way to place the centres.
template <class P>
concept centre_policy =
    requires(const P policy, const detail::rbf_problem& given, const rbf_options& options, report& done) {
        { policy.solve(given, std::size_t{}, options, done) } -> std::same_as<detail::rbf_solution>;
    };

} // namespace NEURITE_TARGET

/// What `fit_rbf` gives.
template <any_network Net>
struct fitted_rbf {
    Net net;
    double spread = 0;
    neurite::report report;
};

inline namespace NEURITE_TARGET {

/// Places centres by a policy, and solves for the outputs. The result is an ordinary network, which `train` can refine.
/// Distances are in the inputs' own units.
/// @throws error if the rows do not fit the type or are not finite, or a setting is out of its range.
template <any_network Net = rbf_network<>, rows_argument X, rows_argument Y, centre_policy Policy = orthogonal_growth>
fitted_rbf<Net> fit_rbf(const X& inputs, const Y& targets, const Policy& policy = {}, const rbf_options& options = {}) {
    using T = typename Net::value_type;
    static_assert(detail::same_layers<typename Net::architecture, rbf_network<>::architecture>,
                  "neurite: fit_rbf makes an nn::rbf_network, so ask for one of those");
    const auto began = std::chrono::steady_clock::now();
    const detail::rows<double> x{inputs, "the inputs"};
    const detail::rows<double> t{targets, "the targets"};
    constexpr auto declared = Net::architecture::declared;
    detail::require_examples(x, declared[0] == dynamic ? x.columns : declared[0], t,
                             declared[2] == dynamic ? t.columns : declared[2]);
    const auto rounded = detail::to_matrix<T>(x, "the inputs");
    detail::require_measurable(detail::rows_of(rounded));
    detail::require_positive(options.spread.value_or(1), "the spread");
    detail::require_non_negative(options.ridge, "the ridge");
    const blas::one_thread single_threaded;
    report done;
    const detail::rows<double> seen{rounded, "the inputs"}; // As the network will see them.
    const detail::rbf_solution found =
        policy.solve({seen, t, options.ridge, std::numeric_limits<T>::epsilon()}, declared[1], options, done);
    const std::size_t count = found.centres.count();
    Net net{widths{x.columns, count, t.columns}, init::zeros{}};
    const auto narrowed = [](double w) { return static_cast<T>(w); };
    T* const biases = std::ranges::transform(found.centres.all(), net.data(), narrowed).out;
    std::transform(found.weights.data(), found.weights.data() + found.weights.size(),
                   std::fill_n(biases, count, narrowed(1 / found.spread)), narrowed);
    done.loss = std::pow(rmse(net.predict(rounded), t), 2);
    done.seconds = std::chrono::duration<double>{std::chrono::steady_clock::now() - began}.count();
    return {std::move(net), found.spread, std::move(done)};
}

} // namespace NEURITE_TARGET
} // namespace neurite
