#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/derivative.hpp>
#include <neurite/graph/engine.hpp>
#include <neurite/graph/interpreter_steps.hpp>
#include <neurite/graph/scratch.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <utility>
#include <variant>
#include <vector>

namespace neurite::detail {

/// Runs any graph of built-in operations, one after another.
template <machine_float T>
class interpreter final : public engine {
    static constexpr std::size_t rows = kernel::tile_rows;

public:
    explicit interpreter(std::shared_ptr<const graph_definition> function)
        : m_function{std::move(function)}, m_widths{m_function->widths()} {
        for (const std::size_t width : m_widths) {
            m_places.push_back(m_size);
            m_size += round_up<padding>(width);
            m_widest = std::max<std::size_t>(m_widest, round_up<padding>(width));
        }
        for (std::size_t made = 1; made <= m_function->last(); ++made) {
            const operation& each = m_function->operations[made - 1];
            for (std::size_t k = 0; k < each.from.size(); ++k) {
                const std::size_t read = each.from[k];
                m_steps.push_back(
                    {.from = m_places[read], .to = m_places[made], .inputs = m_widths[read], .units = m_widths[made]});
                const step_maker<T> maker{m_steps.back()};
                if (k == 0) {
                    std::visit(maker, each.what);
                } else {
                    maker.add_term(each.as<op::sum>()->weights[k], false);
                }
            }
        }
    }

    void run_sample(const double* x, double* y) const override {
        scratch<T> memory{m_size};
        run_steps(x, memory.data());
        std::copy_n(memory.data() + m_places.back(), m_widths.back(), y);
    }

    void run_rows(const rows_view<double>& x, double* y) const override {
        const std::size_t outputs = m_widths.back();
        buffer<T> tiles{m_size * rows};
        buffer<T> spare{2 * m_widest};
        for (std::size_t first = 0; first < x.count; first += rows) {
            const std::size_t count = std::min<std::size_t>(rows, x.count - first);
            for (std::size_t row = 0; row < count; ++row) {
                copy_strided(x[first + row], 1, x.columns, tiles.data() + row, rows);
            }
            for (const step<T>& each : m_steps) {
                run_on_tile(each, tiles.data(), count, spare.data());
            }
            for (std::size_t row = 0; row < count; ++row) {
                copy_strided(&tiles[(m_places.back() * rows) + row], rows, outputs, y + ((first + row) * outputs), 1);
            }
        }
    }

    void differentiate(const double* x, double* slopes) const override {
        buffer<T> memory{m_size};
        run_steps(x, memory.data());
        std::vector<std::vector<double>> values(m_widths.size());
        for (std::size_t k = 0; k < values.size(); ++k) {
            values[k].assign(memory.data() + m_places[k], memory.data() + m_places[k] + m_widths[k]);
        }
        detail::differentiate(*m_function, values, slopes);
    }

private:
    template <machine_float From, machine_float To>
    static void copy_strided(const From* from, std::size_t from_step, std::size_t count, To* to, std::size_t to_step) {
        for (std::size_t k = 0; k < count; ++k) {
            to[k * to_step] = static_cast<To>(from[k * from_step]);
        }
    }

    void run_steps(const double* x, T* memory) const {
        std::fill_n(memory, m_size, T{0});
        copy_strided(x, 1, m_widths.front(), memory, 1);
        for (const step<T>& each : m_steps) {
            each.on_sample(each, memory + each.from, memory + each.to);
        }
    }

    void run_on_tile(const step<T>& each, T* tiles, std::size_t count, T* spare) const {
        const T* const x = tiles + (each.from * rows);
        T* const y = tiles + (each.to * rows);
        if (each.on_tile != nullptr) {
            each.on_tile(each, x, y);
            return;
        }
        for (std::size_t row = 0; row < count; ++row) {
            copy_strided(x + row, rows, each.inputs, spare, 1);
            each.on_sample(each, spare, spare + m_widest);
            copy_strided(spare + m_widest, 1, each.units, y + row, rows);
        }
    }

    std::shared_ptr<const graph_definition> m_function;
    std::vector<std::size_t> m_widths;
    /// Where each value lies in the memory of one sample.
    std::vector<std::size_t> m_places;
    std::vector<step<T>> m_steps;
    std::size_t m_size = 0;
    std::size_t m_widest = 0;
};

} // namespace neurite::detail
