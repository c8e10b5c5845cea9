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
