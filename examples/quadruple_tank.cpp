// Identifies a simulated quadruple tank from several runs, and then holds its two lower levels at their set points by
// model predictive control. The plant is that of Johansson (2000), "The quadruple-tank process", in its minimum-phase
// setting: each of two pumps fills one lower tank, and the upper tank that drains into the other.

#include <neurite/io.hpp>
#include <neurite/series.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <iostream>
#include <vector>

namespace nn = neurite;

namespace {

using pair = std::array<double, 2>;
using model_run = nn::simulator<nn::series_model>;

constexpr double least_volts = 2;
constexpr double most_volts = 4;

/// The true plant, which the controller knows only from its records. Levels are in cm, and a step is 5 s.
struct tanks {
    std::array<double, 4> level{12.4, 12.7, 1.8, 1.4};

    /// Returns the lower levels at the end of the step, as noisy sensors give them.
    pair step(const pair& volts, nn::generator& random) {
        constexpr std::array<double, 4> area{28, 32, 28, 32};
        constexpr std::array<double, 4> outlet{0.071, 0.057, 0.071, 0.057};
        constexpr double gravity = 981;
        constexpr double tick = 0.1;
        const pair pumped{3.33 * volts[0], 3.35 * volts[1]};
        for (int k = 0; k < 50; ++k) {
            std::array<double, 4> drained{};
            for (std::size_t i = 0; i < 4; ++i) {
                drained.at(i) = outlet.at(i) * std::sqrt(2 * gravity * level.at(i));
            }
            const std::array filled{(0.7 * pumped[0]) + drained[2], (0.6 * pumped[1]) + drained[3], 0.4 * pumped[1],
                                    0.3 * pumped[0]};
            for (std::size_t i = 0; i < 4; ++i) {
                level.at(i) += tick * (filled.at(i) - drained.at(i)) / area.at(i);
            }
        }
        return {level[0] + (0.02 * random.normal()), level[1] + (0.02 * random.normal())};
    }
};

/// Six runs of a quarter of an hour, in which the pumps are held at random voltages.
nn::table experiments(nn::generator& random) {
    std::vector<double> run, v1, v2, h1, h2;
    for (int k = 1; k <= 6; ++k) {
        tanks plant;
        pair volts{};
        for (int t = 0; t < 180; ++t) {
            if (t % 15 == 0) {
                volts = {random.uniform(least_volts, most_volts), random.uniform(least_volts, most_volts)};
            }
            const pair levels = plant.step(volts, random);
            run.push_back(k);
            v1.push_back(volts[0]);
            v2.push_back(volts[1]);
            h1.push_back(levels[0]);
            h2.push_back(levels[1]);
        }
    }
    nn::table made;
    made.add_numbers("run", run).add_numbers("v1", v1).add_numbers("v2", v2);
    return made.add_numbers("h1", h1).add_numbers("h2", h2);
}

/// The voltages that, if they were held, would bring the levels nearest to the goal over the next 40 s, with a penalty
/// on their change. It is one Gauss-Newton step, along the model's free run with the voltages as they are.
pair control(model_run& model, nn::linearisation<double>& slopes, const pair& volts, const pair& goal) {
    constexpr int horizon = 8;
    constexpr double move_penalty = 1;
    const std::vector<double> now(model.state().begin(), model.state().end());
    std::vector<pair> sensitivity(now.size()); // Of the state, to each voltage.
    // A row of [a b] or [c d], through that sensitivity.
    const auto through = [&](const nn::matrix<double>& by_state, const nn::matrix<double>& by_input, std::size_t row) {
        pair sum{by_input(row, 0), by_input(row, 1)};
        for (std::size_t k = 0; k < now.size(); ++k) {
            sum = {sum[0] + (by_state(row, k) * sensitivity[k][0]), sum[1] + (by_state(row, k) * sensitivity[k][1])};
        }
        return sum;
    };
    std::array<pair, 2> curvature{{{move_penalty, 0}, {0, move_penalty}}};
    pair pull{};
    for (int t = 0; t < horizon; ++t) {
        model.linearise(volts, slopes);
        const auto levels = model.step(volts);
        for (std::size_t tank = 0; tank < 2; ++tank) {
            const pair gain = through(slopes.c, slopes.d, tank);
            for (std::size_t i = 0; i < 2; ++i) {
                pull.at(i) += gain.at(i) * (goal.at(tank) - levels[tank]);
                curvature.at(i) = {curvature.at(i)[0] + (gain.at(i) * gain[0]),
                                   curvature.at(i)[1] + (gain.at(i) * gain[1])};
            }
        }
        std::vector<pair> next;
        for (std::size_t row = 0; row < now.size(); ++row) {
            next.push_back(through(slopes.a, slopes.b, row));
        }
        sensitivity = next;
    }
    model.set_state(now);
    const auto& [top, bottom] = curvature;
    const double determinant = (top[0] * bottom[1]) - (top[1] * bottom[0]);
    const pair change{((bottom[1] * pull[0]) - (top[1] * pull[1])) / determinant,
                      ((top[0] * pull[1]) - (bottom[0] * pull[0])) / determinant};
    return {std::clamp(volts[0] + change[0], least_volts, most_volts),
            std::clamp(volts[1] + change[1], least_volts, most_volts)};
}

} // namespace

int main() {
    nn::generator random;
    const auto learned = nn::fit_series(experiments(random), {"h1", "h2"},
                                        {.inputs = {"v1", "v2"}, .effort = 0.2, .groups = "run", .members = 1});
    std::cout << learned.summary();

    constexpr std::array<pair, 4> goals{{{12.4, 12.7}, {15, 13.5}, {11, 12.5}, {13, 14.5}}};
    constexpr int steps_each = 80;
    tanks plant;
    nn::simulator model{learned};
    nn::linearisation<double> slopes;
    pair volts{3, 3};
    std::vector<double> minutes;
    std::array<std::vector<double>, 2> levels, set_points;
    double worst = 0;
    for (const pair& goal : goals) {
        for (int t = 0; t < steps_each; ++t) {
            const pair measured = plant.step(volts, random);
            model.observe(volts, measured);
            volts = control(model, slopes, volts, goal);
            minutes.push_back(static_cast<double>(minutes.size()) / 12);
            for (std::size_t tank = 0; tank < 2; ++tank) {
                levels.at(tank).push_back(measured.at(tank));
                set_points.at(tank).push_back(goal.at(tank));
            }
        }
        worst = std::max({worst, std::abs(plant.level[0] - goal[0]), std::abs(plant.level[1] - goal[1])});
    }
    nn::save(nn::plot_curves("A quadruple tank under model predictive control", "minutes", "level in cm",
                             {{"tank 1", minutes, levels[0]},
                              {"tank 2", minutes, levels[1]},
                              {"set point 1", minutes, set_points[0]},
                              {"set point 2", minutes, set_points[1]}}),
             "quadruple_tank.svg");
    std::cout << "The levels settle within " << worst << " cm of their set points. Wrote quadruple_tank.svg.\n";
    return worst < 0.2 ? 0 : 1;
}
