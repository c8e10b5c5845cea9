#pragma once

// Which past values a dynamic model reads, and where it keeps them. NARX and state-space models differ only in this.

#include <neurite/base/error.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace neurite {

/// How many steps ago each value that a NARX model reads was taken: `{.outputs = {{1, 2}}, .inputs = {{0, 1}, {5}}}`
/// has one output and two inputs.
struct lags {
    /// A list for each output, of lags from 1. With empty lists nothing is fed back, which is a time-delay network.
    std::vector<std::vector<std::size_t>> outputs{};
    /// A list for each input, of lags from 0.
    std::vector<std::vector<std::size_t>> inputs{};
    /// No lists, or one for each output: lags from 1 of its one-step error, which is zero where nothing was measured.
    /// Only the bypass reads these moving-average terms.
    std::vector<std::vector<std::size_t>> errors{};
    /// Whether a linear function of the same values is added to the network's outputs.
    bool bypass = true;

    /// The longest lag allowed.
    static constexpr std::size_t longest = 100'000;

    /// @private
    template <class Self, class Visit>
    static void fields(Self& self, Visit visit) {
        visit("outputs", self.outputs);
        visit("inputs", self.inputs);
        visit("errors", self.errors);
        visit("bypass", self.bypass);
    }
};

namespace detail::series {

/// `count` lags in a row.
inline std::vector<std::size_t> lags_from(std::size_t first, std::size_t count) {
    std::vector<std::size_t> all;
    for (std::size_t lag = first; lag < first + count; ++lag) {
        all.push_back(lag);
    }
    return all;
}

/// What a step computes for a channel is held within these.
struct channel_bounds {
    std::size_t channel = 0;
    double low = 0;
    double high = 0;

    static void fields(auto& self, auto visit) {
        visit("channel", self.channel);
        visit("low", self.low);
        visit("high", self.high);
    }
};

/// The signals of a model are numbered as channels: outputs, hidden states, inputs, and then the outputs' errors. Each
/// step computes the first two kinds from the regressors, which are channels at some lags.
struct wiring {
    struct tap {
        std::size_t channel;
        std::size_t lag;
    };

    std::size_t outputs;
    std::size_t states;
    std::size_t inputs;
    /// The regressors, in the order of their channels.
    std::vector<tap> taps;
    /// How many of them are of computed channels.
    std::size_t feedback_taps = 0;
    /// How many of them the network reads.
    std::size_t network_taps = 0;
    /// The state vector holds each channel's past from `starts[channel]`, newest first.
    std::vector<std::size_t> starts{0};

    wiring(const lags& read, std::size_t hidden)
        : outputs{read.outputs.size()}, states{hidden}, inputs{read.inputs.size()} {
        require(outputs > 0, "a dynamic model needs a list of lags for each output, and at least one output");
        require(read.errors.empty() || (read.errors.size() == outputs && read.bypass),
                "lags of errors need the bypass, and a list for each output");
        require(hidden <= lags::longest, "a model may have ", lags::longest, " states, not ", hidden);
        for (const auto& each : read.outputs) {
            add_channel(each, 1);
        }
        for (std::size_t k = 0; k < states; ++k) {
            add_channel({1}, 1);
        }
        feedback_taps = taps.size();
        for (const auto& each : read.inputs) {
            add_channel(each, 0);
        }
        network_taps = taps.size();
        for (std::size_t k = 0; k < outputs; ++k) {
            add_channel(read.errors.empty() ? std::vector<std::size_t>{} : read.errors[k], 1);
        }
    }

    [[nodiscard]] std::size_t computed() const { return outputs + states; }
    [[nodiscard]] std::size_t first_error() const { return computed() + inputs; }
    [[nodiscard]] std::size_t channels() const { return first_error() + outputs; }
    [[nodiscard]] bool is_input(std::size_t channel) const { return channel >= computed() && channel < first_error(); }

    /// How many past values of the computed channels are kept. They lead the state vector.
    [[nodiscard]] std::size_t computed_past() const { return starts[computed()]; }

    /// How many past values of a channel are kept.
    [[nodiscard]] std::size_t depth(std::size_t channel) const { return starts[channel + 1] - starts[channel]; }

    /// The longest lag of the channels before `end`.
    [[nodiscard]] std::size_t reach(std::size_t end) const {
        std::size_t most = 0;
        for (std::size_t channel = 0; channel < end; ++channel) {
            most = std::max<std::size_t>(most, depth(channel));
        }
        return most;
    }

    /// The steps after which every lag of the outputs and the inputs has been seen.
    [[nodiscard]] std::size_t settled_steps() const { return reach(first_error()) + 1; }

    /// Where a tap of lag 1 or more is in the state vector.
    [[nodiscard]] std::size_t place(const tap& read) const { return starts[read.channel] + read.lag - 1; }

    /// Where step 0's regressors are on a tape that has every channel at each step, from the longest lag before it.
    [[nodiscard]] std::vector<std::size_t> offsets_on_tape() const {
        const std::size_t longest = reach(channels());
        std::vector<std::size_t> all;
        for (const tap& each : taps) {
            all.push_back(((longest - each.lag) * channels()) + each.channel);
        }
        return all;
    }

private:
    void add_channel(const std::vector<std::size_t>& each, std::size_t least) {
        std::size_t deepest = 0;
        for (const std::size_t lag : each) {
            require(lag >= least && lag <= lags::longest, least == 0 ? "an input's" : "an output's or an error's",
                    " lag must be from ", least, " to ", lags::longest, ", but one is ", lag);
            taps.push_back({starts.size() - 1, lag});
            deepest = std::max<std::size_t>(deepest, lag);
        }
        starts.push_back(starts.back() + deepest);
    }
};

} // namespace detail::series
} // namespace neurite
