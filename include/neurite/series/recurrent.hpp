#pragma once

// The dynamic models. Narendra and Parthasarathy (1990), "Identification and control of dynamical systems using neural
// networks". Elman (1990), "Finding structure in time".

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/fields.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/network/network.hpp>
#include <neurite/series/kalman.hpp>
#include <neurite/series/transition.hpp>
#include <neurite/series/wiring.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace neurite {

/// A network that a dynamic model can be built around: one of floats or doubles.
template <class Net>
concept recurrent_network = any_network<Net> && machine_float<typename Net::value_type>;

/// What `narx` and `state_space` share: a network and a linear bypass, whose sum at each step gives the outputs and
/// then any next states. It is a plain value; a `simulator` runs it.
template <recurrent_network Net>
class recurrent {
public:
    using value_type = typename Net::value_type;
    using network_type = Net;

    /// The network reads the lagged outputs, then the states, then the lagged inputs. The bypass starts at zero.
    /// @throws error if the network's widths do not suit the lags.
    recurrent(Net net, neurite::lags read, std::size_t states)
        : m_net{std::move(net)}, m_lags{std::move(read)}, m_states{states}, m_bypass{unloaded{}} {
        const detail::series::wiring wires = wiring();
        require_widths(wires);
        m_bypass = bypass_network<value_type>{widths{wires.taps.size(), wires.computed()}, init::zeros{}};
    }

    /// @private
    explicit recurrent(unloaded tag = {}) : m_net{tag}, m_bypass{tag} {}

    /// The number of input signals.
    [[nodiscard]] std::size_t inputs() const { return m_lags.inputs.size(); }
    /// The number of output signals.
    [[nodiscard]] std::size_t outputs() const { return m_lags.outputs.size(); }
    /// The number of hidden states, which is 0 for a NARX model.
    [[nodiscard]] std::size_t states() const { return m_states; }
    /// What it reads.
    [[nodiscard]] const neurite::lags& lags() const { return m_lags; }
    /// @private
    [[nodiscard]] detail::series::wiring wiring() const { return {m_lags, m_states}; }

    /// The nonlinear part.
    [[nodiscard]] Net& net() { return m_net; }
    /// The nonlinear part.
    [[nodiscard]] const Net& net() const { return m_net; }
    /// It reads what the network reads, and then any lagged errors.
    [[nodiscard]] bypass_network<value_type>& bypass() { return m_bypass; }
    /// The same, to read.
    [[nodiscard]] const bypass_network<value_type>& bypass() const { return m_bypass; }

    /// @private
    [[nodiscard]] std::optional<detail::series::kalman_filter>& filter() { return m_filter; }
    /// @private
    [[nodiscard]] const std::optional<detail::series::kalman_filter>& filter() const { return m_filter; }

    /// @private
    [[nodiscard]] std::vector<detail::series::channel_bounds>& bounds() { return m_bounds; }
    /// @private
    [[nodiscard]] const std::vector<detail::series::channel_bounds>& bounds() const { return m_bounds; }

    /// @private
    template <class Self, class Visit>
    static void fields(Self& self, Visit visit) {
        visit("lags", self.m_lags);
        visit("states", self.m_states);
        visit("network", self.m_net);
        visit("bypass", self.m_bypass);
        if (!detail::reads_format_before(visit, 3)) {
            visit("filter", self.m_filter);
            visit("bounds", self.m_bounds);
        }
    }

