#include "tables.hpp"

// The expected values are R's, from m <- lm(wage ~ . - age, d), step(m, direction = "both") and car::outlierTest(m).

namespace {

const nn::table& wages() {
    static const auto table = nn::read_csv(TESTS "/../examples/data/cps1985.csv");
    return table;
}

} // namespace

TEST_CASE("coefficients, standard errors and outliers are those of R's lm") {
    const nn::linear_model model{wages(), "wage", {.ignore = {"age"}}};
    for (const nn::coefficient& by_r :
         std::vector<nn::coefficient>{{"intercept", 0.7124789980571, 1.9902413561246},
                                      {"education", 0.6545751164656, 0.1006059986175},
                                      {"gender=male", 1.9393273340463, 0.4184640846731},
                                      {"occupation=worker", -3.2899745877301, 0.7997320795642},
                                      {"married=yes", 0.2974281018691, 0.4102715663196}}) {
        CHECK(test::gap({model[by_r.name].estimate, model[by_r.name].standard_error},
                        {by_r.estimate, by_r.standard_error}) < 1e-10);
    }
    CHECK(test::gap({model.residual_error(), model.r_squared(), model.aic()},
                    {4.27825101189, 0.32646298357, 1568.14069666843}) < 1e-9);
    CHECK(model.outliers() == std::vector<std::size_t>{170, 409});
    CHECK(nn::rmse(model.predict(wages()), wages().numbers({"wage"})) == test::near(std::sqrt(9481.17763134 / 534)));
}

TEST_CASE("stepwise selection ends where R's step does") {
    const nn::linear_model model{wages(), "wage", {.ignore = {"age"}, .stepwise = true}};
    CHECK(model.inputs() ==
          std::vector<std::string>{"education", "experience", "region", "gender", "occupation", "union"});
    CHECK(model.aic() == test::near(1564.75659602));
}

TEST_CASE("a column that others determine is left out, and too few rows are refused") {
    const auto table = nn::parse_csv("a,twice,y\n1,2,2\n2,4,4.1\n3,6,5.9\n");
    const nn::linear_model model{table, "y"};
    CHECK(test::gap(test::flat(model.predict(table)), {2.05, 4, 5.95}) < 1e-12);
    CHECK(test::has(model.summary(), "'twice' is left out"));
    CHECK_REFUSED((nn::linear_model{table.take_rows({0, 1}), "y"}), "more rows than coefficients");
}

TEST_CASE("a polynomial of degree 8 far from the origin gets its coefficients") {
    nn::table table;
    std::vector<double> power(82, 1);
    std::vector<double> y = power;
    for (int degree = 1; degree <= 8; ++degree) {
        for (std::size_t row = 0; row < 82; ++row) {
            power[row] *= -9 + (6 * static_cast<double>(row) / 81);
            y[row] += power[row];
        }
        table.add_numbers(nn::detail::text("x", degree), power);
    }
    const nn::linear_model model{table.add_numbers("y", y), "y"};
    REQUIRE(model.coefficients().size() == 9);
    for (const nn::coefficient& each : model.coefficients()) {
        CHECK(std::abs(each.estimate - 1) < 1e-4);
    }
}

TEST_CASE("a linear model follows a column's shift and scale, and sees a difference of large numbers") {
    const auto a = test::noise(40, 1);
    const auto b = test::noise(40, 2);
    const auto y = test::list_of(40, [&, e = test::noise(40, 3)](std::size_t k) { return a[k] - b[k] + e[k]; });
    const auto moved = [](std::vector<double> values, double scale, double shift) {
        std::ranges::transform(values, values.begin(), [=](double x) { return (x * scale) + shift; });
        return values;
    };
    const nn::linear_model plain{nn::table{}.add_numbers("a", a).add_numbers("b", b).add_numbers("y", y), "y"};
    nn::table other;
    other.add_numbers("b", moved(b, 1e-150, 0)).add_numbers("a", moved(a, 3, 1e6)).add_numbers("y", moved(y, 1, 5));
    const nn::linear_model changed{other, "y"};
    CHECK(test::gap({3 * changed["a"].estimate, changed["a"].t(), changed["b"].t(), changed.aic()},
                    {plain["a"].estimate, plain["a"].t(), plain["b"].t(), plain.aic()}) < 1e-8);

    const auto end = test::list_of(40, [&](std::size_t k) { return 1.7e9 + (a[k] / 3) + (b[k] / 7); });
    nn::table times;
    times.add_numbers("start", moved(a, 1.0 / 3, 1.7e9)).add_numbers("end", end);
    times.add_numbers("taken", moved(b, 1.0 / 7, 0)).add_numbers("y", y);
    CHECK(test::has(nn::linear_model{times, "y"}.summary(), "'taken' is left out"));
}
