#pragma once

// A radial unit's centre lies among the inputs. Where those are far from zero for their spread, a step of a trainer is
// lost in the centre's last digits. Such a network is therefore trained with its inputs and centres moved to zero,
// which changes no distance.

#include <neurite/base/buffer.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/network/network.hpp>
#include <neurite/tensor/plain.hpp>
#include <neurite/tensor/rows.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <string_view>

namespace neurite::detail {

/// Whether a network reads its inputs only through their distances from points that its first layer holds.
template <class Net>
concept reads_distances = std::floating_point<typename Net::value_type> && Net::architecture::wires.readers(0) == 1 &&
                          !Net::architecture::wires.is_shared(0) &&
                          requires { requires Net::architecture::template layer_at<0>::weights_are_centres; };

inline namespace NEURITE_TARGET {

/// The point that is moved to zero.
template <std::floating_point T>
class input_origin {
public:
    /// For each column its mean in all processes, or 0 if moving it would win less than two bits. Rows that do not fit
    /// or are not finite are left for the objective to refuse.
    template <rows_argument X, executor Executor>
    input_origin(const X& inputs, std::size_t width, const Executor& executor) : m_point{width} {
        constexpr double least_deviations = 4;
        buffer<double> sums{(2 * width) + 1};
        std::array first_width{static_cast<double>(width)};
        executor.share(std::span<double>{first_width});
        together(executor, [&] {
            require(first_width[0] == static_cast<double>(width), "every process must have the same widths");
            if (const auto shape = shape_of(inputs, "the inputs"); shape[1] == width) {
                sums[2 * width] = static_cast<double>(shape[0]);
                for_each_element(inputs, shape, [&, k = std::size_t{0}](const auto& element) mutable {
                    const auto value = converted<double>(element);
                    sums[k % width] += value;
                    sums[width + (k++ % width)] += value * value;
                });
            }
        });
        executor.sum(std::span<double>{sums});
        for (std::size_t i = 0; i < width; ++i) {
            const double mean = sums[i] / sums[2 * width];
            const double variance = (sums[width + i] / sums[2 * width]) - (mean * mean);
            if (is_finite(variance) && mean * mean > least_deviations * least_deviations * variance) {
                m_point[i] = static_cast<T>(mean);
            }
        }
    }

    [[nodiscard]] bool is_zero() const {
        return std::all_of(m_point.begin(), m_point.end(), [](T each) { return each == 0; });
    }

    /// Rows measured from here, as U. Those of another width are only copied.
    template <std::floating_point U, rows_argument X>
    [[nodiscard]] plain_matrix<U> moved(const X& rows, std::string_view name) const {
        const auto shape = shape_of(rows, name);
        plain_matrix<U> copy(shape[0], shape[1]);
        for_each_element(rows, shape, [&, k = std::size_t{0}](const auto& element) mutable {
            const T origin = shape[1] == m_point.size() ? m_point[k % shape[1]] : T{0};
            copy.data()[k++] = static_cast<U>(converted<wide<T>>(element) - origin);
        });
        return copy;
    }

    /// Sets a network to another whose centres are moved by `sign` times this point.
    template <reads_distances Net>
    void move_centres(const Net& from, T sign, Net& to) const {
        std::copy_n(from.data(), from.size(), to.data());
        const std::span<T> centres = to.template layer_parameters<0>().weights;
        const std::size_t units = centres.size() / m_point.size();
        for (std::size_t k = 0; k < centres.size(); ++k) {
            centres[k] += sign * m_point[k / units];
        }
    }

private:
    buffer<T> m_point;
};

/// A copy of a network with its centres measured from an origin. However its scope is left, the network gets what the
/// copy has learned.
template <reads_distances Net>
class centred_copy {
    using T = typename Net::value_type;

public:
    centred_copy(Net& original, const input_origin<T>& origin)
        : m_original{&original}, m_origin{&origin}, m_untrained{original}, m_start{original}, m_copy{original} {
        origin.move_centres(original, T{-1}, m_start);
        m_copy = m_start;
    }
    centred_copy(const centred_copy&) = delete;
    centred_copy(centred_copy&&) = delete;
    centred_copy& operator=(const centred_copy&) = delete;
    centred_copy& operator=(centred_copy&&) = delete;
    ~centred_copy() { write_back(); }

    [[nodiscard]] Net& net() { return m_copy; }

    /// A centre that has not moved comes back to the bit, which the way there and back need not give.
    void write_back() const {
        m_origin->move_centres(m_copy, T{1}, *m_original);
        for (std::size_t k = 0; k < m_copy.size(); ++k) {
            if (m_copy.data()[k] == m_start.data()[k]) {
                m_original->data()[k] = m_untrained.data()[k];
            }
        }
    }

private:
    Net* m_original;
    const input_origin<T>* m_origin;
    Net m_untrained;
    Net m_start;
    Net m_copy;
};

} // namespace NEURITE_TARGET
} // namespace neurite::detail
