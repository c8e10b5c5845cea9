#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/kernel/dispatch.hpp>
#include <neurite/kernel/product.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/kernel/values.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/network/losses.hpp>
#include <neurite/network/network.hpp>
#include <neurite/network/tile_pass.hpp>
#include <neurite/tensor/row_weights.hpp>
#include <neurite/tensor/rows.hpp>
#include <neurite/train/starting_point.hpp>
#include <neurite/train/tiled_rows.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace neurite {
namespace detail {

/// Up to 64 rows, column by column.
template <scalar T>
struct tile {
    const T* inputs;
    const T* targets;
    const T* weights; ///< of the rows, or null if they have none
    std::size_t count;
};

inline namespace NEURITE_TARGET {

/// The loss summed over the rows of a tile. It sets the gradient by the outputs, to zero past them.
template <loss_function Loss, scalar T, extent Outputs>
T tile_loss(const Loss& loss, const T* outputs_tile, const tile<T>& examples, T* gradient_tile, Outputs outputs) {
    return simd::dispatch<T>(
        [&loss, outputs, t = examples.targets, weights = examples.weights,
         count = examples.count]<pack V>(std::type_identity<V>, const T* y, T* dy) NEURITE_LAMBDA {
            constexpr std::size_t rows = kernel::tile_rows;
            alignas(alignment) std::array<T, rows> each;
            NEURITE_ROLLED
            for (std::size_t row = 0; row < rows; row += simd::lanes<V>) {
                simd::store<V>(each.data() + row,
                               loss.evaluate(values<V>{y + row, outputs, rows}, values<V>{t + row, outputs, rows},
                                             results<V>{dy + row, outputs, rows}));
            }
            if (weights != nullptr) {
                const auto weigh = [by = weights](T* column) NEURITE_LAMBDA {
                    NEURITE_ROLLED
                    for (std::size_t row = 0; row < rows; row += simd::lanes<V>) {
                        simd::store<V>(column + row, simd::load<V>(column + row) * simd::load<V>(by + row));
                    }
                };
                weigh(each.data());
                for (std::size_t k = 0; k < outputs; ++k) {
                    weigh(dy + (k * rows));
                }
            }
            if (count < rows) {
                std::fill(each.data() + count, each.data() + rows, T(0.0));
                for (std::size_t k = 0; k < outputs; ++k) {
                    std::fill(dy + (k * rows) + count, dy + ((k + 1) * rows), T(0.0));
                }
            }
            return simd::sum(kernel::column_sum<V>(each.data()));
        },
        outputs_tile, gradient_tile);
}

/// Brings every process down to the narrowest instruction set among them. They all repeat the same arithmetic on the
/// parameters, and would part ways if it rounded differently.
template <executor Executor>
void agree_on_instructions(const Executor& executor) {
    const simd::level own = simd::current_level();
    std::array lacking{own < simd::level::avx2 ? 1.0 : 0.0, own < simd::level::avx512 ? 1.0 : 0.0};
    executor.sum(std::span<double>{lacking});
    if (lacking[1] > 0) {
        simd::limit_level(lacking[0] > 0 ? simd::level::sse2 : simd::level::avx2);
    }
}

} // namespace NEURITE_TARGET
} // namespace detail

/// A network's loss on some rows, plus the weight decay's penalty, as a function of its parameters. It keeps one copy
/// of the rows, and allocates nothing after it is made. Each process of a distributed executor gives its own rows.
template <any_network Net, loss_function Loss = squared_error, executor Executor = serial>
class NEURITE_TAGGED objective {
    using architecture = typename Net::architecture;
    using T = typename Net::value_type;
    using real = wide<T>;

public:
    using value_type = T;
    using network_type = Net;
    using loss_type = Loss;
    using pass_type = detail::tile_pass<architecture>;

    /// `name` says which rows these are in error messages.
    /// @throws error if the rows do not fit the network or the loss, or hold a number that is not finite.
    template <rows_argument X, rows_argument Y>
    NEURITE_COLD objective(const Net& net, const X& inputs, const Y& targets, Loss loss = {}, Executor executor = {},
                           double weight_decay = 0, const neurite::row_weights& weights = {},
                           std::string_view name = "the")
        : m_shape{net.shape()}, m_loss{std::move(loss)}, m_executor{std::move(executor)}, m_decay{weight_decay} {
        detail::require_suitable_outputs<architecture, Loss>();
        std::array<double, 2> first_process{static_cast<double>(size()), weight_decay};
        m_executor.share(std::span<double>{first_process});
        detail::together(m_executor, [&] {
            static_cast<void>(instruction_set()); // It throws for a wrong NEURITE_ISA.
            detail::require_non_negative(weight_decay, "weight_decay");
            detail::require_settings(m_loss);
            detail::require(first_process == std::array{static_cast<double>(size()), weight_decay},
                            "every process must have the same widths and weight decay");
            m_inputs = {inputs, m_shape.inputs(), detail::text(name, " inputs")};
            m_targets = {targets, m_shape.outputs(), detail::text(name, " targets")};
            detail::require_same_rows(m_inputs.count(), m_targets.count());
            detail::require_targets(m_loss, m_targets.rows());
            m_total_weight = weights.checked_sum(m_inputs.count(), detail::text(name, " row weights"));
        });
        detail::agree_on_instructions(m_executor);
        prepare(weights, name);
    }

