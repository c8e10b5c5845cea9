#pragma once

// Three differential equations with known solutions. peers.py reads the same points and the same starting weights.

#include <neurite/equations.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <vector>

namespace problems {

namespace nn = neurite;
namespace act = neurite::act;
using nn::d;
using std::numbers::pi;

using point = std::array<double, 2>;
/// A point and the solution there.
using known_point = std::array<double, 3>;

struct box {
    point low;
    point high;

    [[nodiscard]] point at(double across, double up) const {
        return {std::lerp(low[0], high[0], across), std::lerp(low[1], high[1], up)};
    }

    [[nodiscard]] std::vector<point> draw(std::size_t count, nn::generator& random) const {
        std::vector<point> all(count);
        for (point& each : all) {
            const double across = random.uniform();
            each = at(across, random.uniform());
        }
        return all;
    }

    /// The corners are among them.
    [[nodiscard]] std::vector<point> grid(std::size_t columns, std::size_t rows) const {
        std::vector<point> all;
        for (std::size_t i = 0; i < columns; ++i) {
            for (std::size_t j = 0; j < rows; ++j) {
                all.push_back(at(static_cast<double>(i) / static_cast<double>(columns - 1),
                                 static_cast<double>(j) / static_cast<double>(rows - 1)));
            }
        }
        return all;
    }

    /// Evenly around the edge, where the solution is zero.
    [[nodiscard]] std::vector<known_point> edge(std::size_t count) const {
        std::vector<known_point> all;
        for (std::size_t k = 0; k < count / 4; ++k) {
            const double share = 4 * static_cast<double>(k) / static_cast<double>(count);
            for (const point each : {at(share, 0), at(1, share), at(1 - share, 1), at(0, 1 - share)}) {
                all.push_back({each[0], each[1], 0});
            }
        }
        return all;
    }
};

inline auto on_edge(const std::vector<known_point>& known, double weight) {
    return nn::equation<d<>>(known, [](auto row, auto u) { return u[0] - row[2]; }, {.weight = weight});
}

/// Δu = -2π² sin πx sin πy on the unit square.
struct poisson {
    using net_type = nn::network<double, nn::input<2>, nn::dense<32, act::tanh>, nn::dense<1>>;
    static constexpr const char* name = "Poisson";
    static constexpr box domain{{0, 0}, {1, 1}};
    static constexpr std::size_t points = 900;
    static constexpr double edge_weight = 10;
    static constexpr std::size_t epochs = 500;

    static double solution(point at) { return std::sin(pi * at[0]) * std::sin(pi * at[1]); }
    static std::vector<known_point> edge() { return domain.edge(120); }

    static auto inside(const std::vector<point>& rows, const nn::equation_options& options = {}) {
        return nn::equation<d<0, 0>, d<1, 1>>(
            rows,
            [](auto row, auto u_xx, auto u_yy) {
                return u_xx[0] + u_yy[0] + (2 * pi * pi * solution({row[0], row[1]}));
            },
            options);
    }
};

/// Δu + u = q on [-1, 1]², where u = sin πx sin 4πy.
struct helmholtz {
    using net_type =
        nn::network<double, nn::input<2>, nn::dense<20, act::tanh>, nn::dense<20, act::tanh>, nn::dense<1>>;
    static constexpr const char* name = "Helmholtz";
    static constexpr box domain{{-1, -1}, {1, 1}};
    static constexpr std::size_t points = 1500;
    static constexpr double edge_weight = 100;
    static constexpr std::size_t epochs = 800;

    static double solution(point at) { return std::sin(pi * at[0]) * std::sin(4 * pi * at[1]); }
    static std::vector<known_point> edge() { return domain.edge(200); }

