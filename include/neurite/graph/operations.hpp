#pragma once

// The closed list of what a graph can do. Parameters are doubles, which hold floats exactly.

#include <cstddef>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

namespace neurite {
namespace op {

/// The parameters of a layer, in a network's order: weight k of unit j is at `k * units + j`.
struct layer_parameters {
    std::size_t units = 0;
    std::vector<double> weights{};
    /// One for each unit, or none.
    std::vector<double> biases{};
};

/// z = W x + b.
struct dense : layer_parameters {};

/// zⱼ = (bⱼ |x - cⱼ|)², where a unit's weights are its centre c and its bias is 1 / spread.
struct rbf : layer_parameters {};

/// A layer of a user's own, which only its type can run. The C statements are empty if it gives none.
struct custom_layer : layer_parameters {
    std::string name{};
    std::string c_sum{};
    std::string c_tangent{};
};

/// z = Σᵢ fᵢ(xᵢ), where each fᵢ is straight between the knots of its input, and level beyond the first and the last.
struct piecewise_linear {
    std::size_t units = 0;
    /// For each input, one or more that rise strictly.
    std::vector<std::vector<double>> knots{};
    /// `units` values at each knot, input by input.
    std::vector<double> values{};
};

/// y = f(gain · x) for each element. A name that is not built in is a user's own, which only its type can run.
struct activation {
    std::string name{};
    double gain = 1;
    /// Of leaky_relu and elu, and else 0.
    double alpha = 0;
    /// The C expressions of a user's own, if it gives them.
    std::string c_value{};
    std::string c_slope{};
};

/// yᵢ = scaleᵢ · xᵢ + offsetᵢ.
struct affine {
    std::vector<double> scales{};
    std::vector<double> offsets{};
};

/// The sum of several values of one width, each times its weight: a skip connection, or the mean of some members.
struct sum {
    std::vector<double> weights{};
};

/// yᵢ = exp(xᵢ) / Σ exp(x).
struct softmax {};

} // namespace op

/// One step of a graph.
struct operation {
    using kind = std::variant<op::dense, op::rbf, op::custom_layer, op::piecewise_linear, op::activation, op::affine,
                              op::sum, op::softmax>;

    /// The values that it reads: one for each weight of a sum, and else one.
    std::vector<std::size_t> from;
    kind what;

    /// The operation if it is of this kind, and else null.
    template <class Kind>
        requires std::is_constructible_v<kind, Kind>
    [[nodiscard]] const Kind* as() const {
        return std::get_if<Kind>(&what);
    }

    /// The parameters of a dense, RBF or custom layer, and else null.
    [[nodiscard]] const op::layer_parameters* layer() const {
        if (const auto* const dense = as<op::dense>()) {
            return dense;
        }
        if (const auto* const rbf = as<op::rbf>()) {
            return rbf;
        }
        return as<op::custom_layer>();
    }
};

namespace detail {

/// A visitor with a case for each kind.
template <class... Cases>
struct overloaded : Cases... {
    using Cases::operator()...;
};
template <class... Cases>
overloaded(Cases...) -> overloaded<Cases...>;

} // namespace detail
} // namespace neurite
