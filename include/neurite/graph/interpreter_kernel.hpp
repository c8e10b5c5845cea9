#pragma once

// The steps of a graph on one sample. They are one kernel, since a call would cost more than a small step does.

#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/data/classes.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/interpreter_steps.hpp>
#include <neurite/graph/moments.hpp>
#include <neurite/kernel/dense_sample.hpp>
#include <neurite/kernel/distance.hpp>
#include <neurite/kernel/math.hpp>
#include <neurite/kernel/simd.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <type_traits>

namespace neurite::detail::graphs::inline NEURITE_TARGET {

/// Each step reads and writes whole packs. What lies in the lanes past a value's width is never read as part of one.
template <pack V>
class step_kernel {
    using T = simd::element<V>;
    static constexpr std::size_t lanes = simd::lanes<V>;

public:
    /// Runs the steps in order, on the values in `memory`.
    NEURITE_INLINE static void run(std::span<const step<T>> steps, T* memory) {
        simd::run<V>([=]() NEURITE_LAMBDA {
            for (const step<T>& each : steps) {
                run_one(each, memory + each.from, memory + each.to);
            }
        });
    }

private:
    NEURITE_INLINE static void run_one(const step<T>& s, const T* x, T* y) {
        const T* const w = s.parameters;
        const std::size_t units = s.units;
        if (s.kind == step_kind::dense) { // The common kinds are tested for first, which is quicker than a jump table.
            kernel::dense_sample<V, std::size_t, std::size_t, true>{s.inputs, units}.forward(
                w, x, y, kernel::store_sums<T>{y}, kernel::sample_hints<true, false>{});
        } else if (s.kind == step_kind::activation) {
            activate(builtin_activations{}, s, x, y);
        } else if (s.kind == step_kind::first_term) {
            fill(y, units, [=](std::size_t j) NEURITE_LAMBDA { return V(w[0]) * load(x + j); });
        } else if (s.kind == step_kind::next_term) {
            fill(y, units, [=](std::size_t j) NEURITE_LAMBDA { return simd::fma(V(w[0]), load(x + j), load(y + j)); });
        } else if (s.kind == step_kind::affine) {
            fill(y, units, [=](std::size_t j) NEURITE_LAMBDA {
                return simd::fma(load(w + j), load(x + j), load(w + units + j));
            });
        } else if (s.kind == step_kind::rbf) {
            kernel::scaled_distances<V>(w, s.inputs, units, x, y);
        } else if (s.kind == step_kind::piecewise_linear) {
            interpolate(s, x, y);
        } else {
            simd::run<V>([own = &s, x, y]() NEURITE_LAMBDA { run_uncommon(*own, x, y); });
        }
    }

    /// These are a kernel apart, so that they take no registers from the common steps.
    NEURITE_INLINE static void run_uncommon(const step<T>& s, const T* x, T* y) {
        const T* const w = s.parameters;
        const std::size_t units = s.units;
        if (s.kind == step_kind::at_most) {
            fill(y, units, [=](std::size_t j) NEURITE_LAMBDA { return math::at_most(load(x + j), load(w + j)); });
        } else if (s.kind == step_kind::at_least) {
            fill(y, units, [=](std::size_t j) NEURITE_LAMBDA { return math::at_least(load(x + j), load(w + j)); });
        } else if (s.kind == step_kind::times) {
            fill(y, units, [=](std::size_t j) NEURITE_LAMBDA { return load(x + j) * load(y + j); });
        } else if (s.kind == step_kind::least) {
            fill(y, units, [=](std::size_t j) NEURITE_LAMBDA { return -greater(-load(x + j), -load(y + j)); });
        } else if (s.kind == step_kind::greatest) {
            fill(y, units, [=](std::size_t j) NEURITE_LAMBDA { return greater(load(x + j), load(y + j)); });
        } else {
            simd::store<V>(y + round_up<lanes>(units) - lanes,
                           simd::splat<V>(0)); // No stray subnormals in the last pack.
            run_by_elements(s, x, y);
        }
    }

    /// It is NaN if either is.
    NEURITE_INLINE static V greater(V a, V b) {
        const V half = simd::splat<V>(0.5);
        return math::select<V>(a < b, b, math::select<V>(b < a, a, (a * half) + (b * half)));
    }

