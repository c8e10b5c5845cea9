#pragma once

// An equation as training sees it, for a given network and with its type erased.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/equations/channels.hpp>
#include <neurite/tensor/plain.hpp>
#include <neurite/tensor/rows.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace neurite {

/// A function of nothing that returns rows, of any kind.
class row_drawer {
public:
    /// None.
    row_drawer() = default;

    template <std::invocable F>
        requires(!std::same_as<F, row_drawer>)
    /// Keeps a copy of the function.
    row_drawer(F f) // NOLINT(google-explicit-constructor): for `.redraw = f`
        : m_draw{[f = std::move(f)]() mutable {
              return detail::copy_of_rows<detail::plain_results, double>(f(), "the rows that are drawn");
          }} {}

    /// Whether there is one.
    explicit operator bool() const { return static_cast<bool>(m_draw); }
    /// Draws.
    plain_matrix<double> operator()() const { return m_draw(); }

private:
    std::function<plain_matrix<double>()> m_draw;
};

/// How an equation counts in training.
struct equation_options {
    /// What the mean of its squared residuals is multiplied by.
    double weight = 1;
    /// For error messages.
    std::string name{};
    /// Gives the rows for the epochs to come: any number of them, with the same columns. It may look at the network.
    row_drawer redraw{};
    /// The epochs between two such draws.
    std::size_t redraw_every = 1;
};

namespace detail {

/// What a term reads and writes for a tile. Its *variables* are the outputs' derivatives that it names, and then its
/// unknowns. Residual k of a row is at `k * 64 + row`, and its derivative by variable v at `(k * variables + v) * 64 +
/// row`.
template <machine_float T>
struct residual_tile {
    std::span<const double* const> rows;
    std::size_t columns;
    /// Where each of the derivatives has its column.
    std::span<const T* const> derivatives;
    std::span<const T> unknowns;
    double* residuals;
    double* partials;
};

/// One derivative of one output.
struct output_derivative {
    derivative by;
    std::size_t output;
};

template <machine_float T>
struct term {
    std::shared_ptr<const plain_matrix<double>> rows;
    equation_options options;
    std::vector<output_derivative> derivatives;
    std::size_t unknowns = 0;
    /// For each row.
    std::size_t residuals = 0;
    /// Without one, residual k is derivative k less the column k after the inputs, and there are no partials.
    std::function<void(const residual_tile<T>&)> formula{};

    [[nodiscard]] std::size_t count() const { return rows->shape()[0]; }
    [[nodiscard]] std::size_t columns() const { return rows->shape()[1]; }
    [[nodiscard]] std::size_t variables() const { return derivatives.size() + unknowns; }

    /// As in "equation 1 (edge)".
    [[nodiscard]] std::string title(std::size_t number) const {
        return options.name.empty() ? text("equation ", number) : text("equation ", number, " (", options.name, ")");
    }

    /// @throws error unless it suits a network of so many inputs, and so many unknowns.
    void check(std::size_t number, std::size_t inputs, std::size_t all_unknowns) const {
        const std::string name = title(number);
        require(rows != nullptr, name, " has been moved from");
        require_non_negative(options.weight, text("the weight of ", name));
        require(options.redraw_every > 0, "redraw_every must be at least 1, in ", name);
        require(unknowns <= all_unknowns, name, " names ", unknowns, " unknowns, but ", all_unknowns, " were given");
        for (const output_derivative& each : derivatives) {
            for (const std::size_t by : {each.by.i, each.by.j}) {
                require(by == derivative::none || by < inputs, name, " names a derivative by input ", by,
                        " (counting from 0), but the network has ", inputs, " inputs");
            }
        }
        const rows_view<double> all{rows->data(), count(), columns()};
        if (count() > 0 && !formula) {
            all.require_columns(inputs + residuals, text("the rows of ", name, ", with their targets,"));
        }
        require(count() == 0 || columns() >= inputs, "the rows of ", name, " must begin with the network's ", inputs,
                " inputs, but they have ", columns(), " columns");
        all.require_finite(text("the rows of ", name));
    }
};

} // namespace detail
} // namespace neurite
