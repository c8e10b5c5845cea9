#pragma once

// The operations of a graph, made ready for the kernels.

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/operations.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

namespace neurite::detail {

enum class step_kind : unsigned char {
    dense,
    activation,
    first_term,
    next_term,
    affine,
    rbf,
    piecewise_linear,
    softmax
};

/// One operation, or one term of a sum. Every value has a place in one array, where it is padded to whole vectors.
template <machine_float T>
struct step {
    step_kind kind = step_kind::dense;
    /// Which of `builtin_activations` it applies, counting from 0.
    std::size_t activation = 0;
    std::size_t from = 0;
    std::size_t to = 0;
    std::size_t inputs = 0;
    std::size_t units = 0;
    const T* parameters = nullptr;
    /// Of a piecewise-linear layer: where each input's knots start among the parameters, and then where its values do.
    const std::size_t* starts = nullptr;
};

/// The names of some activations, in their order.
template <activation... All>
constexpr std::array<std::string_view, sizeof...(All)> names_of(activation_list<All...> /*list*/) {
    return {All::name...};
}

/// Owns the parameters that steps point to, in T and padded for a vector that is read past their end.
template <machine_float T>
class step_parameters {
public:
    /// Each of these completes a step whose widths and places are set.
    void prepare(step<T>& made, const op::dense& layer) {
        const std::vector<double> zeros(layer.biases.empty() ? layer.units : 0);
        keep(made, step_kind::dense, {layer.weights, layer.biases, zeros});
    }

    void prepare(step<T>& made, const op::rbf& layer) { keep(made, step_kind::rbf, {layer.weights, layer.biases}); }

    void prepare(step<T>& made, const op::piecewise_linear& layer) {
        std::vector<double> knots;
        buffer<std::size_t>& starts = m_starts.emplace_back(layer.knots.size() + 1);
        for (std::size_t i = 0; i < layer.knots.size(); ++i) {
            knots.insert(knots.end(), layer.knots[i].begin(), layer.knots[i].end());
            starts[i + 1] = knots.size();
        }
        made.starts = starts.data();
        keep(made, step_kind::piecewise_linear, {knots, layer.values});
    }

    void prepare(step<T>& made, const op::activation& f) {
        constexpr std::array names = names_of(builtin_activations{});
        made.activation = static_cast<std::size_t>(std::find(names.begin(), names.end(), f.name) - names.begin());
        require(made.activation != names.size(), "the activation ", cited(f.name),
                " is not built in, so only a network of its type can run it");
        keep(made, step_kind::activation, {{&f.gain, 1}, {&f.alpha, 1}});
    }

    void prepare(step<T>& made, const op::affine& map) { keep(made, step_kind::affine, {map.scales, map.offsets}); }

    void prepare(step<T>& made, const op::sum& sum, std::size_t term = 0) {
        keep(made, term == 0 ? step_kind::first_term : step_kind::next_term, {{&sum.weights[term], 1}});
    }

    static void prepare(step<T>& made, const op::softmax& /*softmax*/) { made.kind = step_kind::softmax; }

    [[noreturn]] static void prepare(step<T>& /*made*/, const op::custom_layer& layer) {
        fail("the layer ", cited(layer.name), " is not built in, so only a network of its type can run it");
    }

private:
    /// Gives a step some lists, end to end, as its parameters.
    void keep(step<T>& made, step_kind kind, std::initializer_list<std::span<const double>> lists) {
        std::size_t size = padding;
        for (const std::span<const double> list : lists) {
            size += list.size();
        }
        T* to = m_numbers.emplace_back(size).data();
        made.kind = kind;
        made.parameters = to;
        for (const std::span<const double> list : lists) {
            to = std::transform(list.begin(), list.end(), to, [](double value) { return static_cast<T>(value); });
        }
    }

    std::vector<buffer<T>> m_numbers;
    std::vector<buffer<std::size_t>> m_starts;
};

} // namespace neurite::detail
