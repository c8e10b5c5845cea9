#pragma once

// The closed list of what a graph can do. Parameters are doubles, which hold floats exactly. A back end is one visitor
// over these, and a file has each under its `saved_as`, with its `fields` if it lists them.

#include <neurite/base/api.hpp>

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

namespace neurite {
namespace op {

/// Whose a function of some name is.
enum class origin : unsigned char {
    built_in, ///< the library's
    own,      ///< a user's, which only its type can run
    unstated, ///< either: a file before version 3 does not say. It runs as the library's, and loads into both types
};

/// The parameters of a layer, in a network's order: weight k of unit j is at `k * units + j`.
struct layer_parameters {
    std::size_t units = 0;
    std::vector<double> weights{};
    /// One for each unit, or none.
    std::vector<double> biases{};
};

/// z = W x + b.
struct dense : layer_parameters {
    static constexpr std::string_view saved_as = "dense";

    /// Whether its static type is `nn::increasing`, as long as it has biases and no negative weight.
    bool increasing = false;
};

/// zⱼ = (bⱼ |x - cⱼ|)², where a unit's weights are its centre c and its bias is 1 / spread.
struct rbf : layer_parameters {
    static constexpr std::string_view saved_as = "rbf";
};

/// A layer of a user's own, which only its type can run. The C statements are empty if it gives none.
struct custom_layer : layer_parameters {
    static constexpr std::string_view saved_as = "custom_layer";
    std::string name{};
    std::string c_sum{};
    std::string c_tangent{};
};

/// z = Σᵢ fᵢ(xᵢ), where each fᵢ is straight between the knots of its input, and level beyond the first and the last.
struct piecewise_linear {
    static constexpr std::string_view saved_as = "piecewise_linear";
    std::size_t units = 0;
    /// For each input, one or more that rise strictly.
    std::vector<std::vector<double>> knots{};
    /// `units` values at each knot, input by input.
    std::vector<double> values{};
};

/// The layer `nn::piecewise_linear`, with its parameters as they are: weight `i * pieces + k` of a unit is its rise
/// over the k-th of equal parts of input i's range from -1 to 1.
struct ramps : layer_parameters {
    static constexpr std::string_view saved_as = "ramps";
    std::size_t pieces = 0;
    op::origin origin = op::origin::built_in;
};

/// y = f(gain · x) for each element. A name that is not built in is a user's own.
struct activation {
    static constexpr std::string_view saved_as = "activation";
    std::string name{};
    double gain = 1;
    /// Of leaky_relu and elu, and else 0.
    double alpha = 0;
    /// The C expressions of a user's own, if it gives them.
    std::string c_value{};
    std::string c_slope{};
    op::origin origin = op::origin::built_in;

    static void fields(auto& self, auto visit) {
        visit("name", self.name);
        visit("gain", self.gain);
        visit("alpha", self.alpha);
    }
};

/// yᵢ = scaleᵢ · xᵢ + offsetᵢ.
struct affine {
    static constexpr std::string_view saved_as = "affine";
    std::vector<double> scales{};
    std::vector<double> offsets{};

    static void fields(auto& self, auto visit) {
        visit("scales", self.scales);
        visit("offsets", self.offsets);
    }
};

/// The sum of several values of one width, each times its weight: a skip connection, or the mean of some members.
struct sum {
    static constexpr std::string_view saved_as = "sum";
    std::vector<double> weights{};

    static void fields(auto& self, auto visit) { visit("weights", self.weights); }
};

/// yᵢ = exp(xᵢ) / Σ exp(x).
struct softmax {
    static constexpr std::string_view saved_as = "softmax";
};

/// What `minimum` and `maximum` share. They read one or more values of one width, and hand a NaN on.
struct extreme {
    /// One for each element, or none.
    std::vector<double> limits{};

    static void fields(auto& self, auto visit) { visit("limits", self.limits); }
};

/// For each element, the least of the values and the limit.
struct minimum : extreme {
    static constexpr std::string_view saved_as = "minimum";
};

/// For each element, the greatest of the values and the limit.
struct maximum : extreme {
    static constexpr std::string_view saved_as = "maximum";
};

/// The product of two values of one width, element by element.
struct product {
    static constexpr std::string_view saved_as = "product";
};

/// yⱼ is element `sources[j]` of the values that it reads and then the constants, laid end to end. It picks, reorders,
/// repeats and joins, and what it leaves out has no effect, even if that is NaN.
struct gather {
    static constexpr std::string_view saved_as = "gather";
    std::vector<std::size_t> sources{};
    std::vector<double> constants{};

    static void fields(auto& self, auto visit) {
        visit("sources", self.sources);
        visit("constants", self.constants);
    }
};

/// y = (x - mean) / √(variance + ε), over the elements of x (Ba, Kiros and Hinton 2016).
struct layer_norm {
    static constexpr std::string_view saved_as = "layer_norm";
    /// It must be positive.
    double epsilon = 1e-5;

    static void fields(auto& self, auto visit) { visit("epsilon", self.epsilon); }
};

} // namespace op

/// One step of a graph.
struct operation {
    using kind =
        std::variant<op::dense, op::rbf, op::custom_layer, op::piecewise_linear, op::activation, op::affine, op::sum,
                     op::softmax, op::ramps, op::minimum, op::maximum, op::product, op::gather, op::layer_norm>;

    /// The values that it reads: one, unless its kind says otherwise.
    std::vector<std::size_t> from;
    kind what;

    /// The operation if it is of this kind, and else null.
    template <class Kind>
        requires std::is_constructible_v<kind, Kind>
    [[nodiscard]] const Kind* as() const {
        return std::get_if<Kind>(&what);
    }

    /// The parameters of an operation that is a network's layer, and else null.
    [[nodiscard]] NEURITE_API const op::layer_parameters* layer() const;
};

namespace detail::graphs {

/// A visitor with a case for each kind.
template <class... Cases>
struct overloaded : Cases... {
    using Cases::operator()...;
};
template <class... Cases>
overloaded(Cases...) -> overloaded<Cases...>;

template <class Kind>
concept extreme_operation = std::derived_from<Kind, op::extreme>;

NEURITE_API bool has_negative_weight(const op::layer_parameters& layer);

/// Whether an operation is the layer `nn::increasing`.
NEURITE_API bool is_increasing_layer(const operation& step);

/// The same function, by its values at its knots. The first input's have the biases.
NEURITE_API op::piecewise_linear at_knots(const op::ramps& layer);

/// Gives an operation to a back end, which sees `ramps` as the `piecewise_linear` that they are.
template <class BackEnd>
decltype(auto) visit_operation(BackEnd&& back_end, const operation& step) {
    return std::visit(
        [&]<class Kind>(const Kind& each) {
            if constexpr (std::same_as<Kind, op::ramps>) {
                return back_end(at_knots(each));
            } else {
                return back_end(each);
            }
        },
        step.what);
}

/// One element of what a gather reads: which of its values, or their number for the constants, and the place there.
struct gathered_element {
    std::size_t source;
    std::size_t place;
};

/// Where each element of a gather's result comes from, given the widths of all the graph's values.
NEURITE_API std::vector<gathered_element> elements_of(const op::gather& picks, const std::vector<std::size_t>& from,
                                                      const std::vector<std::size_t>& widths);

} // namespace detail::graphs
} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/graph/operations-inl.hpp>
#endif
