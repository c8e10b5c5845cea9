#pragma once

// A network of tanh layers and a linear last one, in plain loops of doubles.

#include <cmath>
#include <cstddef>
#include <vector>

namespace test {

struct reference {
    std::vector<std::size_t> widths;
    std::vector<double> w;
    bool biased = true;

    /// The outputs of every level, the inputs first.
    [[nodiscard]] std::vector<std::vector<double>> forward(const double* x) const {
        std::vector<std::vector<double>> levels{{x, x + widths[0]}};
        std::size_t first = 0;
        for (std::size_t l = 1; l < widths.size(); first += size(l++)) {
            std::vector<double> y(widths[l]);
            for (std::size_t j = 0; j < y.size(); ++j) {
                double sum = biased ? w[first + (widths[l - 1] * y.size()) + j] : 0;
                for (std::size_t i = 0; i < widths[l - 1]; ++i) {
                    sum += w[first + (i * y.size()) + j] * levels.back()[i];
                }
                y[j] = l + 1 < widths.size() ? std::tanh(sum) : sum;
            }
            levels.push_back(y);
        }
        return levels;
    }

    /// Adds the gradient of dy · outputs by the parameters to g, and returns its gradient by the inputs.
    std::vector<double> backward(const double* x, std::vector<double> dy, std::vector<double>& g) const {
        const auto levels = forward(x);
        std::size_t first = w.size();
        for (std::size_t l = widths.size() - 1; l > 0; --l) {
            first -= size(l);
            std::vector<double> dx(widths[l - 1]);
            for (std::size_t j = 0; j < widths[l]; ++j) {
                const double dz = l + 1 < widths.size() ? dy[j] * (1 - (levels[l][j] * levels[l][j])) : dy[j];
                for (std::size_t i = 0; i < dx.size(); ++i) {
                    g[first + (i * widths[l]) + j] += dz * levels[l - 1][i];
                    dx[i] += dz * w[first + (i * widths[l]) + j];
                }
                if (biased) {
                    g[first + (dx.size() * widths[l]) + j] += dz;
                }
            }
            dy = dx;
        }
        return dy;
    }

    /// Adds `multiple` times the gradient of ½ Σ e² to g, and returns Σ e².
    double descend(const double* x, const double* t, double multiple, std::vector<double>& g) const {
        std::vector<double> dy = forward(x).back();
        double squares = 0;
        for (std::size_t k = 0; k < dy.size(); ++k) {
            squares += (dy[k] - t[k]) * (dy[k] - t[k]);
            dy[k] = multiple * (dy[k] - t[k]);
        }
        backward(x, dy, g);
        return squares;
    }

private:
    [[nodiscard]] std::size_t size(std::size_t l) const { return (widths[l - 1] + (biased ? 1 : 0)) * widths[l]; }
};

} // namespace test
