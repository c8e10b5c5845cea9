#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/equations/channels.hpp>
#include <neurite/equations/taylor_pass.hpp>
#include <neurite/equations/term.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/network/layer_set.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace neurite::detail::inline NEURITE_TARGET {

/// A term, with the channels that its derivatives take.
template <machine_float T>
struct planned_term : term<T> {
    channel_set channels;
    std::vector<std::size_t> channel_of;

    explicit planned_term(term<T> given) : term<T>{std::move(given)} {
        std::vector<derivative> named;
        named.reserve(this->derivatives.size());
        for (const output_derivative& each : this->derivatives) {
            named.push_back(each.by);
        }
        channels = channel_set{named};
        for (const derivative each : named) {
            channel_of.push_back(channels.find(each));
        }
    }
};

/// The residuals of any of some terms at up to 64 rows, and their derivatives by the parameters, which are a network's
/// and then the unknowns. Each thread has its own.
template <class Architecture>
class term_pass {
    using T = typename Architecture::value_type;
    static constexpr std::size_t rows = kernel::tile_rows;

public:
    term_pass(const Architecture& shape, std::span<const planned_term<T>> terms, std::size_t unknowns)
        : m_shape{shape}, m_pass{shape, most(terms, [](const auto& each) { return each.channels.size(); })},
          m_residuals{rows * most(terms, [](const auto& each) { return each.residuals; })},
          m_differences{m_residuals.size()},
          m_partials{
              rows *
              most(terms, [](const auto& each) { return each.formula ? each.residuals * each.variables() : 0; })},
          m_columns(most(terms, [](const auto& each) { return each.derivatives.size(); })), m_by_unknowns{unknowns} {}

    /// Turns to `count` rows of a term, whose numbers are `row_at(k)`.
    template <class RowAt>
    void select(const planned_term<T>& at, std::size_t count, RowAt row_at) {
        m_term = &at;
        m_count = count;
        for (std::size_t k = 0; k < count; ++k) {
            m_rows[k] = at.rows->data() + (row_at(k) * at.columns());
        }
    }

    /// Evaluates them, and returns the number of the first at which a residual, or a derivative of one, is not finite.
    std::optional<std::size_t> forward(std::span<const T> w) {
        const planned_term<T>& at = *m_term;
        evaluate(w);
        const std::size_t bad =
            std::min<std::size_t>(first_bad_row(m_residuals, at.residuals),
                                  first_bad_row(m_partials, at.formula ? at.residuals * at.variables() : 0));
        if (bad == m_count) {
            return std::nullopt;
        }
        return static_cast<std::size_t>(m_rows[bad] - at.rows->data()) / at.columns();
    }

    [[nodiscard]] std::size_t count() const { return m_count; }
    [[nodiscard]] double residual(std::size_t k, std::size_t row) const { return m_residuals[(k * rows) + row]; }

    /// The sum of the squared residuals.
    [[nodiscard]] double squares() const {
        double sum = 0;
        for (std::size_t k = 0; k < m_term->residuals; ++k) {
            sum += kernel::dot(&m_residuals[k * rows], &m_residuals[k * rows], m_count);
        }
        return sum;
    }

    void clear_gradient() {
        m_pass.clear_gradient();
        kernel::clear(m_by_unknowns);
    }

    /// Evaluates them at w, but with r(ahead) - 2 r(w) + r(behind) in place of the residuals.
    void forward_differences(std::span<const T> w, std::span<const T> ahead, std::span<const T> behind) {
        kernel::clear(m_differences);
        for (const std::span<const T> beside : {ahead, behind}) {
            evaluate(beside);
            kernel::add(m_differences, m_differences, 1, m_residuals);
        }
        evaluate(w);
        kernel::add(m_residuals, m_differences, -2, m_residuals);
    }

    /// Adds the gradient of a multiple of `squares` to the running sums.
    void add_gradient(std::span<const T> w, layer_set held, double multiple) {
        const channel_tiles<T> by_outputs = m_pass.cleared_output_gradient();
        for (std::size_t k = 0; k < m_term->residuals; ++k) {
            for (std::size_t row = 0; row < m_count; ++row) {
                m_factors[row] = 2 * multiple * residual(k, row);
            }
            seed(k, by_outputs);
            for (std::size_t u = 0; u < m_term->unknowns; ++u) {
                m_by_unknowns[u] += kernel::dot(m_factors.data(), partials(k, m_term->derivatives.size() + u), m_count);
            }
        }
        m_pass.add_gradient(w.data(), held);
    }

