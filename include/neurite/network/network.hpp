#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/fields.hpp>
#include <neurite/base/random.hpp>
#include <neurite/network/architecture.hpp>
#include <neurite/network/composition.hpp>
#include <neurite/network/dense.hpp>
#include <neurite/network/derivatives.hpp>
#include <neurite/network/frozen.hpp>
#include <neurite/network/hessian.hpp>
#include <neurite/network/increasing.hpp>
#include <neurite/network/initialisers.hpp>
#include <neurite/network/layer.hpp>
#include <neurite/network/layer_norm.hpp>
#include <neurite/network/parameters.hpp>
#include <neurite/network/piecewise_linear.hpp>
#include <neurite/network/predict.hpp>
#include <neurite/network/sample_pass.hpp>
#include <neurite/tensor/plain.hpp>
#include <neurite/tensor/plain_view.hpp>
#include <neurite/tensor/rows.hpp>
#include <neurite/tensor/sample.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>

namespace neurite {
namespace detail {

template <class Source, class Net>
concept network_source = requires(const Source& source) { source.template to_network<Net>(); };

} // namespace detail

/// A feed-forward network: `network<float, input<8>, dense<5, act::tanh>, dense<1>>`. It is a plain value, and its
/// const members may be called from any number of threads.
template <scalar T, network_part... Parts>
class network {
public:
    using value_type = T;
    using architecture = typename detail::architecture_of<T, Parts...>::type;
    /// The number of layers, not counting the input.
    static constexpr std::size_t depth = architecture::depth;
    /// The widths that the type gives, each a number or `dynamic`.
    static constexpr std::size_t static_inputs = architecture::declared[0];
    static constexpr std::size_t static_outputs = architecture::declared_outputs;
    /// The number of parameters, or `dynamic`.
    static constexpr std::size_t static_size = architecture::is_static ? architecture{}.size() : dynamic;
    /// Whether the parameters lie inside the object, and not on the heap.
    static constexpr bool is_inline =
        architecture::is_static && static_size + detail::padding <= detail::inline_bytes / sizeof(T);
    /// What one sample gives, with no allocation if its width is static. Like every result, it is an xtensor container
    /// where <neurite/neurite.hpp> is included, and otherwise a std::array, a std::vector or a `plain_matrix`.
    using output_type = typename NEURITE_RESULTS(network)::template vector<T, static_outputs>;

    /// Ready to train, from a fixed seed.
    NEURITE_TAGGED network() : network{detail::default_initialiser{}} {}

    /// Ready to train, from this seed.
    template <std::same_as<seed> Seed>
    NEURITE_TAGGED explicit network(Seed start) : network{detail::default_initialiser{}, start} {}

    /// With the parameters that an initialiser sets.
    template <initialiser Initialiser>
    NEURITE_TAGGED explicit network(const Initialiser& initialise, seed start = {})
        : network{architecture{}, initialise, start} {}

    /// For dynamic widths. All the widths are listed, the static ones too.
    /// @throws error if one differs from the type's, or they need more than `max_parameters`.
    template <std::size_t Count>
    NEURITE_TAGGED explicit network(const neurite::widths<Count>& given, seed start = {})
        : network{given, detail::default_initialiser{}, start} {}

    template <std::size_t Count, initialiser Initialiser>
    NEURITE_TAGGED network(const neurite::widths<Count>& given, const Initialiser& initialise, seed start = {})
        : m_shape{detail::shape_from<architecture>(given)} {
        draw(initialise, start);
    }

    /// From a network of the same layers, whose widths are static or dynamic and whose scalar may be another.
    /// @throws error if a dynamic width differs from this type's static one.
    template <scalar U, network_part... Others>
    NEURITE_TAGGED explicit network(const network<U, Others...>& other) : network{other.widths(), init::zeros{}} {
        static_assert(detail::same_layers<architecture, typename network<U, Others...>::architecture>,
                      "neurite: convert only between networks with the same layers, activations, biases and widths");
        std::transform(other.data(), other.data() + m_shape.size(), data(),
                       [](const U& w) { return static_cast<T>(w); });
    }

