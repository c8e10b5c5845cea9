#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/network/architecture.hpp>
#include <neurite/network/composition.hpp>
#include <neurite/network/plain_pass.hpp>
#include <neurite/network/sample_pass.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>

namespace neurite {

template <scalar T, network_part... Parts>
class network;

/// A trained network that only predicts: `frozen<float, input<8>, dense<5, act::tanh>, dense<1>>`. It uses no heap,
/// throws only where `instruction_set` would, and a constexpr one lies in read-only memory. Every width must be static.
template <number_like T, network_part... Parts>
class frozen {
    /// The architecture's own scalar matters only to the vector kernels.
    using kernel_scalar = std::conditional_t<machine_float<T>, T, double>;

public:
    using value_type = T;
    using architecture = typename detail::architecture_of<kernel_scalar, Parts...>::type;
    static_assert(architecture::is_static,
                  "neurite: a frozen network needs every width in its type, so convert to nn::static_type(net) first");

    /// The number of inputs.
    static constexpr std::size_t inputs() { return architecture::declared.front(); }
    /// The number of outputs.
    static constexpr std::size_t outputs() { return architecture::declared_outputs; }
    /// The number of parameters.
    static constexpr std::size_t size() { return architecture::is_static ? architecture{}.size() : 0; }

    /// From the parameters, in the order of `network::parameters()`.
    template <std::size_t N>
    constexpr explicit frozen(const T (&parameters)[N]) : frozen{std::span<const T, N>{parameters}} {}
    template <class U, std::size_t N>
    constexpr explicit frozen(const std::array<U, N>& parameters) : frozen{std::span<const U, N>{parameters}} {}
    template <class U, std::size_t N>
    constexpr explicit frozen(std::span<U, N> parameters) {
        static_assert(N == size(), "neurite: give a frozen network exactly its parameters: for each layer the weights, "
                                   "input by input, and then the biases");
        for (std::size_t k = 0; k < size(); ++k) {
            m_parameters[k] = detail::number_cast<T>(parameters[k]);
        }
    }

    /// The parameters, in the order of `network::parameters()`.
    [[nodiscard]] constexpr std::span<const T, size()> parameters() const {
        return std::span<const T, size()>{m_parameters.data(), size()};
    }

    /// The outputs for one sample, as a std::array. Built-in numbers are converted to T. With any other type, such as
    /// a dual number or a std::experimental::simd, the whole network is computed in that type.
    template <class U, std::size_t N>
    [[nodiscard]] NEURITE_INLINE constexpr auto operator()(std::span<U, N> x) const {
        static_assert(N == inputs(), "neurite: give a sample exactly one value for each of the network's inputs, in a "
                                     "list, an array or a span whose type has that length");
        using given = std::remove_const_t<U>;
        using real = std::conditional_t<std::is_arithmetic_v<given>, T, given>;
        if constexpr (std::same_as<given, real>) {
            return predict<real>(x.data());
        } else {
            std::array<real, inputs()> converted{};
            for (std::size_t k = 0; k < inputs(); ++k) {
                converted[k] = detail::number_cast<real>(x[k]);
            }
            return predict<real>(converted.data());
        }
    }
    template <class U, std::size_t N>
    [[nodiscard]] NEURITE_INLINE constexpr auto operator()(const std::array<U, N>& x) const {
        return (*this)(std::span<const U, N>{x});
    }
    template <class U, std::size_t N>
        requires(!std::same_as<U, T> && !std::is_arithmetic_v<U>)
    [[nodiscard]] NEURITE_INLINE constexpr auto operator()(const U (&x)[N]) const {
        return (*this)(std::span<const U, N>{x});
    }
    template <std::size_t N>
    [[nodiscard]] NEURITE_INLINE constexpr auto operator()(const T (&x)[N]) const {
        return (*this)(std::span<const T, N>{x});
    }
    /// A list that mixes the two kinds is ambiguous.
    template <std::size_t N>
    void operator()(const detail::either_number<T> (&x)[N]) const = delete;

private:
    template <number_like U>
    NEURITE_INLINE constexpr std::array<U, outputs()> predict(const U* x) const {
        if constexpr (machine_float<U> && std::same_as<U, T> && NEURITE_PLAIN_LOOPS == 0) {
            if (!std::is_constant_evaluated()) {
                return on_kernels(x);
            }
        }
        std::array<U, outputs()> y{};
        detail::plain_pass<architecture>(m_parameters.data(), x, y.data());
        return y;
    }

    NEURITE_FLAT NEURITE_INLINE std::array<T, outputs()> on_kernels(const T* x) const {
        using pass_type = detail::sample_pass<architecture>;
        constexpr architecture shape;
        alignas(detail::alignment) std::array<T, pass_type::forward_size(shape)> memory;
        const pass_type pass{shape, memory.data()};
        pass.run([w = m_parameters.data(), x](auto chosen) NEURITE_LAMBDA { chosen.template forward<false>(w, x); });
        std::array<T, outputs()> y;
        for (std::size_t k = 0; k < outputs(); ++k) {
            y[k] = pass.output()[k];
        }
        return y;
    }

    alignas(detail::alignment) alignas(
        T) std::array<T, size() + (machine_float<T> ? detail::padding : 0)> m_parameters{};
};

/// A copy of a network's present parameters that only predicts.
/// @pre Every width of the network is static.
/// @throws error if the network has been moved from.
template <scalar T, network_part... Parts>
frozen<T, Parts...> freeze(const network<T, Parts...>& net) {
    using result = frozen<T, Parts...>;
    return result{std::span<const T, result::size()>{net.data(), result::size()}};
}

} // namespace neurite
