#include "../io/c_program.hpp"
#include "tables.hpp"

#include <neurite/series.hpp>

#include <cmath>
#include <cstddef>
#include <iterator>
#include <span>
#include <string>
#include <vector>

TEST_CASE("dynamic models load as they were saved") {
    const test::rows u = test::random_rows(9, 1, 1);
    const nn::narx lagged{test::series_net{nn::widths{3, 2, 1}}, {.outputs = {{1, 2}}, .inputs = {{3}}}};
    nn::state_space stateful{test::series_net{nn::widths{3, 2, 3}}, {.states = 2}};
    stateful.bypass().data()[1] = 0.5;
    const auto check = [&]<class Model>(const Model& model) {
        CHECK(test::rows_gap(nn::simulate(nn::from_json<Model>(nn::to_json(model)), u), nn::simulate(model, u)) == 0);
    };
    check(lagged);
    check(stateful);
    CHECK_THROWS_AS(nn::from_json<nn::narx<test::series_net>>(nn::to_json(stateful)), nn::error);

    const auto sales = nn::from_json<nn::series_model>(nn::to_json(test::sales_model()));
    CHECK(nn::to_csv(sales.predictions(9)) == nn::to_csv(test::sales_model().predictions(9)));
    CHECK(sales.summary() == test::sales_model().summary());
    const auto coupled = nn::from_json<nn::series_model>(nn::to_json(test::coupled_model()));
    CHECK(test::rows_gap(coupled.simulate(test::coupled_table(2, 5), 8),
                         test::coupled_model().simulate(test::coupled_table(2, 5), 8)) == 0);
}

TEST_CASE("a series model's file that contradicts itself is refused") {
    const auto load_after = [](auto damage) {
        nn::detail::series::series_definition damaged = test::resonator_model().definition();
        damage(damaged);
        return nn::from_json<nn::series_model>(nn::to_json(nn::series_model{damaged, {}}));
    };
    CHECK_REFUSED(load_after([](auto& model) { model.columns.signals.emplace_back(); }), "the model's inputs");
    CHECK_REFUSED(load_after([](auto& model) { model.members.pop_back(); }), "add up to 1");
    CHECK_REFUSED(load_after([](auto& model) { model.errors[0].spreads[0] = -1; }), "must not be negative");
    CHECK_REFUSED(load_after([](auto& model) { model.ends[0].state.pop_back(); }), "the state of every member");
}

TEST_CASE("a saved series model and its header hold the state, and none of the record before it") {
    const test::scratch folder;
    const nn::recording record = test::resonator(200, 0.5, 1, 6);
    const nn::series_model& model = test::resonator_model();
    nn::export_header(model, folder / "m.h");
    const std::string files = nn::to_json(model) + test::bytes_of(folder / "m.h");
    const auto holds = [&](double x) { return test::has(files, nn::detail::text(x).substr(0, 11)); };
    const nn::detail::series::series_columns& columns = model.definition().columns;
    std::size_t found = 0;
    for (std::size_t t = 10; t < 180; ++t) {
        const double u = record.inputs(t, 0);
        const double y = record.outputs(t, 0);
        found += holds(u) || holds(y) || holds(columns.signals[0].scaled(u)) || holds(columns.targets[0].scaled(y))
                     ? 1U
                     : 0U;
    }
    CHECK(found == 0);
    CHECK(holds(columns.signals[0].scaled(record.inputs(199, 0))));
}

TEST_CASE("series models of the last release predict as they did, unless they explode") {
    const std::string folder = TESTS "/series/released/";
    const auto check = [&](const nn::table& found, const std::string& name) {
        const nn::table expected = nn::read_csv(folder + name + ".csv");
        for (const nn::column& each : expected.columns()) {
            CHECK(test::gap(found[each.name].numbers, each.numbers) < 1e-9);
        }
    };
    const auto monthly = nn::load<nn::series_model>(folder + "monthly.json");
    check(monthly.predictions(30), "monthly");
    check(nn::from_json<nn::series_model>(nn::to_json(monthly)).predictions(30), "monthly");
    check(
        nn::load<nn::series_model>(folder + "plant.json").predictions(nn::read_csv(folder + "plant_rows.csv"), 0.9, 30),
        "plant");
    CHECK_REFUSED(nn::load<nn::series_model>(folder + "exploding_errors.json").forecast(1), "explodes");
    CHECK_REFUSED(nn::load<nn::series_model>(folder + "unstable_plant.json")
                      .simulate(nn::read_csv(TESTS "/series/cases/plant100_new.csv")),
                  "explodes");
}

