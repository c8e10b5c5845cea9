#pragma once

// Measuring what a lower precision costs, and finding the smallest program in integers that is close enough.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/fixed_point/calibration.hpp>
#include <neurite/graph/fixed_point/machine.hpp>
#include <neurite/graph/fixed_point/program.hpp>
#include <neurite/graph/fixed_point/quantise.hpp>
#include <neurite/graph/graph.hpp>
#include <neurite/graph/probe.hpp>
#include <neurite/io/c/float_header.hpp>
#include <neurite/io/c/options.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string_view>
#include <vector>

namespace neurite::detail::c {

namespace fixed_point = graphs::fixed_point;

// Errors are measured on other rows than those that chose the scales.
inline constexpr seed calibration_seed = 1;
inline constexpr seed trial_seed = 2;

/// A model does not keep its target's range. The outputs' range stands in for it, but the corners of the inputs' ranges
/// can lie far from any data, so it is held to what the target's standard deviation makes likely.
inline double range_of_target(const head& targets, std::size_t j, const column_range& outputs) {
    constexpr double most_deviations = 5;
    if (targets.classifies()) {
        return 1;
    }
    if (targets.decoder_of(j).logistic && targets.scales[j].spread > 0) {
        return std::abs(targets.scales[j].spread / targets.scales[j].span);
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
    const std::vector<column_range> ranges = graphs::ranges_of(rows_of(expected));
    export_report report{.rows = expected.shape()[0]};
    for (std::size_t j = 0; j < ranges.size(); ++j) {
        std::vector<double> gaps;
        for (std::size_t at = j; at < expected.size(); at += ranges.size()) {
            require(is_finite(found[at]),
                    "the model overflows in this precision, or takes a value for a gap: export it in double");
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

inline bool is_within(const export_report& report, double tolerance) {
    return std::all_of(report.errors.begin(), report.errors.end(), [=](const export_error& each) {
        return each.largest <= tolerance * each.range && each.rms <= tolerance / 4 * each.range;
    });
}

/// Near the jump of a step or a sign, any rounding changes the output. So few rows are there that they are not judged.
inline double share_at_jumps(const graph_definition& model) {
    constexpr double share = 0.02;
    const bool jumps = std::any_of(model.operations.begin(), model.operations.end(), [](const operation& step) {
        const auto* const f = step.as<op::activation>();
        return f != nullptr && graphs::builtin(*f) != nullptr && graphs::builtin(*f)->jumps();
    });
    return jumps ? share : 0;
}

/// Rows that an export is tried on, with the library's outputs.
class export_trial {
public:
    /// @pre The model has columns and a head, and the graph computes it.
    export_trial(const graph_definition& model, const graph& library)
        : m_model{model}, m_rows{graphs::probe_rows(model, trial_seed)}, m_expected{library.run_rows(rows())} {}

    [[nodiscard]] rows_view<double> rows() const { return rows_of(m_rows); }

    [[nodiscard]] bool holds(const std::vector<double>& found, double tolerance) const {
        return is_within(compared(*m_model.head, m_expected, found.data(), share_at_jumps(m_model)), tolerance);
    }

    /// How far some outputs for the rows are from the library's.
    /// @throws error that begins with `arithmetic` and ends with `advice`, unless they are within the tolerance.
    [[nodiscard]] export_report report(const std::vector<double>& found, double tolerance, std::string_view arithmetic,
                                       std::string_view advice) const {
        export_report made = compared(*m_model.head, m_expected, found.data());
        for (const input_column& each : m_model.columns) {
            if (each.whole) {
                made.whole_inputs.push_back(each.name);
            }
        }
        require(holds(found, tolerance), arithmetic, " cannot hold this model within ", digits(100 * tolerance),
                "% of its range, and ", digits(100 * tolerance / 4), "% RMS. ", trimmed(made.summary()), " ", advice,
                ", or raise the tolerance");
        return made;
    }

private:
    const graph_definition& m_model;
    matrix<double> m_rows;
    matrix<double> m_expected;
};

inline constexpr std::string_view instead_of_floats =
    "A float has 7 digits, which may be too few for a date or a number far from 0. Export it in integers "
    "(precision fixed), which count from an origin, or in double";

/// What a model loses in floats.
/// @pre It has columns and a head, and only built-in operations.
/// @throws error if that is more than the tolerance.
inline export_report errors_in_float(const graph_definition& model, double tolerance) {
    const export_trial trial{model, graph{model}};
    return trial.report(outputs_in_float(model, trial.rows()), tolerance, "floats", instead_of_floats);
}

/// Only a user's own type can run their layers, so all that can be measured is the rounding of the inputs.
/// @throws error if that alone passes the tolerance.
inline void require_inputs_fit_floats(const graph_definition& model, const graph& library, double tolerance) {
    const export_trial trial{model, library};
    matrix<double> rounded = graphs::probe_rows(model, trial_seed);
    for (std::size_t at = 0; at < rounded.size(); ++at) {
        const double x = static_cast<float>(rounded.data()[at]);
        rounded.data()[at] = model.columns[at % model.columns.size()].accepts(x) ? x : rounded.data()[at];
    }
    const matrix<double> found = library.run_rows(rows_of(rounded));
    static_cast<void>(
        trial.report({found.data(), found.data() + found.size()}, tolerance, "floats", instead_of_floats));
}

/// A model in integers, with the coarsest curves that leave it well within a tolerance. It reports the error.
/// @pre It has columns and a head.
/// @throws error if even the finest do not bring it within.
inline fixed_point::program in_integers(const graph_definition& model, double tolerance, export_report& report) {
    constexpr std::array<fixed_point::choices, 6> attempts{{{16}, {8}, {4}, {1}, {8, true}, {1, true}}};
    constexpr double margin = 0.75; // Other rows may show a larger error than these.
    require(graphs::is_all_builtin(model),
            "a layer or an activation of your own cannot be exported in integers: use float");
    const fixed_point::calibration seen{model, calibration_seed};
    const export_trial trial{model, graph{model}};
    const bool long_tails = std::any_of(model.columns.begin(), model.columns.end(), fixed_point::has_long_tail);
    fixed_point::program code;
    std::vector<double> found;
    for (const fixed_point::choices& how : attempts) {
        if (how.transform_long_tails && (!long_tails || trial.holds(found, tolerance))) {
            break;
        }
        code = fixed_point::quantiser{seen, how}.code();
        found.clear();
        for (std::size_t row = 0; row < trial.rows().count; ++row) {
            const std::vector<double> y = fixed_point::run(code, model.columns, trial.rows()[row]);
            found.insert(found.end(), y.begin(), y.end());
        }
        if (trial.holds(found, margin * tolerance)) {
            break;
        }
    }
    report =
        trial.report(found, tolerance, "16 bits", "Export it in float, train it with fewer units or more weight decay");
    return code;
}

} // namespace neurite::detail::c
