#pragma once

// A layer's sums on every channel, and the gradient back through them.

#include <neurite/base/compiler.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/equations/channels.hpp>
#include <neurite/kernel/dense_tile.hpp>
#include <neurite/kernel/dual.hpp>
#include <neurite/kernel/product.hpp>
#include <neurite/kernel/simd.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/kernel/weight_form.hpp>
#include <neurite/network/dense.hpp>
#include <neurite/network/formula_kernels.hpp>
#include <neurite/network/layer.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <type_traits>

namespace neurite::detail::inline NEURITE_TARGET {

/// What a layer's kernels may use as they like.
template <scalar T>
struct taylor_spare {
    std::byte* memory;
    /// A tile of ones, as wide as any level.
    const T* ones;
};

/// A layer of weighted sums is linear, so each derivative goes through it as the values do, but for the biases.
template <layer Layer, pack V, extent Inputs, extent Units>
class dense_taylor {
    using T = simd::element<V>;
    static constexpr std::size_t rows = kernel::tile_rows;

public:
    dense_taylor(Inputs inputs, Units units) : m_values{inputs, units}, m_derivatives{inputs, units} {}

    [[nodiscard]] std::size_t sums_size() const { return m_values.sums_size(); }
    [[nodiscard]] std::size_t spare_bytes() const { return m_values.spare_size() * sizeof(T); }
    void total(const T* w, const T* sums, T* gradient) const { m_values.total(w, sums, gradient); }

    void forward(const channel_set& channels, const T* w, channel_tiles<T> x, channel_tiles<T> z,
                 taylor_spare<T> /*spare*/) const {
        m_values.forward(w, x.at(0), z.at(0));
        for (std::size_t c = 1; c < channels.size(); ++c) {
            m_derivatives.forward(w, x.at(c), z.at(c));
        }
    }

    template <bool Propagates>
    void backward(taylor_step<T> step, taylor_spare<T> spare) const {
        if constexpr (Propagates) {
            if (step.dx.first != nullptr) {
                for (const std::size_t c : step.active) {
                    m_values.backward(step.w, nullptr, step.dz.at(c), spare.ones, step.dx.at(c), nullptr);
                }
            }
        } else { // It reads only inputs, whose second derivatives are zero.
            while (step.channels->is_second(step.active.back())) {
                step.active = step.active.first(step.active.size() - 1);
            }
        }
        if (step.dw != nullptr && step.form == gradient_form::by_rows) {
            simd::run<V>([*this, &step]() NEURITE_LAMBDA { set_row_gradients(step); });
        } else if (step.dw != nullptr) {
            T* const room = reinterpret_cast<T*>(spare.memory);
            m_values.accumulate(step.w, step.x.at(0), step.dz.at(0), step.dw, room);
            for (const std::size_t c : step.active.subspan(1)) {
                m_derivatives.accumulate(step.w, step.x.at(c), step.dz.at(c), step.dw, room);
            }
        }
    }

private:
    /// A weight's gradient is the sum over the channels of its input times its unit's delta.
    NEURITE_INLINE void set_row_gradients(taylor_step<T> step) const {
        constexpr std::size_t packs = std::min<std::size_t>(rows / simd::lanes<V>, simd::registers<V> / 4);
        const std::size_t units = m_values.units;
        for (std::size_t j = 0; j < units; ++j) {
            for (std::size_t i = 0, end = m_values.inputs; i < end; ++i) {
                const V stored(step.w[(i * units) + j]);
                NEURITE_ROLLED
                for (std::size_t row = 0; row < rows; row += packs * simd::lanes<V>) {
                    std::array<V, packs> sums;
                    sums.fill(simd::splat<V>(0));
                    for (const std::size_t c : step.active) {
                        NEURITE_UNROLL
                        for (std::size_t p = 0; p < packs; ++p) {
                            const std::size_t at = row + (p * simd::lanes<V>);
                            sums[p] = simd::fma(simd::load<V>(step.x.at(c, i) + at),
                                                simd::load<V>(step.dz.at(c, j) + at), sums[p]);
                        }
                    }
                    NEURITE_UNROLL
                    for (std::size_t p = 0; p < packs; ++p) {
                        simd::store<V>(step.dw + (((i * units) + j) * rows) + row + (p * simd::lanes<V>),
                                       kernel::by_stored<Layer::form>(stored, sums[p]));
                    }
                }
            }
        }
        std::copy_n(step.dz.at(0), Layer::biased ? units * rows : 0, step.dw + (m_values.inputs * units * rows));
    }

    kernel::dense_tile<V, Inputs, Units, Layer::biased, Layer::form> m_values;
    kernel::dense_tile<V, Inputs, Units, false, Layer::form> m_derivatives;
};

/// A layer that gives only its formula is run on hyper-dual numbers (Fike and Alonso 2011), once for each channel:
/// x + ε₁ x_a + ε₂ x_b + ε₁ε₂ x_ab gives z_ab as its last part, and a first derivative takes that part alone. The same
/// numbers through `backward` give the gradients by x_ab, x_b, x_a and x, in that order.
template <layer Layer, pack V>
class formula_taylor {
    using T = simd::element<V>;
    using number = dual<dual<V>>;
    static constexpr std::size_t rows = kernel::tile_rows;

public:
    formula_taylor(std::size_t inputs, std::size_t units) : m_plain{inputs, units}, m_layer{inputs, units} {}

    [[nodiscard]] std::size_t sums_size() const { return m_plain.sums_size(); }
    [[nodiscard]] std::size_t spare_bytes() const { return numbers() * sizeof(number); }
    void total(const T* w, const T* sums, T* gradient) const { m_plain.total(w, sums, gradient); }

