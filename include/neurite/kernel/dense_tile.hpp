#pragma once

// A dense layer on a tile. Its parameters are the weights, input by input, and then any biases.

#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/kernel/product.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/kernel/weight_form.hpp>

#include <algorithm>
#include <cstddef>

namespace neurite::kernel::inline NEURITE_TARGET {

template <pack V, extent Inputs, extent Units, bool Biased, weight_form Form = weight_form::as_stored>
struct dense_tile {
    using T = element<V>;
    static constexpr fixed<tile_rows / lanes<V>> packs{};

    Inputs inputs;
    Units units;

    /// z = W x + b.
    void forward(const T* w, const T* x, T* z) const {
        simd::run<V>([](dense_tile layer, auto... arrays) NEURITE_LAMBDA { layer.forward_kernel(arrays...); }, *this, w,
                     x, z);
    }

    /// Whether `forward_from_rows` is the quicker way. It needs whole blocks of units to fill the registers.
    static constexpr bool prefers_rows = [] {
        if constexpr (simd_vector<V> && Form == weight_form::as_stored && detail::fixed_extent<Inputs> &&
                      detail::fixed_extent<Units>) {
            return Inputs::value >= 64 && Units::value % (block_packs<V> * lanes<V>) == 0;
        } else {
            return false;
        }
    }();

    /// The same sums, to the bit, from 64 rows as they lie. The inputs then arrive from memory during the product,
    /// which a transposition would have to wait for. `spare` holds a padded tile of the units.
    void forward_from_rows(const T* w, const T* rows, T* z, T* spare) const {
        simd::run<V>([](dense_tile layer, auto... arrays) NEURITE_LAMBDA { layer.rows_kernel(arrays...); }, *this, w,
                     rows, spare);
        rows_to_tile<V>(spare, units, units, z);
    }

    /// dx = slopes ∘ Wᵀ dz, where dx may be the slopes' own tile.
    void backward(const T* w, const T* /*x*/, const T* dz, const T* slopes, T* dx, T* /*spare*/) const {
        simd::run<V>([](dense_tile layer, auto... arrays) NEURITE_LAMBDA { layer.backward_kernel(arrays...); }, *this,
                     w, dz, slopes, dx);
    }

    /// The elements of the running sums that `accumulate` adds to.
    [[nodiscard]] std::size_t sums_size() const { return weight_sums() + (units * lanes<V>); }

    /// The elements of the `spare` array.
    [[nodiscard]] std::size_t spare_size() const { return units_across() ? padded_units() * tile_rows : 0; }

    /// Adds the tile's gradient by the parameters to the running sums.
    void accumulate(const T* /*w*/, const T* x, const T* dz, T* sums, T* spare) const {
        simd::run<V>([](dense_tile layer, auto... arrays) NEURITE_LAMBDA { layer.accumulate_kernel(arrays...); }, *this,
                     x, dz, sums, spare);
    }

    /// Turns the running sums into the gradient, in the parameters' order.
    void total([[maybe_unused]] const T* w, const T* sums, T* gradient) const {
        if (units_across()) {
            NEURITE_ROLLED
            for (std::size_t i = 0, end = inputs; i < end; ++i) {
                std::copy_n(sums + (i * padded_units()), std::size_t{units}, gradient + (i * units));
            }
        } else {
            add_up_lanes<V>(sums, inputs * units, gradient);
        }
        if constexpr (Form != weight_form::as_stored) {
            std::transform(w, w + (inputs * units), gradient, gradient,
                           [](T stored, T by_weight) { return by_stored<Form>(stored, by_weight); });
        }
        add_up_lanes<V>(sums + weight_sums(), Biased ? std::size_t{units} : 0, gradient + (inputs * units));
    }

    /// Each row's own gradient by the parameters, as a tile with a column for each parameter.
    void row_gradients(const T* w, const T* x, const T* dz, T* gradients, T* /*spare*/) const {
        simd::run<V>([=, *this]() NEURITE_LAMBDA {
            T* column = gradients;
            NEURITE_ROLLED
            for (std::size_t i = 0, end = inputs; i < end; ++i) {
                NEURITE_ROLLED
                for (std::size_t j = 0, last = units; j < last; ++j, column += tile_rows) {
                    const V stored(w[(i * units) + j]);
                    NEURITE_UNROLL
                    for (std::size_t row = 0; row < tile_rows; row += lanes<V>) {
                        const V product =
                            simd::load<V>(x + (i * tile_rows) + row) * simd::load<V>(dz + (j * tile_rows) + row);
                        simd::store<V>(column + row, by_stored<Form>(stored, product));
                    }
                }
            }
            std::copy_n(dz, Biased ? units * tile_rows : 0, column);
        });
    }

private:
    /// A layer of many inputs takes them so many at a time, whose part of the tile then stays in the first cache.
    static constexpr std::size_t inputs_in_cache = 64;
    /// With fewer, a transposition of the deltas does not pay.
    static constexpr std::size_t least_inputs_across = 16;

