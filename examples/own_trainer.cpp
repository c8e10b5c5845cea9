// A trainer of your own: the bold driver, which gets the loop's limits, report and callback for free.

#include <neurite/neurite.hpp>

#include <cstdio>
#include <vector>

namespace nn = neurite;

/// Steepest descent whose rate grows while the loss falls, and halves when a step has to be taken back.
struct bold_driver {
    double growth = 1.1;

    static constexpr const char* name = "the bold driver";

    /// The state of one run. It sees the objective f and the weights w, and no network.
    template <nn::objective_function F>
    struct run {
        using T = typename F::value_type;

        F& f;
        nn::weights_of<F> w;
        double growth;
        double rate = 0.01;
        std::vector<T> gradient = std::vector<T>(w.size());
        std::vector<T> trial = gradient;

        nn::step_result step() {
            const double before = f.gradient(w, gradient);
            for (std::size_t k = 0; k < w.size(); ++k) {
                trial[k] = w[k] - (static_cast<T>(rate) * gradient[k]);
            }
            const double after = f.value(trial);
            if (after < before) {
                std::ranges::copy(trial, w.begin());
                rate *= growth;
                return {.value = after};
            }
            rate /= 2;
            return {.value = before};
        }
    };

    template <nn::objective_function F>
    run<F> start(F& f, nn::weights_of<F> w, nn::seed /*order*/) const {
        return {f, w, growth};
    }
};

int main() {
    const xt::xtensor<double, 1> x = xt::linspace(-1.0, 1.0, 41);
    const xt::xtensor<double, 1> y = x * x;

    nn::network<double, nn::input<1>, nn::dense<4, nn::act::tanh>, nn::dense<1>> net;
    const auto report =
        nn::train(net, x, y, bold_driver{}, {.epochs = 5000, .goal = 1e-3, .callback = nn::progress_bar{.every = 50}});
    std::printf("x² is fitted to a loss of %.2g in %zu epochs.\n", report.loss, report.epochs);
}
