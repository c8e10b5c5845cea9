// fit_and_predict TARGETS TRAIN NEW [TARGETS TRAIN NEW]...: fits with no settings, and writes NEW.out with the
// predictions. It prints the seconds that each fit took. Targets are joined by commas.

#include <neurite/fit.hpp>

#include <chrono>
#include <fstream>
#include <iostream>
#include <span>
#include <sstream>

namespace nn = neurite;

int main(int count, char** arguments) try {
    for (int k = 1; k + 2 < count; k += 3) {
        std::vector<std::string> targets;
        std::istringstream names{arguments[k]};
        for (std::string name; std::getline(names, name, ',');) {
            targets.push_back(name);
        }
        const nn::table training = nn::read_csv(arguments[k + 1]);
        const auto start = std::chrono::steady_clock::now();
        const auto model = nn::fit(training, targets);
        std::cout << std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count() << '\n';
        const nn::table rows = nn::read_csv(arguments[k + 2], model.reading());
        std::ofstream{arguments[k + 2] + std::string{".out"}} << nn::to_csv(model.predictions(rows));
    }
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
