#pragma once

// Drawn tables on which a linear model is the truth, and a tuned linear model that shares no code with the library.
// The tests take a few small tables, and benchmarks/accuracy/linear_sweep.cpp takes many.

#include <neurite/fit.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

namespace linear_sweep {

namespace nn = neurite;
using numbers = std::vector<double>;

enum class law : unsigned char { linear, logistic, skewed };
inline constexpr std::array law_names{"linear", "logistic", "skewed"};

/// Each row of x ends in a 1, for the intercept.
struct rows {
    std::vector<numbers> x;
    numbers y;
};

inline double dot(const numbers& a, const numbers& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }
inline double logistic(double z) { return 1 / (1 + std::exp(-z)); }

/// Gauss-Jordan elimination of a positive definite system, whose right side is its last column.
inline numbers solved(std::vector<numbers> a) {
    numbers w(a.size());
    for (std::size_t i = 0; i < a.size(); ++i) {
        for (std::size_t row = 0; row < a.size(); ++row) {
            const double factor = row == i ? 0 : a[row][i] / a[i][i];
            std::ranges::transform(a[row], a[i], a[row].begin(), [=](double u, double v) { return u - (factor * v); });
        }
    }
    for (std::size_t i = 0; i < a.size(); ++i) {
        w[i] = a[i].back() / a[i][i];
    }
    return w;
}

/// Ridge or logistic regression by Newton's method, on the rows that are not in one of some folds.
inline numbers fitted(const rows& data, bool classes, const numbers& ridges, std::size_t fold, std::size_t folds) {
    const std::size_t n = ridges.size();
    numbers w(n);
    for (int step = 0; step < (classes ? 12 : 1); ++step) {
        std::vector<numbers> system(n, numbers(n + 1));
        for (std::size_t i = 0; i < n; ++i) {
            system[i][i] = ridges[i];
            system[i][n] = -ridges[i] * w[i];
        }
        for (std::size_t row = 0; row < data.y.size(); ++row) {
            const numbers& x = data.x[row];
            const double p = classes ? logistic(dot(w, x)) : dot(w, x);
            for (std::size_t i = 0; i < n && row % folds != fold; ++i) {
                for (std::size_t j = 0; j < n; ++j) {
                    system[i][j] += (classes ? p * (1 - p) : 1) * x[i] * x[j];
                }
                system[i][n] += (data.y[row] - p) * x[i];
            }
        }
        std::ranges::transform(w, solved(system), w.begin(), std::plus{});
    }
    return w;
}

/// With the penalty on standardised columns that has the least squared error or cross-entropy: by leaving one row out,
/// or a twentieth of more than twenty.
inline numbers tuned(const rows& data, bool classes) {
    const std::size_t count = data.y.size();
    const std::size_t folds = std::min<std::size_t>(count, 20);
    numbers variances(data.x[0].size());
    for (std::size_t i = 0; i < variances.size(); ++i) {
        double mean = 0;
        for (const numbers& x : data.x) {
            mean += x[i] / static_cast<double>(count);
        }
        for (const numbers& x : data.x) {
            variances[i] += std::pow(x[i] - mean, 2) / static_cast<double>(count);
        }
    }
    numbers best;
    double least = 0;
    for (int power = -6; power <= 8; ++power) {
        numbers ridges = variances;
        std::ranges::transform(ridges, ridges.begin(),
                               [&](double v) { return 1e-9 + (v * std::pow(10, power / 2.0)); });
        double loss = 0;
        for (std::size_t fold = 0; fold < folds; ++fold) {
            const numbers w = fitted(data, classes, ridges, fold, folds);
            for (std::size_t row = fold; row < count; row += folds) {
                const double z = dot(w, data.x[row]);
                loss += classes ? std::log1p(std::exp(data.y[row] == 1 ? -z : z)) : std::pow(z - data.y[row], 2);
            }
        }
        if (best.empty() || loss < least) {
            best = ridges;
            least = loss;
        }
    }
    return fitted(data, classes, best, folds, folds);
}

inline nn::table as_table(const rows& data) {
    nn::table made;
    for (std::size_t i = 0; i + 1 < data.x[0].size(); ++i) {
        numbers values(data.y.size());
        std::ranges::transform(data.x, values.begin(), [&](const numbers& x) { return x[i]; });
        made.add_numbers("x" + std::to_string(i), values);
    }
    return made.add_numbers("y", data.y);
}

struct outcome {
    std::size_t rows;
    /// The error of `fit` on new rows, over the tuned linear model's.
    double ratio;
    /// Whether its model is one dense layer.
    bool small;
};

/// One table of 1 to 10 correlated columns, with three rows or more to each. The rows are even in their logarithm. The
/// noise is from 0.03 to 1.5 of the signal, and for classes the logit's deviation is from 1 to 4.
inline outcome draw(law kind, std::uint64_t seed, double least_rows, double most_rows) {
    constexpr std::size_t new_rows = 2000;
    nn::generator random{nn::generator{(3 * seed) + static_cast<std::uint64_t>(kind)}.bits()};
    const auto between = [&](double low, double high) { return low * std::pow(high / low, random.uniform()); };
    const auto count = static_cast<std::size_t>(between(least_rows, most_rows));
    const bool classes = kind == law::logistic;
    const double shared = random.uniform(0, 1);
    numbers w(1 + random.below(std::min<std::size_t>(count / 3, 10)));
    std::ranges::generate(w, [&] { return random.normal(); });
    w.push_back(0);
    rows fresh;
    double variance = 0;
    while (fresh.y.size() < new_rows + count) {
        const double common = shared * random.normal();
        numbers& x = fresh.x.emplace_back(w.size(), 1);
        std::generate_n(x.begin(), w.size() - 1, [&] {
            const double u = (common + random.normal()) / std::hypot(shared, 1);
            return kind == law::skewed ? std::exp(u) : u;
        });
        fresh.y.push_back(dot(w, x));
    }
    const double mean = std::accumulate(fresh.y.begin(), fresh.y.end(), 0.0) / static_cast<double>(fresh.y.size());
    for (const double y : fresh.y) {
        variance += std::pow(y - mean, 2) / static_cast<double>(fresh.y.size());
    }
    const double factor = classes ? between(1, 4) / std::sqrt(variance) : between(0.03, 1.5) * std::sqrt(variance);
    for (double& y : fresh.y) {
        y = classes ? static_cast<double>(random.uniform() < logistic(factor * y)) : y + (factor * random.normal());
    }
    const rows training{{fresh.x.begin() + new_rows, fresh.x.end()}, {fresh.y.begin() + new_rows, fresh.y.end()}};

    const numbers reference = tuned(training, classes);
    const nn::model<> model = nn::fit(as_table(training), "y");
    const nn::matrix<double> predicted = model.predict(as_table(fresh));
    double ours = 0;
    double theirs = 0;
    for (std::size_t row = 0; row < new_rows; ++row) {
        const double z = dot(reference, fresh.x[row]);
        theirs += std::pow((classes ? logistic(z) : z) - fresh.y[row], 2);
        ours += std::pow(predicted(row, 0) - fresh.y[row], 2);
    }
    return {count, std::sqrt(ours / theirs), model.as_graph().definition().operations.size() == 1};
}

} // namespace linear_sweep
