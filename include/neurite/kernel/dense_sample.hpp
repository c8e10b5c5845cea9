#pragma once

// A dense layer on one sample, with units across the lanes. Its parameters are the weights, input by input, and then
// any biases.

#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/kernel/vector.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <type_traits>

namespace neurite::kernel {
inline namespace NEURITE_TARGET {

template <pack V, extent Inputs, extent Units, bool Biased>
struct dense_sample {
    using T = element<V>;

    Inputs inputs;
    Units units;

    [[nodiscard]] static constexpr std::size_t spare_size() { return 0; }

    /// Calls `finish(j, z)` with the sums W x + b of a pack of units from j. The last pack may reach past the units,
    /// and then reads as far past the parameters.
    template <class Finish>
    NEURITE_INLINE void forward(const T* w, const T* x, T* /*z*/, Finish finish) const {
        if (units == 1) {
            const T sum = short_dot<V>(w, x, inputs);
            finish(0, simd::narrowest<V>(Biased ? sum + w[inputs] : sum));
        } else {
            forward_in<V>(w, x, finish);
        }
    }

    /// Sets dx = Wᵀ dz if `Propagate`, and then calls `visit(k, gradient, is_weight)` for each pack of parameters, k
    /// being its place. The visit may change the pack, which is not read again.
    template <bool Propagate, class Visit>
    NEURITE_INLINE void backward(const T* w, const T* x, const T* dz, T* dx, T* /*spare*/, Visit visit) const {
        if (units == 1) {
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
    /// A layer that half a vector covers takes the narrower one.
    template <pack P, class Finish>
    NEURITE_INLINE void forward_in(const T* w, const T* x, Finish finish) const {
        using half = simd::half<P>;
        if constexpr (simd_vector<half> && !detail::may_reach<Units, lanes<half> + 1>) {
            forward_in<half>(w, x, finish);
        } else {
            const auto packs = detail::groups_of<lanes<P>>(units);
            detail::for_each_block<8>(packs, [&](auto count, std::size_t first) NEURITE_LAMBDA {
                forward_block<P, count>(w, x, first * lanes<P>, finish);
            });
        }
    }

    /// Few packs of units would wait on their own sums, so the inputs are dealt out among several chains.
    template <pack P, std::size_t Packs, class Finish>
    NEURITE_INLINE void forward_block(const T* w, const T* x, std::size_t j, Finish finish) const {
        constexpr std::size_t wanted = std::bit_floor(8 / Packs);
        constexpr std::size_t chains =
            detail::may_reach<Inputs, 4 * wanted> ? wanted : (wanted + 3) / 4 + (wanted == 2);
        std::array<std::array<P, Packs>, chains> sums;
        const auto add = [&](std::size_t chain, std::size_t i) NEURITE_LAMBDA {
            const P input(x[i]);
            NEURITE_UNROLL
            for (std::size_t p = 0; p < Packs; ++p) {
                sums[chain][p] = simd::fma(input, simd::load<P>(w + (i * units) + j + (p * lanes<P>)), sums[chain][p]);
            }
        };
        NEURITE_UNROLL
        for (std::size_t k = 0; k < chains * Packs; ++k) {
            const bool bias = Biased && k < Packs;
            sums[k / Packs][k % Packs] =
                bias ? simd::load<P>(w + (inputs * units) + j + (k * lanes<P>)) : simd::splat<P>(0);
        }
        const std::size_t dealt = inputs / chains * chains;
        NEURITE_UNROLL_BY(4)
        for (std::size_t i = 0; i < dealt; i += chains) {
            NEURITE_UNROLL
            for (std::size_t chain = 0; chain < chains; ++chain) {
                add(chain, i + chain);
            }
        }
        for (std::size_t i = dealt; i < inputs; ++i) {
            add(0, i);
        }
        NEURITE_UNROLL
        for (std::size_t p = 0; p < Packs; ++p) {
            NEURITE_UNROLL
            for (std::size_t k = chains - 1; k > 0; --k) { // A tree: chain k joins the chain of its lower bits.
                const std::size_t parent = k - std::bit_floor(k);
                sums[parent][p] = sums[parent][p] + sums[k][p];
            }
            finish(j + (p * lanes<P>), sums[0][p]);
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
                sum =
                    left == Packs ? simd::load<P>(w + k) * slopes[p] : simd::fma(simd::load<P>(w + k), slopes[p], sum);
                visit(k, input * slopes[p], std::true_type{});
            }
            return sum;
        };
        const std::size_t count = inputs;
        const std::size_t grouped = Propagate ? count / lanes<P> * lanes<P> : 0;
        NEURITE_UNROLL_BY(8)
        for (std::size_t i = count; i > grouped; --i) {
            const P sum = one_input(i - 1);
            if constexpr (Propagate) {
                dx[i - 1] = j == 0 ? simd::sum(sum) : dx[i - 1] + simd::sum(sum);
            }
        }
        NEURITE_ROLLED
        for (std::size_t end = grouped; end > 0; end -= lanes<P>) {
            const std::size_t first = end - lanes<P>;
            simd::square<P> sums;
            NEURITE_UNROLL_BY(4)
            for (std::size_t k = lanes<P>; k > 0; --k) {
                sums[k - 1] = one_input(first + k - 1);
            }
            const P total = simd::sum_each<P>(sums);
            simd::store<P>(dx + first, j == 0 ? total : total + simd::load<P>(dx + first));
        }
    }
};

} // namespace NEURITE_TARGET
} // namespace neurite::kernel
