#include "../support.hpp"

namespace {

/// It follows no gradient: each epoch adds to every parameter.
struct drifting_trainer {
    static constexpr const char* name = "drift";

    template <nn::objective_function F>
    auto start(F& f, nn::weights_of<F> w, nn::seed /*order*/) const {
        struct run {
            F& f;
            nn::weights_of<F> w;

            nn::step_result step() {
                std::ranges::for_each(w, [](double& each) { each += 0.01; });
                return {.value = f.value(w), .supersedes = true};
            }
        };
        return run{f, w};
    }
};

template <std::size_t I>
std::vector<double> layer_of(const test::curve<double>& net) {
    const auto all = net.layer_parameters<I>().all;
    return {all.begin(), all.end()};
}

} // namespace

TEST_CASE("held layers keep their parameters under every trainer, and the others learn") {
    const auto task = test::sine();
    const auto check = [&](const auto& trainer) {
        for (const std::size_t layer : {0U, 1U}) {
            INFO(std::string{trainer.name}, " holding ", layer);
            const test::curve<double> start;
            test::curve<double> net = start;
            const auto done =
                nn::train(net, task.x, task.t, trainer, {.epochs = 5, .weight_decay = 1e-3, .held_layers = {layer}});
            CHECK((layer_of<0>(net) == layer_of<0>(start)) == (layer == 0));
            CHECK((layer_of<1>(net) == layer_of<1>(start)) == (layer == 1));
            CHECK(std::sqrt(done.loss) == test::near(nn::rmse(net.predict(task.x), task.t)));
        }
    };
    check(nn::lbfgs{});
    check(nn::scaled_conjugate_gradient{});
    check(nn::rprop{});
    check(nn::levenberg_marquardt{});
    check(nn::levenberg_marquardt{.bayesian = true});
    check(nn::adam{.decoupled_decay = 0.1});
    check(nn::adam{.batch = nn::all_rows});
    check(nn::backprop{});
    check(drifting_trainer{});
}

TEST_CASE("holding a layer leaves the step of the others as it was") {
    const test::rows x = test::down({0.5});
    for (const std::size_t batch : {std::size_t{1}, nn::all_rows}) {
        const auto stepped = [&](const std::vector<std::size_t>& held) {
            test::curve<double> net;
            nn::train(net, x, 4 * x, nn::backprop{.rate = 0.01, .batch = batch}, {.epochs = 1, .held_layers = held});
            return net;
        };
        CHECK(layer_of<0>(stepped({1})) == layer_of<0>(stepped({})));
        CHECK(layer_of<1>(stepped({0})) == layer_of<1>(stepped({})));
    }
}

TEST_CASE("Levenberg-Marquardt counts only the parameters that are not held") {
    test::any_shallow<double> net{nn::widths{500, 10, 1}, nn::init::glorot{}};
    const test::rows x = test::random_rows(30, 500, 1);
    auto truth = net;
    truth.weights<1>() = 0.5;
    nn::train(net, x, truth.predict(x), nn::levenberg_marquardt{}, {.goal = 1e-24, .held_layers = {0}});
    CHECK(test::gap(test::flat(net), test::flat(truth)) < 1e-9);
}

TEST_CASE("decay to the start finds the ridge solution about the first weight") {
    // The mean of (w x + b - t)² is (w - 1)² + b² here. With 3 (w - 5)² added, it is least at w = 4.
    const test::rows x = test::down({-1, 1, -1, 1});
    const auto check = [&](const auto& trainer, double tolerance) {
        INFO(std::string{trainer.name});
        test::line net;
        net.parameters() = {5, 2};
        nn::train(net, x, x, trainer, {.weight_decay = 3, .decay_to_start = true});
        CHECK(test::gap(test::flat(net), {4, 0}) < tolerance);
    };
    check(nn::lbfgs{}, 1e-7);
    check(nn::levenberg_marquardt{}, 1e-7);
    check(nn::lms{.batch = nn::all_rows}, 1e-7);
    check(nn::lms{.rate = 0.003, .batch = 2}, 0.02);
    check(nn::lms{.rate = 0.003}, 0.02);
}

TEST_CASE("a trainer's own decay draws to the start too") {
    const test::rows x = test::down({0, 0, 0}); // The weight has no gradient, so only a decay could move it.
    const auto check = [&](const auto& trainer) {
        test::line net;
        net.parameters() = {5, 2};
        auto to_zero = net;
        nn::train(net, x, test::down({1, 0, -1}), trainer, {.epochs = 5, .decay_to_start = true});
        nn::train(to_zero, x, test::down({1, 0, -1}), trainer, {.epochs = 5});
        CHECK(net.data()[0] == 5);
        CHECK(to_zero.data()[0] < 4.9);
    };
    check(nn::adam{.rate = 0.1, .decoupled_decay = 0.5, .decoupled_lasso = 0.5});
    check(nn::levenberg_marquardt{.bayesian = true});
}

TEST_CASE("options for going on from trained weights are refused where they cannot act") {
    const auto task = test::sine();
    test::curve<double> net;
    CHECK_REFUSED(nn::train(net, task.x, task.t, nn::lbfgs{}, {.held_layers = {2}}), "the layers 0 to 1");
    CHECK_REFUSED(nn::train(net, task.x, task.t, nn::lbfgs{}, {.held_layers = {1, 0}}), "no layer to train");
    CHECK_REFUSED(nn::train(net, task.x, task.t, nn::lbfgs{}, {.decay_to_start = true}), "give weight_decay");
}
