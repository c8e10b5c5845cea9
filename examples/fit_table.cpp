// From a CSV file to a model, its predictions, a C header and a report, with no code. Try --help.

#include "command_line.hpp"

#include <neurite/fit.hpp>
#include <neurite/io.hpp>
#include <neurite/table/raw_rows.hpp>
#if __has_include(<protozero/pbf_reader.hpp>)
#include <neurite/onnx.hpp>
#define WRITES_ONNX
#endif
#ifdef _OPENMP
#include <neurite/openmp.hpp>
#endif

#include <CLI/CLI.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <filesystem>
#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace nn = neurite;

namespace {

using command_line::add_either;
using command_line::add_names;
using nn::detail::require;

struct request {
    std::string training, load, save, exported, report, predict;
    std::vector<std::string> targets, texts;
    std::size_t threads = 0;
    nn::fit_options fitting;
    nn::csv_options reading;
    nn::export_options exporting;
    nn::prediction_options predicting;

    [[nodiscard]] bool exports_onnx() const {
        return nn::detail::ascii_lower_case(std::filesystem::path{exported}.extension().string()) == ".onnx";
    }
};

void describe_fitting(CLI::App& app, request& asked, CLI::Option* training) {
    nn::fit_options& fitting = asked.fitting;
    const auto store_limit = [&fitting](double seconds) {
        fitting.time_limit = std::chrono::duration<double>{seconds};
    };
    auto* const target =
        app.add_option("--target", asked.targets, "The column to predict, or A,B")->allow_extra_args(false);
    training->needs(target);
    for (CLI::Option* option : {
             target,
             add_names(app, "--ignore", fitting.ignore, "Columns to leave out"),
             add_names(app, "--keep", fitting.keep, "Columns to use, whatever they look like"),
             add_names(app, "--text", asked.texts, "Columns to read as categories, though they hold numbers"),
             add_names(app, "--as-numbers", fitting.as_numbers, "Columns whose numbers are no codes, slips or bounds"),
             add_names(app, "--increasing", fitting.increasing, "Columns with whose rise the prediction never falls"),
             add_names(app, "--decreasing", fitting.decreasing, "Columns with whose rise the prediction never rises"),
             app.add_flag("--classify", fitting.classify, "Take a target of numbers as labels"),
             add_either(app, "--match-case,!--no-match-case", fitting.match_case,
                        "Whether letter case tells labels apart"),
             app.add_option("--weights", fitting.weights, "A column of row weights"),
             app.add_option("--groups", fitting.groups, "A column whose rows are held out together"),
             app.add_flag_callback(
                    "--no-groups", [&fitting] { fitting.find_groups = false; }, "Look for no such column")
                 ->excludes("--groups"),
             add_either(app, "--series,!--no-series", fitting.series, "Whether the rows run in time"),
             app.add_option("--units", fitting.units, "Give one hidden layer of so many units")
                 ->check(command_line::not_negative()),
             app.add_flag("--prune", fitting.prune, "Give one hidden layer of the fewest units that do as well"),
             app.add_option_function<double>("--time-limit", store_limit,
                                             "Give the best model after about so many seconds"),
             app.add_option("--threads", asked.threads, "How many to train on, if not all; the model is the same")
                 ->check(command_line::not_negative()),
             app.add_option("--seed", fitting.seed.value, "Where the random numbers start")
                 ->check(command_line::not_negative()),
         }) {
        option->needs(training)->group("Fitting");
    }
}

void describe_results(CLI::App& app, request& asked) {
    static const std::map<std::string, nn::precision> precisions{
        {"double", nn::precision::full}, {"float", nn::precision::single}, {"fixed", nn::precision::fixed}};
    const auto store_precision = [&asked](const std::string& name) { asked.exporting.precision = precisions.at(name); };
    auto* const exported = app.add_option("--export", asked.exported, "Write the model as a C header, or as M.onnx");
    auto* const predict = app.add_option("--predict", asked.predict, "Print a row of CSV for each row of this file");
    for (CLI::Option* option : {
             exported,
             predict,
             app.add_option("--save", asked.save, "Write the model as JSON"),
             app.add_option("--report", asked.report, "Write a page of plots"),
             app.add_flag("--jacobian", asked.exporting.jacobian, "Put the derivatives in the header too")
                 ->needs(exported),
             app.add_option_function<std::string>("--precision", store_precision, "The header's arithmetic")
                 ->check(CLI::IsMember(precisions))
                 ->needs(exported),
             app.add_option("--tolerance", asked.exporting.tolerance,
                            "The error allowed to fixed, as a share of the target's range")
                 ->needs(exported),
             app.add_option("--interval", asked.predicting.interval, "Add intervals of this level, such as 0.9")
                 ->needs(predict),
             app.add_flag("--fill-gaps", asked.predicting.fill_gaps, "Predict a row with a gap from the typical value")
                 ->needs(predict),
         }) {
        option->group("Results");
    }
}

/// What can be refused before any work is done.
void check(const request& asked) {
    require(!asked.training.empty() || !asked.load.empty(), "give TRAIN.csv and --target, or --load; --help says more");
    require(!asked.exports_onnx() || (!asked.exporting.jacobian && asked.exporting.precision == nn::precision::full),
            "--jacobian and --precision are for a C header, not for ONNX");
    const double level = asked.predicting.interval.value_or(0.5);
    require(level > 0 && level < 1, "--interval must be between 0 and 1, such as 0.9");
    command_line::check_paths({asked.training, asked.predict, asked.load}, {asked.save, asked.exported, asked.report});
}

nn::model<> fitted(request asked) {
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
    const nn::name_list targets = whole ? asked.targets : command_line::split_names(asked.targets);
#ifdef _OPENMP
    return nn::fit(table, targets, asked.fitting, nn::openmp{asked.threads});
#else
    require(asked.threads <= 1, "this program was built without OpenMP, so it has one thread");
    return nn::fit(table, targets, asked.fitting);
#endif
}

/// Names rows on stderr, until there are too many to read.
class row_warnings {
public:
    explicit row_warnings(const char* what) : m_what{what} {}

