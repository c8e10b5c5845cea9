#pragma once

// From the candidates that were tried to the blend that is kept.

#include <neurite/kernel/vector.hpp>
#include <neurite/series/blend.hpp>
#include <neurite/series/candidate.hpp>
#include <neurite/series/holdout.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail::series {

/// The criterion of a mean squared error, where the held-out rows have so many independent errors. Weights then fall as
/// errors rise: the faster, the more evidence there is. This is pseudo-Bayesian model averaging (Yao, Vehtari, Simpson
/// and Gelman 2018).
inline double criterion_of(double error, double evidence) {
    constexpr double steepest = 8;
    return error < rejected ? std::clamp(evidence / 3, 1.0, steepest) * std::log(error) : rejected;
}

/// Whether one mean squared error is below another by more than chance would put it.
inline bool is_clearly_less(double error, double other, double evidence) {
    constexpr double least_gain = 0.02;
    constexpr double chance_gain = 0.3; // With one independent error.
    return error < (1 - std::max<double>(least_gain, chance_gain / std::sqrt(std::max<double>(evidence, 1)))) * other;
}

/// Puts the best first, and drops those that were rejected.
inline void rank(std::vector<candidate>& all) {
    std::erase_if(all, [](const candidate& each) { return !(each.criterion < rejected); });
    std::ranges::stable_sort(all, {}, &candidate::criterion);
}

/// The best of some candidates, and their weights.
struct shortlist {
    std::vector<candidate> all;
    std::vector<double> weights;

    shortlist(std::vector<candidate> tried, std::size_t most) : all{std::move(tried)} {
        constexpr double least_weight = 0.1; // Of the best one's.
        rank(all);
        double sum = 0;
        for (const candidate& each : all) {
            const double weight = std::exp(all.front().criterion - each.criterion);
            if (weight < least_weight || weights.size() == most) {
                break;
            }
            weights.push_back(weight);
            sum += weight;
        }
        all.resize(weights.size());
        kernel::scale(weights, 1 / sum, weights);
    }

    /// That of their blend.
    [[nodiscard]] double error(const free_runs& held) const {
        std::vector<double> mean(held.truth().size());
        for (std::size_t k = 0; k < all.size(); ++k) {
            kernel::add(mean, mean, weights[k], all[k].predicted);
        }
        return all.empty() ? rejected : held.error(mean);
    }

    [[nodiscard]] std::vector<series_member> members() const {
        std::vector<series_member> made;
        for (std::size_t k = 0; k < all.size(); ++k) {
            made.push_back(all[k].member);
            made.back().weights.assign(made.back().system.outputs(), weights[k]);
        }
        return made;
    }
};

/// What a search found.
struct search_result {
    /// These two never saw the held-out rows.
    std::vector<series_member> linear{};
    std::vector<series_member> chosen{};
    /// The chosen models after training on every row.
    std::vector<series_member> final{};
    /// The best candidate, in words.
    std::string form{};
    /// How many networks were compared.
    std::size_t networks = 0;
    /// The mean number of parameters of the chosen models.
    double parameters = 0;
    /// Whether they are of differences, and so have no level to return to.
    bool integrates = false;
    /// Whether they are linear, and all their error is taken to be in the one-step errors that they feed back.
    bool has_innovations = false;
    /// The share of them that have a constant which was estimated.
    double constant_share = 1;
};

} // namespace neurite::detail::series
