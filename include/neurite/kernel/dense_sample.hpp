#pragma once

// A dense layer on one sample, with units across the lanes. Its parameters are the weights, input by input, and then
// any biases.

#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/kernel/weight_form.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <type_traits>

namespace neurite::kernel::inline NEURITE_TARGET {

/// What a layer's forward pass on one sample may count on.
template <bool Padded, bool Learning>
struct sample_hints {
    /// The inputs may be read to the end of their last pack.
    static constexpr bool padded = Padded;
    /// A backward pass may just have stored the parameters.
    static constexpr bool learning = Learning;
};

/// Finishes a pack of sums by storing it.
template <scalar T>
struct store_sums {
    T* z;

    template <pack P>
    NEURITE_INLINE void operator()(std::size_t j, P sums) const {
        simd::store<P>(z + j, sums);
    }
};

template <pack V, extent Inputs, extent Units, bool Biased, weight_form Form = weight_form::as_stored>
struct dense_sample {
    using T = element<V>;

    Inputs inputs;
    Units units;

    [[nodiscard]] static constexpr std::size_t spare_size() { return 0; }

    /// Calls `finish(j, z)` with the sums W x + b of a pack of units from j. The last pack may reach past the units,
    /// and then reads as far past the parameters.
    template <class Finish, class Hints>
    NEURITE_INLINE void forward(const T* w, const T* x, T* /*z*/, Finish finish, Hints /*hints*/) const {
        constexpr bool dynamic_vectors = simd_vector<V> && !detail::fixed_extent<Inputs>;
        if (is_one_product()) {
            T sum = Biased ? w[inputs] : T(0.0);
            if constexpr (Hints::padded && dynamic_vectors) {
                sum = sum + padded_dot<V>(w, x, inputs);
            } else {
                sum = Biased ? short_dot<V>(w, x, inputs) + sum : short_dot<V>(w, x, inputs);
            }
            // A whole pack, if the next step may load one: that load would wait for a narrower store.
            finish(0, std::conditional_t<detail::fixed_extent<Units>, simd::narrowest<V>, V>(sum));
        } else if constexpr (Hints::learning && is_tiny) {
            forward_as_stored(w, x, finish);
        } else if constexpr (dynamic_vectors && !detail::fixed_extent<Units>) {
            if (units <= lanes<V> && inputs < few_inputs) {
                forward_block<V, 1, 2>(w, x, 0, finish);
            } else {
                forward_in<V>(w, x, finish);
            }
        } else {
            forward_in<V>(w, x, finish);
        }
    }

    /// Sets dx = Wᵀ dz if `Propagate`, and then calls `visit(k, gradient, is_weight)` for each pack of parameters, k
    /// being its place. The visit may change the pack, which is not read again.
    template <bool Propagate, class Visit>
    NEURITE_INLINE void backward(const T* w, const T* x, const T* dz, T* dx, T* /*spare*/, Visit visit) const {
        if (is_one_product()) {
            const T slope = dz[0];
            simd::for_each_pack<V>(inputs, [&]<pack P>(std::type_identity<P>, std::size_t i) NEURITE_LAMBDA {
                if constexpr (Propagate) {
                    simd::store<P>(dx + i, simd::load<P>(w + i) * P(slope));
                }
                visit(i, simd::load<P>(x + i) * P(slope), std::true_type{});
            });
        } else {
            simd::for_each_width<V>(
                units, [&]<pack P>(std::type_identity<P>, std::size_t j, auto packs) NEURITE_LAMBDA {
                    // Only the widest packs and the scalars can come more than one at a time.
                    constexpr std::size_t most = std::same_as<P, V> ? simd::registers<V> / 4 : (simd_vector<P> ? 1 : 3);
                    if constexpr (std::same_as<P, V> && detail::may_reach<decltype(packs), most + 1>) {
                        if (packs > most) {
                            backward_rows<Propagate>(w, x, dz, dx, packs, visit);
                            return;
                        }
                    }
                    detail::for_each_block<most>(packs, [&](auto count, std::size_t first) NEURITE_LAMBDA {
                        backward_block<P, count, Propagate>(w, x, dz, dx, j + (first * lanes<P>), visit);
                    });
                });
        }
        if constexpr (Biased) {
            simd::for_each_pack<V>(units, [&]<pack P>(std::type_identity<P>, std::size_t j) NEURITE_LAMBDA {
                visit((inputs * units) + j, simd::load<P>(dz + j), std::false_type{});
            });
        }
    }

private:
    /// Whether the layer is one dot product with its parameters as they are.
    [[nodiscard]] NEURITE_INLINE bool is_one_product() const { return Form == weight_form::as_stored && units == 1; }

    /// Below this, setting up and joining more than two chains of sums costs more than they save.
    static constexpr std::size_t few_inputs = 32;

