#include "../support.hpp"

#include <neurite/graph/graph.hpp>

namespace {

/// One sample at a time, and all rows at once, beside `formula(row, output)`.
template <class Formula>
void check_against(const nn::graph& f, const test::rows& x, double tolerance, Formula formula) {
    std::vector<double> expected;
    std::vector<double> one_by_one;
    for (std::size_t row = 0; row < x.shape()[0]; ++row) {
        const auto y = f(std::span{&x(row, 0), f.inputs()});
        for (std::size_t j = 0; j < f.outputs(); ++j) {
            expected.push_back(formula(&x(row, 0), j));
            one_by_one.push_back(y[j]);
        }
    }
    CHECK(test::gap(one_by_one, expected) < tolerance);
    CHECK(test::gap(test::flat(f.predict(x)), expected) < tolerance);
}

std::vector<double> numbers(std::size_t count, nn::seed start) {
    return test::flat(test::random_rows(count, 1, start));
}

} // namespace

TEST_CASE("a tanh layer and its output follow their formula, on both sides of the shallow pass's limits") {
    for (const std::size_t inputs : {1U, 8U, 31U, 33U}) {
        for (const std::size_t units : {1U, 5U, 16U, 17U}) {
            const nn::op::dense hidden{{units, numbers(inputs * units, 1), numbers(units, 2)}};
            const nn::op::dense top{{1, numbers(units, 3), {0.5}}};
            nn::graph_definition made{.scalar = nn::scalar_type::float32, .inputs = inputs};
            made.add(hidden);
            made.add(nn::op::activation{"tanh"});
            made.add(top);
            check_against(nn::graph{made}, test::random_rows(3, inputs, 4), 1e-5, [&](const double* x, std::size_t) {
                double y = 0.5;
                for (std::size_t j = 0; j < units; ++j) {
                    double z = hidden.biases[j];
                    for (std::size_t i = 0; i < inputs; ++i) {
                        z += hidden.weights[(i * units) + j] * x[i];
                    }
                    y += top.weights[j] * std::tanh(z);
                }
                return y;
            });
        }
    }
}

TEST_CASE("an affine map and a radial layer follow their formulas") {
    constexpr std::size_t inputs = 3;
    constexpr std::size_t units = 71;
    const nn::op::affine map{numbers(inputs, 1), numbers(inputs, 2)};
    const nn::op::rbf layer{{units, numbers(inputs * units, 3), numbers(units, 4)}};
    nn::graph_definition made{.scalar = nn::scalar_type::float64, .inputs = inputs};
    made.add(map);
    made.add(layer);
    check_against(nn::graph{made}, test::random_rows(67, inputs, 5), 1e-13, [&](const double* x, std::size_t j) {
        double sum = 0;
        for (std::size_t i = 0; i < inputs; ++i) {
            sum += std::pow(
                layer.biases[j] * ((map.scales[i] * x[i]) + map.offsets[i] - layer.weights[(i * units) + j]), 2);
        }
        return sum;
    });
}

TEST_CASE("a wide piecewise-linear layer finds each input's piece") {
    constexpr std::size_t inputs = 35;
    constexpr std::size_t units = 71;
    nn::op::piecewise_linear layer{.units = units};
    for (std::size_t i = 0; i < inputs; ++i) { // Input i has i + 1 knots, at which unit j has j times their squares.
        auto& knots = layer.knots.emplace_back(numbers(i + 1, i));
        std::sort(knots.begin(), knots.end());
        for (std::size_t k = 0; k < knots.size() * units; ++k) {
            layer.values.push_back(static_cast<double>(k % units) * std::pow(knots[k / units], 2));
        }
    }
    nn::graph_definition made{.scalar = nn::scalar_type::float64, .inputs = inputs};
    made.add(layer);
    check_against(nn::graph{made}, test::random_rows(5, inputs, 99), 1e-10, [&](const double* x, std::size_t j) {
        double sum = 0;
        for (std::size_t i = 0; i < inputs; ++i) {
            const auto& knots = layer.knots[i];
            const double at = std::clamp(x[i], knots.front(), knots.back());
            const double high = *std::lower_bound(knots.begin(), knots.end(), at);
            const double low = *(std::upper_bound(knots.begin(), knots.end(), at) - 1);
            sum += ((low + high) * at) - (low * high); // The chord of the parabola.
        }
        return static_cast<double>(j) * sum;
    });
}
