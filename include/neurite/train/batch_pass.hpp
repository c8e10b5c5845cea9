#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/network/network.hpp>
#include <neurite/network/tile_pass.hpp>
#include <neurite/tensor/rows.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>

namespace neurite {

/// Some rows forward through a network and a gradient back, on the kernels that `train` uses, for a loop of your own.
/// It is a plain value that does not refer to the network, and allocates only when it is made.
template <any_network Net>
class NEURITE_TAGGED batch_pass {
    using architecture = typename Net::architecture;
    using T = typename Net::value_type;
    static constexpr std::size_t tile_rows = kernel::tile_rows;

public:
    /// The most numbers that a pass may keep for all its rows together.
    static constexpr std::size_t max_values = std::size_t{1} << 30U;

    /// With room for up to so many rows, for networks of these widths.
    /// @throws error unless that is at least one row, and within `max_values`.
    batch_pass(const Net& net, std::size_t rows)
        : m_shape{net.shape()}, m_room{checked_room(m_shape, rows)},
          m_pass{m_shape, detail::pass_kind::inputs, kernel::tiles_in(rows)}, m_weights{net.size()},
          m_gradient{net.size()}, m_outputs{rows * net.outputs()}, m_by_inputs{rows * net.inputs()},
          m_converted{rows * std::max<std::size_t>(net.inputs(), net.outputs())} {
        if constexpr (Net::depth > 1) { // Through one layer of step units, the error passes as in the perceptron rule.
            detail::require_gradient<architecture>();
        }
    }

    /// The outputs for each row of x, as `y(row, output)`. They last until the next `forward`.
    /// @throws error if the network has other widths, or x has no rows, too many, the wrong width or a number that is
    /// not finite.
    template <rows_argument X>
    matrix_view<T> forward(const Net& net, const X& inputs) {
        detail::require(m_weights.size() > 0, "this pass has been moved from");
        detail::require(net.widths() == m_shape.widths(), "this pass was made for a network of other widths");
        const matrix_view<T> x = read(inputs, m_shape.inputs(), "the inputs");
        kernel::copy(m_weights, std::span{net.data(), net.size()});
        m_rows = x.count;
        m_gone_back = false;
        // All are read first, since they may be this pass's own outputs.
        for_each_tile([&](std::size_t first) { m_pass.read_inputs(x[first], m_rows - first); });
        for_each_tile([&](std::size_t first) {
            m_pass.template forward<true>(m_weights.data(), m_pass.inputs());
            m_pass.write_outputs(&m_outputs[first * m_shape.outputs()], m_rows - first);
        });
        return {m_outputs.data(), m_rows, m_shape.outputs()};
    }

    /// Takes the gradient of some number by each of those outputs back through the layers. It may be called again with
    /// another.
    /// @throws error unless it is finite and has the outputs' shape, and the network is as it was in `forward`.
    template <rows_argument Dy>
    void backward(const Net& net, const Dy& output_gradient) {
        detail::require(m_rows > 0 && m_weights.size() > 0, "call forward before backward");
        detail::require(net.widths() == m_shape.widths() && has_same_weights(net),
                        "the network has changed since forward, so call that again");
        const matrix_view<T> dy = read(output_gradient, m_shape.outputs(), "the gradients by the outputs");
        detail::require(dy.count == m_rows, m_rows, " rows went forward, but the gradient has ", dy.count);
        m_pass.clear_gradient();
        for_each_tile([&](std::size_t first) {
            m_pass.read_output_gradient(dy[first], m_rows - first);
            m_pass.add_gradient(m_weights.data(), m_pass.inputs());
        });
        m_pass.read_gradient(m_weights.data(), m_gradient.data());
        m_gone_back = true;
    }

    /// The gradient by the parameters, summed over the rows, in the order of `network::parameters()`. It may be
    /// changed, and lasts until the next `backward`.
    /// @throws error unless `backward` has followed the last `forward`.
    [[nodiscard]] std::span<T> gradient() {
        require_gone_back();
        return m_gradient;
    }
    [[nodiscard]] std::span<const T> gradient() const {
        require_gone_back();
        return m_gradient;
    }

    /// Each row's gradient by its inputs, which is computed only when it is asked for here. It lasts until the next
    /// such call.
    /// @throws error as `gradient` does.
    [[nodiscard]] matrix_view<T> input_gradient() {
        require_gone_back();
        for_each_tile([&](std::size_t first) {
            m_pass.write_input_gradient(m_weights.data(), &m_by_inputs[first * m_shape.inputs()], m_rows - first);
        });
        return {m_by_inputs.data(), m_rows, m_shape.inputs()};
    }

private:
    static std::size_t checked_room(const architecture& shape, std::size_t rows) {
        const std::size_t most = max_values / shape.template units_below<architecture::levels>();
        detail::require(rows >= 1 && rows <= most, "a pass through this network has room for 1 to ", most,
                        " rows, not ", rows);
        return rows;
    }

    /// Rows as T, where they lie or else in `m_converted`.
    template <rows_argument E>
    matrix_view<T> read(const E& given, std::size_t columns, std::string_view name) {
        const auto shape = detail::shape_of(given, name);
        matrix_view<T> rows{detail::own_rows<T>(given, shape), shape[0], shape[1]};
        detail::require(rows.count >= 1 && rows.count <= m_room, "this pass has room for 1 to ", m_room, " rows, but ",
                        name, " have ", rows.count);
        rows.require_columns(columns, name);
        if (rows.data == nullptr) {
            detail::copy_rows(given, shape, m_converted.data());
            rows.data = m_converted.data();
        }
        rows.require_finite(name);
        return rows;
    }

    /// Calls `f(first row)` with each tile selected in turn.
    template <std::invocable<std::size_t> F>
    void for_each_tile(F f) {
        for (std::size_t first = 0; first < m_rows; first += tile_rows) {
            m_pass.select(first / tile_rows);
            f(first);
        }
    }

    [[nodiscard]] bool has_same_weights(const Net& net) const {
        if constexpr (machine_float<T>) {
            // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): they were copied bit for bit
            return std::memcmp(net.data(), m_weights.data(), m_weights.size() * sizeof(T)) == 0;
        } else {
            return kernel::same(m_weights, std::span{net.data(), net.size()});
        }
    }

    void require_gone_back() const {
        detail::require(m_gone_back && m_weights.size() > 0, "call backward before asking for a gradient");
    }

    architecture m_shape;
    std::size_t m_room;
    detail::tile_pass<architecture> m_pass;
    detail::buffer<T> m_weights; // As they were in `forward`.
    detail::buffer<T> m_gradient;
    detail::buffer<T> m_outputs;
    detail::buffer<T> m_by_inputs;
    detail::buffer<T> m_converted;
    std::size_t m_rows = 0;
    bool m_gone_back = false;
};

} // namespace neurite
