#pragma once

// Points in the space of the inputs: an RBF network's centres, a map's units, or prototypes of classes.

#include <neurite/base/error.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/target.hpp>
#include <neurite/kernel/distance.hpp>
#include <neurite/tensor/tensor.hpp>
#include <neurite/tensor/view.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <type_traits>
#include <vector>

namespace neurite::detail {

inline namespace NEURITE_TARGET {

/// Rows whose squared distances from one another neither overflow nor all vanish.
template <machine_float T>
void require_measurable(const rows_view<T>& x) {
    x.require_usable("the inputs");
    const auto largest = static_cast<double>(
        std::abs(*std::ranges::max_element(x.data, x.data + x.size(), {}, [](T v) { return std::abs(v); })));
    constexpr double room_to_sum = 1e4; // Its square is the most inputs whose squares can be added up.
    const double most = std::sqrt(static_cast<double>((std::numeric_limits<T>::max)())) / room_to_sum;
    require(largest == 0 || (largest < most && largest > 1 / most), "the inputs' size of ", largest,
            " is too extreme to square: scale them");
}

} // namespace NEURITE_TARGET

template <machine_float T, std::size_t Inputs>
class codebook {
public:
    static constexpr std::size_t max_points = 10'000'000;

    codebook() = default;

    /// All at the origin.
    NEURITE_TAGGED codebook(std::size_t count, std::size_t width) {
        require(width != dynamic, "with nn::dynamic inputs, their number must be given");
        require(count >= 1 && count <= max_points && width >= 1 && width <= (std::size_t{1} << 30U) / count,
                "there may be from 1 to ", max_points, " units with 2^30 weights in all, but ", count, " of ", width,
                " inputs were asked for");
        m_values = make_matrix<T>(width, count);
        m_values.fill(0);
        check();
    }

    NEURITE_TAGGED codebook(const rows_view<T>& x, std::span<const std::size_t> which)
        : codebook{which.size(), x.columns} {
        for (std::size_t j = 0; j < which.size(); ++j) {
            set(j, x[which[j]]);
        }
    }

    [[nodiscard]] std::size_t count() const { return m_values.shape()[1]; }
    [[nodiscard]] NEURITE_TAGGED auto inputs() const {
        if constexpr (Inputs == dynamic) {
            return m_values.shape()[0];
        } else {
            return fixed<Inputs>{};
        }
    }

    /// Input by input.
    [[nodiscard]] std::span<T> all() { return {m_values.data(), m_values.size()}; }
    [[nodiscard]] std::span<const T> all() const { return {m_values.data(), m_values.size()}; }
    [[nodiscard]] auto view() { return view_of(m_values.data(), count(), std::size_t{inputs()}); }
    [[nodiscard]] auto view() const { return view_of(m_values.data(), count(), std::size_t{inputs()}); }
    T& operator()(std::size_t point, std::size_t input) { return m_values.data()[(input * count()) + point]; }
    NEURITE_TAGGED T operator()(std::size_t point, std::size_t input) const {
        return m_values.data()[(input * count()) + point];
    }

    NEURITE_TAGGED void set(std::size_t point, const T* x) {
        for (std::size_t i = 0; i < inputs(); ++i) {
            (*this)(point, i) = x[i];
        }
    }

    [[nodiscard]] NEURITE_TAGGED std::vector<T> point(std::size_t j) const {
        std::vector<T> x(inputs());
        for (std::size_t i = 0; i < x.size(); ++i) {
            x[i] = (*this)(j, i);
        }
        return x;
    }

    [[nodiscard]] NEURITE_TAGGED kernel::nearest_point nearest(const T* x) const {
        require_units();
        const auto found = kernel::nearest(m_values.data(), count(), inputs(), x);
        require(found.squared_distance < (std::numeric_limits<T>::max)(),
                "a sample is too far from every unit to be measured, or the weights are not finite");
        return found;
    }

    /// With static inputs it does not allocate.
    template <sample S>
    [[nodiscard]] NEURITE_TAGGED std::size_t nearest_to(const S& x) const {
        static_cast<void>(fits<S, Inputs>::value);
        std::conditional_t<Inputs == dynamic, std::vector<T>, std::array<T, Inputs == dynamic ? 1 : Inputs>> spare{};
        if constexpr (Inputs == dynamic) {
            spare.resize(inputs());
        }
        const T* const at = read_sample(x, inputs(), spare.data(), "a sample");
        require(first_non_finite(at, inputs()) == inputs(), "the sample holds a NaN or an infinity");
        return nearest(at).index;
    }

    NEURITE_TAGGED void distances(const T* x, T* squares) const {
        require_units();
        kernel::squared_distances(m_values.data(), count(), inputs(), x, squares);
    }

    NEURITE_TAGGED void require_fits(const rows_view<T>& x) const {
        x.require_columns(inputs(), "the inputs");
        x.require_usable("the inputs");
    }

    static void fields(auto& self, auto visit) { visit("by_input", self.m_values); }

    NEURITE_TAGGED void check() const {
        require(m_values.size() > 0, "there must be at least one unit");
        require(inputs() == m_values.shape()[0], "the type has ", Inputs, " inputs, but ", m_values.shape()[0],
                " were given");
    }

private:
    void require_units() const { require(m_values.data() != nullptr, "this network has been moved from"); }

    matrix<T> m_values;
};

} // namespace neurite::detail
