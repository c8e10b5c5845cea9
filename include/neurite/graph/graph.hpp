#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/graph/conversion.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/engine.hpp>
#include <neurite/graph/sample_coder.hpp>
#include <neurite/graph/scratch.hpp>
#include <neurite/network/network.hpp>
#include <neurite/tensor/tensor.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <utility>

namespace neurite {
namespace detail::graphs {

using shared_definition = std::shared_ptr<const graph_definition>;
using shared_engine = std::shared_ptr<const engine>;

// There is one for each scalar, so that a program compiles only the kernels that it runs.
NEURITE_TAGGED_API shared_engine interpret_in_float(shared_definition function);
NEURITE_TAGGED_API shared_engine interpret_in_double(shared_definition function);

/// A sample that `read_sample` need not copy.
template <class S, class T>
concept is_array_of =
    !tensor<S> && std::ranges::contiguous_range<const S> && std::same_as<std::ranges::range_value_t<S>, T>;

/// A definition that has been checked, to be shared.
NEURITE_API shared_definition checked(graph_definition function);

} // namespace detail::graphs

/// A trained function whose layers are chosen at run time, of any depth and with any built-in activations. It runs on
/// the kernels of `network`, and takes and gives doubles. It never changes, so copies are cheap, and any number of
/// threads may call it.
class graph {
public:
    /// Runs a definition in the scalar that it names.
    /// @throws error if its parts do not fit each other, or a layer or an activation is not built in.
    NEURITE_TAGGED_API explicit graph(graph_definition function);

    /// A copy of a network of float or double, whose layers and activations may be your own.
    template <any_network Net>
    NEURITE_TAGGED explicit graph(const Net& net)
        : graph{detail::graphs::checked(detail::graphs::definition_of(net)), nullptr} {
        if constexpr (!detail::graphs::is_builtin_network<Net>) {
            m_engine = std::make_shared<detail::graphs::network_engine<Net>>(net);
        } else if constexpr (std::same_as<typename Net::value_type, float>) {
            m_engine = detail::graphs::interpret_in_float(m_function);
        } else {
            m_engine = detail::graphs::interpret_in_double(m_function);
        }
    }

    /// @private
    NEURITE_API graph(detail::graphs::shared_definition function, detail::graphs::shared_engine engine);

    // A move copies, so that no graph is ever left empty.
    graph(const graph&) = default;
    graph(graph&& other) noexcept : graph{other} {} // NOLINT(performance-move-constructor-init)
    graph& operator=(const graph&) = default;
    graph& operator=(graph&& other) noexcept { return *this = other; }
    ~graph() = default;

    /// Its operations and their parameters.
    [[nodiscard]] const graph_definition& definition() const { return *m_function; }
    /// The number of values in a sample.
    [[nodiscard]] std::size_t inputs() const { return m_inputs; }
    /// The number of values in a result.
    [[nodiscard]] std::size_t outputs() const { return m_outputs; }

    /// Writes the outputs for one sample to y, with no allocation unless it has thousands of units. They are NaN if a
    /// column does not accept its value.
    /// @throws error unless x has `inputs()` values and y has `outputs()`.
    template <sample S>
    NEURITE_INLINE void operator()(const S& x, std::span<double> y) const {
        detail::require(y.size() == outputs(), "the result needs room for ", outputs(), " values, but it has ",
                        y.size());
        if constexpr (detail::graphs::is_array_of<S, double>) {
            m_engine->run_sample(*m_coder, detail::read_sample<double>(x, inputs(), nullptr, "a sample"), y.data());
        } else {
            detail::graphs::scratch<double> spare{inputs()};
            m_engine->run_sample(*m_coder, detail::read_sample(x, inputs(), spare.data(), "a sample"), y.data());
        }
    }

    /// The outputs for one sample, or NaNs if a column does not accept its value.
    /// @throws error unless x has `inputs()` values.
    template <sample S>
    [[nodiscard]] NEURITE_TAGGED xt::xtensor<double, 1> operator()(const S& x) const {
        auto y = detail::make_tensor<xt::xtensor<double, 1>>(outputs());
        (*this)(x, {y.data(), y.size()});
        return y;
    }
    /// The same for a braced list.
    template <std::size_t N>
    [[nodiscard]] NEURITE_TAGGED xt::xtensor<double, 1> operator()(const double (&x)[N]) const {
        return (*this)(std::span{x});
    }
    /// A list with a dual number in it is ambiguous, and so is not converted in silence.
    template <std::size_t N>
    void operator()(const detail::either_number<double> (&x)[N]) const = delete;

    /// The outputs for each row.
    /// @throws error unless the rows have `inputs()` columns, and each column accepts its values.
    template <rows_argument E>
    [[nodiscard]] NEURITE_TAGGED matrix<double> predict(const E& rows) const {
        return run_rows(detail::rows<double>{rows, "the inputs"});
    }

    /// The derivative of each output (a row) by each value of a sample (a column). It is 0 by a category or a missing
    /// value, and all NaN where the outputs are.
    /// @throws error unless x has `inputs()` values, or if it has step or sign units.
    template <sample S>
    [[nodiscard]] NEURITE_TAGGED matrix<double> jacobian(const S& x) const {
        detail::graphs::scratch<double> spare{inputs()};
        return differentiate(detail::read_sample(x, inputs(), spare.data(), "a sample"));
    }
    /// The same for a braced list.
    template <std::size_t N>
    [[nodiscard]] NEURITE_TAGGED matrix<double> jacobian(const double (&x)[N]) const {
        return jacobian(std::span{x});
    }

    /// The network of a type with its layers, in that type's scalar. `Net net{graph}` calls this.
    /// @throws error that gives the right type if the layers differ, or if it has columns or a head, as a model does.
    template <any_network Net>
    [[nodiscard]] Net to_network() const {
        require_bare();
        return detail::graphs::network_from<Net>(*m_function, true);
    }

    /// @private
    [[nodiscard]] const detail::graphs::sample_coder& coder() const { return *m_coder; }
    /// @private
    [[nodiscard]] NEURITE_TAGGED_API matrix<double> run_rows(const detail::rows_view<double>& x) const;

private:
    [[nodiscard]] NEURITE_TAGGED_API matrix<double> differentiate(const double* x) const;
    NEURITE_API void require_bare() const;

    detail::graphs::shared_definition m_function;
    detail::graphs::shared_engine m_engine;
    std::shared_ptr<const detail::graphs::sample_coder> m_coder;
    std::size_t m_inputs;
    std::size_t m_outputs;
};

namespace detail::graphs {

/// The graph of a definition in float.
NEURITE_TAGGED_API graph float_graph(graph_definition function);

} // namespace detail::graphs

/// The type that a graph converts to, to paste into a program that has `namespace nn = neurite`: a network, or a model
/// if it has columns or a head.
/// @throws error unless its operations are those of one network.
NEURITE_API std::string static_type(const graph& function);

} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/graph/graph-inl.hpp>
#endif