    /// Calls `f(first, count)` for each run of the inputs that is summed apart. Short sums, added up, also round less
    /// than one long one.
    template <class F>
    NEURITE_INLINE void for_each_run_of_inputs(F f) const {
        if constexpr (detail::may_reach<Inputs, (2 * inputs_in_cache) + 1>) {
            const std::size_t all = inputs;
            const std::size_t step = all > 2 * inputs_in_cache ? inputs_in_cache : all;
            NEURITE_ROLLED
            for (std::size_t first = 0; first < all; first += step) {
                f(first, std::min<std::size_t>(step, all - first));
            }
        } else {
            f(0, inputs);
        }
    }

    NEURITE_INLINE static void finish_run(std::size_t first, V sum, T* to) {
        simd::store<V>(to, first > 0 ? V(sum + simd::load<V>(to)) : sum);
    }

    NEURITE_INLINE void forward_kernel(const T* w, const T* x, T* z) const {
        const T* const biases = w + (inputs * units);
        for_each_run_of_inputs([&](std::size_t first, auto count) NEURITE_LAMBDA {
            multiply<V>(
                strided<T, fixed<1>, Units, Form>{w + (first * units), {}, units}, as_matrix(x + (first * tile_rows)),
                units, count, packs,
                [=](std::size_t j, std::size_t)
                    NEURITE_LAMBDA { return Biased && first == 0 ? V(biases[j]) : simd::splat<V>(0); },
                [=](std::size_t j, std::size_t row, V sum)
                    NEURITE_LAMBDA { finish_run(first, sum, z + (j * tile_rows) + row); });
        });
    }

    NEURITE_INLINE void rows_kernel(const T* w, const T* rows, T* sums) const {
        const T* const biases = w + (inputs * units);
        detail::for_each_block<2 * block_rows<V>>(fixed<tile_rows>{}, [&](auto height, std::size_t top) NEURITE_LAMBDA {
            for_each_run_of_inputs([&](std::size_t first, auto count) NEURITE_LAMBDA {
                multiply<V>(
                    strided{rows + (top * inputs) + first, inputs, fixed<1>{}},
                    strided{w + (first * units), units, fixed<1>{}}, height, count, detail::quotient<lanes<V>>(units),
                    [&]([[maybe_unused]] std::size_t row, std::size_t j) NEURITE_LAMBDA {
                        // The next group's inputs are fetched a little at a time.
                        NEURITE_PREFETCH(rows + ((top + height + row) * inputs) + first + (j * count / units));
                        return Biased && first == 0 ? simd::load<V>(biases + j) : simd::splat<V>(0);
                    },
                    [&](std::size_t row, std::size_t j, V sum)
                        NEURITE_LAMBDA { finish_run(first, sum, sums + ((top + row) * units) + j); });
            });
        });
    }

    NEURITE_INLINE void backward_kernel(const T* w, const T* dz, const T* slopes, T* dx) const {
        multiply<V>(
            strided<T, Units, fixed<1>, Form>{w, units, {}}, as_matrix(dz), inputs, units, packs,
            [](std::size_t, std::size_t) NEURITE_LAMBDA { return simd::splat<V>(0); },
            [=](std::size_t i, std::size_t row, V sum) NEURITE_LAMBDA {
                const std::size_t at = (i * tile_rows) + row;
                simd::store<V>(dx + at, sum * simd::load<V>(slopes + at));
            });
    }

    NEURITE_INLINE void accumulate_kernel(const T* x, const T* dz, T* sums, T* spare) const {
        if (!units_across()) {
            add_lane_products<V>(x, inputs, dz, units, sums);
        } else if constexpr (detail::may_reach<Inputs, least_inputs_across>) { // Otherwise it need not be compiled.
            const auto stride = padded_units();
            tile_to_rows<V>(dz, units, stride, spare);
            multiply<V>(
                as_matrix(x), strided{spare, stride, fixed<1>{}}, inputs, fixed<tile_rows>{},
                detail::groups_of<lanes<V>>(units),
                [=](std::size_t i, std::size_t j) NEURITE_LAMBDA { return simd::load<V>(sums + (i * stride) + j); },
                [=](std::size_t i, std::size_t j, V sum) NEURITE_LAMBDA { simd::store(sums + (i * stride) + j, sum); });
        }
        if constexpr (Biased) {
            T* const bias_sums = sums + weight_sums();
            NEURITE_ROLLED
            for (std::size_t j = 0, end = units; j < end; ++j) {
                T* const place = bias_sums + (j * lanes<V>);
                simd::store<V>(place, simd::load<V>(place) + column_sum<V>(dz + (j * tile_rows)));
            }
        }
    }

    /// A wide layer sums its weights' gradient with units across the lanes, which costs a transposition of dz. A narrow
    /// one would waste lanes so, and keeps a pack of sums for each weight instead.
    [[nodiscard]] constexpr bool units_across() const { return inputs >= least_inputs_across && 2 * units > lanes<V>; }
    [[nodiscard]] constexpr auto padded_units() const { return detail::round_up<lanes<V>>(units); }
    [[nodiscard]] constexpr std::size_t weight_sums() const {
        return inputs * (units_across() ? padded_units() : units * lanes<V>);
    }
};

} // namespace neurite::kernel::inline NEURITE_TARGET
