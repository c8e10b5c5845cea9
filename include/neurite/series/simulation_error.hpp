#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/base/random.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/series/recurrent.hpp>
#include <neurite/series/stability.hpp>
#include <neurite/series/window_worker.hpp>
#include <neurite/tensor/row_weights.hpp>
#include <neurite/train/starting_point.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

namespace neurite {
namespace detail::series {

/// What `fit_series` asks of training, beyond what a user can.
struct restrictions {
    /// Without it, the network is taken to give zero.
    bool network = true;
    /// The parameters that keep their values, as places among the network's and then the bypass's.
    std::set<std::size_t> held{};
    /// A bypass with a pole at this radius or beyond has no finite error, so no step of training ends there.
    std::optional<double> largest_pole{};
    /// The same for the feedback of errors, in a model of one signal.
    std::optional<double> largest_zero{};
    /// Whether the outputs are changes, whose errors count as they add up.
    bool integrates = false;
};

} // namespace detail::series

/// The mean squared error of a dynamic model's simulations of some records, plus the weight decay's penalty on its
/// network. It is a function of the network's parameters followed by any bypass's. Each process of a distributed
/// executor gives its own records.
template <recurrent_network Net, executor Executor = serial>
class simulation_error {
    using T = typename Net::value_type;

public:
    using value_type = T;

    /// Any row weights are for the rows of all the records, end to end.
    /// @throws error if the records or the weights do not suit the model, or are too short for its lags and the
    /// warm-up.
    simulation_error(const recurrent<Net>& model, std::span<const recording> records, const windows& cut = {},
                     Executor executor = {}, double weight_decay = 0, const row_weights& weights = {},
                     detail::series::restrictions rules = {})
        : m_shape{model.net().shape()}, m_wires{model.wiring()}, m_rules{std::move(rules)},
          m_executor{std::move(executor)}, m_decay{weight_decay}, m_w{detail::series::joined_parameters(model)} {
        detail::require_gradient<typename Net::architecture>();
        const detail::series::model_parts parts{.network = m_rules.network, .bypass = model.lags().bypass};
        choose_parameters(model, parts);
        std::array<double, 2> first_process{static_cast<double>(m_size), weight_decay};
        m_executor.share(std::span<double>{first_process});
        detail::together(m_executor, [&] {
            model.check();
            detail::require_non_negative(weight_decay, "weight_decay");
            detail::require(first_process == std::array{static_cast<double>(m_size), weight_decay},
                            "every process must have the same widths and weight decay");
            m_data.emplace(model, records, cut, weights);
        });
        m_errors = static_cast<std::size_t>(detail::total(m_executor, static_cast<double>(m_data->errors)));
        detail::require(m_errors > 0, "the records have no measured output after the model's lags and the warm-up");
        m_weight = detail::total(m_executor, m_data->weight);
        detail::require(m_weight > 0, "the row weights are all 0 after the model's lags and the warm-up");
        m_windows = static_cast<std::size_t>(detail::total(m_executor, static_cast<double>(own_windows())));
        m_chunks = std::min<std::size_t>({most_chunks, m_data->count(), 1 + (m_data->errors / least_errors)});
        const std::size_t count = m_executor.workers(m_chunks, m_data->errors * m_size);
        while (m_workers.size() < count) {
            m_workers.emplace_back(model, parts, *m_data, m_rules.integrates ? 1.0 : 0.0);
        }
    }

    /// The number of parameters.
    [[nodiscard]] std::size_t size() const { return m_size; }
    /// The number of errors in the mean, in all processes.
    [[nodiscard]] std::size_t errors() const { return m_errors; }
    /// The model's parameters: at first as they were given, and then those last evaluated.
    [[nodiscard]] std::span<const T> parameters() const { return m_trained; }

    /// Puts parameters into a model of the form that this was made for.
    void store(std::span<const T> w, recurrent<Net>& model) {
        load(w);
        std::copy_n(m_w.data(), model.net().size(), model.net().data());
        std::copy_n(m_w.data() + model.net().size(), model.bypass().size(), model.bypass().data());
    }

    /// The number of windows in all processes. An online trainer takes them as rows.
    [[nodiscard]] std::size_t rows() const { return m_windows; }
    /// The number of windows in this process.
    [[nodiscard]] std::size_t own_windows() const { return m_data->all.size(); }
    /// The network's layers and widths.
    [[nodiscard]] const typename Net::architecture& shape() const { return m_shape; }
    /// Where the sums are computed.
    [[nodiscard]] const Executor& executor() const { return m_executor; }
    /// What the sum of the squared weights is multiplied by.
    [[nodiscard]] double weight_decay() const { return m_decay; }
    /// The value over the loss that an online trainer descends, which is half the squared error.
    [[nodiscard]] static double scale() { return 2; }
    /// @private
    /// For `descent`. Having no `network_type`, this is no `layered_objective`, since it may train only some weights.
    [[nodiscard]] const detail::starting_point<typename Net::architecture>& start() const { return m_start; }

    /// The value at w.
    double value(std::span<const T> w) { return evaluate(w, {}); }

    /// @private
    /// Returns the sum of some windows' losses, whose mean over all windows is that loss, and sets g to its gradient.
    double sum_over(std::span<const T> w, std::span<const std::size_t> batch, std::span<T> g) {
        load(w);
        worker& mine = m_workers.front();
        mine.clear();
        for (const std::size_t k : batch) {
            mine.add_window(m_w.data(), *m_data, k, true);
        }
        const double factor = static_cast<double>(m_windows) / m_weight;
        kernel::clear(g);
        add_trained(g, factor, mine.gradient);
        return factor * mine.squares / 2;
    }