    /// From anything that can make one, such as a `graph`.
    /// @throws error if its layers are not this type's.
    template <detail::network_source<network> Source>
    NEURITE_TAGGED explicit network(const Source& source) : network{source.template to_network<network>()} {}

    /// The smallest network of the type.
    NEURITE_TAGGED explicit network(unloaded /*tag*/) : network{detail::least_widths<architecture>(), init::zeros{}} {}

    /// The number of values in a sample. Where the type gives it, this is static and constexpr.
    [[nodiscard]] static constexpr std::size_t inputs()
        requires(static_inputs != dynamic)
    {
        return static_inputs;
    }
    [[nodiscard]] std::size_t inputs() const
        requires(static_inputs == dynamic)
    {
        return m_shape.inputs();
    }
    /// The number of values in a result, likewise.
    [[nodiscard]] static constexpr std::size_t outputs()
        requires(static_outputs != dynamic)
    {
        return static_outputs;
    }
    [[nodiscard]] std::size_t outputs() const
        requires(static_outputs == dynamic)
    {
        return m_shape.outputs();
    }
    /// The number of inputs, and then each layer's number of units.
    [[nodiscard]] neurite::widths<depth + 1> widths() const { return m_shape.widths(); }
    /// @private
    [[nodiscard]] const architecture& shape() const { return m_shape; }

    /// The number of parameters. With static widths this is static and constexpr.
    [[nodiscard]] static constexpr std::size_t size()
        requires(architecture::is_static)
    {
        return static_size;
    }
    [[nodiscard]] std::size_t size() const
        requires(!architecture::is_static)
    {
        return m_shape.size();
    }
    /// The parameters, unpadded: for each layer its weights, input by input, and then its biases.
    /// @throws error if the network has been moved from, as does every member that reads the parameters.
    [[nodiscard]] T* data() {
        require_parameters();
        return m_parameters.data();
    }
    [[nodiscard]] const T* data() const {
        require_parameters();
        return m_parameters.data();
    }

    /// All parameters as one view, in the order of `data()`.
    template <class Dependent = T, detail::result_family Results = NEURITE_RESULTS(Dependent)>
    [[nodiscard]] auto parameters() & {
        return Results::view(data(), size());
    }
    template <class Dependent = T, detail::result_family Results = NEURITE_RESULTS(Dependent)>
    [[nodiscard]] auto parameters() const& {
        return Results::view(data(), size());
    }
    void parameters() && = delete;

    /// Layer I's parameters, as plain spans.
    template <std::size_t I>
    [[nodiscard]] layer_blocks<T> layer_parameters() & {
        return detail::blocks_in<I>(m_shape, data());
    }
    template <std::size_t I>
    [[nodiscard]] layer_blocks<const T> layer_parameters() const& {
        return detail::blocks_in<I>(m_shape, data());
    }
    template <std::size_t I>
    void layer_parameters() && = delete;

    /// A view of layer I's weights, units × inputs.
    template <std::size_t I, detail::result_family Results = NEURITE_RESULTS(detail::fixed<I>)>
    [[nodiscard]] auto weights() & {
        return detail::weights_in<I, Results>(m_shape, data());
    }
    template <std::size_t I, detail::result_family Results = NEURITE_RESULTS(detail::fixed<I>)>
    [[nodiscard]] auto weights() const& {
        return detail::weights_in<I, Results>(m_shape, data());
    }
    template <std::size_t I>
    void weights() && = delete;

    /// A view of layer I's biases.
    template <std::size_t I, detail::result_family Results = NEURITE_RESULTS(detail::fixed<I>)>
    [[nodiscard]] auto biases() & {
        return detail::biases_in<I, Results>(m_shape, data());
    }
    template <std::size_t I, detail::result_family Results = NEURITE_RESULTS(detail::fixed<I>)>
    [[nodiscard]] auto biases() const& {
        return detail::biases_in<I, Results>(m_shape, data());
    }
    template <std::size_t I>
    void biases() && = delete;