    void forward(const channel_set& channels, const T* w, channel_tiles<T> x, channel_tiles<T> z,
                 taylor_spare<T> spare) const {
        m_plain.forward(w, x.at(0), z.at(0));
        simd::run<V>([=, *this, &channels]() NEURITE_LAMBDA {
            const arrays all = prepare(w, spare);
            for (std::size_t c = 1; c < channels.size(); ++c) {
                for (std::size_t row = 0; row < rows; row += simd::lanes<V>) {
                    read(channels, c, {x.first + row, x.stride}, all.x);
                    m_layer.forward(all.w, all.x, all.z);
                    for (std::size_t j = 0; j < m_layer.units; ++j) {
                        simd::store<V>(z.at(c, j) + row, last_part(all.z[j]));
                    }
                }
            }
        });
    }

    template <bool Propagates>
    void backward(taylor_step<T> step, taylor_spare<T> spare) const {
        if (step.dx.first != nullptr) {
            for (const std::size_t c : step.active) {
                std::fill_n(step.dx.at(c), m_layer.inputs * rows, T{0});
            }
        }
        if (step.dw != nullptr && step.form == gradient_form::by_rows) {
            std::fill_n(step.dw, m_layer.size() * rows, T{0});
        }
        simd::run<V>([*this, &step, spare]() NEURITE_LAMBDA {
            const arrays all = prepare(step.w, spare);
            for (const std::size_t c : step.active) {
                for (std::size_t row = 0; row < rows; row += simd::lanes<V>) {
                    backward_pack(step, all, c, row);
                }
            }
        });
    }

private:
    /// The gradients lie together.
    struct arrays {
        number* w;
        number* x;
        number* z;
        number* dx;
        number* dw;
    };

    [[nodiscard]] std::size_t numbers() const { return (2 * (m_layer.size() + m_layer.inputs)) + m_layer.units; }

    NEURITE_INLINE static V last_part(const number& all) { return all.slopes[0].slopes[0]; }
    NEURITE_INLINE static void add(T* to, V more) { simd::store<V>(to, simd::load<V>(to) + more); }

    NEURITE_INLINE arrays prepare(const T* w, taylor_spare<T> spare) const {
        auto* const first = reinterpret_cast<number*>(spare.memory);
        for (std::size_t k = 0; k < numbers(); ++k) {
            std::construct_at(first + k, k < m_layer.size() ? w[k] : T{0});
        }
        number* const x = first + m_layer.size();
        number* const dx = x + m_layer.inputs + m_layer.units;
        return {first, x, x + m_layer.inputs, dx, dx + m_layer.inputs};
    }

    NEURITE_INLINE void read(const channel_set& channels, std::size_t c, channel_tiles<T> x, number* into) const {
        for (std::size_t i = 0; i < m_layer.inputs; ++i) {
            into[i] = number{};
            into[i].value.value = simd::load<V>(x.at(0, i));
            if (c > 0) {
                into[i].slopes[0].slopes[0] = simd::load<V>(x.at(c, i));
            }
            if (channels.is_second(c)) {
                into[i].value.slopes[0] = simd::load<V>(x.at(channels.parts(c).a, i));
                into[i].slopes[0].value = simd::load<V>(x.at(channels.parts(c).b, i));
            }
        }
    }

    NEURITE_INLINE void backward_pack(const taylor_step<T>& step, const arrays& all, std::size_t c,
                                      std::size_t row) const {
        read(*step.channels, c, {step.x.first + row, step.x.stride}, all.x);
        for (std::size_t j = 0; j < m_layer.units; ++j) {
            all.z[j] = number{};
            (c == 0 ? all.z[j].slopes[0].slopes[0] : all.z[j].value.value) = simd::load<V>(step.dz.at(c, j) + row);
        }
        for (std::size_t k = 0; k < m_layer.inputs + m_layer.size(); ++k) {
            all.dx[k] = number{};
        }
        m_layer.backward(all.w, all.x, all.z, all.dx, all.dw, 1);
        if (step.dx.first != nullptr) {
            for (std::size_t i = 0; i < m_layer.inputs; ++i) {
                add(step.dx.at(0, i) + row, last_part(all.dx[i]));
                add(step.dx.at(c, i) + row, all.dx[i].value.value);
                if (step.channels->is_second(c)) {
                    add(step.dx.at(step.channels->parts(c).b, i) + row, all.dx[i].value.slopes[0]);
                    add(step.dx.at(step.channels->parts(c).a, i) + row, all.dx[i].slopes[0].value);
                }
            }
        }
        if (step.dw == nullptr) {
            return;
        }
        const bool summed = step.form == gradient_form::summed;
        for (std::size_t k = 0; k < m_layer.size(); ++k) {
            add(step.dw + (summed ? k * simd::lanes<V> : (k * rows) + row), last_part(all.dw[k]));
        }
    }

    formula_tile<Layer, V> m_plain;
    formula<Layer, number, 1> m_layer;
};

/// The kernels of an architecture's layer I.
template <std::size_t I, pack V, class Architecture>
auto taylor_kernel(const Architecture& shape) {
    using L = typename Architecture::template layer_at<I>;
    const auto inputs = shape.template inputs_of<I>();
    const auto units = shape.template width<I + 1>();
    if constexpr (defined_by_formula<L>) {
        return formula_taylor<L, V>{inputs, units};
    } else {
        static_assert(dense_layer<L> || increasing_layer<L>,
                      "neurite: for equations, give your layer its forward and backward, beside its kernels");
        return dense_taylor<L, V, std::remove_const_t<decltype(inputs)>, std::remove_const_t<decltype(units)>>{inputs,
                                                                                                               units};
    }
}

} // namespace neurite::detail::inline NEURITE_TARGET
