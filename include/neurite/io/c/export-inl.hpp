#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/file.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/fold_scaling.hpp>
#include <neurite/graph/graph.hpp>
#include <neurite/graph/layout.hpp>
#include <neurite/graph/probe.hpp>
#include <neurite/io/c/accuracy.hpp>
#include <neurite/io/c/export.hpp>
#include <neurite/io/c/fixed.hpp>
#include <neurite/io/c/model.hpp>
#include <neurite/io/c/network.hpp>
#include <neurite/io/c/options.hpp>
#include <neurite/io/c/source.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <numeric>
#include <string>
#include <vector>

namespace neurite::detail::c {

NEURITE_COLD inline bool knows_ranges(const graph_definition& function) {
    const auto has_range = [](const input_column& each) { return is_finite(each.high - each.low); };
    return !function.columns.empty() && std::ranges::all_of(function.columns, has_range);
}

/// A function with columns and a head, in which every column has a finite range.
NEURITE_COLD inline graph_definition with_ranges(const graph_definition& function,
                                                 const std::vector<column_range>& ranges) {
    graph_definition model = graphs::in_units(function);
    require(ranges.size() <= 1 || ranges.size() == model.columns.size(), "give one range for all ",
            model.columns.size(), " inputs or one for each, not ", ranges.size());
    for (std::size_t k = 0; k < model.columns.size(); ++k) {
        input_column& column = model.columns[k];
        if (!is_finite(column.high - column.low)) {
            const column_range given = ranges.empty() ? column_range{column.scale.invert(-1), column.scale.invert(1)}
                                                      : ranges[k % ranges.size()];
            require(is_finite(given.high - given.low) && given.low <= given.high, "the range of input ", k,
                    " must be finite and rise, but it is ", given.low, " to ", given.high);
            column.low = given.low;
            column.high = given.high;
            column.typical = std::midpoint(given.low, given.high);
        }
    }
    return model;
}

/// Says how many values there are, as constants and in the comment that it returns.
NEURITE_COLD inline std::string add_c_sizes(c_source& file, const graph_definition& function) {
    const auto layers = graphs::layout_of(function);
    file.define({{"x_size", function.columns.empty() ? function.inputs : function.columns.size()},
                 {"y_size", function.widths().back()}});
    file.add("enum { @_inputs = {x_size}, @_outputs = {y_size}, @_encoded = {encoded} };\n\n",
             {{"encoded", function.inputs}});
    return file.filled("{what}, exported by neurite.\n"
                       "   Call @_predict(x, y), with {x_size} of {raw} in x and room for {y_size} in y.",
                       {{"what", layers ? "A network of " + graphs::widths_text(*layers) : "A graph of layers"}});
}

inline bool is_bare(const graph_definition& function) { return function.columns.empty() && !function.head; }

/// The lines of a header's comment that say what was measured.
NEURITE_COLD inline std::string c_error_lines(const export_report& report) {
    if (report.errors.empty()) {
        return "";
    }
    export_report unnamed = report; // A user's text is written only as a literal.
    unnamed.whole_inputs.clear();
    std::string out = "\n\n   On " + unnamed.conditions();
    for (const std::string& name : report.whole_inputs) {
        out += ",\n     with whole numbers in " + c_string(name);
    }
    out += ":";
    for (const export_error& each : report.errors) {
        out += text("\n   ", c_string(each.name), " differed from the library's by at most ", digits(each.largest, 2),
                    ", and by ", digits(each.rms, 2), " RMS.");
    }
    return out;
}

NEURITE_API void export_in_full(const graph_definition& function, const std::filesystem::path& path,
                                const export_options& options) {
    function.check();
    c_source file{c_prefix(path, options.name)};
    file.define({{"raw", c_type(is_bare(function) ? function.scalar : scalar_type::float64)}});
    const std::string comment = add_c_sizes(file, function);
    if (is_bare(function)) {
        add_c_bare_network(file, function, options.jacobian);
    } else {
        add_c_model(file, graphs::in_units(function), options.jacobian);
    }
    replace_file(path, file.finish(comment));
}

NEURITE_COLD inline export_report export_in_float(const graph_definition& function, const graph* library,
                                                  const std::filesystem::path& path, const export_options& options) {
    c_source file{c_prefix(path, options.name)};
    file.uses_libm(false);
    file.define({{"raw", std::string{"float"}}, {"single", true}});
    const std::string comment = add_c_sizes(file, function);
    if (is_bare(function)) {
        add_c_bare_network(file, graphs::with_scaling_folded(function), options.jacobian);
    } else {
        add_c_model(file, graphs::in_units(function), options.jacobian);
    }
    const graph_definition model = with_ranges(function, options.ranges);
    export_report report;
    if (graphs::is_all_builtin(function)) {
        report = errors_in_float(model, options.tolerance);
        report.ranges_assumed = !knows_ranges(function) && options.ranges.empty();
    } else if (library != nullptr) {
        require_inputs_fit_floats(model, *library, options.tolerance);
    }
    replace_file(path, file.finish(comment + c_error_lines(report)));
    return report;
}

NEURITE_COLD inline export_report export_in_integers(const graph_definition& function,
                                                     const std::filesystem::path& path, const export_options& options) {
    require(!options.jacobian, "there is no Jacobian in integers: export it in float");
    require(knows_ranges(function) || !options.ranges.empty(),
            "integers are scaled to the ranges of the inputs, which this network does not know: give them by "
            ".ranges = {{low, high}} (convert --range LOW HIGH), one for all inputs or one for each");
    c_source file{c_prefix(path, options.name)};
    const graph_definition model = with_ranges(function, options.ranges);
    export_report report;
    const fixed_point::program code = in_integers(model, options.tolerance, report);
    file.uses_libm(false);
    file.define({{"raw", "int16_t"}});
    const std::string comment = add_c_sizes(file, model) + c_scale_lines(code, model);
    add_c_fixed_model(file, code, model);
    replace_file(path, file.finish(comment + c_error_lines(report)));
    return report;
}

NEURITE_API export_report export_definition(const graph_definition& function, const std::filesystem::path& path,
                                            const export_options& options, const graph* library) {
    if (options.precision == precision::full) {
        export_in_full(function, path, options);
        return {};
    }
    require_positive(options.tolerance, "the tolerance");
    return options.precision == precision::single ? export_in_float(function, library, path, options)
                                                  : export_in_integers(function, path, options);
}

} // namespace neurite::detail::c
