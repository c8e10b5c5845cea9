#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/base/random.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/series/lane_pass.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/series/recurrent.hpp>
#include <neurite/series/stability.hpp>
#include <neurite/series/window_pass.hpp>
#include <neurite/tensor/blas.hpp>
#include <neurite/tensor/row_weights.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <functional>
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
        : m_wires{model.wiring()}, m_rules{std::move(rules)}, m_executor{std::move(executor)}, m_decay{weight_decay},
          m_split{model.net().size()}, m_w{detail::series::joined_parameters(model)} {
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
            m_data.emplace(records, m_wires, cut, weights);
        });
        m_errors = static_cast<std::size_t>(detail::total(m_executor, static_cast<double>(m_data->errors)));
        detail::require(m_errors > 0, "the records have no measured output after the model's lags and the warm-up");
        m_weight = detail::total(m_executor, m_data->weight);
        detail::require(m_weight > 0, "the row weights are all 0 after the model's lags and the warm-up");
        group_windows(model);
        m_chunks = std::min<std::size_t>({most_chunks, pieces(), 1 + (m_data->errors / least_errors)});
        const std::size_t count = m_executor.workers(m_chunks, m_data->errors * m_size);
        while (m_workers.size() < count) {
            const double carried = m_rules.integrates ? 1 : 0;
            m_workers.push_back({.pass = {model, parts, m_data->longest, carried},
                                 .gradient = detail::buffer<T>{m_w.size()}});
            if (!m_groups.empty()) {
                m_workers.back().lanes.emplace(model, parts, m_data->longest, carried);
            }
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

    /// The number of windows in this process.
    [[nodiscard]] std::size_t window_count() const { return m_data->all.size(); }
    /// Whether other processes have windows too.
    [[nodiscard]] bool is_spread() const { return m_data->errors != m_errors; }
    /// Where the sums are computed.
    [[nodiscard]] const Executor& executor() const { return m_executor; }

    /// The value at w.
    double value(std::span<const T> w) { return evaluate(w, {}); }

    /// Sets g to an estimate of the gradient from some of this process's windows, on the calling thread.
    void batch_gradient(std::span<const T> w, std::span<const std::size_t> batch, std::span<T> g) {
        load(w);
        worker& mine = m_workers.front();
        kernel::clear(mine.gradient);
        for (const std::size_t k : batch) {
            mine.pass.simulate(m_w.data(), *m_data, m_data->all[k]);
            mine.pass.add_gradient(m_w.data(), *m_data, m_data->all[k], mine.gradient.data());
        }
        const double share = static_cast<double>(batch.size()) / static_cast<double>(window_count());
        kernel::clear(g);
        add_trained(g, 2 / (share * m_weight), mine.gradient);
        add_penalty_gradient(w, g);
    }

    /// Calls `f(k)` for each parameter that weight decay acts on.
    template <std::invocable<std::size_t> F>
    void for_each_weight(F f) const {
        std::ranges::for_each(m_decayed, f);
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
        for_each_weight([&](std::size_t k) { squares += static_cast<double>(w[k] * w[k]); });
        return m_decay * squares;
    }

    /// Adds JᵀJ to the lower triangle of a, where J has the errors' derivatives, and the penalty's curvature likewise.
    void add_gram(std::span<const T> w, std::span<T> /*spare*/, std::span<T> a) {
        load(w);
        for (worker& each : m_workers) {
            each.lanes ? each.lanes->prepare_sensitivities() : each.pass.prepare_sensitivities();
            if (each.gram.size() == 0) {
                each.gram = detail::buffer<T>{m_size * m_size};
                each.jacobian = detail::buffer<T>{m_size * block_stride};
            }
        }
        m_executor.run(
            m_workers.size(), m_chunks, [&](std::size_t k, std::size_t chunk) { sum_gram(m_workers[k], chunk); },
            [&](std::size_t k) { kernel::add(a, a, static_cast<double>(m_errors) / m_weight, m_workers[k].gram); });
        m_executor.sum(a);
        for_each_weight(
            [&](std::size_t k) { a[k * (m_size + 1)] += static_cast<T>(static_cast<double>(m_errors) * m_decay); });
    }

private:
    static constexpr bool takes_lanes = detail::series::is_dense_chain<Net>;
    // The cut into chunks depends on the data alone, so that threads change no bit.
    static constexpr std::size_t most_chunks = 64;
    static constexpr std::size_t least_errors = 1024; // Enough work to hide the cost of adding up a chunk.
    // J is made so many rows at a time. Columns a power of two apart would share their lines of the cache.
    static constexpr std::size_t block_rows = 128;
    static constexpr std::size_t block_stride = block_rows + 8;

    struct alignas(detail::alignment) worker {
        detail::series::window_pass<Net> pass;
        detail::buffer<T> gradient;
        std::optional<detail::series::lane_pass<Net>> lanes{};
        detail::buffer<T> jacobian{};
        detail::buffer<T> gram{};
        double squares = 0;
    };

    void choose_parameters(const recurrent<Net>& model, detail::series::model_parts parts) {
        std::vector<bool> decays(m_w.size());
        model.net().shape().for_each_weight_run([&](std::size_t first, std::size_t count) {
            std::fill_n(decays.begin() + static_cast<std::ptrdiff_t>(first), count, true);
        });
        for (std::size_t k = parts.network ? 0 : m_split; k < m_split + (parts.bypass ? model.bypass().size() : 0);
             ++k) {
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
        const T* const bypass = m_w.data() + m_split;
        return (!m_rules.largest_pole || detail::series::poles_within(bypass, m_wires, *m_rules.largest_pole)) &&
               (!m_rules.largest_zero || detail::series::is_invertible(bypass, m_wires, *m_rules.largest_zero));
    }

    void load(std::span<const T> w) {
        detail::require(w.size() == m_size, "this objective has ", m_size, " parameters, but it was given ", w.size());
        for (std::size_t k = 0; k < m_size; ++k) {
            m_w[m_places[k]] = m_trained[k] = w[k];
        }
    }

    /// Windows go side by side, unless they are too few to gain by it, or too long or too overlapping for the memory.
    void group_windows(const recurrent<Net>& model) {
        constexpr std::size_t least_windows = 3;
        constexpr std::size_t most_kept_packs = 1'000'000;
        constexpr std::size_t most_overlap = 8;
        constexpr std::size_t few_rows = 100'000;
        constexpr std::size_t size = detail::series::most_lanes<T>;
        const std::span all{m_data->all};
        const std::size_t rows = m_data->longest + m_wires.reach(m_wires.channels());
        const std::size_t kept = detail::series::lane_step<Net, T>::kept_size(model.net().shape(), m_wires.taps.size());
        if (takes_lanes && all.size() >= least_windows && rows * kept <= most_kept_packs &&
            all.size() * rows <= few_rows + (most_overlap * m_data->root_weights.size())) {
            for (std::size_t first = 0; first < all.size(); first += size) {
                m_groups.emplace_back(*m_data, all.subspan(first, std::min<std::size_t>(size, all.size() - first)), m_wires);
            }
        }
    }

    /// The groups of windows, or with none the windows.
    [[nodiscard]] std::size_t pieces() const { return m_groups.empty() ? m_data->all.size() : m_groups.size(); }

    /// Calls `on_group` or `on_window` for each piece of a chunk.
    template <class OnGroup, class OnWindow>
    void for_each_piece(std::size_t chunk, [[maybe_unused]] OnGroup on_group, OnWindow on_window) const {
        for (std::size_t k = pieces() * chunk / m_chunks; k < pieces() * (chunk + 1) / m_chunks; ++k) {
            if (m_groups.empty()) {
                on_window(m_data->all[k]);
            } else if constexpr (takes_lanes) {
                on_group(m_groups[k]);
            }
        }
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
            worker& mine = m_workers[k];
            mine.squares = 0;
            kernel::clear(mine.gradient);
            T* const sum = g.empty() ? nullptr : mine.gradient.data();
            for_each_piece(
                chunk, [&](const auto& group) { mine.squares += mine.lanes->add_gradient(m_w.data(), group, sum); },
                [&](const detail::series::window& rows) {
                    mine.squares += mine.pass.simulate(m_w.data(), *m_data, rows);
                    if (sum != nullptr) {
                        mine.pass.add_gradient(m_w.data(), *m_data, rows, sum);
                    }
                });
        };
        m_executor.run(m_workers.size(), m_chunks, compute, [&](std::size_t k) {
            squares += m_workers[k].squares;
            add_trained(g, 2 / m_weight, m_workers[k].gradient);
        });
        squares = detail::total(m_executor, squares);
        if (!g.empty()) {
            m_executor.sum(g);
            add_penalty_gradient(w, g);
        }
        return (squares / m_weight) + penalty(w);
    }

    void sum_gram(worker& mine, std::size_t chunk) const {
        kernel::clear(mine.gram);
        std::size_t filled = 0;
        const auto flush = [&] {
            blas::add_gram(mine.gram.data(), m_size, mine.jacobian.data(), std::exchange(filled, 0), block_stride);
        };
        const auto next_rows = [&](std::size_t count) {
            if (filled + count > block_rows) {
                flush();
            }
            return mine.jacobian.data() + std::exchange(filled, filled + count);
        };
        const auto add_lanes = [&](const T* slopes, std::size_t lanes, std::size_t count) {
            T* const place = next_rows(count);
            for (std::size_t k = 0; k < m_size; ++k) {
                std::copy_n(slopes + (m_places[k] * lanes), count, place + (k * block_stride));
            }
        };
        const auto add_row = [&](std::span<const T> slopes, T root_weight) {
            T* const place = next_rows(1);
            for (std::size_t k = 0; k < m_size; ++k) {
                place[k * block_stride] = root_weight * slopes[m_places[k]];
            }
        };
        for_each_piece(
            chunk, [&](const auto& group) { mine.lanes->for_each_error(m_w.data(), group, std::cref(add_lanes)); },
            [&](const detail::series::window& rows) {
                mine.pass.simulate(m_w.data(), *m_data, rows);
                mine.pass.for_each_error(m_w.data(), *m_data, rows, add_row);
            });
        flush();
    }

    void add_penalty_gradient(std::span<const T> w, std::span<T> g) const {
        for_each_weight([&](std::size_t k) { g[k] += static_cast<T>(2 * m_decay) * w[k]; });
    }

    detail::series::wiring m_wires;
    detail::series::restrictions m_rules;
    Executor m_executor;
    double m_decay;
    std::size_t m_split; // The network's parameters.
    detail::buffer<T> m_w;
    std::vector<T> m_trained;
    std::vector<std::size_t> m_places;  // Of those, in m_w.
    std::vector<std::size_t> m_decayed; // Which of them are the network's weights.
    std::size_t m_size = 0;
    std::optional<detail::series::windowed_records> m_data;
    std::vector<detail::series::window_group<T>> m_groups;
    std::size_t m_errors = 0;
    double m_weight = 0;
    std::size_t m_chunks = 0;
    std::vector<worker> m_workers;
};

} // namespace neurite