    static auto inside(const std::vector<point>& rows, const nn::equation_options& options = {}) {
        return nn::equation<d<>, d<0, 0>, d<1, 1>>(
            rows,
            [](auto row, auto u, auto u_xx, auto u_yy) {
                return u_xx[0] + u_yy[0] + u[0] - ((1 - (17 * pi * pi)) * solution({row[0], row[1]}));
            },
            options);
    }
};

/// u_t + u u_x = ν u_xx for x in [-1, 1] and t in [0, 1], from u = -sin πx.
struct burgers {
    using hidden = nn::dense<12, act::tanh>;
    using net_type = nn::network<double, nn::input<2>, hidden, hidden, hidden, hidden, nn::dense<1>>;
    static constexpr const char* name = "Burgers";
    static constexpr box domain{{-1, 0}, {1, 1}};
    static constexpr std::size_t points = 3000;
    static constexpr double edge_weight = 1;
    static constexpr std::size_t epochs = 500;
    static constexpr std::size_t redraw_every = 10;
    static constexpr double nu = 0.01 / pi;

    /// Cole and Hopf's integral (Basdevant et al. 1986), by the trapezoidal rule.
    static double solution(point at) {
        constexpr int steps = 300;
        constexpr double reach = 12;
        double above = 0;
        double below = 0;
        for (int k = -steps; k <= steps; ++k) {
            const double z = reach * k / steps;
            const double y = at[0] - (z * std::sqrt(4 * nu * at[1]));
            const double weight = std::exp((-z * z) - (std::cos(pi * y) / (2 * pi * nu)));
            above -= std::sin(pi * y) * weight;
            below += weight;
        }
        return above / below;
    }

    static std::vector<known_point> edge() {
        std::vector<known_point> all;
        for (int k = 0; k < 200; ++k) {
            const double x = (k / 99.5) - 1;
            all.push_back({x, 0, -std::sin(pi * x)});
            all.push_back({k % 2 == 0 ? -1.0 : 1.0, (k + 1) / 200.0, 0});
        }
        return all;
    }

    static auto inside(const std::vector<point>& rows, const nn::equation_options& options = {}) {
        return nn::equation<d<>, d<0>, d<1>, d<0, 0>>(
            rows,
            [](auto /*row*/, auto u, auto u_x, auto u_t, auto u_xx) {
                return u_t[0] + (u[0] * u_x[0]) - (nu * u_xx[0]);
            },
            options);
    }
};

/// Points drawn from ten times as many, each as likely as 1 plus its residual's size over the mean one (Wu, Zhu, Tan,
/// Kartha and Lu 2023).
template <class Problem>
std::vector<point> draw_by_residuals(const typename Problem::net_type& net, nn::generator& random) {
    const std::vector<point> candidates = Problem::domain.draw(10 * Problem::points, random);
    const nn::matrix<double> sizes = xt::abs(nn::residuals_at(net, Problem::inside({}), candidates));
    double mean = 0;
    for (const double size : sizes) {
        mean += size / static_cast<double>(sizes.size());
    }
    std::vector<point> chosen;
    for (std::size_t k = 0; k < candidates.size(); ++k) {
        if (random.uniform() < (1 + (sizes(k, 0) / mean)) / 20) {
            chosen.push_back(candidates[k]);
        }
    }
    return chosen;
}

/// The relative L2 error, on a grid that training never sees.
template <class Problem>
class error_meter {
public:
    error_meter() : m_points{Problem::domain.grid(256, 101)} {
        for (const point each : m_points) {
            m_exact.push_back(Problem::solution(each));
        }
    }

    double operator()(const typename Problem::net_type& net) const {
        const auto found = net.predict(m_points);
        double errors = 0;
        double values = 0;
        for (std::size_t k = 0; k < m_exact.size(); ++k) {
            errors += (found(k, 0) - m_exact[k]) * (found(k, 0) - m_exact[k]);
            values += m_exact[k] * m_exact[k];
        }
        return std::sqrt(errors / values);
    }

    [[nodiscard]] const std::vector<point>& points() const { return m_points; }
    [[nodiscard]] const std::vector<double>& exact() const { return m_exact; }

private:
    std::vector<point> m_points;
    std::vector<double> m_exact;
};

} // namespace problems
