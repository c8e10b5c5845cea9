// What holds of every trainer, on every problem that it accepts.

#include "../../support.hpp"

#include <tuple>

namespace {

const std::tuple full_batch{nn::scaled_conjugate_gradient{}, nn::lbfgs{}, nn::rprop{}};
const std::tuple trainers =
    std::tuple_cat(full_batch, std::tuple{nn::levenberg_marquardt{}, nn::adam{}, nn::backprop{}, nn::lms{}});

template <class Tuple, class F>
void for_each(const Tuple& all, F f) {
    std::apply([&](const auto&... trainer) { (f(trainer), ...); }, all);
}

/// The median over three seeds falls to the figure, and the report tells the truth about the weights that are left.
template <nn::any_network Net, std::size_t Count, nn::loss_function Loss = nn::squared_error>
void all_reach(double figure, nn::widths<Count> widths, const test::problem& task, Loss loss = {}) {
    for_each(trainers, [&]<nn::trainer Trainer>(const Trainer& trainer) {
        if constexpr (nn::can_train<Trainer, Net, Loss>) {
            INFO(std::string{Trainer::name}, " to ", figure);
            std::vector<double> losses;
            for (unsigned seed = 0; seed < 3; ++seed) {
                Net net{widths, nn::seed{seed}};
                const auto report = nn::train(net, task.x, task.t, trainer, {.epochs = 3000, .goal = figure}, loss);
                nn::objective f{net, task.x, task.t, loss};
                CHECK(f.value({net.data(), net.size()}) == test::near(report.loss, 1e-6));
                CHECK(report.history.front() > figure);
                losses.push_back(report.loss);
            }
            CHECK(test::median(losses) <= figure);
        }
    });
}

} // namespace

TEST_CASE_TEMPLATE("every trainer trains with no settings", T, float, double) {
    const test::rows x = test::random_rows(30, 2, 3);
    all_reach<nn::network<T, nn::input<2>, nn::dense<1>>>(1e-5, nn::widths{2, 1},
                                                          {x, (2 * xt::view(x, xt::all(), xt::range(0, 1))) + 0.5});
    all_reach<test::any_shallow<T>>(2e-3, nn::widths{1, 5, 1}, test::sine());
    all_reach<test::any_shallow<T>>(1e-3, nn::widths{2, 5, 1}, test::exclusive_or());
    all_reach<test::any_shallow<T>>(2e-3, nn::widths{2, 6, 2}, {x, x * x});
}

TEST_CASE_TEMPLATE("every trainer that takes cross-entropy classifies", T, float, double) {
    const auto [x, t] = test::exclusive_or();
    all_reach<test::any_shallow<T>>(0.02, nn::widths{2, 5, 2}, {x, nn::one_hot(t, 2)}, nn::softmax_cross_entropy{});
}

TEST_CASE("a start at the optimum is left alone, and NaN all around it is no convergence") {
    for_each(full_batch, [&]<nn::trainer Trainer>(const Trainer& trainer) {
        INFO(std::string{Trainer::name});
        std::vector<double> w{1, 1};
        CHECK(nn::minimise(w, test::rosenbrock, trainer).reason == nn::stop::converged);
        CHECK(w == std::vector<double>{1, 1});
        const auto island = [](std::span<const double> at, std::span<double> g) {
            g[0] = g[1] = at[0] == 1 ? 1 : test::nan;
            return g[0];
        };
        const auto report = nn::minimise(w, island, trainer);
        CHECK(report.reason == nn::stop::diverged);
        CHECK(report.epochs < 50);
        CHECK(w == std::vector<double>{1, 1});
    });
}

TEST_CASE("every setting of the faster trainers changes the result") {
    const auto after = [task = test::sine()](const auto& trainer) {
        test::any_shallow<double> net{nn::widths{1, 5, 1}};
        return nn::train(net, task.x, task.t, trainer, {.epochs = 8}).history.back();
    };
    const auto differ = [&]<class Trainer>(std::initializer_list<Trainer> others) {
        for (const Trainer& other : others) {
            CHECK(after(other) != after(Trainer{}));
        }
    };
    differ({nn::lbfgs{.memory = 1}});
    differ({nn::rprop{.first_step = 0.1}, nn::rprop{.largest_step = 0.01}});
    differ({nn::levenberg_marquardt{.damping = 10}, {.bayesian = true}, {.refinements = 0}});
    differ({nn::adam{.rate = 0.1}, {.beta1 = 0.5}, {.beta2 = 0.5}, {.epsilon = 1}, {.batch = 4}, {.shuffle = false}});
    CHECK(after(nn::adam{.schedule = nn::inverse_time{}}) != after(nn::adam{}));
    CHECK_REFUSED(after(nn::lbfgs{.memory = 0}), "memory");
    CHECK_REFUSED(after(nn::rprop{.first_step = -1}), "first_step");
    CHECK_REFUSED(after(nn::levenberg_marquardt{.damping = 0}), "damping");
    CHECK_REFUSED(after(nn::adam{.beta1 = 1}), "beta1");
}

TEST_CASE("L-BFGS solves Rosenbrock's function, and never goes uphill") {
    std::vector<double> w{-1.2, 1};
    const auto report = nn::minimise(w, test::rosenbrock, nn::lbfgs{}, {.epochs = 60, .goal = 1e-12});
    CHECK(report.reason == nn::stop::goal);
    CHECK(std::ranges::is_sorted(report.history, std::greater{}));
}

TEST_CASE("iRprop- grows its step by 1.2, and halves it and rests when the sign turns") {
    std::vector<double> w{2.5};
    const auto bowl = [](std::span<const double> at, std::span<double> g) {
        g[0] = 2 * at[0];
        return at[0] * at[0];
    };
    const auto report = nn::minimise(w, bowl, nn::rprop{.first_step = 1}, {.epochs = 5});
    CHECK(test::gap(report.history, {6.25, 1.5 * 1.5, 0.3 * 0.3, 1.14 * 1.14, 1.14 * 1.14, 0.42 * 0.42}) < 1e-12);
}

TEST_CASE("Adam takes the steps of algorithm 1 in its paper") {
    test::line net{nn::init::zeros{}};
    nn::learner online{net, nn::adam{.rate = 0.1}};
    double bias = 0;
    double m = 0;
    double v = 0;
    for (int step = 1; step <= 5; ++step) {
        online.update({0.0}, step);
        const double g = bias - step;
        m = (0.9 * m) + (0.1 * g);
        v = (0.999 * v) + (0.001 * g * g);
        bias -= 0.1 * (m / (1 - std::pow(0.9, step))) / (std::sqrt(v / (1 - std::pow(0.999, step))) + 1e-8);
        CHECK(net.data()[1] == test::near(bias, 1e-12));
    }
}
