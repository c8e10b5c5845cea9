// Networks of sequences, branches, slices, skips, layer_norm, sines and increasing layers, in every format.

#include "c_program.hpp"

#include <neurite/graph/graph.hpp>
#include <neurite/io/c/export.hpp>
#include <neurite/io/json/save.hpp>

#include <string>
#include <vector>

namespace {

/// Its brackets are not the fewest that would do.
using nested = nn::network<
    double, nn::input<3>, nn::sequence<nn::dense<4, act::sine>, nn::layer_norm>,
    nn::skip<nn::branches<nn::slice<3, 1>, nn::branches<nn::skip<nn::skip<nn::dense<4, act::tanh>>>>>, nn::dense<4>>,
    nn::branches<nn::branches<nn::sequence<>, nn::increasing<2, act::sigmoid>>,
                 nn::sequence<nn::slice<0, 4>, nn::dense<1>>>>;

using dosed =
    nn::network<float, nn::input<2>,
                nn::branches<nn::slice<0, 1>, nn::sequence<nn::slice<1, 1>, nn::dense<3, act::sine>>>,
                nn::increasing<20, act::tanh>, nn::skip<nn::increasing<20, act::softplus>>, nn::increasing<1>>;

/// With parameters of both signs.
template <nn::any_network Net>
Net drawn(nn::seed start, double size = 1) {
    Net net{nn::init::zeros{}};
    nn::generator random{start};
    std::generate_n(net.data(), net.size(),
                    [&] { return static_cast<typename Net::value_type>(random.uniform(-size, size)); });
    return net;
}

} // namespace

TEST_CASE("a nested network goes into a graph and a file, and comes back") {
    const auto net = drawn<nested>(1);
    const test::rows rows = test::random_rows(70, 3, 1);
    const auto f = nn::from_json<nn::graph>(nn::to_json(net));
    CHECK(test::gap(test::flat(f.predict(rows)), test::flat(net.predict(rows))) < 1e-13);
    CHECK(test::gap(test::flat(f({0.3, -0.2, 0.9})), test::flat(net({0.3, -0.2, 0.9}))) < 1e-13);
    CHECK(test::gap(test::flat(f.jacobian({0.3, -0.2, 0.9})), test::flat(net.jacobian({0.3, -0.2, 0.9}))) < 1e-12);
    CHECK(nn::static_type(f) ==
          "nn::network<double, nn::input<3>, nn::dense<4, nn::act::sine>, nn::layer_norm, "
          "nn::skip<nn::branches<nn::slice<3, 1>, nn::skip<nn::skip<nn::dense<4, nn::act::tanh>>>>, nn::dense<4>>, "
          "nn::branches<nn::sequence<>, nn::increasing<2, nn::act::sigmoid>, "
          "nn::sequence<nn::slice<0, 4>, nn::dense<1>>>>");
    CHECK(nn::static_type(net) == nn::static_type(f));
    const auto back = nn::from_json<nested>(nn::to_json(net));
    CHECK(test::flat(back.predict(rows)) == test::flat(net.predict(rows)));
    CHECK(nn::to_json(back) == nn::to_json(net));
    CHECK_REFUSED(test::plane{f}, "but found 3-4-4-(1|4)-4-(|2|4-1)");
}

TEST_CASE("a network with the same layers in another wiring is refused") {
    nn::graph_definition function = nn::graph{drawn<nested>(1)}.definition();
    std::get<nn::op::gather>(function.operations.at(4).what).sources = {2};
    CHECK_REFUSED(nested{nn::graph{function}}, "nn::slice<2, 1>");
}