    /// @throws error if the widths of the network or of the bypass do not suit the lags.
    void check() const {
        const detail::series::wiring wires = wiring();
        require_widths(wires);
        detail::require(m_bypass.inputs() == wires.taps.size() && m_bypass.outputs() == wires.computed(),
                        "the bypass must have ", wires.taps.size(), " inputs and ", wires.computed(), " outputs");
        for (const detail::series::channel_bounds& each : m_bounds) {
            detail::require(each.channel < wires.computed() && each.low <= each.high,
                            "bounds must be in order, and of an output or a state");
        }
        if (m_filter) {
            m_filter->require_fit(wires);
        }
    }

private:
    void require_widths(const detail::series::wiring& wires) const {
        detail::require(m_net.inputs() == wires.network_taps && m_net.outputs() == wires.computed(),
                        "these lags and states need a network of ", wires.network_taps, " inputs and ",
                        wires.computed(), " outputs, but it has ", m_net.inputs(), " and ", m_net.outputs());
    }

    Net m_net;
    neurite::lags m_lags;
    std::size_t m_states = 0;
    bypass_network<value_type> m_bypass;
    std::optional<detail::series::kalman_filter> m_filter;
    std::vector<detail::series::channel_bounds> m_bounds;
};

/// y(t) = network(z) + bypass(z), where z lists each output at its lags and then each input at its lags.
template <recurrent_network Net>
class narx : public recurrent<Net> {
public:
    /// What its files say that they hold.
    static constexpr const char* kind = "narx";

    /// @throws error unless the network has an input for each lag and an output for each list of `read.outputs`.
    narx(Net net, neurite::lags read) : recurrent<Net>{std::move(net), std::move(read), 0} {}
    /// @private
    explicit narx(unloaded tag) : recurrent<Net>{tag} {}
};

/// The form of a state-space model.
struct state_form {
    std::size_t states = 1;
    /// The dead time of each input, in steps. If it is empty there is none.
    std::vector<std::size_t> delays{};
    /// Whether a linear function is added to the network. With it, measured outputs correct the state: in training
    /// through the last one-step error, which it also reads, and afterwards through a Kalman filter. Without it the
    /// state follows from the inputs alone.
    bool bypass = true;
};

namespace detail::series {

inline lags state_space_lags(std::size_t network_inputs, std::size_t network_outputs, const state_form& form) {
    require(form.states > 0 && network_inputs >= form.states && network_outputs > form.states,
            "a state-space model needs at least one state, and a network that reads the states and the inputs and "
            "gives the outputs and the states; this has ",
            form.states, " states, and a network of ", network_inputs, " inputs and ", network_outputs, " outputs");
    const std::size_t inputs = network_inputs - form.states;
    const std::size_t outputs = network_outputs - form.states;
    require(form.delays.empty() || form.delays.size() == inputs, "there are ", inputs, " inputs, but ",
            form.delays.size(), " delays");
    lags read{.bypass = form.bypass};
    read.outputs.resize(outputs);
    for (std::size_t k = 0; k < inputs; ++k) {
        read.inputs.push_back({form.delays.empty() ? 0 : form.delays[k]});
    }
    read.errors.assign(form.bypass ? outputs : 0, {1});
    return read;
}

/// A model's parameters as `transition` takes them.
template <recurrent_network Net>
buffer<typename Net::value_type> joined_parameters(const recurrent<Net>& model) {
    buffer<typename Net::value_type> w{model.net().size() + model.bypass().size() + padding};
    std::copy_n(model.bypass().data(), model.bypass().size(),
                std::copy_n(model.net().data(), model.net().size(), w.data()));
    return w;
}

} // namespace detail::series

/// [y(t), x(t + 1)] = network(x(t), u(t)) + bypass(x(t), u(t)). Elman's network is the case with one hidden layer, as
/// many states as it has units, and no bypass.
template <recurrent_network Net>
class state_space : public recurrent<Net> {
public:
    /// What its files say that they hold.
    static constexpr const char* kind = "state_space";

    /// The numbers of inputs and of outputs are the network's, less the states.
    /// @throws error if that leaves no output.
    state_space(const Net& net, const state_form& form)
        : recurrent<Net>{net, detail::series::state_space_lags(net.inputs(), net.outputs(), form), form.states} {}
    /// @private
    explicit state_space(unloaded tag) : recurrent<Net>{tag} {}
};

} // namespace neurite
