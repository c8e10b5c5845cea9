#pragma once

// What a header in floats computes, from a user's raw doubles to its outputs. It mirrors io/c/columns.hpp.

#include <neurite/base/scalar.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/encoders.hpp>
#include <neurite/graph/evaluation.hpp>
#include <neurite/graph/fold_scaling.hpp>
#include <neurite/io/c/columns.hpp>
#include <neurite/io/c/float_math.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

namespace neurite::detail::c {

/// Appends what an encoder makes of a raw value that has become a float.
struct float_encoders {
    std::vector<float>& to;
    float x;
    bool missing;

    static float rounded(double number) { return static_cast<float>(number); }

    void operator()(const graphs::encoder::number& number) const {
        float v = number.limits ? std::clamp(x, rounded(number.limits->low), rounded(number.limits->high)) : x;
        if (number.bend > 0) {
            const volatile float part = v - rounded(number.pivot);
            v = header_functions::asinh((part - rounded(pivot_rest(number))) / rounded(number.bend));
        }
        const double origin = graphs::origin_in_float(number);
        to.push_back(missing ? rounded(number.transformed(number.typical) - origin) : v - rounded(origin));
    }

    void operator()(const graphs::encoder::cycle& cycle) const {
        constexpr float most_turns = 8e6F;
        const float period = rounded(cycle.period);
        const float whole = std::abs(x / period) < most_turns ? std::trunc(x / period) : 0;
        const volatile float part = x - (whole * rounded(high_part(cycle)));
        const float rest = (part - (whole * rounded(cycle.period - high_part(cycle)))) / period;
        const float angle = !missing && std::abs(rest) < 2 ? rounded(graphs::encoder::cycle::turn) * rest : 0;
        to.push_back(missing ? 0 : header_functions::sin(angle));
        to.push_back(missing ? 0 : header_functions::cos(angle));
    }

    /// The others lose nothing in floats.
    template <class Encoder>
    void operator()(const Encoder& exact) const {
        to.resize(to.size() + exact.width());
        exact.encode(x, missing, &to[to.size() - exact.width()]);
    }
};

/// The outputs for some raw rows, which are NaN where it refuses one.
/// @pre The model has columns, and only built-in operations.
inline std::vector<double> outputs_in_float(const graph_definition& model, const rows_view<double>& raw) {
    graphs::value_rows<float> inputs{model.inputs};
    std::vector<std::size_t> refused;
    for (std::size_t row = 0; row < raw.count; ++row) {
        for (std::size_t k = 0; k < raw.columns; ++k) {
            const input_column& column = model.columns[k];
            const auto x = static_cast<float>(raw[row][k]);
            const bool missing = is_nan(x) || std::ranges::any_of(column.missing_codes, [=](double code) {
                                     return static_cast<float>(code) == x;
                                 });
            if (missing ? !column.optional : !is_finite(x)) {
                refused.push_back(row);
            }
            column.for_each_encoder(float_encoders{inputs.numbers, x, missing});
        }
    }
    const graphs::value_rows<float> last =
        graphs::all_values<header_functions>(graphs::with_scaling_folded(model), std::move(inputs)).back();
    std::vector<double> outputs{last.numbers.begin(), last.numbers.end()};
    for (const std::size_t row : refused) {
        std::fill_n(&outputs[row * last.width], last.width, not_a_number());
    }
    return outputs;
}

} // namespace neurite::detail::c