TEST_CASE("a nested network is exported to C in every precision") {
    const auto net = drawn<nested>(2);
    const test::rows rows = test::random_rows(30, 3, 1);
    const test::scratch folder;
    const std::string shown = "for (k = 0; k < m_outputs; ++k) show(y[k]);";
    for (const auto& [precision, real] : {std::pair{nn::precision::full, "double"}, {nn::precision::single, "float"}}) {
        nn::export_header(net, folder / "m.h", {.precision = precision});
        const auto found = test::for_rows_in_c(folder, rows, real, real + (" y[7]; m_predict(x, y);" + shown));
        CHECK(test::relative_gap(found, net.predict(rows)) < (precision == nn::precision::full ? 1e-13 : 1e-5));
    }
    nn::export_header(net, folder / "m.h", {.precision = nn::precision::fixed, .ranges = {{-1, 1}}});
    const auto found = test::for_rows_in_c(
        folder, rows, "double",
        "double y[7]; int16_t q[3], r[7]; m_quantise(x, q), m_predict(q, r), m_dequantise(r, y);" + shown);
    CHECK(test::relative_gap(found, net.predict(rows)) < 0.004);
}

TEST_CASE("sines of many turns are exported in floats, and refused where 16 bits cannot hold them") {
    nn::graph_definition function{.inputs = 1};
    function.add(nn::op::dense{{1, {300}, {0.5}}});
    function.add(nn::op::activation{"sine"});
    const test::scratch folder;
    nn::export_header(nn::graph{function}, folder / "m.h", {.precision = nn::precision::single});
    const auto found = test::for_rows_in_c(folder, test::down({-0.875, 0.5, 1e30, test::nan}), "float",
                                           "float y; m_predict(x, &y); show(y), k = 0, (void)k;");
    CHECK(test::gap({found.at(0), found.at(1), found.at(2)}, {std::sin(-262.0), std::sin(150.5), 0}) < 5e-5);
    CHECK(std::isnan(found.at(3)));
    CHECK_REFUSED(nn::export_header(nn::graph{function}, folder / "m.h",
                                    {.precision = nn::precision::fixed, .ranges = {{-10, 10}}}),
                  "16 bits cannot hold this model");
}

TEST_CASE("an increasing layer takes no negative weight from a graph or a file") {
    const auto net = drawn<dosed>(3);
    const std::string file = nn::to_json(net);
    CHECK(nn::to_json(nn::from_json<dosed>(file)) == file);
    CHECK(nn::to_json(nn::from_json<dosed>(nn::detail::replaced(file, "increasing", "dense"))) == file);

    nn::graph_definition function = nn::graph{net}.definition();
    std::get<nn::op::dense>(function.operations.back().what).weights[7] = -1e-9;
    const nn::graph falling{function};
    CHECK_REFUSED(dosed{falling}, "layer 3 has a negative weight");
    CHECK(nn::static_type(falling).ends_with(", nn::dense<1>>"));
    CHECK_REFUSED(nn::from_json<dosed>(nn::to_json(falling)), "layer 3 has a negative weight");
    CHECK_REFUSED(nn::from_json<nn::graph>(nn::detail::replaced(nn::to_json(falling), "dense", "increasing")),
                  "no negative weight");
}

TEST_CASE("in integers, an increasing network never falls from any input to the next") {
    static_assert(nn::increases_with<dosed, 0>);
    const test::scratch folder;
    for (const nn::seed start : {1U, 2U}) {
        nn::export_header(drawn<dosed>(start, 0.5), folder / "m.h",
                          {.precision = nn::precision::fixed, .ranges = {{-3, 3}}});
        const auto counts = test::run_in_c(folder, R"(long falls = 0, rises = 0, q, other;
            for (other = -30000; other <= 30000; other += 30000) {
                int16_t x[2], y, before = 0;
                for (q = -32767; q <= 32767; ++q) {
                    x[0] = (int16_t)q, x[1] = (int16_t)other;
                    m_predict(x, &y);
                    if (q > -32767) falls += y < before, rises += y > before;
                    before = y;
                }
            }
            show(falls), show(rises);)",
                                           "-O1");
        CHECK(counts.at(0) == "0");
        CHECK(std::stoi(counts.at(1)) > 1000);
    }
}
