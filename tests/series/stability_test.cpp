#include "drawn.hpp"
#include "systems.hpp"

#include <neurite/series/stability.hpp>

#include <cmath>
#include <cstddef>
#include <vector>

TEST_CASE("poles are found where a polynomial and a matrix have them") {
    // A pair at a radius of 0.9, and one at -0.5.
    const double pull = 2 * 0.9 * std::cos(0.4);
    const nn::detail::series::lag_polynomial p{1, 0.5 - pull, 0.81 - (0.5 * pull), 0.405};
    CHECK(nn::detail::series::roots_within(p, 0.901));
    CHECK(!nn::detail::series::roots_within(p, 0.899));
    // The states turn by 0.4 and grow by 1.25, and the output reads them.
    const nn::detail::series::wiring wires{{.outputs = {{}}}, 2};
    std::vector<double> bypass{
        1, 1.25 * std::cos(0.4), 1.25 * std::sin(0.4), 0, -1.25 * std::sin(0.4), 1.25 * std::cos(0.4), 0, 0, 0};
    CHECK(nn::detail::series::poles_within(bypass.data(), wires, 1.251));
    CHECK(!nn::detail::series::poles_within(bypass.data(), wires, 1.249));
    nn::detail::series::stabilise(bypass, wires, 1);
    CHECK(std::hypot(bypass[1], bypass[2]) == test::near(0.8, 1e-6));
}

TEST_CASE("training that is held within the unit circle stays there, though the record grows") {
    std::vector<double> growth;
    for (std::size_t t = 0; t < 40; ++t) {
        growth.push_back(std::pow(1.05, static_cast<double>(t)));
    }
    const nn::recording record{growth};
    const auto pole_under = [&](const nn::detail::series::restrictions& rules) {
        test::dynamic_model model =
            nn::narx{test::series_net{nn::widths{1, 1, 1}, nn::init::zeros{}}, {.outputs = {{1}}}};
        nn::detail::series::train_within(model, rules, {&record, 1}, nn::levenberg_marquardt{}, {.epochs = 50},
                                         {.one_step = true}, nn::serial{});
        return model.bypass().data()[0];
    };
    CHECK(pole_under({.network = false}) == test::near(1.05, 1e-6));
    const double held = pole_under({.network = false, .largest_pole = 0.99});
    CHECK(held < 0.99);
    CHECK(held > 0.9);
}

TEST_CASE("no drawn series or plant runs away, and their intervals cover") {
    for (std::size_t k = 0; k < drawn::kind_names.size(); ++k) {
        const auto kind = static_cast<drawn::kind>(k);
        const std::size_t draws = drawn::is_plant(kind) ? 4 : 12;
        double covered = 0;
        CAPTURE(drawn::kind_names.at(k));
        for (std::size_t draw = 0; draw < draws; ++draw) {
            const drawn::outcome found = drawn::trial(kind, draw, 110, 0.02);
            CHECK(!found.ran_away);
            covered += found.near_cover / static_cast<double>(draws);
        }
        CHECK(covered > 0.7); // So few draws say no more.
    }
}
