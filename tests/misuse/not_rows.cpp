// give rows as an xtensor expression, an Eigen matrix

#include "../support.hpp"

void misuse(test::line& net, const std::vector<std::string>& text) {
    nn::train(net, text, std::vector<double>{1}, nn::lbfgs{});
}
