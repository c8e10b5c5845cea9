#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/network/network.hpp>
#include <neurite/tensor/sample.hpp>
#include <neurite/train/rule.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <utility>

namespace neurite {

/// What an `optimiser` does beside its rule.
struct optimiser_options {
    /// A gradient that is longer than this is scaled down to it (Pascanu, Mikolov and Bengio 2013).
    std::optional<double> clip_norm{};
};

/// The update rule of a trainer that a `learner` takes, with its running averages, for gradients of your own. It is a
/// plain value that does not refer to the network, and allocates only when it is made.
template <any_network Net, online_trainer Trainer>
class NEURITE_TAGGED optimiser {
    using T = typename Net::value_type;

public:
    /// For networks of these widths. A schedule counts steps.
    /// @throws error if a setting is out of its range or is about rows, which an optimiser never sees. So a rule that
    /// would choose its rate from them must be given one.
    optimiser(const Net& net, Trainer trainer, const optimiser_options& options = {})
        : m_shape{net.shape()}, m_trainer{std::move(trainer)}, m_rate{checked_rate(m_trainer)},
          m_clip_norm{options.clip_norm.value_or((std::numeric_limits<double>::max)())},
          m_rule{m_trainer.template rule<T>(), net.size()}, m_converted{net.size()} {
        detail::require_positive(m_clip_norm, "clip_norm");
    }

    /// Moves the parameters against a gradient by them, and returns the length that it had before any clipping.
    /// @throws error, and changes nothing, if the network has other widths, or the gradient has another size, is not
    /// finite or is too long to square.
    template <sample S>
    double step(Net& net, const S& gradient) {
        detail::require(m_converted.size() > 0, "this optimiser has been moved from");
        detail::require(net.widths() == m_shape.widths(), "this optimiser was made for a network of other widths");
        const T* const g = detail::read_sample(gradient, m_shape.size(), m_converted.data(), "the gradient");
        const double norm = std::sqrt(static_cast<double>(kernel::dot(g, g, m_shape.size())));
        const double multiple = norm > m_clip_norm ? m_clip_norm / norm : 1;
        detail::require(detail::is_finite(norm) && norm * multiple < longest_gradient,
                        "the gradient holds a NaN or an infinity, or is too long to square, so no step was taken");
        const auto rate = static_cast<T>(m_trainer.schedule(m_rate, m_steps + 1));
        detail::move_layers(m_rule.begin(net.data(), rate), m_shape, {}, g, multiple);
        detail::store_magnitudes(m_shape, net.data());
        ++m_steps;
        return norm;
    }

    /// How many steps it has taken.
    [[nodiscard]] std::size_t steps() const { return m_steps; }

private:
    /// A rule may keep a mean of squares in T.
    static constexpr double longest_gradient = std::same_as<T, float> ? 1e19 : 1e154;

    static double checked_rate(const Trainer& trainer) {
        const rule_plan plan = detail::checked_plan(trainer, false);
        detail::require(trainer.plan(true).batch == 1 && !plan.normalised && plan.dropout == 0 && !plan.running_loss,
                        "an optimiser sees no rows, so batch, normalised, dropout and running_loss do not apply to it");
        return detail::rate_without_rows(trainer, "which an optimiser does not see");
    }

    typename Net::architecture m_shape;
    Trainer m_trainer;
    double m_rate;
    double m_clip_norm;
    detail::rule_state_of<T, Trainer> m_rule;
    detail::buffer<T> m_converted;
    std::size_t m_steps = 0;
};

} // namespace neurite