    void add(std::size_t row, const std::string& detail) {
        if (++m_count <= most) {
            std::cerr << "Row " << row + 1 << detail << ".\n";
        }
    }

    /// Returns how many there were.
    std::size_t finish() const { // NOLINT(modernize-use-nodiscard)
        if (m_count > most) {
            std::cerr << m_count - most << " more rows are " << m_what << ".\n";
        }
        return m_count;
    }

private:
    static constexpr std::size_t most = 100;
    const char* m_what;
    std::size_t m_count = 0;
};

void name_unusual_rows(const nn::model<>& model, const nn::table& rows, bool fill_gaps) {
    const auto usable = nn::detail::tables::read_usable_rows(model.columns(), rows, fill_gaps);
    const std::vector<std::size_t> unusual = model.unusual_rows(usable.samples);
    row_warnings warnings{"unlike the training rows"};
    for (std::size_t k = 0; k < usable.rows.size(); ++k) {
        std::vector<std::string> names;
        for (std::size_t input = 0; input < model.inputs(); ++input) {
            if (!model.columns()[input].in_range(usable.samples(k, input))) {
                names.push_back(model.columns()[input].name);
            }
        }
        if (!names.empty() || std::ranges::binary_search(unusual, k)) {
            warnings.add(usable.rows[k],
                         " (" + rows.place(usable.rows[k]) + ") is " +
                             (names.empty() ? "unlike the training rows, though each value is in range"
                                            : "outside the training range of " + nn::detail::listed(names)));
        }
    }
    warnings.finish();
}

void predict(const nn::model<>& model, request asked) {
    if (asked.load.empty()) { // These were lines of the training file. The model knows whether they apply again.
        asked.reading.header_line.reset();
        asked.reading.skip_lines.clear();
    }
    const nn::table rows = nn::read_csv(asked.predict, model.reading(asked.reading));
    row_warnings empty{"left empty"};
    asked.predicting.on_empty_row = [&](std::size_t row, const std::string& cause) {
        empty.add(row, " is left empty: " + cause +
                           (cause.ends_with("none was in training") ? "; --fill-gaps would fill it" : ""));
    };
    const nn::table answer =
        nn::detail::about_file(asked.predict, [&] { return model.predictions(rows, asked.predicting); });
    const std::size_t failures = empty.finish();
    name_unusual_rows(model, rows, asked.predicting.fill_gaps);
    command_line::print(nn::to_csv(answer, ""));
    require(failures < rows.rows(), asked.predict, ": no row could be predicted");
}

void serve(const request& asked) {
    check(asked);
    const auto model = asked.load.empty() ? fitted(asked) : nn::load<nn::model<>>(asked.load);
    std::cerr << model.summary();
    if (!asked.save.empty()) {
        nn::save(model, asked.save);
    }
    if (!asked.report.empty()) {
        nn::save_report(model, asked.report);
    }
    if (asked.exports_onnx()) {
#ifdef WRITES_ONNX
        nn::export_onnx(model, asked.exported);
#else
        throw nn::error{"this program was built without protozero, which ONNX needs"};
#endif
    } else if (!asked.exported.empty()) {
        std::cerr << nn::export_header(model, asked.exported, asked.exporting).summary();
    }
    if (!asked.predict.empty()) {
        predict(model, asked);
    }
}

} // namespace

int main(int count, char** arguments) {
    CLI::App app{"Fits a model to a table. The summary goes to stderr, and predictions to stdout.", "fit_table"};
    request asked;
    auto* const training = app.add_option("TRAIN.csv", asked.training, "The rows to learn from");
    app.add_option("--load", asked.load, "A saved model, in place of TRAIN.csv")->excludes(training);
    describe_fitting(app, asked, training);
    command_line::add_reading_options(app, asked.reading);
    describe_results(app, asked);
    return command_line::run(app, count, arguments, [&] { serve(asked); });
}
