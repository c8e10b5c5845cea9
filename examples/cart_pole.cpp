// A training loop of your own: an actor and a critic in one network learn to balance a pole on a cart.
//
// Barto, Sutton and Anderson (1983) give the plant. Schulman et al. (2016) give the estimate of the advantage.

#include <neurite/core.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <vector>

namespace nn = neurite;

namespace {

/// The cart's place and speed, and the pole's angle and its rate.
using state = std::array<float, 4>;

/// Output 0 is the logit of a push to the right, and output 1 the value of the state.
using actor_critic = nn::network<float, nn::input<4>, nn::dense<32, nn::act::tanh>, nn::dense<2>>;

constexpr std::size_t longest = 500; // Steps in an episode.

state pushed(state s, bool right) {
    constexpr float gravity = 9.8F;
    constexpr float mass = 1.1F;
    constexpr float pole_mass = 0.1F;
    constexpr float half_pole = 0.5F;
    constexpr float dt = 0.02F;
    const auto [x, speed, angle, turning] = s;
    const float cosine = std::cos(angle);
    const float push =
        ((right ? 10.0F : -10.0F) + (pole_mass * half_pole * turning * turning * std::sin(angle))) / mass;
    const float tipping = ((gravity * std::sin(angle)) - (cosine * push)) /
                          (half_pole * ((4.0F / 3) - (pole_mass * cosine * cosine / mass)));
    const float acceleration = push - (pole_mass * half_pole * tipping * cosine / mass);
    return {x + (dt * speed), speed + (dt * acceleration), angle + (dt * turning), turning + (dt * tipping)};
}

bool has_fallen(const state& s) { return std::abs(s[0]) > 2.4F || std::abs(s[2]) > 0.21F; }

/// What the network is shown: each number near a size of 1.
state seen(const state& s) { return {s[0], s[1], 10 * s[2], s[3]}; }

struct episode {
    std::vector<state> states;
    std::vector<float> pushes; // 1 to the right, and 0 to the left.
    float value_at_end = 0;
};

episode play(const actor_critic& net, nn::generator& random) {
    episode played;
    state s{};
    for (float& each : s) {
        each = static_cast<float>(random.uniform(-0.05, 0.05));
    }
    while (!has_fallen(s) && played.states.size() < longest) {
        const bool right = random.uniform() < nn::math::sigmoid(net(seen(s))[0]);
        played.states.push_back(seen(s));
        played.pushes.push_back(right ? 1 : 0);
        s = pushed(s, right);
    }
    played.value_at_end = has_fallen(s) ? 0 : net(seen(s))[1];
    return played;
}

} // namespace

int main() {
    constexpr float discount = 0.99F;
    constexpr float trace = 0.9F;
    constexpr float reward = 1 - discount; // So that the value of standing for ever is 1.
    constexpr std::size_t rounds = 8;
    constexpr std::size_t episodes = 250;

    actor_critic net{nn::init::glorot{}};
    nn::batch_pass pass{net, longest};
    nn::optimiser adam{
        net, nn::adam{.rate = 0.01, .schedule = nn::cosine{.epochs = rounds * episodes}}, {.clip_norm = 1}};
    nn::generator random;
    std::vector<std::array<float, 2>> dy;
    std::size_t mean_steps = 0;
    for (std::size_t round = 1; round <= rounds; ++round) {
        std::size_t steps = 0;
        for (std::size_t k = 0; k < episodes; ++k) {
            const episode played = play(net, random);
            const auto y = pass.forward(net, played.states);
            dy.resize(played.states.size());
            float next_value = played.value_at_end;
            float advantage = 0;
            for (std::size_t t = dy.size(); t-- > 0;) {
                advantage = (reward + (discount * next_value) - y(t, 1)) + (discount * trace * advantage);
                next_value = y(t, 1);
                dy[t] = {-advantage * (played.pushes[t] - nn::math::sigmoid(y(t, 0))), -advantage / 10};
            }
            pass.backward(net, dy);
            adam.step(net, pass.gradient());
            steps += dy.size();
        }
        mean_steps = steps / episodes;
        std::printf("After %4zu episodes the pole stands for %3zu of %zu steps.\n", round * episodes, mean_steps,
                    longest);
    }
    return mean_steps > longest * 9 / 10 ? 0 : 1;
}
