// The library's side of compare.py.
//
//   driver export FOLDER   writes NAME.onnx for graphs of every kind, with rows and outputs in NAME.x.npy and
//   NAME.y.npy driver run FOLDER      loads each NAME.onnx, and writes its outputs to NAME.y.npy and its type or error
//   to NAME.txt

#include "../io/onnx_graphs.hpp"

#include <neurite/io/npy.hpp>
#include <neurite/onnx.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <limits>
#include <span>
#include <string>
#include <string_view>

namespace nn = neurite;
namespace fs = std::filesystem;

namespace {

/// Sample by sample, so that a row that a model refuses gives NaNs.
nn::matrix<double> outputs_of(const nn::graph& function, const nn::matrix<double>& x) {
    auto y = nn::matrix<double>::from_shape({x.shape()[0], function.outputs()});
    for (std::size_t row = 0; row < x.shape()[0]; ++row) {
        function(std::span{&x(row, 0), x.shape()[1]}, {&y(row, 0), function.outputs()});
    }
    return y;
}

void export_all(const fs::path& folder) {
    for (const auto& [name, definition] : test::graphs_of_every_kind()) {
        const nn::graph function{definition};
        nn::export_onnx(function, folder / (name + ".onnx"));
        nn::save_npy(test::rows_for(definition), folder / (name + ".x.npy"));
        nn::save_npy(outputs_of(function, test::rows_for(definition)), folder / (name + ".y.npy"));
    }
}

void run(const fs::path& file) {
    const auto beside = [&](const char* extension) { return fs::path{file}.replace_extension(extension); };
    std::ofstream note{beside(".txt")};
    try {
        const nn::graph function = nn::load_onnx(file);
        nn::matrix<double> x = test::rows_for(function.definition()); // A model's have NaNs, which load_npy refuses.
        if (function.definition().columns.empty()) {
            x = nn::load_npy(beside(".x.npy"));
            std::replace(x.data(), x.data() + x.size(), test::stands_for_nan, std::numeric_limits<double>::quiet_NaN());
        }
        nn::save_npy(outputs_of(function, x), beside(".y.npy"));
        note << nn::static_type(function);
    } catch (const nn::error& failure) {
        note << failure.what();
    }
}

} // namespace

int main(int count, char** arguments) {
    if (count != 3) {
        std::cerr << "driver export|run FOLDER\n";
        return 2;
    }
    if (std::string_view{arguments[1]} == "export") {
        export_all(arguments[2]);
        return 0;
    }
    for (const fs::directory_entry& each : fs::directory_iterator{arguments[2]}) {
        if (each.path().extension() == ".onnx") {
            run(each.path());
        }
    }
}
