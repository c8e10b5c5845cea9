#pragma once

#include <neurite/neurite.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <limits>
#include <numbers>
#include <ostream>
#include <span>
#include <string>
#include <vector>

namespace nn = neurite;
namespace act = neurite::act;

/// Checks that an expression throws nn::error with these words in its message.
#define CHECK_REFUSED(expression, words)                                                                               \
    CHECK_THROWS_WITH_AS(static_cast<void>(expression), doctest::Contains(words), nn::error)

namespace test {

using rows = nn::matrix<double>;
using column = xt::xtensor<double, 1>;

inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

// Most tests share these few types, since each new one takes seconds to compile.
using line = nn::network<double, nn::input<1>, nn::dense<1>>;
using plane = nn::network<double, nn::input<2>, nn::dense<1>>;
template <nn::scalar T>
using curve = nn::network<T, nn::input<1>, nn::dense<5, act::tanh>, nn::dense<1>>;
template <nn::scalar T>
using any_shallow = nn::network<T, nn::input<nn::dynamic>, nn::dense<nn::dynamic, act::tanh>, nn::dense<nn::dynamic>>;

/// Within a share `tolerance` of a value, however small that is, or within `tolerance` of zero.
inline doctest::Approx near(double value, double tolerance = 1e-9) {
    return doctest::Approx(value).epsilon(tolerance).scale(value == 0 ? 1 : 0);
}

/// Within a distance of a value, for one that is known to so many decimals.
inline doctest::Approx within(double value, double distance) {
    constexpr double large = 1e30; // Approx allows epsilon times the sum of its scale and the value.
    return doctest::Approx(value).epsilon(distance / large).scale(large);
}

template <nn::tensor E>
std::vector<double> flat(const E& e) {
    const auto copy = nn::detail::to_matrix<double>(e, "the tensor");
    return {copy.data(), copy.data() + copy.size()};
}

template <nn::any_network Net>
std::vector<double> flat(const Net& net) {
    return {net.data(), net.data() + net.size()};
}

/// The largest difference between two lists. It is infinite if their lengths differ or either holds a NaN.
inline double gap(const std::vector<double>& a, const std::vector<double>& b) {
    double largest = a.size() == b.size() ? 0 : (std::numeric_limits<double>::max)();
    for (std::size_t k = 0; k < std::min<std::size_t>(a.size(), b.size()); ++k) {
        const double difference = std::abs(a[k] - b[k]);
        largest = nn::detail::is_finite(difference) ? std::max<double>(largest, difference)
                                                    : (std::numeric_limits<double>::max)();
    }
    return largest;
}

/// Uniform in [-1, 1), and exact in float.
inline rows random_rows(std::size_t count, std::size_t columns, nn::seed start) {
    nn::generator random{start};
    auto made = nn::detail::make_matrix<double>(count, columns);
    std::generate_n(made.data(), made.size(), [&] { return static_cast<float>(random.uniform(-1, 1)); });
    return made;
}

struct problem {
    rows x;
    rows t;
};

/// One period of a sine, at 41 points on [-1, 1].
inline problem sine() {
    problem made{nn::detail::make_matrix<double>(41, 1), nn::detail::make_matrix<double>(41, 1)};
    for (std::size_t k = 0; k < 41; ++k) {
        made.x(k, 0) = (static_cast<double>(k) / 20) - 1;
        made.t(k, 0) = std::sin(std::numbers::pi * made.x(k, 0));
    }
    return made;
}

/// The four points of MATLAB's perceptron and LMS examples.
inline problem four_points() { return {{{2, 2}, {1, -2}, {-2, 2}, {-1, 1}}, {{0}, {1}, {0}, {1}}}; }

inline problem exclusive_or() { return {{{0, 0}, {0, 1}, {1, 0}, {1, 1}}, {{0}, {1}, {1}, {0}}}; }

/// One column.
inline rows down(std::initializer_list<double> values) {
    auto made = nn::detail::make_matrix<double>(values.size(), 1);
    std::copy(values.begin(), values.end(), made.data());
    return made;
}

inline double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

/// Rosenbrock's function, whose least value is 0 at (1, 1).
inline double rosenbrock(std::span<const double> w, std::span<double> g) {
    const double valley = w[1] - (w[0] * w[0]);
    g[0] = (-400 * w[0] * valley) - (2 * (1 - w[0]));
    g[1] = 200 * valley;
    return (100 * valley * valley) + ((1 - w[0]) * (1 - w[0]));
}

} // namespace test

template <>
struct doctest::StringMaker<nn::stop> {
    static String convert(nn::stop reason) { return std::string{to_string(reason)}.c_str(); }
};
