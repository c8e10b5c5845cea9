// A layer or an activation is built in by its type, whatever its name.

#include "c_program.hpp"
#include "definitions.hpp"

#include <neurite/fit/model.hpp>
#include <neurite/io/c/export.hpp>
#include <neurite/io/json/save.hpp>

namespace {

struct cube_named_sigmoid {
    static constexpr const char* name = "sigmoid";
    template <nn::pack V>
    static V value(V x) {
        return x * x * x;
    }
};

/// It inherits the sigmoid's name and C, which are wrong for it.
struct cube_from_sigmoid : act::sigmoid {
    template <nn::pack V>
    static V value(V x) {
        return x * x * x;
    }
};

struct renamed_sigmoid : act::sigmoid {
    static constexpr const char* name = "logistic";
};

template <class F>
using one_unit = nn::network<double, nn::input<1>, nn::dense<1, F>>;

std::string as_version_2(const std::string& file) {
    return nn::detail::replaced(nn::detail::replaced(file, "\"version\": 3", "\"version\": 2"), "custom_activation",
                                "activation");
}

} // namespace

TEST_CASE("an activation of your own never becomes the built-in one of its name") {
    one_unit<cube_named_sigmoid> net;
    net.parameters() = {1, 0};
    const nn::graph own{net};
    CHECK(own({2})[0] == 8);
    CHECK_REFUSED(nn::graph{own.definition()}, "'sigmoid' is not built in");
    CHECK_REFUSED(one_unit<act::sigmoid>{own}, "nn::dense<1, sigmoid>");
    CHECK_REFUSED(one_unit<cube_named_sigmoid>{nn::graph{one_unit<act::sigmoid>{}}}, "nn::act::sigmoid");

    const std::string file = nn::to_json(net);
    CHECK(nn::from_json<one_unit<cube_named_sigmoid>>(file)({2})[0] == 8);
    CHECK_REFUSED(nn::from_json<nn::graph>(file), "not built in");
    CHECK_REFUSED(nn::from_json<one_unit<act::sigmoid>>(file), "but found");

    const test::scratch folder;
    CHECK_REFUSED(nn::export_header(net, folder / "m.h"), "needs a static `c_value`");
    CHECK_REFUSED(nn::export_header(net, folder / "m.h", {.precision = nn::precision::fixed, .ranges = {{0, 1}}}),
                  "of your own");
}

TEST_CASE("inherited C is kept only with the function that it computes") {
    CHECK(cube_from_sigmoid::value(2.0) == 8);
    CHECK(nn::detail::graphs::activation_operation<cube_from_sigmoid>().c_value.empty());
    CHECK(nn::detail::graphs::activation_operation<renamed_sigmoid>().c_value == act::sigmoid::c_value);
}

TEST_CASE("a file of version 2 does not say whose an activation is, so it loads into the type that it is given") {
    one_unit<cube_named_sigmoid> net;
    net.parameters() = {1, 0};
    const std::string file = as_version_2(nn::to_json(net));
    CHECK(nn::from_json<one_unit<cube_named_sigmoid>>(file)({2})[0] == 8);
    CHECK(nn::from_json<one_unit<act::sigmoid>>(file)({0})[0] == 0.5);
    CHECK_REFUSED(nn::from_json<nn::graph>(nn::detail::replaced(file, "sigmoid", "positive")), "not built in");
}

TEST_CASE("a model with an activation of your own is refused in floats if they cannot hold its inputs") {
    const test::rows x = test::down({5400000, 5400020});
    const nn::model model{one_unit<renamed_sigmoid>{}, nn::scaling::min_max(x),
                          nn::scaling::min_max(test::down({0, 1}))};
    const test::scratch folder;
    CHECK_REFUSED(nn::export_header(model, folder / "m.h", {.precision = nn::precision::single}), "floats cannot hold");
}

TEST_CASE("every built-in layer goes into a graph, a file and C of every precision, and comes back") {
    const test::every_layer net{nn::seed{1}};
    const test::rows rows = test::random_rows(30, 2, 1);
    const nn::graph f{nn::graph{net}.definition()};
    CHECK(test::gap(test::flat(f.predict(rows)), test::flat(net.predict(rows))) < 1e-14);
    CHECK(test::gap(test::flat(f.jacobian({0.3, -0.2})), test::flat(net.jacobian({0.3, -0.2}))) < 1e-14);
    CHECK(nn::static_type(f) == "nn::network<double, nn::input<2>, nn::piecewise_linear<3, nn::act::tanh, 6>, "
                                "nn::skip<nn::dense<3, nn::act::silu>>, nn::rbf<4>, nn::dense<1>>");
    CHECK(nn::static_type(net) == nn::static_type(f));
    CHECK(test::flat(test::every_layer{nn::from_json<nn::graph>(nn::to_json(net))}) == test::flat(net));

    const std::string earlier =
        nn::detail::replaced(nn::detail::replaced(as_version_2(nn::to_json(net)), "ramps", "custom_layer"),
                             "\"pieces\": 6", "\"name\": \"piecewise_linear\"");
    CHECK(test::flat(nn::from_json<test::every_layer>(earlier)) == test::flat(net));
    CHECK(nn::to_json(nn::from_json<nn::graph>(earlier)) == nn::to_json(net));

    const test::scratch folder;
    for (const auto& [precision, real] : {std::pair{nn::precision::full, "double"}, {nn::precision::single, "float"}}) {
        nn::export_header(net, folder / "m.h", {.precision = precision});
        const auto found = test::for_rows_in_c(folder, rows, real,
                                               real + std::string{" y; m_predict(x, &y); show(y), k = 0, (void)k;"});
        CHECK(test::relative_gap(found, f.predict(rows)) < 1e-5);
    }
    const auto report =
        nn::export_header(net, folder / "m.h", {.precision = nn::precision::fixed, .ranges = {{-1, 1}}});
    CHECK(report.errors.at(0).largest < 0.002 * report.errors[0].range);
}
