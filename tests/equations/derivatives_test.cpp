#include "../support.hpp"

#include <neurite/equations.hpp>

#include <array>
#include <vector>

using nn::d;

namespace equation_derivatives {

constexpr std::size_t any = nn::dynamic;

/// sin x, lane by lane, so that only its hook can give the higher derivatives.
struct own_sine {
    template <nn::pack V>
    static V value(V x) {
        return nn::math::each_lane(x, [](auto v) { return std::sin(v); });
    }
    template <nn::pack V>
    static V slope(V x, V /*y*/) {
        return nn::math::each_lane(x, [](auto v) { return std::cos(v); });
    }
    template <nn::pack V>
    static std::array<V, 2> higher_slopes(V x, V y) {
        return {-y, -slope(x, y)};
    }
};

/// Every kind of smooth layer, and of link.
using tangle =
    nn::network<double, nn::input<3>,
                nn::branches<nn::slice<0, 1>, nn::sequence<nn::slice<1, 2>, nn::dense<any, own_sine>>, nn::rbf<2>>,
                nn::skip<nn::layer_norm, nn::increasing<any, act::tanh>>,
                nn::branches<nn::dense<1, act::tanh, nn::no_bias>, nn::dense<1>>>;

tangle some_tangle() {
    tangle net{nn::widths{3, 2, 2, 5, 5, 1, 1}};
    net.parameters() = xt::flatten(test::random_rows(1, net.size(), 5));
    return net;
}

/// Two residuals that read every kind of argument.
auto coupled(const test::rows& rows) {
    return nn::equation<d<2, 0>, d<>, nn::unknowns<2>, d<1>, d<1, 1>>(
        rows,
        [](auto row, auto u_zx, auto u, auto c, auto u_y, auto u_yy) {
            return std::array{(u_zx[0] * u[1]) + (c[0] * u_yy[1]) - row[3], sin(u_y[0]) + (c[1] * u_zx[1] * u_yy[0])};
        },
        {.weight = 3});
}

TEST_CASE_TEMPLATE("each smooth activation's higher slopes match central differences", A, act::tanh, act::sigmoid,
                   act::gaussian, act::gelu, act::silu, act::softplus, act::mish, act::sine, act::elu,
                   nn::detail::halving, act::gain<act::tanh, 2.0>, act::gain<own_sine, 2.0>) {
    using V = nn::simd::widest<double>;
    const auto slopes = [](double x) {
        std::array<double, 3 * nn::simd::lanes<V>> lanes{};
        const auto all = nn::detail::slopes_of<A>(V(x), A::value(V(x)));
        for (std::size_t k = 0; k < 3; ++k) {
            nn::simd::store<V>(&lanes[k], all[k]);
        }
        return lanes;
    };
    constexpr double h = 1e-5;
    for (const double x :
         {0.2, 1.7, std::same_as<A, nn::detail::halving> ? 3 : -0.9, std::same_as<A, act::elu> ? -2 : 0.0}) {
        CAPTURE(x);
        CHECK(slopes(x)[1] == test::within((slopes(x + h)[0] - slopes(x - h)[0]) / (2 * h), 1e-7));
        CHECK(slopes(x)[2] == test::within((slopes(x + h)[1] - slopes(x - h)[1]) / (2 * h), 1e-7));
    }
}

TEST_CASE("the Hessian matches central differences, and a residual is given it") {
    const tangle net = some_tangle();
    const test::rows rows = test::random_rows(70, 3, 1);
    const std::vector x{rows(69, 0), rows(69, 1), rows(69, 2)};
    const auto hessian = net.hessian(x);
    CHECK(hessian.shape() == std::array<std::size_t, 3>{2, 3, 3});
    for (std::size_t j = 0; j < 3; ++j) {
        auto above = x;
        auto below = x;
        above[j] += 1e-6;
        below[j] -= 1e-6;
        for (std::size_t k = 0; k < 6; ++k) {
            const double difference = (net.jacobian(above)(k / 3, k % 3) - net.jacobian(below)(k / 3, k % 3)) / 2e-6;
            CHECK(hessian(k / 3, k % 3, j) == test::within(difference, 1e-7));
        }
    }

    const auto itself =
        nn::equation<d<>, d<2>, d<2, 0>, d<1, 1>>(rows, [](auto /*row*/, auto u, auto u_z, auto u_zx, auto u_yy) {
            return std::array{u[1], u_z[0], u_zx[1], u_yy[0]};
        });
    const test::rows given = nn::residuals_at(net, itself, rows);
    CHECK(test::gap({&given(69, 0), &given(69, 0) + 4},
                    {net(x)[1], net.jacobian(x)(0, 2), hessian(1, 0, 2), hessian(0, 1, 1)}) < 1e-12);
}

TEST_CASE("the gradient and JᵀJ of equations match central differences") {
    tangle net = some_tangle();
    const test::rows rows = test::random_rows(66, 4, 1);
    const test::rows x = test::random_rows(5, 3, 2);
    const test::rows slopes = test::random_rows(5, 6, 3);
    std::vector<double> w = test::flat(net);
    w.insert(w.end(), {0.7, -0.4});

    // Each residual, times the root of its share of the loss.
    const auto scaled_residuals = [&](const std::vector<double>& at) {
        std::copy_n(at.begin(), net.size(), net.data());
        std::vector<double> all =
            test::flat(nn::residuals_at(net, coupled(rows), rows, std::span{at}.last(2)) * std::sqrt(3.0 / 132));
        for (std::size_t k = 0; k < 30; ++k) {
            const auto jacobian = net.jacobian({x(k / 6, 0), x(k / 6, 1), x(k / 6, 2)});
            all.push_back((jacobian(k % 6 / 3, k % 3) - slopes(k / 6, k % 6)) / std::sqrt(30.0));
        }
        return all;
    };
    std::vector<std::vector<double>> columns;
    for (std::size_t k = 0; k < w.size(); ++k) {
        auto moved = w;
        moved[k] += 1e-6;
        columns.push_back(scaled_residuals(moved));
        moved[k] -= 2e-6;
        nn::kernel::combine(columns[k], 0.5e6, columns[k], -0.5e6, scaled_residuals(moved));
    }
    const std::vector r = scaled_residuals(w);

    for (const std::vector<std::size_t>& held : {std::vector<std::size_t>{}, {0, 1, 3}}) {
        const auto terms = nn::detail::terms_of(net, nn::equations{coupled(rows), nn::match_slopes(x, slopes)});
        nn::detail::equation_objective<tangle, nn::serial> f{net, w, terms, {.held_layers = held}, {}};
        std::vector<std::size_t> free;
        nn::detail::parameter_runs{f, w.size()}.for_each_free([&](std::size_t first, std::size_t, std::size_t count) {
            for (std::size_t k = first; k < first + count; ++k) {
                free.push_back(k);
            }
        });
        CHECK(free.size() == w.size() - (held.empty() ? 0 : 6 + 8 + 30));

        std::vector<double> g(w.size());
        std::vector<double> gram(free.size() * free.size());
        CHECK(f.gradient(w, g) == test::near(nn::kernel::dot(r, r), 1e-12));
        f.add_gram(w, {}, gram);
        std::vector<double> expected_g(g.size());
        std::vector<double> expected_gram(gram.size());
        for (std::size_t a = 0; a < free.size(); ++a) {
            expected_g[free[a]] = 2 * nn::kernel::dot(columns[free[a]], r);
            for (std::size_t b = a; b < free.size(); ++b) {
                expected_gram[(a * free.size()) + b] = 162 * nn::kernel::dot(columns[free[a]], columns[free[b]]);
            }
        }
        CHECK(test::gap(g, expected_g) < 1e-8 * nn::kernel::norm(g));
        CHECK(test::gap(gram, expected_gram) < 1e-8 * nn::kernel::norm(gram));
    }
}

} // namespace equation_derivatives
