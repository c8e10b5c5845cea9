#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/series/recurrent.hpp>
#include <neurite/series/stepper.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <utility>

namespace neurite {

/// For small changes about a state and an input: Δx(t + 1) = a Δx(t) + b Δu(t), and Δy(t) = c Δx(t) + d Δu(t).
template <scalar T>
struct linearisation {
    matrix<T> a;
    matrix<T> b;
    matrix<T> c;
    matrix<T> d;
};

namespace detail::series {

/// What a `simulator` of a type drives: a class with the members of `stepper`.
template <class Model>
struct stepper_for {};

template <recurrent_network Net>
struct stepper_for<Net> {
    using type = stepper<Net>;
    using model = recurrent<Net>;
};

} // namespace detail::series

/// The network of a `narx` or a `state_space`, or `series_model`.
template <class Model>
concept simulated_type = requires { typename detail::series::stepper_for<Model>::type; };

/// Runs a copy of a dynamic model, a step at a time and with no allocation. It starts as if the first inputs and
/// outputs that it is given had always held, with any hidden states at their likeliest, or at zero before training.
/// What `fit_series` made is run in the columns' own units.
template <simulated_type Model>
class simulator {
    using stepper = typename detail::series::stepper_for<Model>::type;
    using T = typename stepper::value_type;

public:
    /// @throws error if the model's parts do not fit together.
    explicit simulator(const typename detail::series::stepper_for<Model>::model& model)
        : m_run{model}, m_inputs{m_run.inputs()}, m_measured{m_run.outputs()}, m_given{state().size()} {}

    /// The outputs for these inputs, in free run. The span holds until the next step.
    /// @throws error, with the state as it was, if the number of inputs is wrong or one is not finite.
    template <sample U>
    std::span<const T> step(const U& inputs) {
        return m_run.advance(read_finite(inputs, m_inputs, "the inputs"), nullptr);
    }
    /// The same for a braced list.
    template <std::size_t N>
    std::span<const T> step(const T (&inputs)[N]) {
        return step(std::span<const T, N>{inputs});
    }
    /// For a model with no inputs.
    std::span<const T> step() { return step(std::span<const T>{}); }

    /// Takes a step whose outputs were measured, and returns what it had predicted for them. A NaN is an output that
    /// was not measured.
    /// @throws error as `step` does, and if the number of outputs is wrong or one is infinite.
    template <sample U, sample Y>
    std::span<const T> observe(const U& inputs, const Y& outputs) {
        const T* const measured = read(outputs, m_measured, "the outputs");
        for (const T y : m_measured) {
            detail::require(detail::is_finite(y) || detail::is_nan(y), "a measured output is infinite");
        }
        return m_run.advance(read_finite(inputs, m_inputs, "the inputs"), measured);
    }
    /// The same for braced lists.
    template <std::size_t N, std::size_t M>
    std::span<const T> observe(const T (&inputs)[N], const T (&outputs)[M]) {
        return observe(std::span<const T, N>{inputs}, std::span<const T, M>{outputs});
    }

    /// All that a free run goes on from: the past of each output, the hidden states, the past of each input, and any
    /// past errors. A past runs from lag 1 to the longest. A `series_model` has these for each of its members.
    [[nodiscard]] std::span<const T> state() const { return m_run.state(); }

    /// Goes on from this state. How far it trusts the next measurement stays as it is.
    /// @throws error if its length is not that of `state()`, or a number is not finite.
    template <sample S>
    void set_state(const S& x) {
        if constexpr (std::same_as<S, std::span<const T>>) {
            if (x.data() == state().data() && x.size() == state().size()) {
                return; // Even before the first step, whose values are yet to fill the past.
            }
        }
        m_run.set_state(read_finite(x, m_given, "the state"));
    }

    /// Starts again.
    void reset() { m_run.reset(); }

    /// Goes to the end of the record that a `series_model` learned from, or of the last of them.
    void resume()
        requires requires(stepper& run) { run.resume(); }
    {
        m_run.resume();
    }