    /// Sets g, and returns the value.
    double gradient(std::span<const T> w, std::span<T> g) {
        detail::require(g.size() == m_size, "this objective has ", m_size, " parameters, but the gradient has ",
                        g.size());
        return evaluate(w, g);
    }

    /// The part of the value that is the weight decay's.
    [[nodiscard]] double penalty(std::span<const T> w) const {
        double squares = 0;
        for (const std::size_t k : m_decayed) {
            squares += static_cast<double>(w[k] * w[k]);
        }
        return m_decay * squares;
    }

    /// Adds JᵀJ to the lower triangle of a, where J has the errors' derivatives, and the penalty's curvature likewise.
    void add_gram(std::span<const T> w, std::span<T> /*spare*/, std::span<T> a) {
        load(w);
        for (worker& each : m_workers) {
            each.prepare_gram(m_size);
        }
        m_executor.run(
            m_workers.size(), m_chunks,
            [&](std::size_t k, std::size_t chunk) {
                m_workers[k].sum_gram(m_w.data(), *m_data, pieces_in(chunk), m_places);
            },
            [&](std::size_t k) { kernel::add(a, a, static_cast<double>(m_errors) / m_weight, m_workers[k].gram); });
        m_executor.sum(a);
        for (const std::size_t k : m_decayed) {
            a[k * (m_size + 1)] += static_cast<T>(static_cast<double>(m_errors) * m_decay);
        }
    }

private:
    using worker = detail::series::window_worker<Net>;

    // The cut into chunks depends on the data alone, so that threads change no bit.
    static constexpr std::size_t most_chunks = 64;
    static constexpr std::size_t least_errors = 1024; // Enough work to hide the cost of adding up a chunk.

    void choose_parameters(const recurrent<Net>& model, detail::series::model_parts parts) {
        std::vector<bool> decays(m_w.size());
        m_shape.for_each_weight_run([&](std::size_t first, std::size_t count) {
            std::fill_n(decays.begin() + static_cast<std::ptrdiff_t>(first), count, true);
        });
        for (std::size_t k = parts.network ? 0 : m_shape.size();
             k < m_shape.size() + (parts.bypass ? model.bypass().size() : 0); ++k) {
            if (m_rules.held.contains(k)) {
                continue;
            }
            if (decays[k]) {
                m_decayed.push_back(m_places.size());
            }
            m_places.push_back(k);
            m_trained.push_back(m_w[k]);
        }
        m_size = m_places.size();
    }

    /// Adds a multiple of the trained part of a gradient by all parameters to g.
    void add_trained(std::span<T> g, double multiple, const detail::buffer<T>& whole) const {
        for (std::size_t k = 0; k < g.size(); ++k) {
            g[k] += static_cast<T>(multiple) * whole[m_places[k]];
        }
    }

    [[nodiscard]] bool is_allowed() const {
        const T* const bypass = m_w.data() + m_shape.size();
        return (!m_rules.largest_pole || detail::series::poles_within(bypass, m_wires, *m_rules.largest_pole)) &&
               (!m_rules.largest_zero || detail::series::is_invertible(bypass, m_wires, *m_rules.largest_zero));
    }

    void load(std::span<const T> w) {
        detail::require(w.size() == m_size, "this objective has ", m_size, " parameters, but it was given ", w.size());
        for (std::size_t k = 0; k < m_size; ++k) {
            m_w[m_places[k]] = m_trained[k] = w[k];
        }
    }

    [[nodiscard]] detail::series::stretch pieces_in(std::size_t chunk) const {
        return {m_data->count() * chunk / m_chunks, m_data->count() * (chunk + 1) / m_chunks};
    }

    /// An empty g asks for the value alone.
    double evaluate(std::span<const T> w, std::span<T> g) {
        load(w);
        kernel::clear(g);
        if (!is_allowed()) {
            return (std::numeric_limits<double>::max)();
        }
        double squares = 0;
        const auto compute = [&](std::size_t k, std::size_t chunk) {
            m_workers[k].clear();
            m_workers[k].add_pieces(m_w.data(), *m_data, pieces_in(chunk), !g.empty());
        };
        m_executor.run(m_workers.size(), m_chunks, compute, [&](std::size_t k) {
            squares += m_workers[k].squares;
            add_trained(g, 2 / m_weight, m_workers[k].gradient);
        });
        squares = detail::total(m_executor, squares);
        if (!g.empty()) {
            m_executor.sum(g);
            for (const std::size_t k : m_decayed) {
                g[k] += static_cast<T>(2 * m_decay) * w[k];
            }
        }
        return (squares / m_weight) + penalty(w);
    }

    typename Net::architecture m_shape;
    detail::starting_point<typename Net::architecture> m_start; // It holds no layer.
    detail::series::wiring m_wires;
    detail::series::restrictions m_rules;
    Executor m_executor;
    double m_decay;
    detail::buffer<T> m_w;
    std::vector<T> m_trained;
    std::vector<std::size_t> m_places;  // Of those, in m_w.
    std::vector<std::size_t> m_decayed; // Which of them are the network's weights.
    std::size_t m_size = 0;
    std::optional<detail::series::window_pieces<Net>> m_data;
    std::size_t m_windows = 0;
    std::size_t m_errors = 0;
    double m_weight = 0;
    std::size_t m_chunks = 0;
    std::vector<worker> m_workers;
};

} // namespace neurite
