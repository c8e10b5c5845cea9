#pragma once

// Networks of any type, trained on each fold under a weight decay that is relaxed stage by stage, each stage starting
// from the last. Those of the chosen stage then go on to train on all the rows.

#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>
#include <neurite/base/text.hpp>
#include <neurite/fit/member_kind.hpp>
#include <neurite/fit/members/relevance.hpp>
#include <neurite/fit/members/stage.hpp>
#include <neurite/fit/prune.hpp>
#include <neurite/fit/recipe.hpp>
#include <neurite/graph/passes.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail::fitting::inline NEURITE_TARGET {

/// The settings of the stage after some with these held-out errors, or none if the error has stopped falling. Clean
/// data take long strides, for as long as there is no sign of noise to overfit.
inline std::optional<stage_settings> relaxed(stage_settings last, std::span<const double> held_errors,
                                             double training_loss, bool squares) {
    using shallow = recipe::shallow;
    const double held = held_errors.back();
    const bool low_noise = squares && held < shallow::low_noise;
    const std::size_t stages_since_best = held_errors.size() - 1 - place_of_least(held_errors);
    if (held_errors.size() == recipe::most_stages || stages_since_best >= shallow::patience + (low_noise ? 1 : 0)) {
        return std::nullopt;
    }
    const bool fits_as_trained =
        held < std::max<double>(shallow::near_training_loss * training_loss, shallow::negligible);
    if (squares && held < shallow::clean && fits_as_trained) {
        return stage_settings{
            .decay = last.decay / shallow::clean_relaxation, .epochs = shallow::clean_epochs, .clean = true};
    }
    return stage_settings{.decay = last.decay / shallow::relaxation,
                          .epochs = std::max<std::size_t>(last.epochs, low_noise ? shallow::long_epochs : 0),
                          .clean = last.clean};
}

/// With `Mixes`, the members need not end as one network of their type, and so can always be averaged.
template <any_network Net, trainer Trainer, bool Mixes = false>
class decay_path final : public member_kind {
    using T = typename Net::value_type;
    using shallow = recipe::shallow;

    static constexpr bool averages = resizable_network<Net> || Mixes;
    static constexpr bool has_relevance =
        dense_layer<typename Net::architecture::template layer_at<0>> && Net::architecture::is_chain;
    static constexpr bool restarts =
        has_relevance && Net::depth == 2 && dense_layer<typename Net::architecture::template layer_at<Net::depth - 1>>;

public:
    decay_path(const member_context& context, Trainer trainer, std::optional<double> first_decay = {})
        : m_context{context}, m_trainer{std::move(trainer)},
          m_first_decay{
              first_decay.value_or(targets().classifies() ? shallow::first_decay_for_classes : shallow::first_decay)} {}

    std::size_t begin_stage(std::span<const double> held_errors) override {
        if (m_stages.empty()) {
            m_stages.push_back(first_stage());
        } else if (const auto next =
                       relaxed(m_stages.back().how, held_errors, training_loss(), is_least_squares(targets()))) {
            m_stages.push_back({*next, m_stages.back().members});
        } else {
            return 0;
        }
        return m_stages.back().members.size();
    }

    void train(std::size_t task, const deadline& limit) override {
        member& own = m_stages.back().members[task];
        if (m_stages.size() > 1) {
            adapt(own, m_context.seed_for(task, m_stages.size()));
        }
        learn(own, task / per_fold(), m_stages.back().how, limit);
    }

    [[nodiscard]] graph of_fold(std::size_t stage, std::size_t fold) const override {
        return graph_of<Net>(joined(std::span{m_stages[stage].members}.subspan(fold * per_fold(), per_fold())));
    }

    [[nodiscard]] double training_loss() const override {
        double mean = 0;
        for (const member& each : m_stages.back().members) {
            mean += each.history.back() / static_cast<double>(m_stages.back().members.size());
        }
        return mean;
    }

    std::size_t begin_finish(std::optional<std::size_t> stage) override {
        if (stage) {
            m_final = m_stages[*stage];
            if constexpr (linear_network<Net>) { // Its loss has one minimum, which they would all reach.
                m_final.members.erase(m_final.members.begin() + 1, m_final.members.end());
            }
        } else {
            m_final.how = {.decay = shallow::token_decay, .epochs = shallow::clean_epochs, .clean = true};
            m_final.members.push_back({fresh(m_context.start)});
        }
        return m_final.members.size();
    }

    void finish(std::size_t task, const deadline& limit) override {
        learn(m_final.members[task], m_context.folds(), m_final.how, limit);
    }

