// The strength of concrete from its mix: an 8-5-1 network beside a linear model.

#include <neurite/neurite.hpp>
#include <neurite/table/csv/read.hpp>

#include <chrono>
#include <cstdio>
#include <span>

namespace nn = neurite;
namespace act = neurite::act;

using net_t = nn::network<float, nn::input<8>, nn::dense<5, act::tanh>, nn::dense<1>>;
using linear_t = nn::network<float, nn::input<8>, nn::dense<1>>;

namespace {

/// The time of one call of the network, over many passes through some rows.
double nanoseconds_for_one(const net_t& net, const nn::matrix<float>& rows) {
    constexpr std::size_t passes = 5000;
    [[maybe_unused]] volatile float sink = 0;
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t pass = 0; pass < passes; ++pass) {
        for (std::size_t row = 0; row < rows.shape()[0]; ++row) {
            sink = net(std::span<const float, 8>{&rows(row, 0), 8})[0];
        }
    }
    const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
    return taken.count() / static_cast<double>(passes * rows.shape()[0]);
}

} // namespace

int main() {
    const nn::matrix<float> table = nn::read_csv(EXAMPLE_DATA "/concrete.csv").numbers();
    const auto data = nn::split(xt::view(table, xt::all(), xt::range(0, 8)), xt::view(table, xt::all(), 8), 0.25);

    // The scaling is learned from the training rows alone, like everything else.
    const auto mix = nn::scaling::standard(data.inputs);
    const auto strength = nn::scaling::standard(data.targets);
    const auto inputs = mix.apply(data.inputs);
    const auto targets = strength.apply(data.targets);
    const auto held_inputs = mix.apply(data.held_inputs);

    net_t net;
    const auto report = nn::train(net, inputs, targets, nn::scaled_conjugate_gradient{},
                                  {.epochs = 1000, .weight_decay = 1e-4, .callback = nn::progress_bar{}});
    linear_t linear;
    nn::train(linear, inputs, targets, nn::scaled_conjugate_gradient{});

    const auto show = [&](const char* name, const auto& model) {
        const auto predicted = strength.invert(model.predict(held_inputs));
        std::printf("  %-14s RMSE %5.2f MPa, R² %.3f\n", name, nn::rmse(predicted, data.held_targets),
                    nn::r_squared(predicted, data.held_targets));
    };
    std::printf("Trained on %zu rows in %.0f ms. On %zu rows held out:\n", inputs.shape()[0], 1e3 * report.seconds,
                held_inputs.shape()[0]);
    show("8-5-1 network", net);
    show("linear model", linear);
    std::printf("One prediction takes %.1f ns.\n", nanoseconds_for_one(net, held_inputs));
}