    /// The steps that do not go by packs.
    NEURITE_INLINE static void run_by_elements(const step<T>& s, const T* x, T* y) {
        if (s.kind == step_kind::gather) {
            for (std::size_t j = 0; j < s.units; ++j) {
                y[j] = s.indices[j] == step<T>::constant ? s.parameters[j] : x[s.indices[j]];
            }
        } else if (s.kind == step_kind::layer_norm) {
            const moments all = moments_of(std::span{x, s.units}, s.parameters[0]);
            for (std::size_t j = 0; j < s.units; ++j) {
                y[j] = static_cast<T>((x[j] - all.mean) / all.deviation);
            }
        } else {
            std::copy_n(x, s.units, y);
            softmax_in_place(std::span{y, s.units});
        }
    }

    NEURITE_INLINE static V load(const T* from) { return simd::load<V>(from); }

    /// Sets the pack at each j below `size` to `f(j)`.
    template <class F>
    NEURITE_INLINE static void fill(T* y, std::size_t size, F f) {
        std::size_t j = 0;
        NEURITE_ROLLED
        do {
            simd::store<V>(y + j, f(j));
            j += lanes;
        } while (j < size);
    }

    template <activation First, activation... Others>
    NEURITE_INLINE static void activate(activation_list<First, Others...> /*list*/, const step<T>& s, const T* x, T* y,
                                        std::size_t place = 0) {
        if (s.activation == place) {
            const V gain(s.parameters[0]);
            const V alpha(s.parameters[1]);
            fill(y, s.units,
                 [&](std::size_t j) NEURITE_LAMBDA { return value_with<First, V>(gain * load(x + j), alpha); });
        } else if constexpr (sizeof...(Others) > 0) {
            activate(activation_list<Others...>{}, s, x, y, place + 1);
        }
    }

    /// Where an input lies among its knots: the rows of values at the ends of its piece, and the share of the way.
    struct piece {
        const T* start;
        const T* end;
        T share;
    };

    NEURITE_INLINE static piece piece_of(const step<T>& s, std::size_t input, T x) {
        const T* const knots = s.parameters;
        const T* const values = knots + s.indices[s.inputs];
        const std::size_t last = s.indices[input + 1] - 1;
        std::size_t low = s.indices[input];
        if (low == last) {
            return {values + (low * s.units), values + (low * s.units), T{0}};
        }
        for (std::size_t left = last - low; left > 1; left -= left / 2) { // A bisection with no branch to mispredict.
            low += (left / 2) * static_cast<std::size_t>(knots[low + (left / 2)] <= x);
        }
        using N = simd::narrowest<V>;                 // A vector is clamped with no branch either.
        const T length = knots[low + 1] - knots[low]; // Two knots may round to one float.
        std::array<T, simd::lanes<N>> share;
        simd::store<N>(share.data(), math::clamp(N(length > 0 ? (x - knots[low]) / length : T{0}), 0, 1));
        return {values + (low * s.units), values + ((low + 1) * s.units), share[0]};
    }

    /// The pieces of some inputs are found first, so that the searches overlap and the sums stay in registers.
    NEURITE_INLINE static void interpolate(const step<T>& s, const T* x, T* y) {
        constexpr std::size_t most_inputs = 32;
        constexpr std::size_t most_packs = 8;
        std::array<piece, most_inputs> pieces;
        for (std::size_t first = 0; first < s.inputs; first += most_inputs) {
            const std::size_t count = std::min<std::size_t>(most_inputs, s.inputs - first);
            for (std::size_t i = 0; i < count; ++i) {
                pieces[i] = piece_of(s, first + i, x[first + i]);
            }
            for_each_block<most_packs>(groups_of<lanes>(s.units), [&](auto packs, std::size_t block) NEURITE_LAMBDA {
                add_pieces<packs>({pieces.data(), count}, block * lanes, first == 0, y);
            });
        }
    }

    template <std::size_t Packs>
    NEURITE_INLINE static void add_pieces(std::span<const piece> pieces, std::size_t j, bool from_zero, T* y) {
        std::array<V, Packs> sums;
        NEURITE_UNROLL
        for (std::size_t p = 0; p < Packs; ++p) {
            sums[p] = from_zero ? simd::splat<V>(0) : load(y + j + (p * lanes));
        }
        for (const piece& each : pieces) {
            const V share(each.share);
            const V rest = simd::splat<V>(1) - share;
            NEURITE_UNROLL
            for (std::size_t p = 0; p < Packs; ++p) {
                sums[p] = simd::fma(rest, load(each.start + j + (p * lanes)), sums[p]);
                sums[p] = simd::fma(share, load(each.end + j + (p * lanes)), sums[p]);
            }
        }
        NEURITE_UNROLL
        for (std::size_t p = 0; p < Packs; ++p) {
            simd::store<V>(y + j + (p * lanes), sums[p]);
        }
    }
};

} // namespace neurite::detail::graphs::inline NEURITE_TARGET
