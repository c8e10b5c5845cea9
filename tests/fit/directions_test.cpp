#include "tables.hpp"

#include <neurite/graph/fixed_point/quantise.hpp>
#include <neurite/io/json.hpp>

#include <cstdint>
#include <functional>

namespace {

const nn::fit_options both_ways{.increasing = {"dose_id"}, .decreasing = {"wear"}};

/// The target mostly rises with a skewed column that is named like an identifier, and mostly falls with `wear`, which
/// has gaps and in some tables holds dates. A ripple and noise go against both. `slope` -1 turns it all round.
nn::table drawn_doses(std::uint64_t start, double slope = 1) {
    nn::generator random{start};
    const std::size_t count = 30 + random.below(50);
    const auto dose =
        test::list_of(count, [&](std::size_t) { return std::ceil(20 * std::exp(1.5 * random.normal())); });
    auto wear = test::list_of(count, [&](std::size_t) { return std::round(random.uniform(18000, 19000)); });
    const auto other = test::noise(count, start);
    const auto y = test::list_of(count, [&](std::size_t k) {
        const double u = std::log(dose[k] / 20) - ((wear[k] - 18500) / 300);
        return (slope * (u + (1.5 * std::sin(2 * u)))) + (2 * other[k] * other[k]) + (0.3 * random.normal());
    });
    wear[3] = wear[11] = test::nan;
    nn::table made;
    made.add_numbers("other", other).add_numbers("dose_id", dose);
    made.add({"wear", start % 2 == 0 ? nn::column_type::date : nn::column_type::number, wear});
    made.add_numbers("y", y).add_numbers("grown", test::list_of(count, [&](std::size_t k) { return y[k] * y[k]; }));
    return made.add_texts("passes",
                          test::list_of(count, [&](std::size_t k) { return std::string{y[k] > 0.7 ? "yes" : "no"}; }));
}

using predictor = std::function<std::vector<double>(const std::vector<double>&)>;

/// The largest step against a column's direction, along lines through drawn samples from far below the training rows to
/// far above them. Only the outputs from `first` on count.
double worst_reversal(const nn::any_model& fitted, const predictor& f, std::size_t first) {
    nn::generator random;
    double worst = 0;
    for (std::size_t trial = 0; trial < 6 * fitted.inputs(); ++trial) {
        std::vector<double> x;
        for (const nn::input_column& each : fitted.columns()) {
            const bool gap = each.optional && random.below(4) == 0;
            x.push_back(gap ? test::nan : std::lerp(each.low, each.high, random.uniform(-1, 2)));
        }
        const std::size_t k = trial % fitted.inputs();
        const nn::input_column& moved = fitted.columns()[k];
        const double sign = moved.direction == nn::column_direction::increasing ? 1 : -1;
        std::vector<double> before;
        for (int step = -40; step <= 40 && moved.direction != nn::column_direction::any; ++step) {
            x[k] = moved.typical + ((moved.high - moved.low) * std::sinh(step / 4.0) / 50);
            const std::vector<double> y = f(x);
            for (std::size_t j = first; j < before.size(); ++j) {
                const double reversal = sign * (before[j] - y[j]) / (1 + std::abs(y[j]));
                worst = nn::detail::is_finite(reversal) ? std::max<double>(worst, reversal) : 1;
            }
            before = y;
        }
    }
    return worst;
}

double worst_reversal(const nn::any_model& fitted) {
    const auto f = [&](const std::vector<double>& x) {
        std::vector<double> y(fitted.outputs());
        fitted.as_graph()(x, std::span{y});
        return y;
    };
    return worst_reversal(fitted, f, fitted.classes().empty() ? 0 : 1);
}

double worst_reversal_in_integers(const nn::any_model& fitted) {
    namespace fixed_point = nn::detail::graphs::fixed_point;
    const fixed_point::calibration seen{fitted.as_graph().definition(), 1};
    const fixed_point::quantiser made{seen, {}};
    const auto f = [&](const std::vector<double>& x) {
        return fixed_point::run(made.code(), fitted.columns(), x.data());
    };
    return worst_reversal(fitted, f, fitted.classes().empty() ? 0 : 1);
}

constexpr double float_rounding = 1e-5;

nn::fit_options quickly(nn::fit_options options, std::vector<std::string> ignored) {
    options.ignore = std::move(ignored);
    options.callback = test::stages(3);
    options.series = false;
    return options;
}

} // namespace

