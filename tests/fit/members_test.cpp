#include "tables.hpp"

#include <neurite/fit/blend.hpp>
#include <neurite/fit/members/deep.hpp>
#include <neurite/fit/members/kernel.hpp>
#include <neurite/fit/synthetic_rows.hpp>
#include <neurite/table/column_profile.hpp>
#include <neurite/tensor/ridge_path.hpp>

namespace {

/// 200 rows of two inputs, the first of which gives the target by a step, in two folds.
struct step_task {
    test::rows x = test::random_rows(200, 2, 1);
    std::vector<double> t = test::list_of(200, [&](std::size_t row) { return x(row, 0) > 0.2 ? 1.0 : -1.0; });
    nn::detail::fitting::training_set rows{
        {{"a"}, {"b"}}, {{"y"}, {}, {{}}, {nn::target_kind::number}}, nn::detail::rows_of(x), {t.data(), 200, 1}, {},
        false};
    std::vector<std::size_t> first = nn::detail::indices(100);
    std::vector<std::size_t> second = test::list_of(100, [](std::size_t row) { return row + 100; });
    nn::detail::fitting::fold_plan plan{{{first, second}, {second, first}}, ""};
    nn::detail::fitting::held_examples held{rows.all.take<double>(second), rows.all.take<double>(first)};
    nn::serial executor;
    nn::detail::fitting::task_runner runner = nn::detail::fitting::runner_on(executor);

    template <class... Kinds>
    nn::detail::fitting::search searched() {
        nn::detail::fitting::search done{rows.targets, held, runner};
        (done.candidates.push_back({std::make_unique<Kinds>(nn::detail::fitting::member_context{&rows, &plan, {}})}),
         ...);
        done.run(nn::detail::fitting::deadline{});
        return done;
    }
};

/// A kind whose one stage gives the same number for every row.
template <int Value>
struct always final : nn::detail::fitting::member_kind {
    explicit always(const nn::detail::fitting::member_context& /*context*/) {}

    std::size_t begin_stage(std::span<const double> held_errors) override { return held_errors.empty() ? 1 : 0; }
    void train(std::size_t /*task*/, const nn::detail::fitting::deadline& /*limit*/) override {}
    std::size_t begin_finish(std::optional<std::size_t> /*stage*/) override { return 0; }
    void finish(std::size_t /*task*/, const nn::detail::fitting::deadline& /*limit*/) override {}
    [[nodiscard]] nn::detail::fitting::trained_members result() const override { return {}; }

    [[nodiscard]] nn::graph of_fold(std::size_t /*stage*/, std::size_t /*fold*/) const override {
        nn::graph_definition constant{.inputs = 2};
        constant.add(nn::op::dense{{1, {0, 0}, {Value}}});
        return nn::graph{constant};
    }
};

} // namespace

TEST_CASE("deep members learn a step that a constant cannot") {
    step_task task;
    CHECK(task.searched<nn::detail::fitting::deep_members>().least_error() < 0.1); // The targets' variance is 0.96.
}

TEST_CASE("a kernel member finds the input that matters") {
    step_task task;
    const auto done = task.searched<nn::detail::fitting::kernel_members>();
    const auto& kind = done.candidates.front();
    CHECK(kind.least_error() < 0.8 * kind.errors.front());
    const auto fitted = kind.kind->of_fold(kind.best().stage, 0).definition();
    const auto& directions = fitted.operations[0].layer()->weights;
    CHECK(std::hypot(directions[0], directions[1]) > 2 * std::hypot(directions[2], directions[3]));
}

TEST_CASE("radial units are drawn with the mean and the covariance of the rows") {
    const test::rows x{{9, 1}, {11, 5}, {9, 3}, {11, 3}}; // Variances of 1 and 2, and a covariance of 1.
    nn::generator random;
    const nn::op::rbf units = nn::detail::fitting::units_drawn_like(nn::detail::rows_of(x), 4000, random);
    nn::detail::tables::correlation drawn;
    for (std::size_t j = 0; j < 4000; ++j) {
        drawn.add(units.weights[j], units.weights[4000 + j]);
    }
    CHECK(test::gap({drawn.mean_x, drawn.mean_y, drawn.xx / 4000, drawn.xy / 4000, drawn.yy / 4000}, {10, 3, 1, 1, 2}) <
          0.1);
}

TEST_CASE("a blend has the weights of least error, and drops a kind that does not pay") {
    step_task task;
    const auto done = task.searched<always<-1>, always<1>, always<30>>();
    const auto weights =
        nn::detail::fitting::blender{done.candidates, task.rows.targets, task.held, task.runner}.choose().weights;
    const double mean = std::accumulate(task.t.begin(), task.t.end(), 0.0) / 200;
    CHECK(std::abs(weights[1] - weights[0] - mean) <= 1.0 / nn::detail::fitting::recipe::blend::parts);
    CHECK(weights[2] == 0);
}

