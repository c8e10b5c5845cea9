#include "../support.hpp"

#include <neurite/graph/graph.hpp>
#include <neurite/graph/passes.hpp>

namespace {

namespace op = nn::op;

std::vector<double> draws(std::size_t count, nn::seed start) { return test::flat(test::random_rows(count, 1, start)); }

op::dense random_dense(std::size_t inputs, std::size_t units, std::uint64_t start) {
    return {{units, draws(inputs * units, start), draws(units, start + 100)}};
}

nn::graph_definition shallow(std::size_t units, std::uint64_t start) {
    nn::graph_definition made{.scalar = nn::scalar_type::float64, .inputs = 3};
    made.add(random_dense(3, units, start));
    made.add(op::activation{"tanh"});
    made.add(random_dense(units, 2, start + 1));
    return made;
}

/// Three members that have every built-in operation between them.
nn::graph_definition mixture() {
    nn::graph_definition pieces{.scalar = nn::scalar_type::float64, .inputs = 3};
    pieces.add(op::piecewise_linear{5, {{-0.5, 0.1, 0.6}, {0}, {-2, 2}}, draws(30, 1)});
    pieces.add(op::activation{"elu", 2, 0.5});
    pieces.add(op::softmax{});
    pieces.add(random_dense(5, 2, 2));
    nn::graph_definition kernel{.scalar = nn::scalar_type::float64, .inputs = 3};
    kernel.add(op::affine{draws(3, 3), draws(3, 4)});
    kernel.add(op::rbf{{19, draws(57, 5), draws(19, 6)}});
    kernel.add(op::activation{"laplacian"});
    kernel.add(random_dense(19, 2, 7));
    return nn::detail::graphs::weighted_sum({pieces, kernel, shallow(4, 8)}, {0.5, 0.3, 0.2});
}

std::vector<double> central_differences(const nn::graph& f, const std::vector<double>& x) {
    constexpr double step = 1e-6;
    std::vector<double> slopes(f.outputs() * x.size());
    for (std::size_t k = 0; k < x.size(); ++k) {
        auto above = x;
        auto below = x;
        above[k] += step;
        below[k] -= step;
        for (std::size_t j = 0; j < f.outputs(); ++j) {
            slopes[(j * x.size()) + k] = (f(above)[j] - f(below)[j]) / (2 * step);
        }
    }
    return slopes;
}

std::vector<double> outputs_of(const nn::graph_definition& function, const test::rows& x) {
    return test::flat(nn::graph{function}.predict(x));
}

} // namespace

TEST_CASE("a graph computes what its network does, and converts back") {
    const test::any_shallow<float> net{nn::widths{3, 21, 2}};
    const nn::graph f{net};
    const auto x = test::random_rows(70, 3, 1);
    CHECK(test::gap(test::flat(f.predict(x)), test::flat(net.predict(x))) < 1e-6);
    CHECK(test::gap(test::flat(f({0.1, 0.2, 0.3})), test::flat(net({0.1F, 0.2F, 0.3F}))) < 1e-6);
    CHECK(test::flat(test::any_shallow<float>{f}) == test::flat(net));
    CHECK(nn::static_type(f) == "nn::network<float, nn::input<3>, nn::dense<21, nn::act::tanh>, nn::dense<2>>");
    CHECK_REFUSED(test::plane{f}, "nn::dense<21, nn::act::tanh>");
    CHECK_REFUSED(f({1.0, 2.0}), "3 values");
}

TEST_CASE("a piecewise-linear layer is straight between its knots and level beyond them") {
    nn::graph_definition made{.inputs = 1};
    made.add(op::piecewise_linear{1, {{0, 1, 3}}, {10, 20, 0}});
    CHECK(test::gap(outputs_of(made, test::down({-5, 0, 0.25, 1, 2.5, 3, 9})), {10, 10, 12.5, 20, 5, 0, 0}) < 1e-5);
}

TEST_CASE("rows and single samples agree, and the derivatives are those of central differences") {
    nn::graph_definition made = mixture();
    made.columns = {{.name = "day", .pivot = -3, .bend = 2, .scale = {1, 0.5}, .cycles = {7}}};
    for (const nn::head& head :
         {nn::head{{"c"}, {"a", "b"}},
          nn::head{{"a", "b"}, {}, {{9, 2}, {}}, {nn::target_kind::non_negative, nn::target_kind::probability}}}) {
        made.head = head;
        const nn::graph f{made};
        const auto x = test::random_rows(70, 1, 2);
        const auto y = f.predict(x);
        for (std::size_t row = 0; row < 70; ++row) {
            CHECK(test::gap(test::flat(f({x(row, 0)})), {y(row, 0), y(row, 1)}) < 1e-12);
            CHECK(test::gap(test::flat(f.jacobian({x(row, 0)})), central_differences(f, {x(row, 0)})) < 1e-7);
        }
        CHECK(std::isnan(f({test::nan})[0]));
    }
}

TEST_CASE("an activation is chosen by its name, with a gain and an alpha") {
    const auto at = [](const op::activation& f, double x) {
        nn::graph_definition made{.scalar = nn::scalar_type::float64, .inputs = 1};
        made.add(f);
        return nn::graph{made}({x})[0];
    };
    CHECK(at({"leaky_relu", 2, 0.25}, -3) == -1.5);
    CHECK(at({"sigmoid", 3}, 0.5) == test::near(1 / (1 + std::exp(-1.5))));
    CHECK(at({"gelu"}, 0.5) == test::near(0.25 * (1 + std::erf(0.5 / std::numbers::sqrt2))));
    CHECK_REFUSED(at({"softsign"}, 0), "'softsign' is not built in");
}

TEST_CASE("a definition whose parts do not fit is refused") {
    auto made = shallow(4, 1);
    made.inputs = 4;
    CHECK_REFUSED(nn::graph{made}, "operation 0");
    made = shallow(4, 1);
    made.operations[1].from = {2};
    CHECK_REFUSED(nn::graph{made}, "made later");
    made = shallow(4, 1);
    made.columns = {{"a"}, {"b"}, {"a"}};
    CHECK_REFUSED(nn::graph{made}, "two columns are named 'a'");
    CHECK_REFUSED(nn::static_type(nn::graph{mixture()}), ".units");
}

TEST_CASE("the passes keep the function") {
    const auto x = test::random_rows(20, 3, 1);
    const std::vector members{shallow(4, 1), shallow(6, 5)};
    CHECK(test::gap(outputs_of(nn::detail::graphs::merged(members), x),
                    outputs_of(nn::detail::graphs::weighted_sum(members, {0.5, 0.5}), x)) < 1e-12);

    const std::vector<std::size_t> order{2, 0, 1};
    test::rows turned = x;
    for (std::size_t k = 0; k < x.size(); ++k) {
        turned(k / 3, k % 3) = x(k / 3, order[k % 3]);
    }
    const auto all = mixture();
    CHECK(test::gap(outputs_of(nn::detail::graphs::with_inputs_reordered(all, order), turned), outputs_of(all, x)) <
          1e-12);
    CHECK(outputs_of(nn::detail::graphs::up_to(all, all.operations.back().from.back()), x) ==
          outputs_of(shallow(4, 8), x));
}
