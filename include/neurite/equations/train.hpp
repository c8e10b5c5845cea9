#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/equations/batches.hpp>
#include <neurite/equations/equation.hpp>
#include <neurite/equations/objective.hpp>
#include <neurite/equations/term_pass.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/network/network.hpp>
#include <neurite/train/loop.hpp>
#include <neurite/train/train.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace neurite {
namespace detail {

template <class S>
inline constexpr bool is_equations = false;
template <class... Each>
inline constexpr bool is_equations<equations<Each...>> = true;

} // namespace detail

/// One equation, or `equations`.
template <class S>
concept equation_system = any_equation<S> || detail::is_equations<S>;

/// An array of floats or doubles that may be written to.
template <class W>
concept unknown_constants =
    kernel::vector<W> && machine_float<kernel::scalar_of<W>> && requires(W& all) { *all.data() = 0; };

namespace detail::inline NEURITE_TARGET {

/// Stops the build at one sentence, unless a network can take equations.
template <any_network Net>
constexpr bool takes_equations() {
    require_gradient<typename Net::architecture>();
    static_assert(machine_float<typename Net::value_type>, "neurite: equations take a network of floats or doubles");
    return Net::architecture::is_differentiable && machine_float<typename Net::value_type>;
}

template <any_network Net, equation_system System>
std::vector<term<typename Net::value_type>> terms_of(const Net& net, const System& system) {
    if constexpr (any_equation<System>) {
        return {system.term_for(net)};
    } else {
        return std::apply([&](const auto&... each) { return std::vector{each.term_for(net)...}; }, system.all);
    }
}

/// A network's parameters and then some unknowns, in one array.
template <any_network Net, machine_float U>
class joint_parameters {
    using T = typename Net::value_type;

public:
    joint_parameters(Net& net, std::span<U> unknowns)
        : m_net{&net}, m_unknowns{unknowns}, m_net_before{net}, m_unknowns_before{std::span<const U>{unknowns}},
          m_all{net.size() + unknowns.size()} {
        std::transform(unknowns.begin(), unknowns.end(), std::copy_n(net.data(), net.size(), m_all.data()),
                       [](U each) { return static_cast<T>(each); });
    }

    [[nodiscard]] std::span<T> all() { return m_all; }

    void write_back() {
        std::copy_n(m_all.data(), m_net->size(), m_net->data());
        std::transform(m_all.begin() + m_net->size(), m_all.end(), m_unknowns.begin(),
                       [](T each) { return static_cast<U>(each); });
    }

    void undo() {
        std::copy_n(m_net_before.data(), m_net->size(), m_net->data());
        std::copy(m_unknowns_before.begin(), m_unknowns_before.end(), m_unknowns.begin());
    }

private:
    Net* m_net;
    std::span<U> m_unknowns;
    Net m_net_before;
    buffer<U> m_unknowns_before;
    buffer<T> m_all;
};

template <trainer Trainer>
void require_options_for_equations(const options& limits, const Trainer& trainer, bool validated) {
    limits.check_for("equations, each of which has its own weight",
                     {"min_gradient", "weight_decay", "validation", "patience", "held_layers", "decay_to_start"});
    require(limits.validation.weights.empty(), "validation rows take no weights, where training is on equations");
    require_consistent(limits, trainer, validated);
    if constexpr (online_trainer<Trainer>) {
        static_cast<void>(rate_without_rows(trainer, "which say nothing of an equation"));
    }
}

template <any_network Net, machine_float U, equation_system System, trainer Trainer, executor Executor>
report train_on_equations(Net& net, std::span<U> unknowns, const System& system, const Trainer& trainer,
                          const options& limits, const Executor& executor) {
    using T = typename Net::value_type;
    using objective_type = equation_objective<Net, Executor>;
    const bool validated = total(executor, limits.validation.given ? 1 : 0) > 0;
    joint_parameters joint{net, unknowns};
    std::vector<term<T>> terms;
    std::vector<term<T>> held_terms;
    together(executor, [&] {
        require_options_for_equations(limits, trainer, validated);
        require_finite_weights(net);
        require(first_non_finite(joint.all().data(), joint.all().size()) == joint.all().size(),
                "the unknowns must start at finite numbers");
        terms = terms_of(net, system);
        if (validated) {
            held_terms = terms_of(
                net, match_values(limits.validation.inputs, limits.validation.targets, {.name = "validation"}));
        }
    });
    for (term<T>& each : terms) { // The user's functions may look at the network and the unknowns.
        if (each.options.redraw) {
            each.options.redraw = [&joint, draw = each.options.redraw] {
                joint.write_back();
                return draw();
            };
        }
    }
    options watched = limits;
    watched.callback = [&](const progress& now) {
        joint.write_back();
        return limits.callback(now);
    };

    objective_type f{net, joint.all(), std::move(terms), limits, executor};
    std::optional<objective_type> held;
    if (validated) {
        held.emplace(net, joint.all(), std::move(held_terms), options{}, executor);
    }
    try {
        executor.share(joint.all());
        f.value(joint.all());
        f.require_finite();
        report done = run_loop(f, held ? &*held : nullptr, joint.all(), trainer, watched, executor);
        if (done.reason == stop::diverged) {
            f.require_finite();
        }
        done.equation_losses = f.losses(joint.all());
        f.require_finite();
        joint.write_back();
        return done;
    } catch (...) {
        joint.undo();
        throw;
    }
}

} // namespace detail::inline NEURITE_TARGET