    static constexpr std::size_t cache_line = 64;
    static constexpr std::size_t first_cache_bytes = 32768;
    /// How many inputs ahead the weights are fetched, where they come from beyond the first cache.
    static constexpr std::size_t fetch_ahead = 8;

    /// Whether the layer is so small that its stores are still on their way when the next sample begins.
    static constexpr bool is_tiny = simd_vector<V> && !detail::may_reach<Inputs, 17> && !detail::may_reach<Units, 16>;

    /// Loads the parameters in just the packs that `backward` stores them in. A load that spans two stores cannot take
    /// their values on the way, and waits until both have reached the cache.
    template <class Finish>
    NEURITE_INLINE void forward_as_stored(const T* w, const T* x, Finish finish) const {
        using N = simd::narrowest<V>;
        constexpr std::size_t chains = 2;
        simd::for_each_width<V>(
            units, [&]<pack P>(std::type_identity<P>, std::size_t first, auto packs) NEURITE_LAMBDA {
                if constexpr (simd_vector<P>) {
                    forward_block<P, packs, chains>(w, x, first, finish);
                } else { // The last few units share one vector's activation.
                    N last = simd::splat<N>(0);
                    forward_block<P, packs, chains>(w, x, first, [&](std::size_t j, T sum) NEURITE_LAMBDA {
                        if (j == first) {
                            last = N(sum);
                        } else {
                            last.data[j - first] = sum;
                        }
                    });
                    finish(first, last);
                }
            });
    }

    /// A layer that half a vector covers takes the narrower one.
    template <pack P, class Finish>
    NEURITE_INLINE void forward_in(const T* w, const T* x, Finish finish) const {
        using half = simd::half<P>;
        if constexpr (simd_vector<half> && !detail::may_reach<Units, lanes<half> + 1>) {
            forward_in<half>(w, x, finish);
        } else {
            const auto packs = detail::groups_of<lanes<P>>(units);
            detail::for_each_block<8>(packs, [&](auto count, std::size_t first) NEURITE_LAMBDA {
                constexpr std::size_t wanted = std::bit_floor(8 / decltype(count)::value);
                constexpr std::size_t chains =
                    detail::may_reach<Inputs, 4 * wanted> ? wanted : (wanted + 3) / 4 + (wanted == 2);
                forward_block<P, count, chains>(w, x, first * lanes<P>, finish);
            });
        }
    }

    /// Few packs of units would wait on their own sums, so the inputs are dealt out among several chains.
    template <pack P, std::size_t Packs, std::size_t Chains, class Finish>
    NEURITE_INLINE void forward_block(const T* w, const T* x, std::size_t j, Finish finish) const {
        std::array<std::array<P, Packs>, Chains> sums;
        const auto add = [&](std::size_t chain, std::size_t i) NEURITE_LAMBDA {
            const P input(x[i]);
            NEURITE_UNROLL
            for (std::size_t p = 0; p < Packs; ++p) {
                const P weights = weight_from<Form>(simd::load<P>(w + (i * units) + j + (p * lanes<P>)));
                sums[chain][p] = simd::fma(input, weights, sums[chain][p]);
            }
        };
        NEURITE_UNROLL
        for (std::size_t k = 0; k < Chains * Packs; ++k) {
            const bool bias = Biased && k < Packs;
            sums[k / Packs][k % Packs] =
                bias ? simd::load<P>(w + (inputs * units) + j + (k * lanes<P>)) : simd::splat<P>(0);
        }
        const std::size_t dealt = inputs / Chains * Chains;
        std::size_t i = 0;
        if constexpr (Packs == 8 && simd_vector<P> && sizeof(P) < cache_line) {
            // A block reads a part of each row of weights, and the processor does not see a stream in that.
            const bool fetch =
                units > Packs * lanes<P> && inputs > fetch_ahead && inputs * units * sizeof(T) >= first_cache_bytes;
            NEURITE_UNROLL_BY(2)
            for (const std::size_t end = fetch ? inputs - fetch_ahead : 0; i < end; ++i) {
                NEURITE_UNROLL
                for (std::size_t k = 0; k < Packs * lanes<P>; k += cache_line / sizeof(T)) {
                    NEURITE_PREFETCH(w + ((i + fetch_ahead) * units) + j + k);
                }
                add(0, i);
            }
        }
        const auto deal = [&]() NEURITE_LAMBDA {
            NEURITE_UNROLL
            for (std::size_t chain = 0; chain < Chains; ++chain) {
                add(chain, i + chain);
            }
        };
        // A whole block is not unrolled: its weights may lie beyond the first cache, and then arrive a third slower.
        if constexpr (detail::fixed_extent<Inputs> && Packs < 8) { // NOLINT(bugprone-branch-clone): the pragmas differ
            NEURITE_UNROLL_BY(4)
            for (; i < dealt; i += Chains) {
                deal();
            }
        } else {
            NEURITE_ROLLED
            for (; i < dealt; i += Chains) {
                deal();
            }
        }
        if constexpr (Chains > 1) {
            for (std::size_t k = dealt; k < inputs; ++k) {
                add(0, k);
            }
        }
        NEURITE_UNROLL
        for (std::size_t p = 0; p < Packs; ++p) {
            NEURITE_UNROLL
            for (std::size_t k = Chains - 1; k > 0; --k) { // A tree: chain k joins the chain of its lower bits.
                const std::size_t parent = k - std::bit_floor(k);
                sums[parent][p] = sums[parent][p] + sums[k][p];
            }
            finish(j + (p * lanes<P>), sums[0][p]);
        }
    }

