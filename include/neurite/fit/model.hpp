#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/data/scaling.hpp>
#include <neurite/fit/any_model.hpp>
#include <neurite/graph/conversion.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/graph/engine.hpp>
#include <neurite/graph/graph.hpp>
#include <neurite/network/network.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

namespace neurite {

/// One layer of tanh units, with all widths given at run time.
template <scalar T = float>
using shallow_network = network<T, input<dynamic>, dense<dynamic, act::tanh>, dense<dynamic>>;

namespace detail::fitting {

/// A function as a network of one layer of tanh units in float, if that is what it is.
NEURITE_TAGGED_API std::optional<shallow_network<>> shallow_network_in(const graph_definition& function);

template <any_network Net>
model_data model_around(const Net& net, const scaling& inputs, const scaling& outputs) {
    require(inputs.columns().size() == net.inputs() && outputs.columns().size() == net.outputs(), "the network has ",
            net.inputs(), " inputs and ", net.outputs(), " outputs, but the scalings have ", inputs.columns().size(),
            " and ", outputs.columns().size(), " columns");
    return {graphs::in_units(graphs::definition_of(net), inputs, outputs)};
}

} // namespace detail::fitting

/// A network with the encoding and scaling of its columns. With static widths, one sample allocates nothing.
///
/// `model<>` holds any model of built-in layers, the mix of networks that `fit` makes by default among them.
template <any_network Net = shallow_network<>>
class model : public any_model {
    static constexpr bool holds_any = std::same_as<Net, shallow_network<>>;

public:
    using network_type = Net;
    /// What one sample gives: a one-dimensional tensor, with no allocation if its width is static.
    using output_type = std::conditional_t<Net::static_outputs == dynamic, xt::xtensor<double, 1>,
                                           detail::fixed_tensor<double, Net::static_outputs>>;

    /// From plain data.
    /// @throws error if the parts do not fit each other, or its layers are not those of `Net`.
    NEURITE_TAGGED explicit model(model_data parts) : model{network_in(parts.function), parts, std::false_type{}} {}

    /// @private
    /// From data in the scalar of `Net`, so that a program need not compile the kernels of the other.
    NEURITE_TAGGED model(model_data parts, std::true_type in_own_scalar)
        : model{network_in(parts.function), parts, in_own_scalar} {}

    /// A network that you trained on scaled rows, to be used, saved and exported in raw units. Its columns are named
    /// x1, x2 and y1, y2.
    /// @throws error unless the scalings have a column for each of its inputs and outputs.
    NEURITE_TAGGED model(const Net& net, const scaling& inputs, const scaling& outputs)
        : model{detail::fitting::model_around(net, inputs, outputs)} {}

    /// From a model of the same layers, whose widths are static or dynamic and whose scalar may be another.
    /// @throws error that gives the right type if the layers differ.
    NEURITE_TAGGED explicit model(const any_model& other) : model{converted(other.data())} {}

    /// From a graph, such as an imported one. What it does not encode or decode passes unchanged.
    /// @throws error that gives the right type if the layers differ.
    NEURITE_TAGGED explicit model(const graph& function)
        : model{converted({detail::graphs::in_units(function.definition())})} {}

    /// The network, which takes encoded inputs and gives scaled outputs or logits.
    /// @throws error if it is a mix of networks, and so not one of this type: fit it with `.units`.
    [[nodiscard]] const Net& net() const {
        if (!m_net) {
            static_cast<void>(detail::graphs::network_from<Net>(as_graph().definition()));
        }
        return m_net.value();
    }

    /// Whether `net()` has one to give.
    [[nodiscard]] bool has_net() const { return m_net.has_value(); }

    /// Writes the outputs for one sample to y, with no allocation unless it has thousands of units. They are NaN if the
    /// sample has a value that would make them a guess.
    /// @throws error unless x has `inputs()` values and y has `outputs()`.
    template <sample S>
    NEURITE_INLINE void operator()(const S& x, std::span<double> y) const {
        if constexpr (Net::architecture::is_static) {
            detail::require(y.size() == Net::static_outputs, "the result needs room for ", Net::static_outputs,
                            " values, but it has ", y.size());
            std::array<double, Net::static_inputs> spare;
            run_network(detail::read_sample(x, inputs(), spare.data(), "a sample"), y.data());
        } else {
            as_graph()(x, y);
        }
    }

    /// The outputs for one sample, or NaNs if it has a value that would make them a guess.
    /// @throws error unless x has `inputs()` values.
    template <sample S>
    [[nodiscard]] NEURITE_INLINE output_type operator()(const S& x) const {
        auto y = detail::make_tensor<output_type>(outputs());
        (*this)(x, {y.data(), y.size()});
        return y;
    }
    /// The same for a braced list.
    template <std::size_t N>
    [[nodiscard]] NEURITE_INLINE output_type operator()(const double (&x)[N]) const {
        return (*this)(std::span{x});
    }
    /// A list with a dual number in it is ambiguous, and so is not converted in silence.
    template <std::size_t N>
    void operator()(const detail::either_number<double> (&x)[N]) const = delete;

private:
    using T = typename Net::value_type;

    template <bool InOwnScalar>
    NEURITE_COLD NEURITE_TAGGED model(std::optional<Net>&& net, model_data& parts,
                                      std::bool_constant<InOwnScalar> /*known*/)
        : any_model{graph_for<InOwnScalar>(net, std::move(parts.function)), std::move(parts.record),
                    std::move(parts.uncertainty)},
          m_net{std::move(net)} {}

    static std::optional<Net> network_in(const graph_definition& function) {
        if constexpr (holds_any) {
            return detail::fitting::shallow_network_in(function);
        } else {
            return detail::graphs::network_from<Net>(function);
        }
    }

    template <bool InOwnScalar>
    NEURITE_TAGGED static graph graph_for([[maybe_unused]] const std::optional<Net>& net, graph_definition function) {
        if constexpr (holds_any && InOwnScalar) {
            return detail::graphs::float_graph(std::move(function));
        } else if constexpr (holds_any) {
            return graph{std::move(function)};
        } else {
            function.operations =
                detail::graphs::definition_of(net.value()).operations; // Only the type has its C text.
            return {detail::graphs::checked(std::move(function)),
                    std::make_shared<detail::graphs::network_engine<Net>>(net.value())};
        }
    }

    /// The same model in this type's scalar.
    static model_data converted(model_data parts) {
        if constexpr (!holds_any) {
            graph_definition bare =
                detail::graphs::definition_of(detail::graphs::network_from<Net>(parts.function, true));
            parts.function.scalar = bare.scalar;
            parts.function.operations = std::move(bare.operations);
        }
        return parts;
    }

    NEURITE_INLINE void run_network(const double* raw, double* y) const {
        std::array<T, Net::static_inputs> encoded;
        const detail::graphs::sample_coder& coder = as_graph().coder();
        if (coder.encode(raw, detail::fixed<Net::static_inputs>{}, encoded.data())) [[likely]] {
            coder.decode((*m_net)(encoded).data(), detail::fixed<Net::static_outputs>{}, y);
        } else {
            detail::graphs::sample_coder::refuse(Net::static_outputs, y);
        }
    }

    std::optional<Net> m_net;
};

} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/fit/model-inl.hpp>
#endif
