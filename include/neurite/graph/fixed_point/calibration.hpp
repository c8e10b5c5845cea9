#pragma once

#include <neurite/base/random.hpp>
#include <neurite/data/scaling.hpp>
#include <neurite/graph/decoder.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/evaluation.hpp>
#include <neurite/graph/fixed_point/columns.hpp>
#include <neurite/graph/probe.hpp>
#include <neurite/graph/simplify.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace neurite::detail::graphs::fixed_point {

/// A model's operations as the quantiser takes them: simplified in double, with the head among them, and with each
/// layer normalisation given an input whose mean is 0.
inline graph_definition prepared(graph_definition model) {
    model.scalar = scalar_type::float64;
    model = simplified(with_decoder(std::move(model)));
    const std::vector<std::size_t> widths = model.widths();
    std::vector<std::size_t> renamed{0};
    for (operation& step : std::exchange(model.operations, {})) {
        step.from = looked_up(step.from, renamed);
        if (step.as<op::layer_norm>() != nullptr) {
            const std::size_t width = widths[renamed.size()];
            model.add(op::dense{{1, std::vector(width, 1 / static_cast<double>(width))}}, step.from);
            model.add(op::gather{std::vector<std::size_t>(width)});
            step.from = {model.add(op::sum{{1, -1}}, {step.from[0], model.last()})};
        }
        renamed.push_back(model.add(std::move(step.what), std::move(step.from)));
    }
    return model;
}

/// What a model does on some raw rows, from which its scales are chosen.
struct calibration {
    matrix<double> rows;
    graph_definition function;
    std::vector<value_rows<double>> values = values_on(function, rows);
    std::vector<std::vector<column_range>> ranges{};
    /// A probability is always a fraction.
    std::vector<std::optional<scale>> outputs{};

    /// @pre It has columns and a head, and only built-in operations.
    calibration(const graph_definition& model, seed start) : rows{probe_rows(model, start)}, function{prepared(model)} {
        for (const value_rows<double>& each : values) {
            ranges.push_back(ranges_of({each.numbers.data(), each.count(), each.width}));
        }
        const head& targets = *model.head;
        for (std::size_t j = 0; j < targets.width(); ++j) {
            const bool chance =
                targets.classifies() || (targets.decoder_of(j).logistic && targets.scales[j] == column_scale{});
            outputs.push_back(chance ? std::optional{fraction} : std::nullopt);
        }
    }
};

} // namespace neurite::detail::graphs::fixed_point