TEST_CASE("a fold has no say in the stage that it judges") {
    nn::detail::fitting::candidate_kind path;
    path.scores = {{{0}, {1, 5, 5}}, {{1}, {9, 4, 4}}};
    CHECK(path.best().stage == 0);
    CHECK(path.best(0).stage == 1);
}

TEST_CASE("the decay relaxes until the error stops falling, and faster on clean data") {
    const auto after = [](std::vector<double> errors, double training) {
        return nn::detail::fitting::relaxed({.decay = 120, .epochs = 60}, errors, training, true);
    };
    CHECK(after({0.5, 0.4}, 0.3)->decay == 40);
    CHECK_FALSE(after({0.4, 0.5, 0.6}, 0.3).has_value());
    CHECK(after({0.01, 0.001}, 0.001)->clean);
    CHECK_FALSE(after({0.01, 0.001}, 1e-5)->clean); // It has begun to fit the noise.
}

TEST_CASE("a dense layer over piecewise features is one piecewise-linear operation") {
    test::rows x = test::random_rows(80, 3, 1);
    for (std::size_t row = 0; row < 80; ++row) {
        x(row, 1) = row % 3 == 0 ? 1 : 0;
    }
    const nn::detail::fitting::piecewise_features features{nn::detail::rows_of(x), 4, 2};
    const nn::op::dense layer{{2, test::noise(2 * features.width(), 2), {0.5, -1}}};
    nn::graph_definition over_features{.inputs = features.width()};
    over_features.add(layer);
    nn::graph_definition folded{.inputs = 3};
    folded.add(features.folded_into(layer));
    const nn::matrix<float> fresh = 2 * test::random_rows(30, 3, 3);
    CHECK(test::gap(test::flat(nn::graph{folded}.predict(fresh)),
                    test::flat(nn::graph{over_features}.predict(features.of_rows(nn::detail::rows_of(fresh))))) < 1e-4);
}

TEST_CASE("synthetic rows lie among the real ones, and keep to real categories") {
    const test::rows raw{{0, 0}, {1, 1}, {4, 0}, {100, 1}};
    const nn::input_column shop{
        .name = "shop", .type = nn::column_type::text, .categories = {"a", "b"}, .shares = {0, 0}};
    const nn::detail::fitting::training_set rows{
        {{"x"}, shop}, {{"y"}, {}, {{}}, {nn::target_kind::number}}, nn::detail::rows_of(raw), {raw.data(), 4, 1}, {},
        false};
    const auto made =
        nn::detail::fitting::with_synthetic_rows(rows, nn::detail::rows_of(raw), nn::detail::indices(3), {});
    const auto is_possible = [&](std::size_t row) {
        return made(row, 0) >= 0 && made(row, 0) <= 4 && made(row, 1) * made(row, 2) == 0;
    };
    CHECK(std::ranges::all_of(nn::detail::indices(made.shape()[0]), is_possible));
    CHECK(made(3, 0) != std::round(made(3, 0)));
}

TEST_CASE("a path of ridges agrees with the solver of least squares") {
    const auto x = test::random_rows(450, 7, 1);
    const auto t = test::random_rows(450, 2, 2);
    const auto weights = test::flat(test::random_rows(450, 1, 3) + 2);
    const nn::detail::ridge_path path{nn::detail::rows_of(x), nn::detail::rows_of(t), weights};
    for (const double ridge : {1e-4, 30.0}) {
        const auto exact = nn::detail::solve_linear(nn::detail::rows_of(x), nn::detail::rows_of(t),
                                                    {.ridge = ridge, .weights = weights});
        CHECK(test::gap(test::flat(path.solve(ridge)), test::flat(exact)) < 1e-12);
    }
}

TEST_CASE("a head's loss has the gradient of central differences, and skips a missing target") {
    const nn::head targets{{"a", "b"}, {}, {{}, {}}, {nn::target_kind::number, nn::target_kind::probability}};
    const nn::detail::fitting::head_loss loss{&targets};
    const test::rows t{{0.3, 1}, {nn::detail::fitting::absent_target, 0}, {-2, nn::detail::fitting::absent_target}};
    const test::any_shallow<double> net{nn::widths{1, 3, 2}};
    CHECK(nn::check_gradient(net, test::down({-1, 0, 1}), t, loss).error < 1e-7);
    std::vector<double> losses;
    nn::detail::fitting::append_losses(losses, loss, test::rows{{0, 0}, {7, 0}, {0, 7}}, t);
    CHECK(test::gap(losses, {0.045 + std::numbers::ln2, std::numbers::ln2, 2}) < 1e-12);
}
