// From a CSV file of a signal in time to a dynamic model, its simulation or forecast, and a C header. Try --help.

#include "command_line.hpp"

#include <neurite/openmp.hpp>
#include <neurite/series.hpp>

#include <CLI/CLI.hpp>

#include <cstddef>
#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace nn = neurite;
using nn::detail::require;

namespace {

struct request {
    std::vector<std::string> targets;
    std::string training, load, save, header, report, plot, simulate;
    std::optional<std::size_t> forecast;
    std::size_t history = nn::series_model::whole_history;
    double level = 0.9;
    nn::series_options fitting;
    nn::csv_options reading;
    nn::export_options exporting;
};

void describe_fitting(CLI::App& app, request& asked) {
    auto* const training = app.add_option("TRAIN.csv", asked.training, "The record to learn from, a row for each step");
    app.add_option("--load", asked.load, "A saved model, in place of TRAIN.csv")->excludes(training);
    auto* const target = command_line::add_names(app, "--target", asked.targets, "The columns to predict");
    training->needs(target);
    nn::series_options& fitting = asked.fitting;
    const CLI::Validator whole = CLI::NonNegativeNumber.description("");
    for (CLI::Option* option : {
             target,
             command_line::add_names(app, "--inputs", fitting.inputs,
                                     "The columns that drive them, if not all but clocks"),
             app.add_flag("--no-inputs", fitting.autonomous, "Predict them from their own past alone")
                 ->excludes("--inputs"),
             command_line::add_names(app, "--ignore", fitting.ignore, "Columns that are neither inputs nor the clock"),
             app.add_option("--groups", fitting.groups, "A column that tells several experiments or series apart"),
             app.add_option("--members", fitting.members, "The most models to average; 1 is the smallest")
                 ->check(whole),
             app.add_option("--season", fitting.season, "The steps in a season, or 0 for none")->check(whole),
             app.add_option("--horizon", fitting.horizon, "The steps ahead to choose a forecast by")->check(whole),
             app.add_option("--effort", fitting.effort, "Multiplies the work on networks; 0 keeps to linear models"),
             app.add_option("--seed", fitting.seed.value, "Where the random numbers start")->check(whole),
         }) {
        option->needs(training)->group("Fitting");
    }
}

void describe_outputs(CLI::App& app, request& asked) {
    static const std::map<std::string, nn::precision> precisions{{"double", nn::precision::full},
                                                                 {"float", nn::precision::single}};
    const auto store_precision = [&asked](const std::string& name) { asked.exporting.precision = precisions.at(name); };
    auto* const simulate = app.add_option(
        "--simulate", asked.simulate, "Print a row for each of this file's; those that lead with a target are history");
    auto* const header = app.add_option("--export", asked.header, "Write the model as a C header");
    for (CLI::Option* option : {
             simulate,
             header,
             app.add_option("--history", asked.history, "Take at most so many rows of that file as history")
                 ->check(CLI::NonNegativeNumber.description(""))
                 ->needs(simulate),
             app.add_option("--forecast", asked.forecast, "Print so many steps after the end of the record")
                 ->check(CLI::Range(std::size_t{1}, nn::series_model::longest_forecast).description(""))
                 ->excludes(simulate)
                 ->excludes("--inputs"),
             app.add_option("--interval", asked.level, "The level of the intervals, if not 0.9"),
             app.add_option("--plot", asked.plot, "Write the simulation or the forecast as SVG"),
             app.add_option("--save", asked.save, "Write the model as JSON"),
             app.add_option("--report", asked.report, "Write a page of plots"),
             app.add_option_function<std::string>("--precision", store_precision, "The header's arithmetic")
                 ->check(CLI::IsMember(precisions))
                 ->needs(header),
             app.add_flag("--jacobian", asked.exporting.jacobian, "Give the header a function that linearises a step")
                 ->needs(header),
         }) {
        option->group("Output");
    }
}

nn::series_model fitted(const request& asked) {
    nn::csv_options reading = asked.reading;
    for (const std::string& name : asked.fitting.ignore) { // Whatever an ignored column holds is no error.
        reading.types[name] = nn::column_type::text;
    }
    const nn::table rows = nn::read_csv(asked.training, reading);
    for (const std::string& note : rows.notes()) {
        std::cerr << note << '\n';
    }
    nn::series_options fitting = asked.fitting;
    fitting.autonomous = fitting.autonomous || asked.forecast; // Nothing tells the future of the other columns.
    return nn::detail::about_file(asked.training,
                                  [&] { return nn::fit_series(rows, asked.targets, fitting, nn::openmp{}); });
}

void name_unusual_rows(const nn::series_model& model, const nn::table& rows) {
    constexpr std::size_t most_named = 5;
    const std::vector<std::size_t> unusual = model.unusual_rows(rows);
    std::string spells;
    std::size_t count = 0;
    for (std::size_t k = 0; k < unusual.size(); ++k) {
        const bool begins = k == 0 || unusual[k - 1] + 1 < unusual[k];
        const bool ends = k + 1 == unusual.size() || unusual[k] + 1 < unusual[k + 1];
        count += begins ? 1 : 0;
        if ((begins || ends) && count <= most_named) {
            spells += (!begins ? " to " : k == 0 ? "" : ", ") + rows.place(unusual[k]);
        }
    }
    if (!unusual.empty()) {
        std::cerr << "The inputs are outside what was learned from in " << nn::detail::counted(unusual.size(), "row")
                  << ", so the intervals are wider there: " << spells << (count > most_named ? ", …" : "") << '\n';
    }
}

std::string simulation(const nn::series_model& model, const request& asked) {
    const nn::table rows = nn::read_csv(asked.simulate, model.reading(asked.reading));
    return nn::detail::about_file(asked.simulate, [&] {
        const std::size_t history = model.history_in(rows, asked.history);
        require(history < rows.rows(), "the last row has ", nn::detail::listed(model.targets()),
                ", so there is nothing to simulate: leave it empty after the history, or give --history ROWS");
        const nn::table predictions = model.predictions(rows, asked.level, asked.history);
        if (history == 0) {
            std::cerr << "There is no history, so the rows go on from those that were learned from.\n";
        }
        name_unusual_rows(model, rows);
        if (!asked.plot.empty()) {
            nn::save(nn::plot_simulation(model, rows, asked.level, asked.history), asked.plot);
        }
        return nn::to_csv(predictions);
    });
}

void serve(const request& asked) {
    require(!asked.training.empty() || !asked.load.empty(), "give TRAIN.csv and --target, or --load; --help says more");
    require(asked.level > 0 && asked.level < 1, "--interval must be between 0 and 1, such as 0.9");
    require(asked.plot.empty() || asked.forecast || !asked.simulate.empty(), "--plot needs --simulate or --forecast");
    command_line::check_paths({asked.training, asked.simulate, asked.load},
                              {asked.save, asked.header, asked.report, asked.plot});
    const auto model = asked.load.empty() ? fitted(asked) : nn::load<nn::series_model>(asked.load);
    std::cerr << model.summary();
    if (!asked.save.empty()) {
        nn::save(model, asked.save);
    }
    if (!asked.header.empty()) {
        nn::export_header(model, asked.header, asked.exporting);
    }
    if (!asked.report.empty()) {
        nn::save_report(model, asked.report);
    }
    if (!asked.simulate.empty()) {
        command_line::print(simulation(model, asked));
    } else if (asked.forecast) {
        if (!asked.plot.empty()) {
            nn::save(nn::plot_forecast(model, *asked.forecast, asked.level), asked.plot);
        }
        command_line::print(nn::to_csv(model.predictions(*asked.forecast, asked.level)));
    }
}

} // namespace

int main(int count, char** arguments) {
    CLI::App app{"Learns a dynamic system or a series. The summary goes to stderr, and predictions to stdout.",
                 "fit_series"};
    request asked;
    describe_fitting(app, asked);
    describe_outputs(app, asked);
    command_line::add_reading_options(app, asked.reading);
    return command_line::run(app, count, arguments, [&] { serve(asked); });
}
