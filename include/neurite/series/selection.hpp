#pragma once

// From the candidates that were tried to the blend that is kept.

#include <neurite/base/error.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/series/blend.hpp>
#include <neurite/series/candidate.hpp>
#include <neurite/series/holdout.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail {

/// Puts the best first, and drops those that were rejected.
inline void rank(std::vector<candidate>& all) {
    std::erase_if(all, [](const candidate& each) { return !(each.error < rejected); });
    std::ranges::stable_sort(all, {}, &candidate::score);
}

/// The best of some candidates, with weights that fall as their errors rise: the faster, the more evidence there is.
/// This is pseudo-Bayesian model averaging (Yao, Vehtari, Simpson and Gelman 2018).
struct shortlist {
    std::vector<candidate> all;
    std::vector<double> weights;
    double error = rejected;

    /// `evidence` is the number of independent errors in the held-out rows.
    shortlist(std::vector<candidate> tried, const holdout& held, double evidence) : all{std::move(tried)} {
        constexpr std::size_t most_members = 12;
        constexpr double least_weight = 0.1; // Of the best one's.
        constexpr double rounding = 1e-24;
        const double power = std::clamp(evidence / 3, 1.0, 8.0);
        rank(all);
        double sum = 0;
        for (const candidate& each : all) {
            const double weight = std::pow((all.front().score() + rounding) / (each.score() + rounding), power);
            if (weight < least_weight || weights.size() == most_members) {
                break;
            }
            weights.push_back(weight);
            sum += weight;
        }
        all.resize(weights.size());
        std::vector<double> mean(held.truth().size());
        for (std::size_t k = 0; k < all.size(); ++k) {
            weights[k] /= sum;
            kernel::add(mean, mean, weights[k], all[k].predicted);
        }
        error = all.empty() ? rejected : held.error(mean);
    }

    /// Few held-out rows can favour a model by luck. One that still fits worse than most, after it has been trained on
    /// every row, loses weight in proportion.
    void discount_poor_fits() {
        std::vector<double> misfits;
        for (const candidate& each : all) {
            misfits.push_back(each.loss + each.error);
        }
        std::vector<double> sorted = misfits;
        std::ranges::sort(sorted);
        const double median = sorted[(sorted.size() - 1) / 2];
        double sum = 0;
        for (std::size_t k = 0; k < all.size(); ++k) {
            weights[k] *= misfits[k] > median ? median / misfits[k] : 1;
            sum += weights[k];
        }
        kernel::scale(weights, 1 / sum, weights);
    }

    [[nodiscard]] std::vector<series_member> members() const {
        std::vector<series_member> made;
        for (std::size_t k = 0; k < all.size(); ++k) {
            made.push_back(all[k].member(weights[k]));
        }
        return made;
    }
};

/// What a search found. The first two never saw the held-out rows.
struct search_result {
    std::vector<series_member> linear;
    std::vector<series_member> chosen;
    /// The chosen models after training on every row.
    std::vector<series_member> final;
    /// The best candidate, in words.
    std::string form;
    std::size_t season = 0;
    /// How many stable networks were compared.
    std::size_t networks = 0;
};

/// Chooses networks only if they beat the linear models by more than chance would, and has `refit(candidate, count)`
/// train each of the `count` that are chosen on every row. One that this makes unstable or worse stays as it was.
template <std::invocable<candidate&, std::size_t> Refit, std::invocable<const candidate&> Describe>
search_result conclude(const std::vector<candidate>& linear, std::vector<candidate> networks, const holdout& held,
                       double evidence, Refit refit, Describe describe) {
    constexpr double least_gain = 0.02;
    constexpr double chance_gain = 0.3; // With one independent error.
    constexpr double much_worse = 1.5;
    const shortlist plain{linear, held, evidence};
    require(!plain.all.empty(), "no model of this series was stable on the held-out rows");
    rank(networks);
    const std::size_t compared = networks.size();
    networks.insert(networks.end(), linear.begin(), linear.end());
    const shortlist mixed{std::move(networks), held, evidence};
    const double gain = std::max<double>(least_gain, chance_gain / std::sqrt(std::max<double>(evidence, 1)));
    constexpr double exact = 1e-20; // A linear model with less error than this has only rounding left.
    shortlist best = plain.error > exact && mixed.error < (1 - gain) * plain.error ? mixed : plain;
    search_result found{
        .linear = plain.members(), .chosen = best.members(), .final = {}, .form = describe(best.all[0])};
    for (candidate& each : best.all) {
        candidate again = each;
        refit(again, best.all.size());
        again.judge(held);
        if (again.error < much_worse * each.error) {
            each = std::move(again);
        }
    }
    if (best.all[0].system.inputs() > 0) { // The losses of a series' differences are on no common scale.
        best.discount_poor_fits();
    }
    found.final = best.members();
    found.networks = compared;
    return found;
}

} // namespace neurite::detail
