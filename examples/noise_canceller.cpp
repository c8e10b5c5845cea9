// An adaptive filter takes an engine's noise out of a voice, learning as it listens.

#include <neurite/neurite.hpp>

#include <cmath>
#include <cstdio>

namespace nn = neurite;

int main() {
    // One microphone hears only the engine. The other hears the voice, and the engine by an unknown path.
    nn::delay_line<double, 8> engine;
    nn::network<double, nn::input<8>, nn::dense<1, nn::act::linear, nn::no_bias>> path{nn::init::zeros{}};
    nn::learner filter{path, nn::lms{.rate = 0.005, .normalised = true}};
    nn::generator random;

    for (int second = 1; second <= 6; ++second) {
        double before = 0;
        double after = 0;
        for (int tick = 0; tick < 2000; ++tick) {
            const double voice = 0.3 * std::sin(0.1 * tick);
            engine.push(random.normal());
            const double heard = voice + (0.9 * engine[1]) - (0.5 * engine[2]) + (0.2 * engine[5]);

            // The engine cannot explain the voice, so the voice is what the filter's error keeps.
            const double cleaned = heard - filter.update(engine, heard)[0];
            before += std::pow(heard - voice, 2);
            after += std::pow(cleaned - voice, 2);
        }
        std::printf("Second %d: the noise is down by %.1f dB\n", second, 10 * std::log10(before / after));
    }
    std::printf("The path was 0.9, -0.5 and 0.2; it found %.2f, %.2f and %.2f.\n", path.data()[1], path.data()[2],
                path.data()[5]);
}
