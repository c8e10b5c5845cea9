#include "../fit/tables.hpp"

#include <neurite/io.hpp>
#include <neurite/io/plot/chart.hpp>

#include <sstream>

using test::has;

TEST_CASE("axes end on round ticks that hold the data") {
    const auto labels = [](std::vector<double> values, nn::detail::svg::spacing kind = {}) {
        std::string all;
        for (const auto& tick : nn::detail::svg::axis{"", values, kind}.ticks(200, false)) {
            all += tick.label + ' ';
        }
        return all;
    };
    CHECK(labels({0.13, 0.92}) == "0 0.2 0.4 0.6 0.8 1 ");
    CHECK(labels({-7, 130, test::nan}) == "-50 0 50 100 150 ");
    CHECK(labels({5}) == "4.5 5 5.5 ");
    CHECK(labels({0, 1}, nn::detail::svg::spacing::whole) == "0 1 ");
    CHECK(labels({0, 0.002, 3}, nn::detail::svg::spacing::logarithmic) == "0.001 0.01 0.1 1 10 ");
}

TEST_CASE("plots stay small with 100,000 rows, and finite with one") {
    const auto x = test::random_rows(100'000, 1, 1);
    nn::report run;
    run.history = test::flat(x + 2);
    CHECK(nn::plot_predictions(x, test::random_rows(100'000, 1, 2)).svg.size() < 100'000);
    CHECK(nn::plot_training(run, 0.1).svg.size() < 30'000);
    for (const double value : {0.0, 1e308, -1e-320}) {
        CHECK_FALSE(has(nn::plot_residuals(test::down({value}), test::down({-value})).svg, "nan"));
    }
    const auto curve = [](const auto& at) { return nn::plot_curves("", "x", "y", {{"still", at, at}}).svg; };
    CHECK(curve(test::down({1, 1, 1})) == curve(test::down({1}))); // A dot, since a line would have no length.
    CHECK_REFUSED(nn::plot_predictions(x, test::down({1})), "as many values");
}

TEST_CASE("a boundary parts the plane where the network does") {
    test::plane net{nn::init::zeros{}};
    net.weights<0>() = {{1, 0}};
    const std::string svg = nn::plot_boundary(net, test::rows{{0, 0}, {1, 1}}, test::down({0, 1})).svg;
    CHECK(nn::detail::replaced(svg, "opacity=\"0.2\"", "opacity=\"0.2\"+").size() - svg.size() ==
          2 * 90); // Two boxes in each row.
}

TEST_CASE("a report is one page in which names stay text") {
    const test::scratch folder;
    nn::save_report(nn::load<nn::model<>>(TESTS "/io/version_1/model.json"), folder / "r.html");
    const std::string page = test::bytes_of(folder / "r.html");
    CHECK(has(page, "&lt;script&gt;"));
    CHECK_FALSE(has(page, "<script"));
    CHECK(has(page, "<title>Network "));
    nn::save_report(test::colour_model(), folder / "r.html");
    for (const char* title :
         {"Predicted against observed", "Residuals", "Importance", "Response to colour", "Training"}) {
        CHECK_MESSAGE(has(test::bytes_of(folder / "r.html"), std::string{"<title>"} + title), title);
    }
}

TEST_CASE("a report of two classes draws every response for the same one") {
    const test::scratch folder;
    const nn::table rows = nn::parse_csv("a,b,c,y\n1,5,2,no\n2,3,9,no\n3,8,4,no\n4,1,7,yes\n5,6,1,no\n6,2,8,yes\n"
                                         "7,9,3,yes\n8,4,6,yes\n");
    nn::save_report(nn::fit(rows, "y", {.keep = {"a"}}), folder / "r.html");
    CHECK(has(test::bytes_of(folder / "r.html"), "probability of yes"));
    CHECK_FALSE(has(test::bytes_of(folder / "r.html"), "probability of no"));
}

TEST_CASE("a weak response looks weak on a shared scale, within its band") {
    const auto curves = nn::response_curves(test::colour_model());
    const auto idle = [&](std::optional<nn::column_range> scale) {
        return nn::plot_response(curves[1], "y", 0, scale).svg;
    };
    CHECK(has(idle({}), "<polygon"));
    CHECK_FALSE(has(idle({}), ">4</text>"));
    CHECK(has(idle(nn::column_range{-4, 4}), ">4</text>"));
}

TEST_CASE("calibrated probabilities lie on the diagonal") {
    const auto dots = [](double yes) {
        const std::string svg =
            nn::plot_calibration(test::down({0.25, 0.25, 0.25, 0.25}), test::down({1, yes, 0, 0})).svg;
        std::istringstream place{svg.substr(svg.rfind("d=\"M") + 4)};
        std::array<double, 2> at{};
        place >> at[0] >> at[1];
        return at;
    };
    constexpr double top = 36;
    constexpr double bottom = 314;
    CHECK(dots(0)[1] == test::near(bottom - ((bottom - top) / 4), 1e-3));
    CHECK(dots(1)[1] == test::near((top + bottom) / 2, 1e-3));
    CHECK_REFUSED(nn::plot_calibration(test::down({2}), test::down({1})), "from 0 to 1");
}
