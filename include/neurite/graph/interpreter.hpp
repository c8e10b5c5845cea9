#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/derivative.hpp>
#include <neurite/graph/engine.hpp>
#include <neurite/graph/interpreter_kernel.hpp>
#include <neurite/graph/interpreter_steps.hpp>
#include <neurite/graph/sample_coder.hpp>
#include <neurite/graph/scratch.hpp>
#include <neurite/graph/shallow_sample.hpp>
#include <neurite/kernel/dense_tile.hpp>
#include <neurite/kernel/dispatch.hpp>
#include <neurite/kernel/distance.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace neurite::detail::graphs::inline NEURITE_TARGET {

/// Runs any graph of built-in operations, one after another.
template <machine_float T>
class interpreter final : public engine {
    static constexpr std::size_t rows = kernel::tile_rows;

public:
    NEURITE_COLD explicit interpreter(std::shared_ptr<const graph_definition> function)
        : m_function{std::move(function)}, m_widths{m_function->widths()}, m_shallow{*m_function} {
        for (const std::size_t width : m_widths) {
            m_places.push_back(m_size);
            m_size += round_up<padding>(width);
            m_widest = std::max<std::size_t>(m_widest, round_up<padding>(width));
        }
        for (std::size_t made = 1; made <= m_function->last(); ++made) {
            const operation& each = m_function->operations[made - 1];
            visit_operation(step_writer<T>{m_list, m_widths, m_places, each.from, made}, each);
        }
    }

    void run_sample(const sample_coder& coder, const double* raw, double* y) const override {
        if (m_shallow.empty()) {
            run_all_steps(coder, raw, y);
        } else {
            m_shallow.run(m_level, coder, raw, y);
        }
    }

    void run_rows(const rows_view<double>& x, double* y) const override {
        const std::size_t outputs = m_widths.back();
        buffer<T> tiles{m_size * rows, uninitialised{}};
        buffer<T> by_rows{kernel::padded_tile(m_widest)};
        buffer<T> spare{kernel::padded_tile(2 * m_widest)};
        for (std::size_t first = 0; first < x.count; first += rows) {
            const std::size_t count = std::min<std::size_t>(rows, x.count - first);
            convert(x[first], count * x.columns, by_rows.data());
            simd::with_widest<T>(m_level, [&]<pack V>(std::type_identity<V>) {
                kernel::rows_to_tile<V>(by_rows.data(), x.columns, x.columns, tiles.data());
                for (const step<T>& each : m_list.steps) {
                    run_on_tile<V>(each, tiles.data(), count, spare.data());
                }
                kernel::tile_to_rows<V>(&tiles[m_places.back() * rows], outputs, outputs, spare.data());
            });
            convert(spare.data(), count * outputs, y + (first * outputs));
        }
    }

    void differentiate(const double* x, double* slopes) const override {
        buffer<T> memory{m_size};
        convert(x, m_widths.front(), memory.data());
        run_steps(memory.data());
        std::vector<std::vector<double>> values(m_widths.size());
        for (std::size_t k = 0; k < values.size(); ++k) {
            values[k].assign(memory.data() + m_places[k], memory.data() + m_places[k] + m_widths[k]);
        }
        detail::graphs::differentiate(*m_function, values, slopes);
    }

private:
    /// A function apart, so that a shallow model does not pay for its stack.
    [[gnu::noinline]] void run_all_steps(const sample_coder& coder, const double* raw, double* y) const {
        scratch<T> memory{m_size};
        T* const values = memory.data();
        // The inputs' last pack holds no stray subnormals.
        std::fill_n(values + round_up<padding>(m_widths.front()) - padding, padding, T{0});
        if (coder.encode(raw, m_widths.front(), values)) {
            run_steps(values);
            coder.decode(values + m_places.back(), m_widths.back(), y);
        } else {
            sample_coder::refuse(m_widths.back(), y);
        }
    }