    /// The outputs for one sample. Built-in numbers are converted to T. Numbers of another type, such as dual numbers,
    /// are computed in that type, and give a std::array of it, or a std::vector for a dynamic width.
    /// @throws error unless x has one value for each input.
    template <sample S, detail::result_family Results = NEURITE_RESULTS(S)>
    [[nodiscard]] NEURITE_INLINE auto operator()(const S& x) const {
        return detail::outputs_in<Results>(m_shape, data(), x);
    }
    template <std::size_t N, detail::result_family Results = NEURITE_RESULTS(T[N])>
    [[nodiscard]] NEURITE_INLINE auto operator()(const T (&x)[N]) const {
        return detail::outputs_in<Results>(m_shape, data(), x);
    }
    template <detail::richer_than<T> U, std::size_t N>
    [[nodiscard]] NEURITE_TAGGED auto operator()(const U (&x)[N]) const {
        return detail::outputs_in<detail::plain_results>(m_shape, data(), x);
    }
    /// A list that mixes the two kinds is ambiguous.
    template <std::size_t N>
    void operator()(const detail::either_number<T> (&x)[N]) const = delete;

    /// Writes the outputs for one sample to y. With dynamic widths this saves the allocation of a result.
    /// @throws error unless x has one value for each input, and y room for exactly the outputs.
    template <sample S>
    NEURITE_INLINE void operator()(const S& x, std::span<T> y) const {
        detail::require(y.size() == outputs(), "the room for the outputs must be ", outputs(), " values, but it is ",
                        y.size());
        detail::predict_sample(m_shape, data(), x, y.data());
    }
    template <std::size_t N>
    NEURITE_INLINE void operator()(const T (&x)[N], std::span<T> y) const {
        (*this)(std::span<const T, N>{x}, y);
    }

    /// The outputs for each row.
    /// @throws error unless the rows have one column for each input.
    template <rows_argument E, executor Executor = serial, detail::result_family Results = NEURITE_RESULTS(E)>
    [[nodiscard]] NEURITE_TAGGED auto predict(const E& samples, const Executor& executor = {}) const {
        const detail::rows<T> x{samples, "the inputs"};
        x.require_columns(inputs(), "the inputs");
        auto y = Results::template make_matrix<T>(x.count, outputs());
        detail::predict_rows(m_shape, data(), x, y.data(), executor);
        return y;
    }

    /// The same into your own array of T, row by row: a span, a vector, a vector of arrays or a row-major matrix. It
    /// allocates only where one sample would.
    /// @throws error also unless there is room for exactly the outputs, apart from the inputs.
    template <rows_argument E, detail::writable_rows Room>
    NEURITE_TAGGED void predict(const E& samples, Room&& room) const {
        detail::predict_into(m_shape, data(), samples, room);
    }

    /// The derivative of each output (a row) by each input (a column), at one sample.
    /// @throws error unless x has one value for each input.
    template <sample S, detail::result_family Results = NEURITE_RESULTS(S)>
    [[nodiscard]] NEURITE_TAGGED auto jacobian(const S& x) const {
        auto slopes = detail::make_jacobian<Results, T, static_outputs, static_inputs>(outputs(), inputs());
        detail::jacobians(m_shape, data(), x, slopes.data(), detail::unwanted{});
        return slopes;
    }
    template <std::size_t N, detail::result_family Results = NEURITE_RESULTS(T[N])>
    [[nodiscard]] NEURITE_TAGGED auto jacobian(const T (&x)[N]) const {
        return jacobian<std::span<const T, N>, Results>(std::span<const T, N>{x});
    }

    /// The second derivatives at one sample, as `(output, i, j)` for the inputs i and j.
    /// @throws error unless x has one value for each input.
    template <sample S>
    [[nodiscard]] NEURITE_TAGGED hessians<T> hessian(const S& x) const {
        return detail::hessians_at(m_shape, data(), x);
    }
    template <std::size_t N>
    [[nodiscard]] NEURITE_TAGGED hessians<T> hessian(const T (&x)[N]) const {
        return detail::hessians_at(m_shape, data(), x);
    }

