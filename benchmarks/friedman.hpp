#pragma once

#include <neurite/neurite.hpp>

#include <cmath>
#include <numbers>

/// Friedman's (1991) first function, of five of its ten inputs, with no noise. All columns are scaled to [-1, 1].
struct friedman {
    neurite::matrix<float> inputs;
    neurite::matrix<float> targets;

    explicit friedman(std::size_t rows) : inputs{xt::zeros<float>({rows, std::size_t{10}})} {
        neurite::generator random;
        std::ranges::generate(inputs.storage(), [&] { return static_cast<float>(random.uniform(-1, 1)); });
        auto raw = neurite::matrix<float>::from_shape({rows, 1});
        for (std::size_t row = 0; row < rows; ++row) {
            const auto x = [&](std::size_t k) { return (inputs(row, k) + 1) / 2; };
            raw(row, 0) = (10 * std::sin(std::numbers::pi_v<float> * x(0) * x(1))) +
                          (20 * (x(2) - 0.5F) * (x(2) - 0.5F)) + (10 * x(3)) + (5 * x(4));
        }
        targets = neurite::scaling::min_max(raw, -1, 1).apply(raw);
    }
};
