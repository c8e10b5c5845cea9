#include "../fit/tables.hpp"

#include <neurite/io.hpp>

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
    nn::save_report(test::colour_model(), folder / "r.html");
    for (const char* title :
         {"Predicted against observed", "Residuals", "Importance", "Response to colour", "Network 4-", "Training"}) {
        CHECK_MESSAGE(has(test::bytes_of(folder / "r.html"), std::string{"<title>"} + title), title);
    }
}
