// Compiled twice with different -march, once with SECOND defined, and linked into one program. Each half trains a
// network that the other made, and the program prints their losses exactly.

#include <neurite/network/network.hpp>
#include <neurite/tensor/tensor.hpp>
#include <neurite/train/learner.hpp>
#include <neurite/train/train.hpp>
#include <neurite/train/trainers/adam.hpp>
#include <neurite/train/trainers/lbfgs.hpp>

#include <cmath>
#include <cstddef>
#include <cstdio>

namespace nn = neurite;

using net_t = nn::network<float, nn::input<1>, nn::dense<9, nn::act::tanh>, nn::dense<1>>;

double train_in_second(net_t& net, const nn::matrix<float>& x, const nn::matrix<float>& t);

namespace {

double train_here(net_t& net, const nn::matrix<float>& x, const nn::matrix<float>& t) {
    nn::learner{net, nn::adam{}}.update({x(0, 0)}, t(0, 0));
    const double loss = nn::train(net, x, t, nn::lbfgs{}, {.epochs = 20}).loss;
    std::printf("%a %a %a\n", loss, double{net({0.5F})[0]}, double{net.predict(x)(1, 0)});
    return loss;
}

} // namespace

#ifdef SECOND

double train_in_second(net_t& net, const nn::matrix<float>& x, const nn::matrix<float>& t) {
    return train_here(net, x, t);
}

#else

int main() {
    constexpr std::size_t rows = 100;
    auto x = nn::matrix<float>::from_shape({rows, 1});
    auto t = x;
    for (std::size_t row = 0; row < rows; ++row) {
        x(row, 0) = static_cast<float>(row) / rows;
        t(row, 0) = std::sin(6 * x(row, 0));
    }
    net_t net;
    const double first = train_here(net, x, t);
    return train_in_second(net, x, t) < first ? 0 : 1;
}

#endif