    /// Sets `slopes` to the derivatives of a step of free run from `state()` with these inputs. It takes no step, and
    /// allocates nothing if the matrices have their shapes already, as they do after one call.
    /// @throws error as `step` does.
    template <sample U>
    void linearise(const U& inputs, linearisation<T>& slopes) {
        const T* const u = read_finite(inputs, m_inputs, "the inputs");
        const std::size_t n = state().size();
        m_run.differentiate(u);
        clear(slopes.a, n, n);
        clear(slopes.b, n, m_run.inputs());
        clear(slopes.c, m_run.outputs(), n);
        clear(slopes.d, m_run.outputs(), m_run.inputs());
        m_run.for_each_slope([&](std::size_t row, std::size_t column, T slope) {
            if (row < n) {
                (column < n ? slopes.a(row, column) : slopes.b(row, column - n)) += slope;
            } else {
                (column < n ? slopes.c(row - n, column) : slopes.d(row - n, column - n)) += slope;
            }
        });
    }
    /// The same for a braced list.
    template <std::size_t N>
    void linearise(const T (&inputs)[N], linearisation<T>& slopes) {
        linearise(std::span<const T, N>{inputs}, slopes);
    }
    /// The same in new matrices.
    template <sample U>
    [[nodiscard]] linearisation<T> linearise(const U& inputs) const {
        linearisation<T> slopes;
        simulator{*this}.linearise(inputs, slopes);
        return slopes;
    }
    /// The same for a braced list.
    template <std::size_t N>
    [[nodiscard]] linearisation<T> linearise(const T (&inputs)[N]) const {
        return linearise(std::span<const T, N>{inputs});
    }

private:
    template <sample S>
    static const T* read(const S& values, detail::buffer<T>& to, const char* name) {
        if (const T* const from = detail::read_sample(values, to.size(), to.data(), name); from != to.data()) {
            std::copy_n(from, to.size(), to.data());
        }
        return to.data();
    }

    template <sample S>
    static const T* read_finite(const S& values, detail::buffer<T>& to, const char* name) {
        const std::size_t bad = detail::first_non_finite(read(values, to, name), to.size());
        detail::require(bad == to.size(), name, " must be finite, but value ", bad,
                        " (counting from 0) is a NaN or an infinity");
        return to.data();
    }

    static void clear(matrix<T>& slopes, std::size_t rows, std::size_t columns) {
        if (slopes.shape()[0] != rows || slopes.shape()[1] != columns) {
            slopes = detail::make_matrix<T>(rows, columns);
        }
        std::fill_n(slopes.data(), slopes.size(), T{0});
    }

    stepper m_run;
    detail::buffer<T> m_inputs;
    detail::buffer<T> m_measured;
    detail::buffer<T> m_given;
};

/// A `narx` or a `state_space` gives its network's type.
template <recurrent_network Net>
simulator(const recurrent<Net>&) -> simulator<Net>;

/// The outputs for each row of inputs. The first rows, whose outputs `history` gives, set the state and are returned as
/// they were measured; the rest are simulated. For a model with no inputs, give rows of no columns.
/// @throws error if the columns do not suit the model, an input is not finite, or the history is the longer.
template <recurrent_network Net, rows_argument U, rows_argument Y>
matrix<typename Net::value_type> simulate(const recurrent<Net>& model, const U& inputs, const Y& history) {
    using T = typename Net::value_type;
    const detail::rows<T> u{inputs, "the inputs"};
    const detail::rows<T> y{history, "the outputs of the history"};
    u.require_columns(model.inputs(), "the inputs");
    y.require_columns(model.outputs(), "the outputs of the history");
    u.require_finite("the inputs");
    detail::require(y.count <= u.count, "the history has ", y.count, " rows, but the inputs, which include it, have ",
                    u.count);
    simulator<Net> run{model};
    auto out = detail::make_matrix<T>(u.count, y.columns);
    for (std::size_t t = 0; t < u.count; ++t) {
        const std::span<const T> now{u[t], u.columns};
        const auto predicted = t < y.count ? run.observe(now, std::span<const T>{y[t], y.columns}) : run.step(now);
        for (std::size_t k = 0; k < y.columns; ++k) {
            out(t, k) = t < y.count && !detail::is_nan(y[t][k]) ? y[t][k] : predicted[k];
        }
    }
    return out;
}

/// The same with no history.
template <recurrent_network Net, rows_argument U>
matrix<typename Net::value_type> simulate(const recurrent<Net>& model, const U& inputs) {
    return simulate(model, inputs, detail::make_matrix<typename Net::value_type>(0, model.outputs()));
}

} // namespace neurite