inline namespace NEURITE_TARGET {

/// Trains a network, and some unknown constants with it, from the values that they have, and leaves them with the best
/// that were reached. Validation rows are inputs and their targets, as ever.
/// @throws error if a setting or a row does not suit, or if a residual is not finite at the start, at rows that are
/// drawn again, or wherever the trainer cannot step back. After any exception the network and the unknowns are as they
/// were.
template <any_network Net, unknown_constants Unknowns, equation_system System, trainer Trainer,
          executor Executor = serial>
report train(Net& net, Unknowns& constants, const System& system, const Trainer& trainer, const options& limits = {},
             const Executor& executor = {}) {
    if constexpr (detail::takes_equations<Net>()) {
        return detail::train_on_equations(net,
                                          std::span<kernel::scalar_of<Unknowns>>{constants.data(), constants.size()},
                                          system, trainer, limits, executor);
    } else {
        return {};
    }
}

/// The same with no unknowns.
template <any_network Net, equation_system System, trainer Trainer, executor Executor = serial>
report train(Net& net, const System& system, const Trainer& trainer, const options& limits = {},
             const Executor& executor = {}) {
    std::span<double> none;
    return train(net, none, system, trainer, limits, executor);
}

/// The same with the default options.
template <any_network Net, equation_system System, trainer Trainer, executor Executor>
report train(Net& net, const System& system, const Trainer& trainer, const Executor& executor) {
    return train(net, system, trainer, options{}, executor);
}

/// An equation's residuals at some rows in place of its own: a row of them for each. They may be NaN.
/// @throws error if the rows do not suit the equation or the network, or there are too few unknowns.
template <any_network Net, any_equation Equation, rows_argument E, detail::result_family Results = NEURITE_RESULTS(E)>
auto residuals_at(const Net& net, const Equation& which, const E& rows, std::span<const double> constants = {}) {
    using T = typename Net::value_type;
    static_assert(detail::takes_equations<Net>());
    detail::term<T> given = which.term_for(net);
    given.rows = detail::shared_rows(rows);
    given.check(0, net.inputs(), constants.size());
    const detail::planned_term<T> at{std::move(given)};
    std::vector<T> w(net.data(), net.data() + net.size());
    for (const double each : constants) {
        w.push_back(static_cast<T>(each));
    }

    detail::term_pass<typename Net::architecture> pass{net.shape(), {&at, 1}, constants.size()};
    auto all = Results::template make_matrix<double>(at.count(), at.residuals);
    for (std::size_t first = 0; first < at.count(); first += kernel::tile_rows) {
        const std::size_t count = std::min<std::size_t>(kernel::tile_rows, at.count() - first);
        pass.select(at, count, [&](std::size_t k) { return first + k; });
        pass.forward(w);
        for (std::size_t k = 0; k < count * at.residuals; ++k) {
            all.data()[(first * at.residuals) + k] = pass.residual(k % at.residuals, k / at.residuals);
        }
    }
    return all;
}

} // namespace NEURITE_TARGET
} // namespace neurite
