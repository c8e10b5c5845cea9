// A program that only predicts.

#include <neurite/infer.hpp>

namespace nn = neurite;

int main(int count, char** /*arguments*/) {
    constexpr nn::frozen<float, nn::input<1>, nn::dense<2, nn::act::tanh>, nn::dense<1>> f{
        {1, -2, 0, 0.5F, 3, 1, 0.25F}};
    return f({static_cast<float>(count)})[0] > 1 ? 0 : 1;
}
