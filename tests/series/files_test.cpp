#include "../io/c_program.hpp"
#include "tables.hpp"

#include <neurite/series.hpp>

#include <cmath>
#include <cstddef>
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
    nn::detail::series_definition damaged = sales.definition();
    damaged.columns.inputs.push_back({"extra"});
    CHECK_REFUSED(nn::from_json<nn::series_model>(nn::to_json(nn::series_model{damaged, sales.record()})),
                  "the model's inputs");
}

TEST_CASE("dynamic models of format version 2 open, and give what their formulas do") {
    const std::vector<double> ones{1, 1};
    // y(t) = y(t - 1) / 2 + tanh u(t)
    const auto lagged = nn::load<nn::narx<test::series_net>>(TESTS "/io/version_2/narx.json");
    CHECK(nn::simulate(lagged, ones)(1, 0) == doctest::Approx(1.5 * std::tanh(1.0)));
    // y(t) = 2 x(t), and x(t + 1) = tanh u(t)
    const auto stateful = nn::load<nn::state_space<test::series_net>>(TESTS "/io/version_2/state_space.json");
    CHECK(nn::simulate(stateful, ones)(1, 0) == doctest::Approx(2 * std::tanh(1.0)));
    // It learned sin(t / 2), for t from 0 to 29.
    const auto wave = nn::load<nn::series_model>(TESTS "/io/version_2/series_model.json");
    CHECK(wave.forecast(3)(2, 0) == doctest::Approx(std::sin(16.0)));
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
    const nn::table sales = test::sales_table(12);
    std::vector<std::string> items;
    for (const double each : sales["sales"].numbers) {
        items.push_back(nn::detail::c_number(each));
    }
    std::vector<double> printed;
    for (const std::string& line : test::run_in_c(folder, "const double past[] = " + nn::detail::c_list(items) + R"(;
            m_state state;
            double y;
            int k;
            m_reset(&state);
            for (k = 0; k < 9; ++k) m_observe(&state, 0, past + k, &y), show(past[k]);
            for (k = 0; k < 3; ++k) m_step(&state, 0, &y), show(y);)")) {
        printed.push_back(std::stod(line));
    }
    std::vector<double> known = sales["sales"].numbers;
    std::fill(known.begin() + 9, known.end(), test::nan);
    nn::table rows;
    rows.add_numbers("sales", known);
    CHECK(test::gap(printed, test::flat(test::sales_model().simulate(rows))) < 1e-9);
}

TEST_CASE("a series model's report has its plots, and keeps a column's name as text") {
    const test::scratch folder;
    nn::detail::series_definition renamed = test::sales_model().definition();
    renamed.columns.target.name = "<script>*/";
    const nn::series_model model{renamed, test::sales_model().record()};
    nn::save_report(model, folder / "r.html");
    const std::string page = test::bytes_of(folder / "r.html");
    for (const char* part : {"A free run on the held-out rows", "Error by horizon", "90% interval", "&lt;script&gt;"}) {
        CHECK(test::has(page, part));
    }
    CHECK(!test::has(page, "<script>"));
    nn::export_header(model, folder / "m.h");
    CHECK(!test::has(test::bytes_of(folder / "m.h"), "<script>*/"));
    const nn::table rows = test::plant_table(test::resonator(60, 0.5, 2, 6), 30);
    CHECK(test::has(nn::plot_simulation(test::resonator_model(), rows, 0.5).svg, "50% interval"));
}