TEST_CASE("dynamic models of format versions 2 and 3 open, and give what their formulas do") {
    const std::vector<double> ones{1, 1};
    for (const std::string folder : {TESTS "/io/version_2/", TESTS "/io/version_3/"}) {
        // y(t) = y(t - 1) / 2 + tanh u(t)
        const auto lagged = nn::load<nn::narx<test::series_net>>(folder + "narx.json");
        CHECK(nn::simulate(lagged, ones)(1, 0) == doctest::Approx(1.5 * std::tanh(1.0)));
        // y(t) = 2 x(t), and x(t + 1) = tanh u(t)
        const auto stateful = nn::load<nn::state_space<test::series_net>>(folder + "state_space.json");
        CHECK(nn::simulate(stateful, ones)(1, 0) == doctest::Approx(2 * std::tanh(1.0)));
        // It learned sin(t / 2), for t from 0 to 29.
        const auto wave = nn::load<nn::series_model>(folder + "series_model.json");
        CHECK(wave.forecast(3)(2, 0) == doctest::Approx(std::sin(16.0)));
    }
}

TEST_CASE("an exported dynamic model steps as its simulator does") {
    const test::rows u = test::random_rows(16, 2, 1);
    const std::vector<test::dynamic_model> forms = test::every_form();
    for (const test::dynamic_model& model : std::span{forms}.subspan(1, 2)) {
        const test::scratch folder;
        nn::export_header(model, folder / "m.h");
        // The first eight rows are shown their own inputs as the measured outputs.
        const std::vector<double> printed = test::for_rows_in_c(folder, u, "double", R"(static m_state state;
            double y[m_outputs];
            if (x == rows) m_reset(&state);
            if (x < rows + 16) m_observe(&state, x, x, y); else m_step(&state, x, y);
            for (k = 0; k < m_outputs; ++k) show(y[k]);)");
        nn::simulator run{model};
        std::vector<double> expected;
        for (std::size_t t = 0; t < 16; ++t) {
            const std::span<const double> x{&u(t, 0), 2};
            const auto y = t < 8 ? run.observe(x, x) : run.step(x);
            expected.insert(expected.end(), y.begin(), y.end());
        }
        CHECK(test::gap(printed, expected) < 1e-12);
        CHECK_REFUSED(nn::export_header(model, folder / "m.h", {.precision = nn::precision::fixed}), "in integers");
    }
}

TEST_CASE("an exported series model simulates and forecasts in the columns' units") {
    const test::scratch folder;
    const nn::recording record = test::resonator(50, 0.5, 2, 6);
    nn::export_header(test::resonator_model(), folder / "m.h", {.precision = nn::precision::single});
    const std::vector<double> simulated = test::for_rows_in_c(folder, record.inputs, "float", R"(static m_state state;
        float y;
        if (x == rows) m_resume(&state);
        m_step(&state, x, &y), show(y), (void)k;)");
    CHECK(test::gap(simulated, test::flat(test::resonator_model().simulate(test::plant_table(record, 0)))) < 1e-3);

    nn::export_header(test::sales_model(), folder / "m.h");
    const nn::table sales = test::sales_table(23);
    std::vector<std::string> items;
    for (const double each : sales["sales"].numbers) {
        items.push_back(nn::detail::c::c_number(each));
    }
    std::vector<double> printed;
    for (const std::string& line : test::run_in_c(folder, "const double past[] = " + nn::detail::c::c_list(items) + R"(;
            m_state state;
            double y;
            int k;
            m_reset(&state);
            for (k = 0; k < 20; ++k) m_observe(&state, 0, past + k, &y), show(past[k]);
            for (k = 0; k < 3; ++k) m_step(&state, 0, &y), show(y);)")) {
        printed.push_back(std::stod(line));
    }
    std::vector<double> known = sales["sales"].numbers;
    std::fill(known.begin() + 20, known.end(), test::nan);
    nn::table rows;
    rows.add_numbers("sales", known);
    CHECK(test::gap(printed, test::flat(test::sales_model().simulate(rows))) < 1e-9);
}

