#include "systems.hpp"

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace {

/// Two records, with a missing output in one and a break in the other.
std::vector<nn::recording> records_with_gaps() {
    std::vector<nn::recording> records{{test::random_rows(19, 2, 1), test::random_rows(19, 2, 2)},
                                       {test::random_rows(26, 2, 3), test::random_rows(26, 2, 4)}};
    records[0].outputs(5, 0) = records[0].outputs(11, 1) = test::nan;
    records[1].inputs(13, 1) = test::nan;
    return records;
}

/// Deals the chunks to three workers in turn.
struct three_workers : nn::serial {
    static std::size_t workers(std::size_t /*chunks*/, std::size_t /*products*/) { return 3; }
    template <class Compute, class Collect>
    static void run(std::size_t count, std::size_t chunks, Compute compute, Collect collect) {
        for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
            compute(chunk % count, chunk);
            collect(chunk % count);
        }
    }
};

test::dynamic_model resonator_narx() {
    return nn::narx{test::series_net{nn::widths{3, 4, 1}}, {.outputs = {{1, 2}}, .inputs = {{1}}}};
}

test::dynamic_model resonator_state_space() {
    return nn::state_space{test::series_net{nn::widths{3, 4, 3}}, {.states = 2}};
}

} // namespace

TEST_CASE("the gradient of the simulation error agrees with central differences") {
    const std::vector<nn::recording> records = records_with_gaps();
    for (const test::dynamic_model& model : test::every_form()) {
        for (const nn::windows& cut : {nn::windows{.warm_up = 3}, nn::windows{.length = 6, .warm_up = 2, .stride = 5},
                                       nn::windows{.warm_up = 0, .one_step = true}}) {
            nn::simulation_error<test::series_net> f{model, records, cut, {}, 0.01};
            std::vector<double> w(f.parameters().begin(), f.parameters().end());
            std::vector<double> g(w.size());
            f.gradient(w, g);
            std::vector<double> expected;
            for (double& each : w) {
                const double was = each;
                each = was + 1e-6;
                const double above = f.value(w);
                each = was - 1e-6;
                expected.push_back((above - f.value(w)) / 2e-6);
                each = was;
            }
            CHECK(test::gap(g, expected) < 1e-8);
        }
    }
}

TEST_CASE("row weights and errors that add up have their gradient and curvature") {
    const nn::recording record = test::resonator(30, 0.5, 1);
    std::vector<double> weights(30, 0.0);
    std::fill(weights.begin(), weights.begin() + 20, 3.0);
    const test::dynamic_model model = test::with_random_weights(resonator_narx());
    // Rows of no weight at the end are as if they were not there.
    const nn::recording shorter{test::first_rows(record.inputs, 20), test::first_rows(record.outputs, 20)};
    test::dynamic_model weighted = model;
    test::dynamic_model cut = model;
    nn::train(weighted, record, nn::lbfgs{}, {.epochs = 3, .weights = weights});
    nn::train(cut, shorter, nn::lbfgs{}, {.epochs = 3});
    CHECK(test::gap(test::flat(weighted.net()), test::flat(cut.net())) < 1e-9);
    CHECK_REFUSED(nn::train(weighted, shorter, nn::lbfgs{}, {.weights = weights}), "one for each of the 20 rows");

    // With no feedback the errors are linear in the bypass, so the gradient changes by the curvature.
    const test::dynamic_model linear =
        nn::narx{test::series_net{nn::widths{2, 1, 1}}, {.outputs = {{}}, .inputs = {{0, 1}}}};
    weights[7] = 1;
    nn::simulation_error<test::series_net> f{
        linear, {&record, 1}, {}, {}, 0, weights, {.network = false, .integrates = true}};
    std::vector<double> at_zero(3);
    std::vector<double> at_one(3);
    std::vector<double> gram(9);
    const double before = f.gradient(std::vector<double>{0, 0, 0}, at_zero);
    const double after = f.gradient(std::vector<double>{1, 0, 0}, at_one);
    f.add_gram(std::vector<double>{0, 0, 0}, {}, gram);
    CHECK(after - before == test::near((at_zero[0] + at_one[0]) / 2));
    CHECK(at_one[1] - at_zero[1] == test::near(2 * gram[1] / static_cast<double>(f.errors())));
}