    /// The derivative of each output (a row) by each parameter (a column, in the order of `parameters()`), at one
    /// sample.
    /// @throws error unless x has one value for each input.
    template <sample S, detail::result_family Results = NEURITE_RESULTS(S)>
    [[nodiscard]] NEURITE_TAGGED auto parameter_jacobian(const S& x) const {
        auto slopes = detail::make_jacobian<Results, T, static_outputs, static_size>(outputs(), size());
        detail::jacobians(m_shape, data(), x, detail::unwanted{}, slopes.data());
        return slopes;
    }
    template <std::size_t N, detail::result_family Results = NEURITE_RESULTS(T[N])>
    [[nodiscard]] NEURITE_TAGGED auto parameter_jacobian(const T (&x)[N]) const {
        return parameter_jacobian<std::span<const T, N>, Results>(std::span<const T, N>{x});
    }

    /// vᵀ J for both Jacobians at x, in one pass forward and one back: the `gradients` of v · outputs.
    /// @throws error unless x has one value for each input, and v one for each output.
    template <sample S, sample Vector, detail::result_family Results = NEURITE_RESULTS(S)>
    [[nodiscard]] NEURITE_TAGGED auto vector_jacobian_product(const S& x, const Vector& v) const {
        return detail::vector_jacobian_products<Results, static_size>(m_shape, data(), x, v);
    }
    template <std::size_t N, sample Vector, detail::result_family Results = NEURITE_RESULTS(Vector)>
    [[nodiscard]] NEURITE_TAGGED auto vector_jacobian_product(const T (&x)[N], const Vector& v) const {
        return detail::vector_jacobian_products<Results, static_size>(m_shape, data(), x, v);
    }
    template <sample S, std::size_t M, detail::result_family Results = NEURITE_RESULTS(S)>
    [[nodiscard]] NEURITE_TAGGED auto vector_jacobian_product(const S& x, const T (&v)[M]) const {
        return detail::vector_jacobian_products<Results, static_size>(m_shape, data(), x, v);
    }
    template <std::size_t N, std::size_t M, detail::result_family Results = NEURITE_RESULTS(T[N])>
    [[nodiscard]] NEURITE_TAGGED auto vector_jacobian_product(const T (&x)[N], const T (&v)[M]) const {
        return detail::vector_jacobian_products<Results, static_size>(m_shape, data(), x, v);
    }

private:
    NEURITE_INLINE void require_parameters() const {
        if constexpr (!is_inline) {
            detail::require(m_parameters.size() != 0,
                            "this network has been moved from, so assign to it before using it");
        }
    }

    template <initialiser Initialiser>
    NEURITE_TAGGED network(const architecture& declared, const Initialiser& initialise, seed start)
        : m_shape{declared} {
        static_assert(
            architecture::is_static,
            "neurite: a network with nn::dynamic widths needs them all, as in net_t net{nn::widths{8, 16, 1}}");
        draw(initialise, start);
    }

    template <initialiser Initialiser>
    NEURITE_TAGGED void draw(const Initialiser& initialise, seed start) {
        if constexpr (!is_inline) {
            m_parameters = detail::buffer<T>{size() + detail::padding};
        }
        detail::initialise_layers(m_shape, data(), initialise, start);
    }

    alignas(is_inline ? detail::alignment : alignof(detail::buffer<T>)) std::conditional_t<
        is_inline, std::array<T, is_inline ? static_size + detail::padding : 1>, detail::buffer<T>> m_parameters{};
    architecture m_shape;
};

namespace detail {

template <class N>
inline constexpr bool is_network = false;
template <scalar T, network_part... Parts>
inline constexpr bool is_network<network<T, Parts...>> = true;

} // namespace detail

/// Any `network`.
template <class N>
concept any_network = detail::is_network<N>;

/// One dense layer of linear units.
template <class N>
concept linear_network = any_network<N> && N::depth == 1 && N::architecture::is_chain &&
                         dense_layer<typename N::architecture::template layer_at<0>> &&
                         std::same_as<typename N::architecture::template activation_at<0>, act::linear>;

} // namespace neurite
