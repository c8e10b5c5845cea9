// linear_sweep [DRAWS [LEAST_ROWS MOST_ROWS [FIRST_SEED]]]: fit beside a tuned linear model, on tables that are linear.

#include "../../tests/fit/linear_sweep.hpp"

#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

int main(int count, char** arguments) try {
    std::vector<double> given{60, 15, 3000, 1000};
    std::transform(arguments + 1, arguments + std::min(count, 5), given.begin(),
                   [](const char* word) { return std::stod(word); });
    const auto draws = static_cast<std::size_t>(given[0]);
    std::cout << "| Tables | Draws | Within 10% | Median | Worst | One dense layer |\n|---|---|---|---|---|---|\n";
    for (std::size_t kind = 0; kind < linear_sweep::law_names.size(); ++kind) {
        std::vector<double> ratios;
        std::size_t small = 0;
        for (std::size_t k = 0; k < draws; ++k) {
            const auto found = linear_sweep::draw(static_cast<linear_sweep::law>(kind),
                                                  static_cast<std::size_t>(given[3]) + k, given[1], given[2]);
            ratios.push_back(found.ratio);
            small += found.small ? 1 : 0;
            if (found.ratio > 1.1) {
                std::cerr << "Draw " << k << " of " << found.rows << " rows gives " << found.ratio
                          << (found.small ? "\n" : " by networks\n");
            }
        }
        std::ranges::sort(ratios);
        std::cout << "| " << linear_sweep::law_names.at(kind) << " | " << draws << " | "
                  << std::ranges::upper_bound(ratios, 1.1) - ratios.begin() << " | " << ratios.at(draws / 2) << " | "
                  << ratios.back() << " | " << small << " |\n";
    }
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
