// [SERIES.csv]: forecasts a file's last column, or a chaotic series, beside a linear model and the last value.

#include <neurite/io/plot/training.hpp>
#include <neurite/neurite.hpp>
#include <neurite/table/csv/read.hpp>

#include <cmath>
#include <cstdio>
#include <vector>

namespace nn = neurite;

namespace {

constexpr std::size_t taps = 12;

/// Mackey and Glass's equation with a delay of 17, at every third step.
nn::matrix<double> chaos() {
    std::vector<double> x(18, 1.2);
    while (x.size() < 3300) {
        const double past = x[x.size() - 18];
        x.push_back((0.9 * x.back()) + (0.2 * past / (1 + std::pow(past, 10))));
    }
    return xt::view(xt::adapt(x), xt::range(300, 3300, 3), xt::newaxis());
}

nn::matrix<double> last_column(const char* path) {
    const nn::table table = nn::read_csv(path);
    return table.numbers({table.names().back()});
}

void compare(const nn::matrix<double>& raw) {
    // Everything is learned from the first three quarters, the scaling too.
    const std::size_t length = raw.shape()[0];
    const std::size_t known = length * 3 / 4;
    const auto scale = nn::scaling::standard(xt::view(raw, xt::range(0, known)));
    const auto series = scale.apply(raw);
    const auto until = [&](std::size_t end) { return xt::view(series, xt::range(0, end)); };
    const auto [inputs, targets] = nn::lagged(until(known), taps);

    nn::network<double, nn::input<taps>, nn::dense<6, nn::act::tanh>, nn::dense<1>> net;
    nn::train(net, inputs, targets, nn::levenberg_marquardt{.bayesian = true}, {.epochs = 60});
    nn::network<double, nn::input<taps>, nn::dense<1>> linear;
    nn::least_squares(linear, inputs, targets);

    std::printf("RMSE on the last %zu values\nsteps ahead    network     linear  last value\n", length - known);
    for (const std::size_t steps : {1U, 3U, 10U}) {
        const auto error = [&](auto guess) {
            nn::matrix<double> guesses = xt::view(series, xt::range(known + steps - 1, length));
            for (std::size_t k = 0; k < guesses.size(); ++k) {
                guesses(k, 0) = guess(known + k);
            }
            return nn::rmse(scale.invert(guesses), xt::view(raw, xt::range(known + steps - 1, length)));
        };
        const auto by = [&](const auto& next) {
            return error([&](std::size_t now) {
                return nn::forecast(next, xt::view(series, xt::range(now - taps, now)), steps)(steps - 1, 0);
            });
        };
        std::printf("%11zu %10.4g %10.4g %11.4g\n", steps, by(net), by(linear),
                    error([&](std::size_t now) { return series(now - 1, 0); }));
    }

    const std::size_t shown = std::min<std::size_t>(length - known, 80);
    const xt::xtensor<double, 1> steps = xt::arange(1.0, static_cast<double>(shown) + 1);
    nn::save(nn::plot_curves("Feeding predictions back", "steps ahead", "value",
                             {{"what happened", steps, xt::view(raw, xt::range(known, known + shown)), true},
                              {"network", steps, scale.invert(nn::forecast(net, until(known), shown))},
                              {"linear model", steps, scale.invert(nn::forecast(linear, until(known), shown))}}),
             "forecast.svg");
    std::puts("Wrote forecast.svg.");
}

} // namespace

int main(int count, char** arguments) try {
    const auto series = count > 1 ? last_column(arguments[1]) : chaos();
    if (series.size() < 60 || std::ranges::any_of(series, [](double x) { return std::isnan(x); })) {
        throw nn::error{"the series must have at least 60 values, and no gaps"};
    }
    compare(series);
} catch (const std::exception& failure) {
    static_cast<void>(std::fprintf(stderr, "forecast: %s\n", failure.what()));
    return 1;
}
