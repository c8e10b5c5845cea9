// A program for a microcontroller, with no heap and no exceptions. It learns to correct a sensor whose gain drifts, and
// returns 0 if it has followed the drift and has refused the readings that were broken.

#include <neurite/core.hpp>

#include <array>
#include <cmath>
#include <limits>

namespace nn = neurite;

namespace {

using correction = nn::network<float, nn::input<3>, nn::dense<6, nn::act::tanh>, nn::dense<1>>;

constexpr int samples = 30'000;
constexpr int judged = 1000;
constexpr int between_faults = 5000;

/// The true value, from the reading, the temperature and the supply voltage.
float truth(const std::array<float, 3>& x, float gain) { return (gain * x[0]) + (0.2F * x[0] * x[1]) - (0.1F * x[2]); }

} // namespace

int main() {
    nn::learner online{correction{}, nn::adam{.rate = 0.003}};
    nn::generator random;
    const auto draw = [&] { return (static_cast<float>(static_cast<int>(random.bits() >> 48U)) / 32768) - 1; };
    float squares = 0;
    int refused = 0;
    for (int k = 1; k <= samples; ++k) {
        const std::array x{draw(), draw(), draw()};
        const float target = truth(x, 1 - (0.5F * static_cast<float>(k) / samples));
        if (k % between_faults == 0) {
            refused += online.update({std::numeric_limits<float>::quiet_NaN(), 0, 0}, target).empty() ? 1 : 0;
            refused += online.update(x, 1e15F).empty() ? 1 : 0;
        }
        const auto before = online.update(x, target);
        if (before.empty()) {
            return 1;
        }
        squares += k > samples - judged ? (before[0] - target) * (before[0] - target) : 0;
    }
    // With the first gain the RMS error would be 0.29, and with the last gain but no product 0.067.
    constexpr float most_rms = 0.02F;
    return squares / judged < most_rms * most_rms && refused == 2 * samples / between_faults ? 0 : 1;
}
