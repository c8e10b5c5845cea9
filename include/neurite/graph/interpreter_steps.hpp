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
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <limits>
#include <span>
#include <vector>

namespace neurite::detail::graphs {

/// Those from `next_term` to `times` combine what they read with what the step before them wrote.
enum class step_kind : unsigned char {
    dense,
    activation,
    first_term,
    next_term,
    least,
    greatest,
    times,
    affine,
    rbf,
    piecewise_linear,
    softmax,
    at_most,
    at_least,
    gather,
    layer_norm,
};

/// An operation, or its work on one of the values that it reads. Every value has a place in one array, where it is
/// padded to whole vectors.
template <machine_float T>
struct step {
    /// Among a gather's `indices`, it stands for the parameter at that place.
    static constexpr std::size_t constant = (std::numeric_limits<std::size_t>::max)();

    step_kind kind = step_kind::dense;
    /// Which of `builtin_activations` it applies, counting from 0.
    std::size_t activation = 0;
    std::size_t from = 0;
    std::size_t to = 0;
    std::size_t inputs = 0;
    std::size_t units = 0;
    const T* parameters = nullptr;
    /// Of a piecewise-linear layer: where each input's knots start among the parameters, and then where its values do.
    /// Of a gather, which reads from 0: the place of each element.
    const std::size_t* indices = nullptr;
};

/// Steps, with the parameters that they point to: in T, and padded for a vector that is read past their end.
template <machine_float T>
struct step_list {
    std::vector<step<T>> steps;
    std::vector<buffer<T>> numbers;
    std::vector<buffer<std::size_t>> indices;
};

/// Appends the steps of one operation.
template <machine_float T>
struct step_writer {
    step_list<T>& list;
    const std::vector<std::size_t>& widths;
    const std::vector<std::size_t>& places;
    const std::vector<std::size_t>& from;
    /// The value that it makes.
    std::size_t made;

    void operator()(const op::dense& layer) const {
        const std::vector<double> zeros(layer.biases.empty() ? layer.units : 0);
        add(step_kind::dense, from[0], {layer.weights, layer.biases, zeros});
    }

    void operator()(const op::rbf& layer) const { add(step_kind::rbf, from[0], {layer.weights, layer.biases}); }

    void operator()(const op::piecewise_linear& layer) const {
        std::vector<double> knots;
        buffer<std::size_t>& starts = list.indices.emplace_back(layer.knots.size() + 1);
        for (std::size_t i = 0; i < layer.knots.size(); ++i) {
            knots.insert(knots.end(), layer.knots[i].begin(), layer.knots[i].end());
            starts[i + 1] = knots.size();
        }
        add(step_kind::piecewise_linear, from[0], {knots, layer.values}).indices = starts.data();
    }

    void operator()(const op::activation& f) const {
        const activation_description* const known = builtin(f);
        require(known != nullptr, "the activation ", cited(f.name),
                " is not built in, so only a network of its type can run it");
        add(step_kind::activation, from[0], {{&f.gain, 1}, {&f.alpha, 1}}).activation =
            static_cast<std::size_t>(known - activation_descriptions.data());
    }

    void operator()(const op::affine& map) const { add(step_kind::affine, from[0], {map.scales, map.offsets}); }

    void operator()(const op::sum& sum) const {
        for (std::size_t k = 0; k < from.size(); ++k) {
            add(k == 0 ? step_kind::first_term : step_kind::next_term, from[k], {{&sum.weights[k], 1}});
        }
    }

    void operator()(const op::softmax& /*softmax*/) const { add(step_kind::softmax, from[0]); }

    template <extreme_operation Kind>
    void operator()(const Kind& extreme) const {
        constexpr bool is_minimum = std::same_as<Kind, op::minimum>;
        if (extreme.limits.empty()) {
            copy_first();
        } else {
            add(is_minimum ? step_kind::at_most : step_kind::at_least, from[0], {extreme.limits});
        }
        for (std::size_t k = 1; k < from.size(); ++k) {
            add(is_minimum ? step_kind::least : step_kind::greatest, from[k]);
        }
    }

    void operator()(const op::product& /*product*/) const {
        copy_first();
        add(step_kind::times, from[1]);
    }

    void operator()(const op::gather& picks) const {
        buffer<std::size_t>& sources = list.indices.emplace_back(picks.sources.size());
        std::vector<double> constants;
        for (const auto [source, place] : elements_of(picks, from, widths)) {
            sources[constants.size()] = source < from.size() ? places[from[source]] + place : step<T>::constant;
            constants.push_back(source < from.size() ? 0 : picks.constants[place]);
        }
        add(step_kind::gather, 0, {constants}).indices = sources.data();
    }

    void operator()(const op::layer_norm& norm) const { add(step_kind::layer_norm, from[0], {{&norm.epsilon, 1}}); }

    [[noreturn]] void operator()(const op::custom_layer& layer) const {
        fail("the layer ", cited(layer.name), " is not built in, so only a network of its type can run it");
    }

    void copy_first() const {
        const double one = 1;
        add(step_kind::first_term, from[0], {{&one, 1}});
    }

    /// Appends a step on a value, whose parameters are some lists, end to end.
    step<T>& add(step_kind kind, std::size_t value, // NOLINT(modernize-use-nodiscard): most steps need no more
                 std::initializer_list<std::span<const double>> parameters = {}) const {
        std::size_t size = padding;
        for (const std::span<const double> each : parameters) {
            size += each.size();
        }
        T* to = list.numbers.emplace_back(size).data();
        list.steps.push_back({kind, 0, places[value], places[made], widths[value], widths[made], to});
        for (const std::span<const double> each : parameters) {
            to = std::transform(each.begin(), each.end(), to, [](double x) { return static_cast<T>(x); });
        }
        return list.steps.back();
    }
};

} // namespace neurite::detail::graphs
