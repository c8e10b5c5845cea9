#pragma once

// The recipe. Networks train on each fold under a weight decay that is relaxed stage by stage, each stage starting from
// the last. Those of the stage that did best on the held-out rows then go on to train on all the rows.

#include <neurite/base/random.hpp>
#include <neurite/fit/dataset.hpp>
#include <neurite/fit/ensemble.hpp>
#include <neurite/fit/folds.hpp>
#include <neurite/fit/importance.hpp>
#include <neurite/fit/prune.hpp>
#include <neurite/train/least_squares.hpp>
#include <neurite/train/train.hpp>
#include <neurite/train/trainers/lbfgs.hpp>
#include <neurite/train/trainers/levenberg_marquardt.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace neurite {

/// As the trainer of `fit`: L-BFGS, and Levenberg-Marquardt where the data prove to be clean.
struct automatic {
    static constexpr const char* name = "L-BFGS";
};

namespace detail {

/// How to train in one stage. `decay` times the squared weights is added to the sum of the rows' losses, so that a
/// decay suits any number of rows. On `clean` data only a second-order trainer gets any further.
struct regimen {
    double decay = 0;
    std::size_t epochs = 0;
    bool clean = false;

    /// Whether `automatic` turns to Levenberg-Marquardt, for so many parameters and errors.
    [[nodiscard]] bool is_second_order(std::size_t size, std::size_t errors) const {
        return clean && (size <= 300 || std::pow(size, 2) * static_cast<double>(errors) < 3e8);
    }
};

template <any_network Net, scalar T, trainer Trainer>
report train_decayed(Net& net, const matrix<T>& x, const matrix<T>& t, bool classifies, const Trainer& trainer,
                     regimen how) {
    const auto errors = static_cast<double>(classifies ? t.shape()[0] : t.size());
    const options limits{.epochs = how.epochs, .weight_decay = how.decay / errors};
    if constexpr (std::same_as<Trainer, automatic>) {
        if constexpr (linear_network<Net>) {
            if (!classifies) {
                least_squares(net, x, t, limits.weight_decay);
                return train(net, x, t, lbfgs{}, {.epochs = 0});
            }
        } else if (!classifies && how.is_second_order(net.size(), t.size())) {
            return train(net, x, t, levenberg_marquardt{},
                         {.epochs = how.epochs / 5, .weight_decay = limits.weight_decay});
        }
        return train_decayed(net, x, t, classifies, lbfgs{}, how);
    } else {
        if constexpr (can_train<Trainer, Net, softmax_cross_entropy>) {
            if (classifies) {
                return train(net, x, t, trainer, limits, softmax_cross_entropy{});
            }
        }
        require(!classifies, Trainer::name, " cannot train on classes: leave the trainer to fit, or use nn::lbfgs");
        return train(net, x, t, trainer, limits);
    }
}

template <any_network Net, trainer Trainer>
class recipe_search {
    using T = typename Net::value_type;

public:
    /// The networks of every fold, at one decay and size.
    struct stage {
        regimen how;
        std::vector<std::vector<member<Net>>> folds;
        /// The squared errors of each fold's held-out rows.
        std::vector<double> errors{};
    };

    std::vector<encoded_split<T>> splits;
    std::vector<stage> stages;

    recipe_search(const dataset& data, const fold_plan& plan, const Trainer& trainer, const fit_options& options)
        : m_data{data}, m_trainer{trainer}, m_options{options} {
        for (const fold& each : plan.folds) {
            splits.emplace_back(data, each.training, each.held, tames);
        }
    }

    /// Relaxes the decay until the error has stopped falling.
    void relax() {
        stage now{{classifies() ? 3.0 : 9.0, is_large() ? 150U : 60U},
                  std::vector<std::vector<member<Net>>>(splits.size())};
        for (auto& members : now.folds) {
            while (members.size() < members_per_fold()) {
                members.emplace_back(fresh(m_random.bits()));
            }
        }
        while (!splits.empty()) {
            advance(now, true);
            const bool spent = stages.size() == most_stages || stages.size() > best() + (quiet() ? 3 : 2);
            if (!tell(spent) || spent) {
                break;
            }
            now.how = after(now.how);
        }
    }

    /// Replaces the stages by ones that start from the best, and lose a unit each.
    std::vector<pruning_step> shrink()
        requires resizable_network<Net>
    {
        stage now = stages[best()];
        stages.clear();
        now.how.epochs = std::max<std::size_t>(now.how.epochs, 100);
        for (auto& members : now.folds) {
            members.resize(1, members.front());
        }
        std::vector<pruning_step> path;
        for (std::size_t units = hidden_units(); units > 0; --units) {
            for (std::size_t k = 0; k < splits.size() && units < hidden_units(); ++k) {
                now.folds[k][0].net = without_idlest_unit(now.folds[k][0].net, splits[k].x);
            }
            advance(now, false);
            std::vector<double> losses;
            for (std::size_t k = 0; k < splits.size(); ++k) {
                const matrix<T> y = now.folds[k][0].net.predict(splits[k].held_x);
                classifies() ? append_losses(losses, softmax_cross_entropy{}, y, splits[k].held_t)
                             : append_losses(losses, squared_error{}, y, splits[k].held_t);
            }
            path.push_back(step_from(units, std::move(losses)));
        }
        return path;
    }

