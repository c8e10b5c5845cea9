// Every option acts, or is refused, wherever options are taken.

#include "../support.hpp"

#include <neurite/classic.hpp>

#include <chrono>
#include <functional>

namespace {

struct option_case {
    std::string name;
    std::function<void(nn::options&)> set;
};

/// Each is set so that it must change a run of several epochs on these rows. The seed is left out, since a rule with no
/// chance in it has no use for one.
std::vector<option_case> every_option(const test::rows& x, const test::rows& t) {
    std::vector<double> uneven(x.shape()[0], 1);
    std::fill_n(uneven.begin(), uneven.size() / 2, 0.01);
    return {{"epochs", [](nn::options& o) { o.epochs = 1; }},
            {"goal", [](nn::options& o) { o.goal = 1e9; }},
            {"min_gradient", [](nn::options& o) { o.min_gradient = 1e9; }},
            {"time_limit", [](nn::options& o) { o.time_limit = std::chrono::seconds{0}; }},
            {"weight_decay", [](nn::options& o) { o.weight_decay = 0.1; }},
            {"validation", [=](nn::options& o) { o.validation = {x, t}; }},
            {"patience", [](nn::options& o) { o.patience = 1; }},
            {"callback", [](nn::options& o) { o.callback = [](const nn::progress& /*now*/) { return false; }; }},
            {"weights", [=](nn::options& o) { o.weights = uneven; }},
            {"held_layers", [](nn::options& o) { o.held_layers = {0}; }},
            {"decay_to_start", [](nn::options& o) { o.decay_to_start = true; }}};
}

void check_every_option(const std::string& subject, const test::rows& x, const test::rows& t,
                        const std::function<nn::report(const nn::options&)>& run) {
    const nn::report plain = run({.epochs = 6});
    REQUIRE(plain.epochs > 1);
    for (const option_case& each : every_option(x, t)) {
        INFO(subject, ": ", each.name);
        nn::options limits{.epochs = 6};
        each.set(limits);
        try {
            const nn::report other = run(limits);
            CHECK((other.history != plain.history || other.validation_history != plain.validation_history));
        } catch (const nn::error& refusal) {
            std::string words = refusal.what();
            std::ranges::replace(words, ' ', '_');
            CHECK(words.find(each.name) != std::string::npos);
        }
    }
}

} // namespace

TEST_CASE("every option changes a run or is refused by its name, for every kind of network") {
    const test::rows x = test::random_rows(60, 2, 1);
    const test::rows labels = xt::cast<double>(test::random_rows(60, 1, 2) > 0);
    const test::rows signs = (2 * labels) - 1;
    const auto feed_forward = [&](auto net, const auto& trainer) {
        check_every_option(trainer.name, x, signs, [&](const nn::options& limits) {
            auto fresh = net;
            return nn::train(fresh, x, signs, trainer, limits);
        });
    };
    const nn::rbf_network<> radial{nn::widths{2, 4, 1}};
    feed_forward(radial, nn::levenberg_marquardt{});
    feed_forward(radial, nn::backprop{});
    feed_forward(nn::madaline<double, 2, 3>{}, nn::madaline_1{});
    feed_forward(nn::madaline<double, 2, 3>{}, nn::madaline_2{});
    feed_forward(nn::network<double, nn::input<2>, nn::dense<1, act::sign>>{}, nn::perceptron_rule{});

    const auto on_map = [&](auto rule) {
        check_every_option("a map", x, signs, [&](const nn::options& limits) {
            nn::kohonen_map<double> map{3, 3, 2};
            return nn::train(map, x, rule, limits);
        });
    };
    on_map(nn::batch_map{});
    on_map(nn::online_map{});
    check_every_option("LVQ", x, labels, [&](const nn::options& limits) {
        nn::lvq<double> prototypes{x, labels};
        return nn::train(prototypes, x, labels, {}, limits);
    });
    check_every_option("Hopfield", x, signs, [](const nn::options& limits) {
        nn::continuous_hopfield<> net{2};
        net.biases() = 1;
        return net.settle(limits).report;
    });
    check_every_option("a function", x, signs, [](const nn::options& limits) {
        std::vector<double> w{-1.2, 1};
        return nn::minimise(w, test::rosenbrock, nn::lbfgs{}, limits);
    });
}
