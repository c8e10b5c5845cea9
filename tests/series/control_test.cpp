// What a controller needs of the model that fit_series returns.

#include "../files.hpp"
#include "tables.hpp"

#include <neurite/series/model_stepper.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

TEST_CASE("two targets are learned from several runs, and a simulator gives what simulate does") {
    const nn::series_model& model = test::coupled_model();
    const nn::table rows = test::coupled_table(1, 9);
    const test::rows u = rows.numbers({"v1", "v2"});
    const test::rows y = rows.numbers({"h1", "h2"});
    const test::rows simulated = model.simulate(rows, 10);
    CHECK(model.targets() == std::vector<std::string>{"h1", "h2"});
    CHECK(model.definition().members.size() == 1);
    CHECK(test::rows_gap(simulated, y) < 0.1); // The noise is 0.02.
    nn::simulator run{model};
    for (std::size_t t = 0; t < rows.rows(); ++t) {
        const std::array inputs{u(t, 0), u(t, 1)};
        if (t < 10) {
            run.observe(inputs, std::array{y(t, 0), y(t, 1)});
            run.set_state(std::vector<double>(run.state().begin(), run.state().end()));
        } else {
            CHECK(run.step(inputs)[1] == simulated(t, 1));
        }
    }
    CHECK_REFUSED(model.simulate(rows, 1),
                  nn::detail::text("needs ", model.least_history(), " rows of history").c_str());
}

TEST_CASE("a simulator resumes where a forecast starts") {
    nn::simulator run{test::sales_model()};
    run.resume();
    run.step();
    CHECK(run.step()[0] == test::sales_model().forecast(2)(1, 0));
}

TEST_CASE("a fitted model's linearisation is in raw units") {
    for (const nn::series_model* model : {&test::coupled_model(), &test::resonator_model(), &test::sales_model()}) {
        nn::simulator run{*model};
        run.resume();
        CHECK(test::linearisation_gap(run, std::vector<double>(model->inputs().size(), 0.5)) < 1e-5);
    }
}

TEST_CASE("a NaN input is refused, and leaves the state as it was") {
    nn::simulator run{test::coupled_model()};
    run.observe({0.5, 0.5}, {101.0, 7.0});
    nn::simulator twin = run;
    CHECK_REFUSED(run.step({0.5, test::nan}), "value 1");
    CHECK_REFUSED(run.observe({test::infinity, 0.5}, {101.0, 7.0}), "must be finite");
    CHECK_REFUSED(run.observe({0.5, 0.5}, {test::infinity, 7.0}), "infinite");
    CHECK(run.observe({0.2, 0.5}, {101.0, test::nan})[0] == twin.observe({0.2, 0.5}, {101.0, test::nan})[0]);
}

TEST_CASE("an integrator is found, and its state from a short history") {
    nn::generator random{5};
    const auto axis = [&](double start) { // A mass with viscous friction, whose position is measured.
        std::vector<double> force;
        std::vector<double> position;
        double speed = 0.5;
        for (std::size_t t = 0; t < 300; ++t) {
            force.push_back(t % 12 == 0 ? random.uniform(-1, 1) : force.back());
            position.push_back((position.empty() ? start : position.back()) + speed);
            speed = (0.9 * speed) + (0.1 * force.back());
        }
        for (double& each : position) {
            each += 0.01 * random.normal();
        }
        nn::table made;
        return made.add_numbers("u", force).add_numbers("y", position);
    };
    const nn::series_model model = nn::fit_series(axis(0), "y", {.effort = 0});
    const nn::table elsewhere = axis(500);
    CHECK(test::has(model.record().form, "integrator"));
    CHECK(test::gap(test::flat(model.simulate(elsewhere, 12)), elsewhere["y"].numbers) < 0.5);
}

TEST_CASE("one step ahead is better than free run, from a fitted model and from a trained one") {
    nn::generator random{6};
    const auto disturbed = [&](nn::seed start) { // The output also has a slow disturbance, and noise.
        nn::recording record = test::resonator(300, 0.5, start);
        double drift = 0;
        for (double& y : record.outputs) {
            drift = (0.9 * drift) + (0.1 * random.normal());
            y += drift + (0.02 * random.normal());
        }
        return record;
    };
    const nn::recording record = disturbed(1);
    const nn::recording other = disturbed(2);
    const auto check = [&](auto shown) {
        auto free = shown;
        double one_step = 0;
        double free_run = 0;
        for (std::size_t t = 0; t < other.rows(); ++t) {
            const double u = other.inputs(t, 0);
            const double y = other.outputs(t, 0);
            const double near = shown.observe({u}, {y})[0] - y;
            const double far = t < 20 ? free.observe({u}, {y})[0] - y : free.step({u})[0] - y;
            one_step += t < 20 ? 0 : near * near;
            free_run += t < 20 ? 0 : far * far;
        }
        CHECK(one_step < free_run);
    };
    check(nn::simulator{nn::fit_series(test::plant_table(record, 300), "y", {.effort = 0.02})});
    nn::state_space own{test::series_net{nn::widths{3, 4, 3}}, {.states = 2}};
    nn::start_linear(own, record);
    nn::train(own, record, nn::levenberg_marquardt{.refinements = 3}, {.epochs = 10});
    check(nn::simulator{own});
}

TEST_CASE("a network is not trusted after one step, and intervals widen on inputs that are new") {
    const auto heater = [](const std::vector<double>& levels) { // Its gain grows with its input.
        std::vector<double> u;
        std::vector<double> y{30};
        for (std::size_t t = 0; t < 60 * levels.size(); ++t) {
            u.push_back(levels[t / 60]);
            y.push_back((0.9 * y.back()) + (0.1 * u.back() * u.back()));
        }
        y.pop_back();
        nn::table made;
        return made.add_numbers("u", u).add_numbers("y", y);
    };
    const nn::series_model model = nn::fit_series(heater({9, 4}), "y", {.effort = 0.1});
    const nn::table plan = heater({9, 6.5});
    const auto [low, high] = model.intervals(plan, 0.9, 20);
    CHECK(model.is_linear());
    CHECK(model.unusual_rows(plan).front() == 60);
    CHECK(model.unusual_rows(plan).size() == 60);
    CHECK(high(119, 0) - low(119, 0) > 5 * (high(59, 0) - low(59, 0)));
    CHECK(low(119, 0) < 6.5 * 6.5);
}

TEST_CASE("a ramp and a column of categories are inputs") {
    nn::generator random{7};
    std::vector<double> ramp;
    std::vector<std::string> modes;
    std::vector<double> y;
    for (std::size_t t = 0; t < 90; ++t) {
        const std::size_t mode = random.below(3);
        ramp.push_back(static_cast<double>(t) / 2);
        modes.emplace_back(std::array{"eco", "off", "on"}.at(mode));
        y.push_back(ramp.back() + std::array{4.0, 0.0, 10.0}.at(mode) + (0.05 * random.normal()));
    }
    nn::table rows;
    const nn::series_model model =
        nn::fit_series(rows.add_numbers("load", ramp).add_texts("mode", modes).add_numbers("y", y), "y", {.effort = 0});
    nn::simulator run{model};
    run.resume();
    CHECK(model.inputs() == std::vector<std::string>{"load", "mode"});
    CHECK(run.step({45.0, model.code("mode", "On")})[0] == test::near(55, 0.01));
    CHECK_REFUSED(run.step({45.0, 3.0}), "'mode'");
}
