// One sample at -O0, beside the loops that one would write by hand. It has no -march, which gives its functions other
// names, so the linker cannot put another file's optimised ones in their place.

#include "routes.hpp"

#include <cmath>

namespace routes {
namespace {

template <std::size_t Inputs, std::size_t Units, bool Hidden>
const float* plain_layer(const float* w, const float* x, float* y) {
    for (std::size_t j = 0; j < Units; ++j) {
        float sum = w[(Inputs * Units) + j];
        for (std::size_t i = 0; i < Inputs; ++i) {
            sum += w[(i * Units) + j] * x[i];
        }
        y[j] = Hidden ? std::tanh(sum) : sum;
    }
    return w + ((Inputs + 1) * Units);
}

} // namespace

void time_unoptimised() {
    static const small first;
    static const medium second;
    time_pass("8-5-1/-O0/neurite", one_sample(first));
    time_pass("8-5-1/-O0/plain loops", one_at_a_time(8, 1, [w = first.data()](const float* x, float* y) {
                  float hidden[5];
                  plain_layer<5, 1, false>(plain_layer<8, 5, true>(w, x, hidden), hidden, y);
              }));
    time_pass("16-32-32-4/-O0/neurite", one_sample(second));
    time_pass("16-32-32-4/-O0/plain loops", one_at_a_time(16, 4, [w = second.data()](const float* x, float* y) {
                  float lower[32];
                  float upper[32];
                  const float* const next =
                      plain_layer<32, 32, true>(plain_layer<16, 32, true>(w, x, lower), lower, upper);
                  plain_layer<32, 4, false>(next, upper, y);
              }));
}

} // namespace routes