TEST_CASE("the sensitivities agree with central differences of the simulator") {
    constexpr std::size_t steps = 14;
    constexpr std::size_t history = 7;
    for (test::dynamic_model model : test::every_form()) {
        // The record begins at rest, so that a window and the simulator have the same past.
        const std::size_t past = model.wiring().reach(model.wiring().first_error());
        nn::recording record{test::random_rows(past + steps, 2, 5), test::random_rows(past + steps, 2, 6)};
        std::fill_n(record.inputs.data(), 2 * (past + 1), 0.0);
        std::fill_n(record.outputs.data(), 2 * past, 0.0);
        record.outputs(past + 4, 1) = test::nan;
        nn::simulation_error<test::series_net> f{model, {&record, 1}, {.warm_up = history}};
        std::vector<double> w(f.parameters().begin(), f.parameters().end());
        const auto outputs_at = [&](std::size_t k, double change) {
            std::vector<double> moved = w;
            moved[k] += change;
            f.store(moved, model);
            nn::simulator run{model};
            run.set_state(std::vector<double>(run.state().size()));
            std::vector<double> all;
            for (std::size_t t = past; t < past + steps; ++t) {
                const std::span<const double> u{&record.inputs(t, 0), 2};
                if (t < past + history) {
                    run.observe(u, std::span<const double>{&record.outputs(t, 0), 2});
                } else {
                    const auto y = run.step(u);
                    all.insert(all.end(), y.begin(), y.end());
                }
            }
            return all;
        };
        std::vector<std::vector<double>> jacobian;
        for (std::size_t k = 0; k < w.size(); ++k) {
            jacobian.push_back(outputs_at(k, 1e-6));
            nn::kernel::combine(jacobian[k], 1 / 2e-6, jacobian[k], -1 / 2e-6, outputs_at(k, -1e-6));
        }
        std::vector<double> gram(w.size() * w.size());
        f.add_gram(w, {}, gram);
        double worst = 0;
        for (std::size_t j = 0; j < w.size(); ++j) {
            for (std::size_t k = j; k < w.size(); ++k) {
                const double expected = nn::kernel::dot(jacobian[j], jacobian[k]);
                worst = std::max<double>(worst, test::gap({gram[(j * w.size()) + k]}, {expected}));
            }
        }
        CHECK(f.errors() == 2 * (steps - history));
        CHECK(worst < 1e-7);
    }
}

TEST_CASE("a linear start finds a linear system, in either form") {
    for (test::dynamic_model model : {resonator_narx(), resonator_state_space()}) {
        nn::start_linear(model, test::resonator(150, 0, 1));
        nn::simulator run{model};
        const auto slopes = run.linearise({0.0});
        // The poles are the roots of z² - 1.2 z + 0.5, whatever the basis.
        CHECK(slopes.a(0, 0) + slopes.a(1, 1) == test::near(1.2, 1e-6));
        CHECK((slopes.a(0, 0) * slopes.a(1, 1)) - (slopes.a(0, 1) * slopes.a(1, 0)) == test::near(0.5, 1e-6));
    }
}

TEST_CASE("a linear start is stable though the record grows") {
    std::vector<double> growth;
    for (std::size_t t = 0; t < 30; ++t) {
        growth.push_back(std::pow(1.25, static_cast<double>(t)));
    }
    nn::narx model{test::series_net{nn::widths{1, 1, 1}}, {.outputs = {{1}}}};
    nn::start_linear(model, nn::recording{growth});
    CHECK(model.bypass().data()[0] == test::near(1 / 1.25));
}

TEST_CASE("Levenberg-Marquardt learns a nonlinear system from several records, and it simulates another") {
    const std::vector records{test::resonator(90, 0.5, 1), test::resonator(90, 0.5, 2)};
    const nn::recording other = test::resonator(100, 0.5, 3);
    for (test::dynamic_model model : {resonator_narx(), resonator_state_space()}) {
        nn::start_linear(model, records);
        CHECK(test::free_run_gap(model, other) > 0.5);
        nn::train(model, records, nn::levenberg_marquardt{.refinements = 5}, {.epochs = 25}, {.length = 35});
        CHECK(test::free_run_gap(model, other) < 0.05);
    }
}

TEST_CASE("the other trainers lower the simulation error, and a validation record is watched") {
    const nn::recording record = test::resonator(100, 0.5, 1);
    const nn::recording other = test::resonator(60, 0.5, 2);
    const auto check = [&](const auto& trainer, double share) {
        test::dynamic_model model = resonator_narx();
        nn::start_linear(model, record);
        const nn::report run = nn::train(model, record, trainer,
                                         {.epochs = 40, .validation = {other.inputs, other.outputs}}, {.length = 10});
        nn::simulation_error<test::series_net> held{model, {&other, 1}, {.length = 10}};
        CHECK(run.validation_loss.value_or(0) == test::near(held.value(held.parameters())));
        CHECK(run.loss < share * run.history.front());
    };
    check(nn::lbfgs{}, 0.1);
    check(nn::adam{.batch = 2}, 0.9);
}

