// [SERIES.csv]: forecasts a file's last column, or a chaotic series, beside a linear model and the last value.

#include <neurite/series.hpp>

#include <cmath>
#include <cstddef>
#include <exception>
#include <iostream>
#include <vector>

namespace nn = neurite;

namespace {

/// Mackey and Glass's equation with a delay of 17, at every third step.
nn::table chaos() {
    constexpr std::size_t delay = 17;
    constexpr std::size_t settling = 300;
    std::vector<double> x(delay + 1, 1.2);
    std::vector<double> kept;
    while (kept.size() < 1000) {
        const double past = x[x.size() - 1 - delay];
        x.push_back((0.9 * x.back()) + (0.2 * past / (1 + std::pow(past, 10))));
        if (x.size() > settling && x.size() % 3 == 0) {
            kept.push_back(x.back());
        }
    }
    nn::table made;
    made.add_numbers("x", kept);
    return made;
}

} // namespace

int main(int count, char** arguments) try {
    const nn::table series = count > 1 ? nn::read_csv(arguments[1]) : chaos();
    const nn::series_model model = nn::fit_series(series, series.names().back(), {.autonomous = true});
    std::cout << model.summary() << "\nThe next steps, with 90% intervals:\n" << nn::to_csv(model.predictions(5));
    nn::save(nn::plot_forecast(model, 80), "forecast.svg");
    std::cout << "Wrote forecast.svg.\n";
} catch (const std::exception& failure) {
    std::cerr << "forecast: " << failure.what() << '\n';
    return 1;
}
