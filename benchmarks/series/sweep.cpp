// [DRAWS_OF_EACH [FIRST_KIND]]: fits drawn series and plants, runs each for 20 times its record, and prints the table
// of docs/series.md. It fails if any runs away.

#include "../../tests/series/drawn.hpp"

#include <neurite/series/model.hpp>

#include <cstddef>
#include <cstdio>
#include <string>
#include <vector>

int main(int count, char** arguments) {
    constexpr std::size_t most_rows = 3000;
    constexpr std::size_t most_plant_rows = 600;
    constexpr double plants_effort = 0.05;   // At the default they would take half an hour.
    constexpr std::size_t first_seed = 1000; // Those below were in view while the search was made.
    const std::size_t draws = count > 1 ? std::stoul(arguments[1]) : 200;
    const std::size_t first_kind = count > 2 ? std::stoul(arguments[2]) : 0;
    std::size_t all_away = 0;
    std::puts("| Kind | Ran away | 90% intervals cover, over 12 steps | Over the whole run |\n|---|---|---|---|");
    for (std::size_t k = first_kind; k < drawn::kind_names.size(); ++k) {
        const auto kind = static_cast<drawn::kind>(k);
        const double effort = drawn::is_plant(kind) ? plants_effort : 1;
        std::size_t away = 0;
        double near = 0;
        double far = 0;
        for (std::size_t draw = 0; draw < draws; ++draw) {
            const drawn::outcome found =
                drawn::trial(kind, first_seed + draw, drawn::is_plant(kind) ? most_plant_rows : most_rows, effort);
            away += found.ran_away ? 1 : 0;
            near += 100 * found.near_cover / static_cast<double>(draws);
            far += 100 * found.far_cover / static_cast<double>(draws);
        }
        std::printf("| %s | %zu of %zu | %.0f%% | %.0f%% |\n", std::string{drawn::kind_names.at(k)}.c_str(), away,
                    draws, near, far);
        static_cast<void>(std::fflush(stdout));
        all_away += away;
    }
    return all_away == 0 ? 0 : 1;
}