    NEURITE_INLINE void run_steps(T* memory) const {
        simd::with_widest<T>(m_level, [&]<pack V>(std::type_identity<V>)
                                          NEURITE_LAMBDA { step_kernel<V>::run(m_list.steps, memory); });
    }

    /// In a tile, places and widths are `rows` times as large. `spare` holds two padded tiles of the widest value.
    template <pack V>
    void run_on_tile(step<T> s, T* tiles, std::size_t count, T* spare) const {
        const T* const x = tiles + (s.from * rows);
        T* const y = tiles + (s.to * rows);
        switch (s.kind) {
        case step_kind::dense:
            kernel::dense_tile<V, std::size_t, std::size_t, true>{s.inputs, s.units}.forward(s.parameters, x, y);
            break;
        case step_kind::rbf: kernel::scaled_distances_in_tile<V>(s.parameters, s.inputs, s.units, x, y); break;
        case step_kind::affine:
            map_units(s, x, y,
                      [&](std::size_t i, T value) { return (s.parameters[i] * value) + s.parameters[s.units + i]; });
            break;
        case step_kind::at_most:
            map_units(s, x, y, [&](std::size_t i, T value) { return math::at_most(value, s.parameters[i]); });
            break;
        case step_kind::at_least:
            map_units(s, x, y, [&](std::size_t i, T value) { return math::at_least(value, s.parameters[i]); });
            break;
        case step_kind::gather: gather_in_tile(s, x, y); break;
        case step_kind::least:
        case step_kind::greatest:
        case step_kind::times:
        case step_kind::activation:
        case step_kind::first_term:
        case step_kind::next_term: // These treat all elements alike, so a tile is one long sample.
            s.from *= rows;
            s.to *= rows;
            s.units *= rows;
            step_kernel<V>::run({&s, 1}, tiles);
            break;
        case step_kind::piecewise_linear:
        case step_kind::layer_norm:
        case step_kind::softmax: run_row_by_row<V>(s, x, y, count, spare); break;
        }
    }

    static void gather_in_tile(const step<T>& s, const T* x, T* y) {
        for (std::size_t j = 0; j < s.units; ++j) {
            if (s.indices[j] == step<T>::constant) {
                std::fill_n(y + (j * rows), rows, s.parameters[j]);
            } else {
                std::copy_n(x + (s.indices[j] * rows), rows, y + (j * rows));
            }
        }
    }

    /// Sets each element to `f(its unit, its input)`.
    template <class F>
    static void map_units(const step<T>& s, const T* x, T* y, F f) {
        for (std::size_t i = 0; i < s.units; ++i) {
            std::array<T, rows> column;
            std::transform(x + (i * rows), x + ((i + 1) * rows), column.begin(), [&](T value) { return f(i, value); });
            std::copy(column.begin(), column.end(), y + (i * rows));
        }
    }

    /// Turns the tile into rows at the start of `spare`, and leaves the rows of results after them.
    template <pack V>
    static void run_row_by_row(step<T> s, const T* x, T* y, std::size_t count, T* spare) {
        const std::size_t input_stride = round_up<padding>(s.inputs);
        const std::size_t output_stride = round_up<padding>(s.units);
        const std::size_t results = input_stride * rows;
        kernel::tile_to_rows<V>(x, s.inputs, input_stride, spare);
        for (std::size_t row = 0; row < count; ++row) {
            s.from = row * input_stride;
            s.to = results + (row * output_stride);
            step_kernel<V>::run({&s, 1}, spare);
        }
        kernel::rows_to_tile<V>(spare + results, s.units, output_stride, y);
    }

    std::shared_ptr<const graph_definition> m_function;
    simd::level m_level = simd::current_level();
    std::vector<std::size_t> m_widths;
    /// Where each value lies in the memory of one sample.
    std::vector<std::size_t> m_places;
    step_list<T> m_list;
    shallow_sample<T> m_shallow;
    std::size_t m_size = 0;
    std::size_t m_widest = 0;
};

} // namespace neurite::detail::graphs::inline NEURITE_TARGET