TEST_CASE("windows side by side have the errors, gradient and curvature that they have one at a time") {
    namespace series = nn::detail::series;
    const std::vector<nn::recording> records = records_with_gaps();
    const nn::windows cut{.length = 6, .warm_up = 2, .stride = 3};
    std::vector<double> weights;
    for (const nn::recording& record : records) {
        const std::vector<double> drawn = test::flat(test::random_rows(record.rows(), 1, 5));
        std::ranges::transform(drawn, std::back_inserter(weights), [](double x) { return x + 1; });
    }
    for (const test::dynamic_model& model : test::every_form()) {
        nn::simulation_error<test::series_net> f{model, records, cut, {}, 0, weights, {.integrates = true}};
        const std::size_t n = f.size();
        const std::vector<double> w(f.parameters().begin(), f.parameters().end());
        const series::windowed_records data{records, model.wiring(), cut, weights};
        REQUIRE(data.all.size() > series::most_lanes<double>);
        const auto all = series::joined_parameters(model);
        series::window_pass<test::series_net> one{model, {.bypass = model.lags().bypass}, data.longest, 1};
        one.prepare_sensitivities();
        double squares = 0;
        std::vector<double> gradient(all.size());
        std::vector<double> gram(n * n);
        for (const series::window& rows : data.all) {
            squares += one.simulate(all.data(), data, rows);
            one.add_gradient(all.data(), data, rows, gradient.data());
            one.for_each_error(all.data(), data, rows, [&](std::span<const double> slopes, double root_weight) {
                for (std::size_t k = 0; k < n * n; ++k) {
                    gram[k] += k % n < k / n ? 0 : root_weight * root_weight * slopes[k / n] * slopes[k % n];
                }
            });
        }
        gradient.resize(n);
        std::ranges::for_each(gradient, [&](double& each) { each *= 2 / data.weight; });
        std::ranges::for_each(gram, [&](double& each) { each *= static_cast<double>(data.errors) / data.weight; });
        std::vector<double> g(n);
        std::vector<double> a(n * n);
        CHECK(f.gradient(w, g) == test::near(squares / data.weight));
        f.add_gram(w, {}, a);
        CHECK(test::gap(g, gradient) < 1e-9);
        CHECK(test::gap(a, gram) < 1e-8);
    }
}

TEST_CASE("the number of workers changes no bit of the simulation error") {
    const nn::recording record = test::resonator(3200, 0.5, 1);
    const test::dynamic_model model = test::with_random_weights(resonator_narx());
    const auto sums = [&]<class Executor>(const Executor& executor) {
        nn::simulation_error<test::series_net, Executor> f{model, {&record, 1}, {.length = 100}, executor};
        std::vector<double> all(f.size() * (f.size() + 1));
        f.gradient(f.parameters(), std::span{all}.first(f.size()));
        f.add_gram(f.parameters(), {}, std::span{all}.subspan(f.size()));
        return all;
    };
    CHECK(sums(three_workers{}) == sums(nn::serial{}));
}

TEST_CASE("records that a dynamic model cannot learn from are refused, and leave it as it was") {
    test::dynamic_model model = resonator_narx();
    const std::vector<double> before = test::flat(model.net());
    const auto train_on = [&](const nn::recording& record, const nn::windows& cut = {}) {
        return nn::train(model, record, nn::lbfgs{}, {}, cut);
    };
    nn::recording infinite = test::resonator(20, 0, 1);
    infinite.outputs(7, 0) = test::infinity;
    CHECK_REFUSED(train_on(infinite), "infinity at row 7");
    CHECK_REFUSED(train_on(test::resonator(2, 0, 1)), "no measured output");
    CHECK_REFUSED(train_on({test::random_rows(9, 1, 1), test::random_rows(8, 1, 1)}), "9 rows of inputs");
    CHECK_REFUSED(train_on({test::random_rows(9, 2, 1), test::random_rows(9, 1, 1)}), "must have 1 columns");
    CHECK_REFUSED(train_on(test::resonator(20, 0, 1), {.length = 0}), "at least 1");
    CHECK(test::flat(model.net()) == before);
}
