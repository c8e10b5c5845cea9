// Turns an ONNX file or a saved model into a C header, JSON or ONNX, with no code. Try --help.

#include <neurite/io.hpp>
#include <neurite/onnx.hpp>

#include <CLI/CLI.hpp>

#include <exception>
#include <filesystem>
#include <iostream>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace nn = neurite;
namespace fs = std::filesystem;

namespace {

struct request {
    std::string source;
    std::string target;
    std::string precision = "double";
    std::vector<std::pair<double, double>> ranges;
    nn::export_options exporting;
};

const std::map<std::string, nn::precision> precisions{
    {"double", nn::precision::full}, {"float", nn::precision::single}, {"fixed", nn::precision::fixed}};

/// Returns the options that are only for a C header.
const CLI::App* describe(CLI::App& app, request& asked) {
    app.add_option("FROM", asked.source, "An .onnx file, or a model or a network that was saved as JSON")->required();
    app.add_option("TO", asked.target, "A .h, .json or .onnx file to write");
    CLI::App* const c = app.add_option_group("For a C header");
    c->add_option("--precision", asked.precision, "Its arithmetic")->check(CLI::IsMember(precisions));
    c->add_option("--range", asked.ranges,
                  "The inputs' range, which fixed needs if the file has none: once for all, or for each")
        ->type_name("LOW HIGH")
        ->allow_extra_args(false);
    c->add_option("--tolerance", asked.exporting.tolerance, "The share of an output's range that fixed may be off by");
    c->add_option("--name", asked.exporting.name, "What its names begin with");
    c->add_flag("--jacobian", asked.exporting.jacobian, "Write the derivatives too");
    return c;
}

std::string extension_of(const fs::path& path) { return CLI::detail::to_lower(path.extension().string()); }

void show(const nn::graph& function) {
    std::cout << "Inputs: " << function.inputs() << "\nOutputs: " << function.outputs() << "\nType: ";
    try {
        std::cout << nn::static_type(function) << '\n';
    } catch (const nn::error&) {
        std::cout << "nn::graph, since it is not one network of layers\n";
    }
}

void convert(request asked, bool has_c_options) {
    const std::string format = extension_of(asked.target);
    const bool to_c = format == ".h" || format == ".hpp";
    if (!asked.target.empty() && !to_c && format != ".json" && format != ".onnx") {
        throw nn::error{asked.target + ": the name must end in .h, .json or .onnx"};
    }
    if (has_c_options && !to_c) {
        throw nn::error{"those options are for a C header, whose name ends in .h"};
    }
    if (fs::exists(asked.source) && fs::exists(asked.target) && fs::equivalent(asked.source, asked.target)) {
        throw nn::error{asked.target + " is named twice, and would be overwritten"};
    }

    const bool from_json = extension_of(asked.source) == ".json";
    const nn::graph function = from_json ? nn::load<nn::graph>(asked.source) : nn::load_onnx(asked.source);
    show(function);
    if (to_c) {
        asked.exporting.precision = precisions.at(asked.precision);
        for (const auto& [low, high] : asked.ranges) {
            asked.exporting.ranges.push_back({low, high});
        }
        std::cout << nn::export_header(function, asked.target, asked.exporting).summary();
    } else if (format == ".json") {
        nn::save(function, asked.target);
    } else if (format == ".onnx") {
        nn::export_onnx(function, asked.target);
    }
}

} // namespace

int main(int count, char** arguments) try {
    CLI::App app{"Converts a network or a model, and prints its C++ type.", "convert"};
    request asked;
    const CLI::App* const c_options = describe(app, asked);
    try {
        app.parse(count, arguments);
    } catch (const CLI::Success& help) {
        return app.exit(help);
    }
    convert(asked, c_options->count_all() > 0);
} catch (const std::exception& failure) {
    std::cerr << "convert: " << failure.what() << '\n';
    return 1;
}
