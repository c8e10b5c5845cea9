// A program for a microcontroller, which returns 0 if its predictions are right.

#include <neurite/infer.hpp>

namespace nn = neurite;
namespace act = neurite::act;

using controller = nn::frozen<float, nn::input<1>, nn::skip<nn::dense<2, act::tanh>, nn::dense<1, act::silu>>>;

extern const controller weights_in_flash;
constexpr controller weights_in_flash{{1, -2, 0, 0.5F, 3, 1, 0.25F}};

// z = 3 tanh(0.5) + tanh(-0.5) + 0.25, and the output is 0.5 + z / (1 + exp(-z)).
constexpr bool is_right(float y) { return y > 1.397F && y < 1.39702F; }
static_assert(is_right(weights_in_flash({0.5F})[0]));

int main() {
    const volatile float sensor = 0.5F;
    return is_right(weights_in_flash({sensor})[0]) ? 0 : 1;
}