    /// Calls `f(i)` for each i from end - 1 down to first. Dynamic widths have a loop for each size of block and each
    /// holds the whole update rule, so unrolling them all would take many seconds to compile.
    template <class F>
    NEURITE_INLINE static void count_down(std::size_t end, std::size_t first, F f) {
        if constexpr (detail::fixed_extent<Inputs>) { // NOLINT(bugprone-branch-clone): the pragmas differ
            NEURITE_UNROLL_BY(8)
            for (std::size_t i = end; i > first; --i) {
                f(i - 1);
            }
        } else {
            NEURITE_ROLLED
            for (std::size_t i = end; i > first; --i) {
                f(i - 1);
            }
        }
    }

    /// The weights of the first packs of units, where their slopes are too many for the registers. It takes whole rows,
    /// so that the weights and whatever the visit keeps beside them are read as streams.
    template <bool Propagate, extent Packs, class Visit>
    NEURITE_INLINE void backward_rows(const T* w, const T* x, const T* dz, T* dx, Packs packs, Visit visit) const {
        NEURITE_ROLLED
        for (std::size_t end = inputs; end > 0; --end) {
            const std::size_t i = end - 1;
            const V input(x[i]);
            V sum = simd::splat<V>(0);
            NEURITE_UNROLL_BY(4)
            for (std::size_t left = packs; left > 0; --left) {
                const std::size_t j = (left - 1) * lanes<V>;
                const V slope = simd::load<V>(dz + j);
                const V stored = simd::load<V>(w + (i * units) + j);
                sum = simd::fma(weight_from<Form>(stored), slope, sum);
                visit((i * units) + j, by_stored<Form, V>(stored, input * slope), std::true_type{});
            }
            if constexpr (Propagate) {
                dx[i] = simd::sum(sum);
            }
        }
    }

    /// The weights of some packs of units from j. It goes from the last input to the first, and so begins with what the
    /// forward pass left in the cache and ends with what the next will want.
    template <pack P, std::size_t Packs, bool Propagate, class Visit>
    NEURITE_INLINE void backward_block(const T* w, const T* x, const T* dz, T* dx, std::size_t j, Visit visit) const {
        std::array<P, Packs> slopes;
        NEURITE_UNROLL
        for (std::size_t p = 0; p < Packs; ++p) {
            slopes[p] = simd::load<P>(dz + j + (p * lanes<P>));
        }
        const auto one_input = [&](std::size_t i) NEURITE_LAMBDA {
            const P input(x[i]);
            P sum = simd::splat<P>(0);
            NEURITE_UNROLL
            for (std::size_t left = Packs; left > 0; --left) {
                const std::size_t p = left - 1;
                const std::size_t k = (i * units) + j + (p * lanes<P>);
                const P stored = simd::load<P>(w + k);
                const P weights = weight_from<Form>(stored);
                sum = left == Packs ? weights * slopes[p] : simd::fma(weights, slopes[p], sum);
                visit(k, by_stored<Form, P>(stored, input * slopes[p]), std::true_type{});
            }
            return sum;
        };
        const std::size_t count = inputs;
        const std::size_t grouped = Propagate ? count / lanes<P> * lanes<P> : 0;
        count_down(count, grouped, [&](std::size_t i) NEURITE_LAMBDA {
            const P sum = one_input(i);
            if constexpr (Propagate) {
                dx[i] = j == 0 ? simd::sum(sum) : dx[i] + simd::sum(sum);
            }
        });
        NEURITE_ROLLED
        for (std::size_t end = grouped; end > 0; end -= lanes<P>) {
            const std::size_t first = end - lanes<P>;
            simd::square<P> sums;
            if constexpr (detail::fixed_extent<Inputs>) {
                NEURITE_UNROLL_BY(4)
                for (std::size_t k = lanes<P>; k > 0; --k) {
                    sums[k - 1] = one_input(first + k - 1);
                }
            } else {
                count_down(lanes<P>, 0, [&](std::size_t k) NEURITE_LAMBDA { sums[k] = one_input(first + k); });
            }
            const P total = simd::sum_each<P>(sums);
            simd::store<P>(dx + first, j == 0 ? total : total + simd::load<P>(dx + first));
        }
    }
};

} // namespace neurite::kernel::inline NEURITE_TARGET
