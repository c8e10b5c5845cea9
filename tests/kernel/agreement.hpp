#pragma once

// Every way through the kernels, beside the plain reference.

#include "../support.hpp"
#include "reference.hpp"

#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <vector>

namespace test {

inline constexpr std::array<std::size_t, 10> row_counts{1, 3, 15, 16, 17, 63, 64, 65, 129, 1100};

template <nn::scalar T>
inline constexpr double rounding = std::same_as<T, float> ? 2e-5 : 1e-13;

template <nn::any_network Net>
reference reference_for(const Net& net) {
    const auto widths = net.widths().values;
    return {{widths.begin(), widths.end()}, flat(net), Net::architecture::template layer_at<0>::biased};
}

template <nn::any_network Net>
void check_tiles(const Net& net, std::size_t count) {
    using T = typename Net::value_type;
    CAPTURE(count);
    const reference plain = reference_for(net);
    const rows x = random_rows(count, net.inputs(), count);
    const rows t = random_rows(count, net.outputs(), count + 1);
    const auto mean = 1 / static_cast<double>(t.size());
    std::vector<double> outputs;
    std::vector<double> gradient(net.size());
    double loss = 0;
    for (std::size_t row = 0; row < count; ++row) {
        const auto y = plain.forward(&x(row, 0)).back();
        outputs.insert(outputs.end(), y.begin(), y.end());
        loss += mean * plain.descend(&x(row, 0), &t(row, 0), 2 * mean, gradient);
    }
    CHECK(gap(flat(net.predict(x)), outputs) < rounding<T>);

    nn::objective f{net, x, t};
    const std::span w{net.data(), net.size()};
    std::vector<T> g(net.size());
    CHECK(f.value(w) == near(loss, rounding<T>));
    CHECK(f.gradient(w, g) == near(loss, rounding<T>));
    CHECK(gap({g.begin(), g.end()}, gradient) < rounding<T>);
}

template <nn::any_network Net>
void check_sample(Net net) {
    using T = typename Net::value_type;
    reference plain = reference_for(net);
    const std::vector x = flat(random_rows(1, net.inputs(), 5));
    const std::vector t = flat(random_rows(1, net.outputs(), 6));
    CHECK(gap(flat(net(x)), plain.forward(x.data()).back()) < rounding<T>);

    std::vector<double> slopes;
    std::vector<double> unwanted(net.size());
    for (std::size_t k = 0; k < net.outputs(); ++k) {
        std::vector<double> one(net.outputs());
        one[k] = 1;
        const auto row = plain.backward(x.data(), one, unwanted);
        slopes.insert(slopes.end(), row.begin(), row.end());
    }
    CHECK(gap(flat(net.jacobian(x)), slopes) < rounding<T>);

    nn::learner online{net, nn::backprop{.rate = 0.02, .momentum = 0.5}};
    std::vector<double> velocity(net.size());
    for (int step = 0; step < 2; ++step) {
        online.update(x, t);
        plain.descend(x.data(), t.data(), -0.02, velocity);
        for (std::size_t k = 0; k < velocity.size(); ++k) {
            plain.w[k] += velocity[k];
            velocity[k] *= 0.5;
        }
    }
    CHECK(gap(flat(net), plain.w) < rounding<T>);
}

template <nn::any_network Net>
void check_static() {
    const Net net{nn::init::uniform{-0.3, 0.3}};
    check_sample(net);
    for (const std::size_t count : row_counts) {
        check_tiles(net, count);
    }
}

/// Each width takes its turn at each level, and each row count comes round in its turn.
template <nn::scalar T>
void check_dynamic() {
    constexpr std::array<std::size_t, 19> widths{1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 130, 200};
    std::size_t turn = 0;
    for (const std::size_t a : widths) {
        for (const std::size_t b : {1U, 6U, 18U}) {
            for (const auto& shape : {nn::widths{a, b, 2}, nn::widths{b, a, 1}, nn::widths{3, b, a}}) {
                INFO(shape[0], "-", shape[1], "-", shape[2]);
                const any_shallow<T> net{shape, nn::init::uniform{-0.3, 0.3}, nn::seed{turn}};
                check_sample(net);
                check_tiles(net, row_counts.at(turn++ % row_counts.size()));
            }
        }
    }
}

} // namespace test
