// Logic gates: set by hand, then learned, and XOR with two layers.

#include <neurite/neurite.hpp>

#include <cstdio>

namespace nn = neurite;
namespace act = neurite::act;

using gate_t = nn::network<float, nn::input<2>, nn::dense<1, act::step>>;
using truth_table = xt::xtensor<float, 1>;

int main() {
    const nn::matrix<float> inputs{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
    const auto show = [&](const char* name, const auto& net) {
        std::printf("%-34s", name);
        for (const float output : net.predict(inputs)) {
            std::printf(" %5.2f", output);
        }
        std::printf("\n");
    };
    std::printf("%-34s    00    01    10    11\n", "inputs");

    // A unit fires when its weighted sum reaches a threshold, which is a bias with its sign turned.
    gate_t gate;
    gate.weights<0>() = {{0.5, 0.5}};
    gate.biases<0>() = -0.75;
    show("AND, by hand", gate);
    gate.biases<0>() = -0.25;
    show("OR, by hand", gate);

    // The perceptron rule finds such weights whenever one line separates the ones from the zeros.
    nn::train(gate, inputs, truth_table{1, 1, 1, 0}, nn::perceptron_rule{});
    show("NAND, learned", gate);

    // No line does that for XOR, so the rule runs out of epochs.
    const truth_table exclusive_or{0, 1, 1, 0};
    nn::train(gate, inputs, exclusive_or, nn::perceptron_rule{}, {.epochs = 100});
    show("XOR, which one unit cannot learn", gate);

    // Two layers can: OR, but not AND.
    nn::network<float, nn::input<2>, nn::dense<2, act::step>, nn::dense<1, act::step>> two_layers;
    two_layers.weights<0>() = {{0.5, 0.5}, {0.5, 0.5}};
    two_layers.biases<0>() = {-0.25, -0.75};
    two_layers.weights<1>() = {{1, -1}};
    two_layers.biases<1>() = -0.5;
    show("XOR, two layers by hand", two_layers);

    // To learn a hidden layer, a gradient has to pass through it. So smooth units take the steps' place.
    nn::network<float, nn::input<2>, nn::dense<4, act::tanh>, nn::dense<1, act::sigmoid>> smooth;
    nn::train(smooth, inputs, exclusive_or, nn::scaled_conjugate_gradient{}, {.goal = 1e-6});
    show("XOR, two layers learned", smooth);
}
