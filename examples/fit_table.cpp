// From a CSV file to a model, its predictions, a C header and a report, with no code. Try --help.

#include <neurite/fit.hpp>
#include <neurite/io.hpp>

#include <CLI/CLI.hpp>

#include <filesystem>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

namespace nn = neurite;

namespace {

struct request {
    std::string training, load, save, header, report, predict;
    std::vector<std::string> targets, texts;
    nn::fit_options fitting;
    nn::csv_options reading;
    nn::export_options exporting;
};

void describe(CLI::App& app, request& asked) {
    auto* const training = app.add_option("TRAIN.csv", asked.training, "The rows to learn from");
    app.add_option("--load", asked.load, "A saved model, in place of TRAIN.csv")->excludes(training);
    const auto names = [&](const char* flag, std::vector<std::string>& into, const char* help) {
        return app.add_option(flag, into, help)->allow_extra_args(false)->needs(training);
    };
    const auto either = [&](const char* flags, std::optional<bool>& into, const char* help) {
        return app.add_flag_function(flags, [&into](std::int64_t count) { into = count > 0; }, help);
    };
    training->needs(names("--target", asked.targets, "The column to predict, or A,B"));
    names("--ignore", asked.fitting.ignore, "Columns to leave out: A,B");
    names("--keep", asked.fitting.keep, "Columns to use, whatever they look like");
    names("--text", asked.texts, "Columns to read as categories, though they hold numbers");
    app.add_flag("--classify", asked.fitting.classify, "Take a target of numbers as labels")->needs(training);
    app.add_flag("--prune", asked.fitting.prune, "Shrink the network to the fewest units that do as well")
        ->needs(training);
    either("--series,!--no-series", asked.fitting.series, "Whether the rows run in time")->needs(training);
    app.add_option("--seed", asked.fitting.seed.value, "Where the random numbers start")
        ->check(CLI::NonNegativeNumber)
        ->needs(training);
    either("--header,!--no-header", asked.reading.header, "Whether the files name their columns");
    app.add_option("--separator", asked.reading.separator, "What parts the cells")->type_name("CHAR");
    app.add_option("--decimal", asked.reading.decimal_mark, "The decimal mark, . or ,")->type_name("CHAR");
    app.add_option("--save", asked.save, "Write the model as JSON");
    auto* const header = app.add_option("--export", asked.header, "Write the model as a C header");
    app.add_flag("--jacobian", asked.exporting.jacobian, "Put the derivatives in that header too")->needs(header);
    app.add_option("--report", asked.report, "Write a page of plots");
    app.add_option("--predict", asked.predict, "Print predictions for the rows of this file, as CSV");
}

/// Before any work is done: no output may replace an input or another output, or lie in a folder that is not there.
void check_paths(const request& asked) {
    namespace fs = std::filesystem;
    std::vector<std::string> taken{asked.training, asked.predict, asked.load};
    for (const std::string& output : {asked.save, asked.header, asked.report}) {
        for (const std::string& other : taken) {
            if (!output.empty() && !other.empty() &&
                fs::weakly_canonical(fs::absolute(output)) == fs::weakly_canonical(fs::absolute(other))) {
                throw nn::error{output + " is named twice, and would be overwritten"};
            }
        }
        if (!output.empty() && !fs::is_directory(fs::absolute(output).parent_path())) {
            throw nn::error{output + ": there is no such folder"};
        }
        taken.push_back(output);
    }
}

/// Names are given as a line of CSV, so one that holds a comma goes in double quotes.
std::vector<std::string> split_names(const std::vector<std::string>& given) {
    std::vector<std::string> names;
    for (const std::string& line : given) {
        for (nn::csv_cells reader{line}; reader.next();) {
            for (const std::string_view name : reader.cells()) {
                names.emplace_back(nn::detail::trimmed(name));
            }
        }
    }
    return names;
}

nn::model<> fitted(request asked) {
    for (auto* names : {&asked.texts, &asked.fitting.ignore, &asked.fitting.keep}) {
        *names = split_names(*names);
    }
    for (const auto* names : {&asked.texts, &asked.fitting.ignore}) { // Whatever an ignored column holds is no error.
        for (const std::string& name : *names) {
            asked.reading.types[name] = nn::column_type::text;
        }
    }
    asked.fitting.callback = [](const nn::progress& now) {
        std::cerr << "Stage " << now.epoch << ": held-out loss " << now.validation_loss.value_or(0) << '\n';
    };
    const nn::table table = nn::read_csv(asked.training, asked.reading);
    const bool whole =
        std::ranges::count(table.names(), asked.targets.front()) > 0; // A column may be named "mass, kg".
    return nn::fit(table, whole ? asked.targets : split_names(asked.targets), asked.fitting);
}

void name_rows_out_of_range(const nn::model<>& model, const nn::table& rows) {
    const auto samples = model.samples(rows);
    std::size_t count = 0;
    for (std::size_t row = 0; row < rows.rows(); ++row) {
        std::vector<std::string> names;
        for (std::size_t k = 0; k < model.inputs(); ++k) {
            if (!model.columns()[k].in_range(samples(row, k))) {
                names.push_back(model.columns()[k].name);
            }
        }
        if (!names.empty() && ++count <= 100) {
            std::cerr << "Row " << row + 1 << " (" << rows.place(row) << ") is outside the training range of "
                      << nn::detail::listed(names) << ".\n";
        }
    }
    if (count > 100) {
        std::cerr << "So are " << count - 100 << " more rows.\n";
    }
}

void serve(const request& asked) {
    if (asked.training.empty() && asked.load.empty()) {
        throw nn::error{"give TRAIN.csv and --target, or --load; --help says more"};
    }
    check_paths(asked);
    const auto model = asked.load.empty() ? fitted(asked) : nn::load<nn::model<>>(asked.load);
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
    if (!asked.predict.empty()) {
        const nn::table rows = nn::read_csv(asked.predict, model.reading(asked.reading));
        const std::string answer =
            nn::detail::about_file(asked.predict, [&] { return nn::to_csv(model.predictions(rows)); });
        name_rows_out_of_range(model, rows);
        if (!(std::cout << answer << std::flush)) {
            throw nn::error{"the predictions could not be written"};
        }
    }
}

} // namespace

int main(int count, char** arguments) try {
    CLI::App app{"Fits a model to a table. The summary goes to stderr, and predictions to stdout.", "fit_table"};
    request asked;
    describe(app, asked);
    try {
        app.parse(count, arguments);
    } catch (const CLI::Success& help) {
        return app.exit(help);
    }
    serve(asked);
} catch (const std::exception& failure) {
    std::cerr << "fit_table: " << failure.what() << '\n';
    return 1;
}