    /// The stage with the least error, leaving out that of one fold if it is named.
    [[nodiscard]] std::size_t best(std::size_t unseen = dynamic) const {
        const auto error = [&](const stage& each) {
            double sum = 0;
            for (std::size_t k = 0; k < each.errors.size(); ++k) {
                sum += k == unseen ? 0 : each.errors[k];
            }
            return sum;
        };
        return static_cast<std::size_t>(std::ranges::min_element(stages, {}, error) - stages.begin());
    }

    /// The members as one network: all of them where the type allows, and otherwise the one that fits its rows best.
    static Net joined(std::span<const member<Net>> members, bool all = true) {
        if constexpr (resizable_network<Net>) {
            if (all) {
                return merged(members);
            }
        }
        return std::ranges::min_element(members, {}, [](const member<Net>& each) { return each.history.back(); })->net;
    }

    /// With no stage, a token decay.
    static regimen regimen_of(const stage* from) { return from != nullptr ? from->how : regimen{1e-9, 200, true}; }

    /// The members of a stage, trained on all the rows. With no stage, there is one.
    std::vector<member<Net>> finish(const encoded_split<T>& all, const stage* from) {
        std::vector<member<Net>> members;
        for (std::size_t k = 0; from != nullptr && k < from->folds.size(); ++k) {
            members.insert(members.end(), from->folds[k].begin(), from->folds[k].end());
        }
        if (from == nullptr) {
            members.emplace_back(fresh(m_options.seed));
        }
        for (member<Net>& each : members) {
            learn(each, all, regimen_of(from));
        }
        return members;
    }

    static constexpr bool tames = !linear_network<Net>;

private:
    static constexpr std::size_t most_stages = 12;

    [[nodiscard]] bool classifies() const { return m_data.targets.classifies(); }
    [[nodiscard]] bool is_large() const { return m_data.rows.size() > 5000; }
    [[nodiscard]] std::size_t members_per_fold() const { return !resizable_network<Net> || is_large() ? 1 : 3; }
    [[nodiscard]] std::size_t hidden_units() const { return m_data.rows.size() <= 2000 ? 16 : 32; }

    [[nodiscard]] Net fresh(seed start) const {
        auto each = Net::architecture::declared;
        each.front() = width_of(m_data.inputs);
        each.back() = m_data.targets.width();
        std::ranges::replace(each, dynamic, hidden_units());
        return Net{widths<Net::depth + 1>{each}, start};
    }

    void learn(member<Net>& pupil, const encoded_split<T>& rows, regimen how) const {
        pupil.learn(rows.x, [&](Net& net, const matrix<T>& x) {
            report done = train_decayed(net, x, rows.t, classifies(), m_trainer, how);
            require(done.reason != stop::diverged || done.best_epoch > 0 || std::same_as<Trainer, automatic>,
                    "training diverged: lower the trainer's rate");
            return done;
        });
    }

    /// With little noise, more epochs and more patience pay.
    [[nodiscard]] bool quiet() const { return !classifies() && held_loss() < 0.1; }

    /// The stage after the latest. Clean data take long strides, for as long as there is no sign of noise to overfit.
    [[nodiscard]] regimen after(regimen how) const {
        const double held = held_loss();
        if (quiet() && held < 0.003 && held < std::max<double>(3 * training_loss(), 1e-4)) {
            return {how.decay / 40, 200, true};
        }
        return {how.decay / 3, std::max<std::size_t>(how.epochs, quiet() ? 150 : 0), how.clean};
    }

    void advance(stage& now, bool judges) {
        now.errors.clear();
        for (std::size_t k = 0; k < splits.size(); ++k) {
            for (member<Net>& each : now.folds[k]) {
                if (judges && !stages.empty()) {
                    each.judge_inputs();
                    each.revive(fresh(m_random.bits()));
                }
                learn(each, splits[k], now.how);
            }
            now.errors.push_back(
                squared_errors(m_data.targets, joined(now.folds[k]).predict(splits[k].held_x), splits[k].held_t));
        }
        stages.push_back(now);
    }

    /// The latest stage's mean squared error, in standard units or in probabilities.
    [[nodiscard]] double held_loss() const {
        double count = 0;
        for (const encoded_split<T>& each : splits) {
            count += static_cast<double>(classifies() ? each.held_t.shape()[0] : each.held_t.size());
        }
        return std::accumulate(stages.back().errors.begin(), stages.back().errors.end(), 0.0) / count;
    }

    [[nodiscard]] double training_loss() const {
        double loss = 0;
        for (std::size_t k = 0; k < splits.size(); ++k) {
            loss += stages.back().folds[k][0].history.back() / static_cast<double>(splits.size());
        }
        return loss;
    }

    /// Tells the callback of the latest stage, and returns whether to go on.
    [[nodiscard]] bool tell(bool last) const {
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - m_began;
        return m_options.callback({stages.size(), most_stages, training_loss(), held_loss(), taken.count(),
                                   last ? std::optional{stop::validation} : std::nullopt});
    }

    const dataset& m_data;
    const Trainer& m_trainer;
    const fit_options& m_options;
    generator m_random{m_options.seed};
    std::chrono::steady_clock::time_point m_began = std::chrono::steady_clock::now();
};

} // namespace detail
} // namespace neurite