    /// @private
    /// Before any evaluation, takes these weights as the start for the options of the same names.
    void go_on_from(std::span<const T> w, std::span<const std::size_t> held_layers, bool decay_to_start) {
        m_start = {w, held_layers, decay_to_start, m_executor};
    }
    /// @private
    [[nodiscard]] const detail::starting_point<architecture>& start() const { return m_start; }

    /// The number of parameters.
    [[nodiscard]] std::size_t size() const { return m_shape.size(); }
    /// The number of rows, in all processes. Those of no weight are dropped.
    [[nodiscard]] std::size_t rows() const { return m_rows; }
    /// The sum of their weights.
    [[nodiscard]] double total_weight() const { return m_total_weight; }
    /// The weights of this process's rows over the mean weight, or none if no process gave any.
    [[nodiscard]] std::span<const T> row_weights() const {
        return {m_row_weights.data(), std::min<std::size_t>(m_row_weights.size(), m_inputs.count())};
    }
    /// The network's layers and widths.
    [[nodiscard]] const architecture& shape() const { return m_shape; }
    /// The loss of a row.
    [[nodiscard]] const Loss& loss() const { return m_loss; }
    /// Where the sums over the rows are computed.
    [[nodiscard]] const Executor& executor() const { return m_executor; }
    /// What the sum of the squared weights is multiplied by.
    [[nodiscard]] double weight_decay() const { return m_decay; }
    /// The reported loss over the mean of the rows' losses.
    [[nodiscard]] double scale() const { return m_loss.scale(m_shape.outputs()); }

    /// The loss plus the penalty.
    /// @throws error unless w has `size()` numbers.
    real value(std::span<const T> w) { return evaluate<false>(w, {}); }

    /// Sets g, to zero for any held layers, and returns the value.
    real gradient(std::span<const T> w, std::span<T> g) {
        if constexpr (!architecture::is_differentiable) {
            detail::fail("step and sign units have no gradient");
        } else {
            return evaluate<true>(w, g);
        }
    }

    /// The part of the value that is the weight decay's.
    [[nodiscard]] real penalty(std::span<const T> w) const {
        real squares(0.0);
        for_each_decayed([&](std::size_t first, std::size_t count) {
            squares = squares + detail::squared_deviation(w, m_start.anchor(), first, count);
        });
        return static_cast<real>(m_decay) * squares;
    }

    /// This process's inputs and targets, for a trainer that takes them row by row.
    std::pair<detail::rows_view<T>, detail::rows_view<T>> by_rows() {
        m_inputs.to_rows();
        m_targets.to_rows();
        m_to_tiles = [](pass_type& pass, detail::tile<T>& rows, std::size_t left) {
            rows.inputs = pass.read_inputs(rows.inputs, left);
            rows.targets = pass.read_targets(rows.targets, left);
        };
        return {m_inputs.rows(), m_targets.rows()};
    }

    [[nodiscard]] std::size_t workers() const { return m_workers.size(); }

    /// For each chunk of this process's rows, calls `begin(worker)`, then `visit(worker, tile)` for its tiles,
    /// then `collect(worker)`. The chunks are collected in order, one at a time.
    template <class Begin, class Visit, class Collect>
    void for_each_tile(Begin begin, Visit visit, Collect collect) {
        const detail::chunking chunks{m_inputs.tiles()};
        const auto compute = [&](std::size_t worker, std::size_t chunk) {
            begin(worker);
            pass_type& pass = m_workers[worker].pass;
            for (std::size_t k = chunks.first(chunk), end = chunks.first(chunk + 1); k < end; ++k) {
                visit(worker, tile_at(k, pass));
            }
        };
        m_executor.run(workers(), chunks.count(), compute, collect);
    }

    /// Calls `visit(pass, tile)` for each tile of this process's rows, on this thread.
    template <std::invocable<pass_type&, const detail::tile<T>&> Visit>
    void for_each_tile_here(Visit visit) {
        for (std::size_t k = 0; k < m_inputs.tiles(); ++k) {
            visit(m_workers[0].pass, tile_at(k, m_workers[0].pass));
        }
    }

private:
    struct alignas(detail::alignment) worker_state {
        pass_type pass;
        detail::buffer<T> gradient;
        real loss;
    };

    detail::tile<T> tile_at(std::size_t k, pass_type& pass) const {
        const std::size_t left = m_inputs.count() - (k * kernel::tile_rows);
        const T* const weights = m_row_weights.size() > 0 ? &m_row_weights[k * kernel::tile_rows] : nullptr;
        detail::tile<T> found{m_inputs.at_tile(k), m_targets.at_tile(k), weights,
                              std::min<std::size_t>(left, kernel::tile_rows)};
        if (m_to_tiles != nullptr) {
            m_to_tiles(pass, found, left);
        }
        return found;
    }