TEST_CASE("an exported series model filters, linearises and refuses as its simulator does, under any arithmetic") {
    const nn::series_model& model = test::coupled_model();
    const test::rows all = test::coupled_table(1, 3).numbers({"v1", "v2", "h1", "h2"});
    nn::simulator run{model};
    std::vector<double> expected;
    std::vector<std::string> items;
    for (std::size_t t = 0; t < 12; ++t) {
        const auto y = run.observe({all(t, 0), all(t, 1)}, {all(t, 2), t == 5 ? test::nan : all(t, 3)});
        expected.insert(expected.end(), y.begin(), y.end());
        std::transform(&all(t, 0), &all(t, 0) + 4, std::back_inserter(items),
                       [](double x) { return "(m_real)" + nn::detail::c::c_number(x); });
    }
    const auto [a, b, c, d] = run.linearise({0.5, 0.25});
    for (const std::vector<double>& each :
         {std::vector<double>{1, 1}, test::flat(a), test::flat(b), test::flat(c), test::flat(d),
          std::vector<double>(run.state().begin(), run.state().end())}) {
        expected.insert(expected.end(), each.begin(), each.end());
    }
    for (const nn::precision arithmetic : {nn::precision::full, nn::precision::single}) {
        const test::scratch folder;
        nn::export_header(model, folder / "m.h", {.jacobian = true, .precision = arithmetic});
        std::vector<double> printed;
        for (const std::string& line : test::run_in_c(folder, "m_real rows[] = " + nn::detail::c::c_list(items) + R"(;
                m_real y[2], u[2] = {0.5, 0.25}, all[(m_states + 2) * (m_states + 2) + m_states];
                m_real *b = all + m_states * m_states, *c = b + 2 * m_states, *d = c + 2 * m_states;
                m_state state;
                unsigned k;
                m_reset(&state);
                rows[5 * 4 + 3] = m_nan();
                for (k = 0; k < 12; ++k) m_observe(&state, rows + 4 * k, rows + 4 * k + 2, y), show(y[0]), show(y[1]);
                rows[0] = m_nan();
                show(m_step(&state, rows, y)), show(m_observe(&state, rows, u, y));
                m_get_state(&state, d + 4), m_set_state(&state, d + 4);
                m_linearise(&state, u, all, b, c, d);
                for (k = 0; k < sizeof all / sizeof *all; ++k) show(all[k]);)")) {
            printed.push_back(std::stod(line));
        }
        CHECK(test::gap(printed, expected) < (arithmetic == nn::precision::full ? 1e-9 : 1e-3));
        REQUIRE(
            test::compiles(folder, "-x c -std=c99 -O2 -ffast-math main.c -o fast -lm && ./fast | sed -n 25p > status"));
        CHECK(test::bytes_of(folder / "status") == "1\n");
    }
    const test::scratch folder;
    nn::export_header(test::sales_model(), folder / "m.h", {.precision = nn::precision::single});
    CHECK(!test::has(test::bytes_of(folder / "m.h"), "math.h"));
    const auto next =
        test::run_in_c(folder, "m_state state; float y; m_resume(&state), m_step(&state, 0, &y), show(y);");
    CHECK(std::stod(next.at(0)) == test::near(test::sales_model().forecast(1)(0, 0), 1e-5));
}

TEST_CASE("a series model's report has its plots, and keeps a column's name as text") {
    const test::scratch folder;
    nn::detail::series::series_definition renamed = test::sales_model().definition();
    renamed.columns.targets[0].name = "<script>*/";
    const nn::series_model model{renamed, test::sales_model().record()};
    nn::save_report(model, folder / "r.html");
    const std::string page = test::bytes_of(folder / "r.html");
    for (const char* part : {"A free run on the held-out rows", "Error by horizon", "90% interval", "&lt;script&gt;"}) {
        CHECK(test::has(page, part));
    }
    CHECK(!test::has(page, "<script>"));
    nn::export_header(model, folder / "m.h");
    CHECK(!test::has(test::bytes_of(folder / "m.h"), "<script>*/"));
    nn::save_report(nn::from_json<nn::series_model>(nn::to_json(model)), folder / "r.html");
    CHECK(!test::has(test::bytes_of(folder / "r.html"), "A free run on the held-out rows"));
    const nn::table rows = test::plant_table(test::resonator(60, 0.5, 2, 6), 30);
    CHECK(test::has(nn::plot_simulation(test::resonator_model(), rows, 0.5).svg, "50% interval"));
}
