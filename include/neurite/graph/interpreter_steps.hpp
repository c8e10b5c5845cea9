#pragma once

// The operations of a graph on the kernels. Each runs on one sample, or on a tile of them.

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/data/classes.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/operations.hpp>
#include <neurite/kernel/dense_sample.hpp>
#include <neurite/kernel/dense_tile.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/network/rbf.hpp>

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <vector>

namespace neurite::detail {

/// An operation that is ready to run. Every value has a place in one array, and is padded to whole vectors. In a tile,
/// places and widths are `tile_rows` times as large.
template <machine_float T>
struct step {
    /// Runs it on one sample. It may write to the end of its result's padding.
    void (*on_sample)(const step&, const T* x, T* y) = nullptr;
    /// Runs it on a tile. If there is none, `on_sample` takes each of the tile's rows.
    void (*on_tile)(const step&, const T* x, T* y) = nullptr;
    std::size_t from = 0;
    std::size_t to = 0;
    std::size_t inputs = 0;
    std::size_t units = 0;
    buffer<T> parameters{};
    /// Of a piecewise-linear layer: where each input's knots start among the parameters, and then where its values do.
    std::vector<std::size_t> starts{};
};

/// Some lists end to end in T, and then zeros for a vector that is read past their end.
template <machine_float T>
buffer<T> packed(std::initializer_list<std::span<const double>> lists) {
    std::size_t size = padding;
    for (const std::span<const double> list : lists) {
        size += list.size();
    }
    buffer<T> all{size};
    T* to = all.data();
    for (const std::span<const double> list : lists) {
        to = std::transform(list.begin(), list.end(), to, [](double value) { return static_cast<T>(value); });
    }
    return all;
}

/// Gives a step, whose widths and places are set, the kernels and the parameters of an operation.
template <machine_float T>
struct step_maker {
    using V = simd::widest<T>;
    static constexpr std::size_t rows = kernel::tile_rows;

    step<T>& made;

    void operator()(const op::dense& layer) const {
        const std::vector<double> zeros(layer.biases.empty() ? layer.units : 0);
        made.parameters = packed<T>({layer.weights, layer.biases, zeros});
        made.on_sample = [](const step<T>& s, const T* x, T* y) {
            kernel::dense_sample<V, std::size_t, std::size_t, true>{s.inputs, s.units}.forward(
                s.parameters.data(), x, y,
                [=]<pack P>(std::size_t j, P z) NEURITE_LAMBDA { simd::store<P>(y + j, z); });
        };
        made.on_tile = [](const step<T>& s, const T* x, T* y) {
            kernel::dense_tile<V, std::size_t, std::size_t, true>{s.inputs, s.units}.forward(s.parameters.data(), x, y);
        };
    }

    void operator()(const op::rbf& layer) const {
        made.parameters = packed<T>({layer.weights, layer.biases});
        made.on_sample = [](const step<T>& s, const T* x, T* y) {
            rbf<dynamic>::forward_one<V>(s.parameters.data(), x, s.inputs, s.units, y);
        };
    }

    void operator()(const op::piecewise_linear& layer) const {
        std::vector<double> knots;
        for (const std::vector<double>& each : layer.knots) {
            made.starts.push_back(knots.size());
            knots.insert(knots.end(), each.begin(), each.end());
        }
        made.starts.push_back(knots.size());
        made.parameters = packed<T>({knots, layer.values});
        made.on_sample = interpolate;
    }

    void operator()(const op::activation& f) const {
        const std::vector settings{f.gain, f.alpha};
        made.parameters = packed<T>({settings});
        const bool known = with_activation(f.name, [&]<activation A>(A /*type*/) {
            made.on_sample = [](const step<T>& s, const T* x, T* y) { activate<A>(s, x, y, s.units); };
            made.on_tile = [](const step<T>& s, const T* x, T* y) { activate<A>(s, x, y, s.units * rows); };
        });
        require(known, "the activation ", cited(f.name), " is not built in, so only a network of its type can run it");
    }

    void operator()(const op::affine& map) const {
        made.parameters = packed<T>({map.scales, map.offsets});
        made.on_sample = map_affinely<1>;
        made.on_tile = map_affinely<rows>;
    }

    /// One term of a sum: the first sets the result, and the others add to it.
    void add_term(double weight, bool first) const {
        made.parameters = packed<T>({{&weight, 1}});
        made.on_sample = first ? weigh<1, false> : weigh<1, true>;
        made.on_tile = first ? weigh<rows, false> : weigh<rows, true>;
    }

    void operator()(const op::sum& sum) const { add_term(sum.weights.front(), true); }

    void operator()(const op::softmax& /*softmax*/) const {
        made.on_sample = [](const step<T>& s, const T* x, T* y) {
            std::copy_n(x, s.units, y);
            softmax_in_place(std::span{y, s.units});
        };
    }

    [[noreturn]] void operator()(const op::custom_layer& layer) const {
        fail("the layer ", cited(layer.name), " is not built in, so only a network of its type can run it");
    }

private:
    template <activation A>
    NEURITE_KERNEL static void activate(const step<T>& s, const T* x, T* y, std::size_t size) {
        const V gain(s.parameters[0]);
        const V alpha(s.parameters[1]);
        NEURITE_ROLLED
        for (std::size_t k = 0; k < size; k += simd::lanes<V>) {
            simd::store<V>(y + k, value_with<A, V>(gain * simd::load<V>(x + k), alpha));
        }
    }

    template <std::size_t Rows>
    static void map_affinely(const step<T>& s, const T* x, T* y) {
        for (std::size_t i = 0; i < s.units; ++i) {
            for (std::size_t k = i * Rows; k < (i + 1) * Rows; ++k) {
                y[k] = (s.parameters[i] * x[k]) + s.parameters[s.units + i];
            }
        }
    }

    template <std::size_t Rows, bool Add>
    static void weigh(const step<T>& s, const T* x, T* y) {
        const V weight(s.parameters[0]);
        for (std::size_t k = 0; k < s.units * Rows; k += simd::lanes<V>) {
            simd::store<V>(y + k, simd::fma<V>(weight, simd::load<V>(x + k), Add ? simd::load<V>(y + k) : V(T{0})));
        }
    }

    /// Each input reads only the two rows of values at the ends of its piece.
    static void interpolate(const step<T>& s, const T* x, T* y) {
        const T* const knots = s.parameters.data();
        const T* const values = knots + s.starts.back();
        std::fill_n(y, round_up<padding>(s.units), T{0});
        for (std::size_t i = 0; i < s.inputs; ++i) {
            const std::size_t last = s.starts[i + 1] - 1;
            std::size_t low = s.starts[i];
            for (std::size_t k = low + 1; k < last; ++k) {
                low += knots[k] <= x[i] ? 1U : 0U;
            }
            const std::size_t high = std::min<std::size_t>(low + 1, last);
            const T length = knots[high] - knots[low];
            const V share(length > 0 ? std::clamp((x[i] - knots[low]) / length, T{0}, T{1}) : T{0});
            for (std::size_t j = 0; j < s.units; j += simd::lanes<V>) {
                const V start = simd::load<V>(values + (low * s.units) + j);
                const V end = simd::load<V>(values + (high * s.units) + j);
                simd::store<V>(y + j, simd::fma<V>(share, end - start, start + simd::load<V>(y + j)));
            }
        }
    }
};

} // namespace neurite::detail
