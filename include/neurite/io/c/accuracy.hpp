#pragma once

// Measuring what a lower precision costs, and finding the smallest program in integers that is close enough.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/fixed_point/program.hpp>
#include <neurite/graph/fixed_point/quantise.hpp>
#include <neurite/graph/graph.hpp>
#include <neurite/graph/probe.hpp>
#include <neurite/graph/simplify.hpp>
#include <neurite/io/c/options.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

namespace neurite::detail {

// Errors are measured on other rows than those that chose the scales.
inline constexpr seed calibration_seed = 1;
inline constexpr seed trial_seed = 2;

/// A model does not keep its target's range. The outputs' range stands in for it, but the corners of the inputs' ranges
/// can lie far from any data, so it is held to what the target's standard deviation makes likely.
inline double range_of_target(const head& targets, std::size_t j, const column_range& outputs) {
    constexpr double most_deviations = 5;
    if (targets.classifies() || targets.kinds[j] == target_kind::probability) {
        return 1;
    }
    double range = outputs.high - outputs.low;
    if (const column_scale& scale = targets.scales[j]; scale != column_scale{}) {
        const double deviation = std::abs(scale.spread / scale.span);
        range = std::clamp(range, deviation, most_deviations * deviation);
    }
    return range > 0 ? range : std::max<double>(std::abs(outputs.low), 1);
}

/// The differences between two sets of outputs, leaving out the worst `spared` share of each output's.
inline export_report compared(const head& targets, const matrix<double>& expected, const double* found,
                              double spared = 0) {
    const std::vector<column_range> ranges = ranges_of(expected);
    export_report report{.rows = expected.shape()[0]};
    for (std::size_t j = 0; j < ranges.size(); ++j) {
        std::vector<double> gaps;
        for (std::size_t at = j; at < expected.size(); at += ranges.size()) {
            require(is_finite(found[at]), "the model overflows in this precision");
            gaps.push_back(std::abs(found[at] - expected.data()[at]));
        }
        std::sort(gaps.begin(), gaps.end());
        gaps.resize(gaps.size() - static_cast<std::size_t>(spared * static_cast<double>(gaps.size())));
        double length = 0;
        for (const double gap : gaps) {
            length = std::hypot(length, gap);
        }
        report.errors.push_back({targets.output_names()[j], gaps.back(),
                                 length / std::sqrt(static_cast<double>(gaps.size())),
                                 range_of_target(targets, j, ranges[j])});
    }
    return report;
}

/// What a graph in float loses, as the library's kernels run it, on rows of floats.
inline export_report float_errors(const graph_definition& model, const graph_definition& in_float) {
    matrix<double> rows = probe_rows(model, trial_seed);
    for (std::size_t at = 0; at < rows.size(); ++at) {
        const input_column& column = model.columns[at % model.columns.size()];
        const double rounded = static_cast<float>(rows.data()[at]);
        rows.data()[at] = column.accepts(rounded) ? rounded : rows.data()[at];
    }
    return compared(*model.head, graph{model}.run_rows(rows_of(rows)), graph{in_float}.run_rows(rows_of(rows)).data());
}

inline bool is_within(const export_report& report, double tolerance) {
    return std::all_of(report.errors.begin(), report.errors.end(), [=](const export_error& each) {
        return each.largest <= tolerance * each.range && each.rms <= tolerance / 4 * each.range;
    });
}

/// Near the jump of a step or a sign, any rounding changes the output. So few rows are there that they are not judged.
inline double share_at_jumps(const graph_definition& model) {
    constexpr double share = 0.02;
    const bool jumps = std::any_of(model.operations.begin(), model.operations.end(), [](const operation& step) {
        return step.as<op::activation>() != nullptr && is_one_of(step.as<op::activation>()->name, {"step", "sign"});
    });
    return jumps ? share : 0;
}

/// A model in integers, with the coarsest curves that leave it well within a tolerance. It reports the error.
/// @pre It has columns and a head.
/// @throws error if even the finest do not bring it within.
inline fixed_point::program in_integers(const graph_definition& model, double tolerance, export_report& report) {
    constexpr std::array<fixed_point::choices, 6> attempts{{{16}, {8}, {4}, {1}, {8, true}, {1, true}}};
    constexpr double margin = 0.75; // Other rows may show a larger error than these.
    require(is_all_builtin(model), "a layer or an activation of your own cannot be exported in integers: use float");
    graph_definition function = model;
    function.scalar = scalar_type::float64;
    function = simplified(std::move(function));
    if (model.head->classifies()) {
        function.add(op::softmax{});
    }
    const auto ranges = value_ranges(function, probe_rows(model, calibration_seed));
    const matrix<double> rows = probe_rows(model, trial_seed);
    const matrix<double> expected = graph{model}.run_rows(rows_of(rows));
    const bool long_tails = std::any_of(model.columns.begin(), model.columns.end(), fixed_point::has_long_tail);
    fixed_point::program code;
    std::vector<double> found;
    export_report judged;
    for (const fixed_point::choices& how : attempts) {
        if (how.transform_long_tails && (!long_tails || is_within(judged, tolerance))) {
            break;
        }
        code = fixed_point::quantiser{function, ranges, how}.code();
        found.clear();
        for (std::size_t row = 0; row < rows.shape()[0]; ++row) {
            const std::vector<double> y = fixed_point::run(code, model.columns, rows_of(rows)[row]);
            found.insert(found.end(), y.begin(), y.end());
        }
        judged = compared(*model.head, expected, found.data(), share_at_jumps(model));
        if (is_within(judged, margin * tolerance)) {
            break;
        }
    }
    report = compared(*model.head, expected, found.data());
    require(is_within(judged, tolerance), "16 bits cannot hold this model within ", digits(100 * tolerance),
            "% of its range, and ", digits(100 * tolerance / 4), "% RMS. ", trimmed(report.summary()),
            " Export it in float, train it with fewer units or more weight decay, or raise the tolerance");
    return code;
}

} // namespace neurite::detail