    /// The gradient of all tiles since `clear_gradient`.
    void read_gradient(std::span<const T> w, std::span<T> g) {
        m_pass.read_gradient(w.data(), g.data());
        std::transform(m_by_unknowns.begin(), m_by_unknowns.end(), g.data() + m_shape.size(),
                       [](double each) { return static_cast<T>(each); });
    }

    /// Sets j to the gradient of a multiple of residual k in each row: a tile with a column for each free parameter.
    void row_gradients(std::span<const T> w, layer_set held, std::size_t k, double multiple, T* j) {
        m_factors.fill(multiple);
        seed(k, m_pass.cleared_output_gradient());
        m_pass.row_gradients(w.data(), held, j);
        T* const by_unknowns = j + (m_shape.template free_offset<Architecture::depth>(held) * rows);
        std::fill_n(by_unknowns, m_by_unknowns.size() * rows, T{0});
        for (std::size_t u = 0; u < m_term->unknowns; ++u) {
            add_products(partials(k, m_term->derivatives.size() + u), by_unknowns + (u * rows));
        }
    }

private:
    template <class Measure>
    static std::size_t most(std::span<const planned_term<T>> terms, Measure measure) {
        std::size_t largest = 0;
        for (const planned_term<T>& each : terms) {
            largest = std::max<std::size_t>(largest, measure(each));
        }
        return largest;
    }

    void evaluate(std::span<const T> w) {
        m_pass.forward(m_term->channels, w.data(), m_rows.data(), m_count);
        for (std::size_t v = 0; v < m_term->derivatives.size(); ++v) {
            m_columns[v] = column(m_pass.outputs(), v);
        }
        if (m_term->formula) {
            m_term->formula({{m_rows.data(), m_count},
                             m_term->columns(),
                             m_columns,
                             w.subspan(m_shape.size()),
                             m_residuals.data(),
                             m_partials.data()});
            return;
        }
        for (std::size_t k = 0; k < m_term->residuals; ++k) {
            for (std::size_t row = 0; row < m_count; ++row) {
                m_residuals[(k * rows) + row] = m_columns[k][row] - m_rows[row][m_shape.inputs() + k];
            }
        }
    }

    [[nodiscard]] std::size_t first_bad_row(const buffer<double>& all, std::size_t columns) const {
        std::size_t row = m_count;
        for (std::size_t k = 0; k < columns; ++k) {
            row = first_non_finite(&all[k * rows], row);
        }
        return row;
    }

    /// Of variable v.
    [[nodiscard]] T* column(channel_tiles<T> outputs, std::size_t v) const {
        return outputs.at(m_term->channel_of[v], m_term->derivatives[v].output);
    }

    [[nodiscard]] const double* partials(std::size_t k, std::size_t v) const {
        return &m_partials[((k * m_term->variables()) + v) * rows];
    }

    void add_products(const double* partial, T* to) const {
        for (std::size_t row = 0; row < m_count; ++row) {
            to[row] += static_cast<T>(m_factors[row] * partial[row]);
        }
    }

    /// Adds each row's factor times the gradient of its residual k by the outputs.
    void seed(std::size_t k, channel_tiles<T> by_outputs) const {
        if (m_term->formula) {
            for (std::size_t v = 0; v < m_term->derivatives.size(); ++v) {
                add_products(partials(k, v), column(by_outputs, v));
            }
            return;
        }
        T* const to = column(by_outputs, k);
        for (std::size_t row = 0; row < m_count; ++row) {
            to[row] += static_cast<T>(m_factors[row]);
        }
    }

    Architecture m_shape;
    taylor_pass<Architecture> m_pass;
    buffer<double> m_residuals;
    buffer<double> m_differences;
    buffer<double> m_partials;
    std::vector<const T*> m_columns;
    buffer<double> m_by_unknowns;
    std::array<const double*, rows> m_rows{};
    std::array<double, rows> m_factors{};
    const planned_term<T>* m_term = nullptr;
    std::size_t m_count = 0;
};

} // namespace neurite::detail::inline NEURITE_TARGET