    NEURITE_COLD void prepare(const neurite::row_weights& weights, std::string_view name) {
        std::array<double, 3> sums{static_cast<double>(m_inputs.count()), m_total_weight, weights.empty() ? 0.0 : 1.0};
        m_executor.sum(std::span<double>{sums});
        const auto [rows, total_weight, weighted_processes] = sums;
        detail::require(rows > 0, name, " inputs have no rows");
        detail::require(total_weight > 0, name, " row weights are all 0");
        m_rows = static_cast<std::size_t>(rows);
        m_total_weight = total_weight;
        if (weighted_processes > 0) {
            weigh_rows(weights);
        }
        detail::together(m_executor, [&] { make_workers(); });
    }

    void weigh_rows(const neurite::row_weights& weights) {
        const std::size_t given = m_inputs.count();
        m_inputs.keep_weighted(weights);
        m_targets.keep_weighted(weights);
        m_rows = static_cast<std::size_t>(detail::total(m_executor, static_cast<double>(m_inputs.count())));
        const double mean = m_total_weight / static_cast<double>(m_rows);
        m_row_weights = detail::buffer<T>{m_inputs.tiles() * kernel::tile_rows};
        for (std::size_t row = 0, kept = 0; row < given; ++row) {
            if (weights[row] > 0) {
                m_row_weights[kept++] = static_cast<T>(weights[row] / mean);
            }
        }
    }

    void make_workers() {
        m_inputs.to_tiles();
        m_targets.to_tiles();
        const std::size_t count =
            m_executor.workers(detail::chunking{m_inputs.tiles()}.count(), m_inputs.count() * size());
        m_workers.reserve(count);
        while (m_workers.size() < count) {
            m_workers.push_back({{m_shape, detail::pass_kind::gradient}, detail::buffer<T>{size()}, real(0.0)});
        }
    }

    template <bool Gradient>
    real evaluate(std::span<const T> w, std::span<T> g) {
        detail::require(w.size() == size() && (!Gradient || g.size() == size()), "this objective has ", size(),
                        " parameters, but it was given ", w.size() == size() ? g.size() : w.size());
        real sum(0.0);
        kernel::clear(g);
        const auto mean = static_cast<real>(scale()) / static_cast<real>(static_cast<double>(m_rows));
        for_each_tile(
            [&](std::size_t k) {
                m_workers[k].loss = real(0.0);
                if constexpr (Gradient) {
                    m_workers[k].pass.clear_gradient(m_start.held());
                }
            },
            [&](std::size_t k, const detail::tile<T>& tile) {
                auto& [pass, gradient, loss] = m_workers[k];
                pass.template forward<Gradient>(w.data(), tile.inputs);
                loss = loss + static_cast<real>(detail::tile_loss(m_loss, pass.output(), tile, pass.output_gradient(),
                                                                  m_shape.outputs()));
                if constexpr (Gradient) {
                    pass.add_gradient(w.data(), tile.inputs, m_start.held());
                }
            },
            [&](std::size_t k) {
                sum = sum + m_workers[k].loss;
                if constexpr (Gradient) {
                    m_workers[k].pass.read_gradient(w.data(), m_workers[k].gradient.data(), m_start.held());
                    kernel::add(g, g, mean, m_workers[k].gradient);
                }
            });
        m_executor.sum(std::span<real>{&sum, 1});
        if constexpr (Gradient) {
            m_executor.sum(g);
            for_each_decayed([&](std::size_t first, std::size_t count) {
                detail::add_deviation(g, static_cast<real>(2 * m_decay), w, m_start.anchor(), first, count);
            });
        }
        return (mean * sum) + penalty(w);
    }

    template <class F>
    void for_each_decayed(F f) const {
        if (m_decay != 0) {
            m_shape.for_each_weight_run(f, m_start.held());
        }
    }

    architecture m_shape;
    Loss m_loss;
    Executor m_executor;
    double m_decay;
    detail::starting_point<architecture> m_start;
    detail::tiled_rows<T, decltype(std::declval<architecture>().inputs())> m_inputs;
    detail::tiled_rows<T, decltype(std::declval<architecture>().outputs())> m_targets;
    detail::buffer<T> m_row_weights;
    std::size_t m_rows = 0;
    double m_total_weight = 0;
    std::vector<worker_state> m_workers;
    /// Set once the rows lie row by row. Behind a pointer, its kernels are compiled only for trainers that ask for
    /// that.
    void (*m_to_tiles)(pass_type&, detail::tile<T>&, std::size_t) = nullptr;
};

/// An objective whose parameters begin with those of a network, as against a function of a user's own.
template <class F>
concept layered_objective = any_network<typename F::network_type> && requires(const F& f) { f.start().held(); };

/// The `objective` of a network on examples.
template <class F>
concept network_objective = layered_objective<F> && loss_function<typename F::loss_type>;

} // namespace neurite