    [[nodiscard]] trained_members result() const override {
        const member& first = m_final.members.front();
        const std::size_t count = m_final.members.size();
        const std::string what = linear_network<Net>
                                     ? "a linear model"
                                     : text(counted(count, "network"), " of ", fitting::widths_text(first.net));
        std::string description =
            text(what, " by ", first.methods, " under a weight decay of ", digits(first.weight_decay, 2));
        if (count > 1) {
            description += Mixes ? ", averaged" : (averages ? ", averaged into one" : ", of which the best was kept");
        }
        return {Mixes ? definitions_of(m_final.members) : std::vector{joined(m_final.members)}, description,
                first.history};
    }

private:
    struct member {
        Net net;
        std::vector<double> relevance = std::vector<double>(net.inputs(), 1);
        // What its training has done.
        std::vector<double> history{};
        std::string methods{};
        double weight_decay = 0;
    };

    struct stage_state {
        stage_settings how;
        /// Fold by fold.
        std::vector<member> members;
    };

    [[nodiscard]] const head& targets() const { return m_context.rows->targets; }

    [[nodiscard]] bool is_large() const {
        return m_context.rows->all.count() > shallow::many_rows || m_context.rows->all.inputs() > shallow::many_inputs;
    }

    [[nodiscard]] std::size_t per_fold() const { return averages && !is_large() ? shallow::members_per_fold : 1; }

    [[nodiscard]] Net fresh(seed start) const {
        return fresh_network<Net>(*m_context.rows, Mixes ? shallow::units : shallow_units(*m_context.rows), start);
    }

    [[nodiscard]] stage_state first_stage() const {
        const bool slow = m_context.rows->all.count() > shallow::many_rows || m_context.rows->directions.any();
        stage_state first{{.decay = m_first_decay, .epochs = slow ? shallow::long_epochs : shallow::epochs}, {}};
        for (std::size_t task = 0; task < m_context.folds() * per_fold(); ++task) {
            first.members.push_back({fresh(m_context.seed_for(task))});
        }
        return first;
    }

    /// Between stages, idle inputs get a stronger decay and silent units start afresh.
    void adapt([[maybe_unused]] member& own, [[maybe_unused]] seed start) const {
        if constexpr (has_relevance) {
            own.relevance = relevance_of<T>(own.net.template layer_parameters<0>().weights, own.net.widths()[1]);
        }
        if constexpr (restarts) {
            const Net other = fresh(start);
            restart_silent_units<T>(own.net.template layer_parameters<0>().all,
                                    other.template layer_parameters<0>().all,
                                    own.net.template layer_parameters<1>().weights, own.net.widths()[1]);
        }
    }

    void learn(member& own, std::size_t fold, stage_settings how, const deadline& limit) const {
        examples<T> rows = m_context.rows->all.template take<T>(m_context.training_rows(fold));
        if constexpr (has_relevance) {
            scale_inputs(rows.x, own.relevance);
            scale_weights(own.net.template layer_parameters<0>().weights, own.relevance, -1);
        }
        const stage_record done =
            train_stage(own.net, rows, targets(), m_trainer, how, limit, m_context.rows->directions);
        if constexpr (has_relevance) {
            scale_weights(own.net.template layer_parameters<0>().weights, own.relevance, 1);
        }
        own.history.insert(own.history.end(), done.history.begin() + (own.history.empty() ? 0 : 1), done.history.end());
        own.history.back() = done.history.back();
        own.weight_decay = done.weight_decay;
        if (own.methods.find(done.method) == std::string::npos) {
            own.methods += text(own.methods.empty() ? "" : " and ", done.method);
        }
    }

    static std::vector<graph_definition> definitions_of(std::span<const member> members) {
        std::vector<graph_definition> all;
        for (const member& each : members) {
            all.push_back(graphs::definition_of(each.net));
        }
        return all;
    }

    /// Members as one function: their mean where the type allows, and otherwise the one that fits its rows best.
    static graph_definition joined(std::span<const member> members) {
        if constexpr (resizable_network<Net>) {
            return graphs::merged(definitions_of(members));
        } else if constexpr (Mixes) {
            return graphs::weighted_sum(definitions_of(members),
                                        std::vector(members.size(), 1 / static_cast<double>(members.size())));
        } else {
            const auto fits_better = [](const member& a, const member& b) {
                return a.history.back() < b.history.back();
            };
            return graphs::definition_of(std::min_element(members.begin(), members.end(), fits_better)->net);
        }
    }

    member_context m_context;
    Trainer m_trainer;
    double m_first_decay;
    std::vector<stage_state> m_stages;
    stage_state m_final;
};

} // namespace neurite::detail::fitting::inline NEURITE_TARGET