TEST_CASE("directions hold far outside the rows, in a student, in integers, and after training on contrary rows") {
    for (std::uint64_t start = 1; start <= 6; ++start) {
        CAPTURE(start);
        const bool classes = start % 3 == 0;
        const bool two_targets = start % 4 == 1;
        nn::fit_options options = quickly(both_ways, {classes ? "y" : "passes"});
        options.ignore.resize(two_targets ? 1 : 2, "grown");
        options.units = start == 2 || start == 3 ? std::optional<std::size_t>{3} : std::nullopt;
        options.prune = start == 2;
        const nn::name_list targets =
            two_targets ? nn::name_list{"y", "grown"} : nn::name_list{classes ? "passes" : "y"};
        const auto fitted = nn::fit(drawn_doses(start), targets, options);
        CHECK(fitted.record().errors[0].network.typical < fitted.record().errors[0].constant->typical);
        CHECK(worst_reversal(fitted) < float_rounding);
        CHECK(worst_reversal_in_integers(fitted) == 0);

        auto loaded = nn::from_json<nn::model<>>(nn::to_json(fitted));
        REQUIRE(loaded.columns()[1].direction == nn::column_direction::increasing);
        REQUIRE(loaded.columns()[2].direction == nn::column_direction::decreasing);
        const nn::table contrary = drawn_doses(start, -1);
        const nn::report done = start % 2 == 0 ? nn::train(loaded, contrary, nn::lbfgs{}, {.epochs = 30})
                                               : nn::train(loaded, contrary, nn::adam{.rate = 0.03}, {.epochs = 30});
        CHECK(done.loss < 0.8 * done.history.front());
        CHECK(worst_reversal(loaded) < float_rounding);
    }
}

TEST_CASE("a model that only claims a direction is seen to go against it, and is not trained on") {
    nn::model_data parts = nn::fit(drawn_doses(1, -1), "y", quickly({.keep = {"dose_id"}}, {"passes", "grown"})).data();
    parts.function.columns[1].direction = nn::column_direction::increasing;
    nn::model<> marked{parts};
    CHECK(worst_reversal(marked) > 1e-3);
    CHECK_REFUSED(nn::train(marked, drawn_doses(1), nn::lbfgs{}), "do not prove");
}

TEST_CASE("a calibration from 60 noisy rows rises, and is near the true curve") {
    const auto curve = [](double x) { return 1 - std::exp(-4 * (x + 1)); };
    const test::rows grid = test::sine().x;
    for (std::uint64_t start = 1; start <= 3; ++start) {
        nn::generator random{start};
        const test::rows x = test::random_rows(60, 1, start + 10);
        const auto y = test::list_of(60, [&](std::size_t k) { return curve(x(k, 0)) + (0.05 * random.normal()); });
        auto fitted = nn::fit(x, y, {.increasing = {"x1"}});
        CHECK(worst_reversal(fitted) < float_rounding);
        CHECK(nn::rmse(fitted.predict(grid), test::list_of(41, [&](std::size_t k) { return curve(grid(k, 0)); })) <
              0.045);
        CHECK(test::has(fitted.summary(), "As 'x1' rises, the prediction of 'y1' never falls"));
    }
}

TEST_CASE("what has no direction is refused") {
    nn::table rows = test::colours(40, 1);
    rows.add_numbers("empty", std::vector(40, test::nan));
    rows.add_texts("grade", test::list_of(40, [](std::size_t k) { return nn::detail::text("g", k % 3); }));
    CHECK_REFUSED(nn::fit(rows, "y", {.increasing = {"colour"}}), "'colour' holds text");
    CHECK_REFUSED(nn::fit(rows, "y", {.decreasing = {"y"}}), "the target 'y'");
    CHECK_REFUSED(nn::fit(rows, "y", {.increasing = {"dose"}}), "'dose'");
    CHECK_REFUSED(nn::fit(rows, "y", {.increasing = {"a"}, .decreasing = {"a"}}), "both");
    CHECK_REFUSED(nn::fit(rows, "y", {.ignore = {"a"}, .increasing = {"a"}}), "is ignored");
    CHECK_REFUSED(nn::fit(rows, "y", {.increasing = {"empty"}}), "is empty");
    CHECK_REFUSED(nn::fit(rows, "grade", {.increasing = {"a"}}), "3 classes");
    CHECK_REFUSED(
        nn::fit<test::line>(test::noise(9, 1), test::noise(9, 2), {.increasing = {"x1"}}, nn::levenberg_marquardt{}),
        "use nn::lbfgs");
}

TEST_CASE("a composed type is fitted, and keeps only the directions that it proves") {
    using others = nn::sequence<nn::slice<1, 1>, nn::dense<nn::dynamic, act::tanh>, nn::layer_norm>;
    using gauge = nn::network<float, nn::input<nn::dynamic>, nn::branches<nn::slice<0, 1>, others>,
                              nn::increasing<4, act::tanh>, nn::increasing<nn::dynamic>>;
    const test::rows x = test::random_rows(80, 2, 1);
    const auto y = test::list_of(80, [&](std::size_t k) { return x(k, 0) + (x(k, 1) * x(k, 1)); });
    CHECK(nn::rmse(nn::fit<gauge>(x, y, {.callback = test::stages(5)}, nn::lbfgs{}).predict(x), y) < 0.05);
    const auto rising = nn::fit<gauge>(x, y, {.callback = test::stages(2), .increasing = {"x1"}}, nn::lbfgs{});
    CHECK(worst_reversal(rising) < float_rounding);
    CHECK_REFUSED(nn::fit<gauge>(x, y, {.increasing = {"x2"}}, nn::lbfgs{}), "cannot keep the directions");
    CHECK_REFUSED(nn::fit<gauge>(x, y, {.decreasing = {"x1"}}, nn::lbfgs{}), "cannot keep the directions");
}
