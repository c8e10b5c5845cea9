// A study of wages in 1985: a linear model, its inputs and outliers, and whether a network does any better.

#include <neurite/fit.hpp>
#include <neurite/io.hpp>

#include <algorithm>
#include <cstdio>
#include <set>
#include <string>
#include <vector>

namespace nn = neurite;

namespace {

using net_t = nn::network<double, nn::input<nn::dynamic>, nn::dense<nn::dynamic, nn::act::tanh>, nn::dense<1>>;

void read_off(const nn::linear_model& model, const char* term, const char* who) {
    const nn::coefficient& effect = model[term];
    std::printf("All else equal, %s earn %.2f ± %.2f dollars an hour more, which chance %s explain.\n", who,
                effect.estimate, effect.standard_error, std::abs(effect.t()) > 2 ? "cannot" : "could");
}

/// The model's terms as numbers: its numeric columns, and 1 or 0 for each "column=category".
nn::matrix<double> terms_of(const nn::linear_model& model, const nn::table& rows) {
    nn::table terms;
    for (const nn::coefficient& term : std::span{model.coefficients()}.subspan(1)) {
        const std::size_t sign = term.name.find('=');
        const nn::column& from = rows[term.name.substr(0, sign)];
        std::vector<double> values = from.numbers;
        for (const std::string& category : from.texts) {
            values.push_back(category == term.name.substr(sign + 1) ? 1 : 0);
        }
        terms.add_numbers(term.name, values);
    }
    return terms.numbers();
}

/// Trains on some of the first rows, and scores on the held-out ones in dollars an hour.
void compare(const nn::data_split<double>& data, std::size_t count) {
    const nn::matrix<double> raw_x = xt::view(data.inputs, xt::range(0, count));
    const nn::matrix<double> raw_t = xt::view(data.targets, xt::range(0, count));
    const auto in = nn::scaling::min_max(raw_x, 0, 1);
    const auto out = nn::scaling::min_max(raw_t, 0, 1);
    const auto x = in.apply(raw_x);
    const auto t = out.apply(raw_t);
    const std::size_t width = x.shape()[1];
    std::printf("\n== With %zu training rows\n", count);

    std::set<std::pair<double, std::string>> ranking;
    const auto score = [&](const std::string& name, const auto& net) {
        ranking.emplace(nn::rmse(out.invert(net.predict(in.apply(data.held_inputs))), data.held_targets), name);
    };

    nn::network<double, nn::input<nn::dynamic>, nn::dense<1>> linear{nn::widths{width, 1}};
    nn::least_squares(linear, x, t);
    score("the linear model", linear);

    const auto part = nn::split(x, t, 0.25);
    const auto pruned =
        nn::prune(net_t{nn::widths{width, 16, 1}}, part.inputs, part.targets, nn::scaled_conjugate_gradient{},
                  {.epochs = 200, .weight_decay = 1e-4, .validation = {part.held_inputs, part.held_targets}});
    score("16 units pruned to " + std::to_string(pruned.net.widths()[1]), pruned.net);
    nn::save(nn::plot_pruning(pruned.path, pruned.net.widths()[1]), "wages_pruning.svg");

    const auto train_five = [&](const std::string& name, const auto& trainer, const nn::epoch_callback& progress) {
        net_t net{nn::widths{width, 5, 1}};
        const auto report = nn::train(net, x, t, trainer, {.epochs = 3000, .goal = 0.002, .callback = progress});
        std::printf("%s: loss %.4f after %zu epochs, so the goal of 0.002 is %s.\n", name.c_str(), report.loss,
                    report.epochs, report.reason == nn::stop::goal ? "reached" : "out of reach");
        score("5 units by " + name, net);
        nn::save(nn::plot_training(report, 0.002), "wages_" + name + ".svg");
    };
    train_five("SCG", nn::scaled_conjugate_gradient{}, nn::progress_bar{.every = 50});
    train_five("backprop", nn::backprop{.rate = 0.05, .momentum = 0.9}, {});

    for (const auto& [error, name] : ranking) {
        std::printf("  held-out RMSE %.2f: %s\n", error, name.c_str());
    }
    const auto by_line = std::ranges::find(ranking, "the linear model", &std::pair<double, std::string>::second);
    std::printf("The best is %s. %s\n", ranking.begin()->second.c_str(),
                ranking.begin()->first < 0.97 * by_line->first ? "A network is worth having here."
                                                               : "No network beats the linear model by even 3%.");
}

} // namespace

int main() {
    const nn::table workers = nn::read_csv(EXAMPLE_DATA "/cps1985.csv");
    const std::vector<std::string> age{"age"}; // It is education + experience + 6 for all but one worker.

    const nn::linear_model full{workers, "wage", {.ignore = age}};
    std::printf("== All the columns\n%s", full.summary().c_str());
    read_off(full, "gender=male", "men");
    read_off(full, "married=yes", "the married");

    const nn::linear_model chosen{workers, "wage", {.ignore = age, .stepwise = true}};
    std::printf("\n== Stepwise\n%s", chosen.summary().c_str());
    for (const std::size_t row : chosen.outliers()) {
        std::printf("The worker on %s, at %.2f dollars an hour, is an outlier.\n", workers.place(row).c_str(),
                    workers["wage"].numbers[row]);
    }

    const nn::table usual = workers.without_rows(chosen.outliers());
    const nn::linear_model refit{usual, "wage", {.ignore = age, .stepwise = true}};
    std::printf("\n== Without the outliers\n%s", refit.summary().c_str());
    read_off(refit, "gender=male", "men");

    // The inputs were chosen on all rows, which flatters every model below alike.
    const auto data = nn::split(terms_of(refit, usual), usual.numbers({"wage"}), 0.25);
    compare(data, 60);
    compare(data, data.inputs.shape()[0]);
    std::puts("\nWrote wages_pruning.svg, wages_SCG.svg and wages_backprop.svg.");
}
