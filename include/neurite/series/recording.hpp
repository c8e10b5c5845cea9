#pragma once

// What a dynamic model learns from, and how that is cut into windows.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/series/wiring.hpp>
#include <neurite/tensor/row_weights.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <vector>

namespace neurite {

/// A copy of a system's inputs and outputs, with a row for each of some even steps in time. A NaN among the outputs was
/// not measured, and is simulated over. One among the inputs breaks the record in two.
struct recording {
    matrix<double> inputs;
    matrix<double> outputs;

    /// An empty one.
    recording() = default;

    /// A row of each for every step.
    template <rows_argument U, rows_argument Y>
    recording(const U& u, const Y& y)
        : inputs{detail::to_matrix<double>(u, "the inputs")}, outputs{detail::to_matrix<double>(y, "the outputs")} {}

    /// Of a system with no inputs.
    template <rows_argument Y>
    explicit recording(const Y& y) : outputs{detail::to_matrix<double>(y, "the outputs")} {
        inputs = detail::make_matrix<double>(rows(), 0);
    }

    /// The number of steps.
    [[nodiscard]] std::size_t rows() const { return outputs.shape()[0]; }
};

/// The simulations whose errors training lowers. Each starts from the measured past, with its hidden states at zero.
struct windows {
    /// The steps in each. If it is absent, a record is simulated whole.
    std::optional<std::size_t> length{};
    /// The steps before those, in which the model is shown the measured outputs and its errors do not count. If it is
    /// absent, `default_warm_up` for a model with hidden states, and otherwise 0.
    std::optional<std::size_t> warm_up{};
    /// The steps from one window's start to the next's. If it is absent, the length.
    std::optional<std::size_t> stride{};
    /// Shows the model the measured outputs throughout, so that it learns to predict one step ahead.
    bool one_step = false;

    /// Enough for a quick system to forget the zeros that it starts from.
    static constexpr std::size_t default_warm_up = 20;
};

namespace detail::series {

inline constexpr double not_measured = std::numeric_limits<double>::quiet_NaN();

/// Rows [first, end) of a record.
struct stretch {
    std::size_t first;
    std::size_t end;

    [[nodiscard]] std::size_t size() const { return end - first; }
};

inline bool has_inputs(const recording& record, std::size_t row) {
    const auto u = rows_of(record.inputs);
    return first_non_finite(u[row], u.columns) == u.columns;
}

/// The runs of rows that have all their inputs.
inline std::vector<stretch> unbroken_stretches(const recording& record) {
    std::vector<stretch> found;
    for (std::size_t row = 0; row < record.rows(); ++row) {
        if (!has_inputs(record, row)) {
            continue;
        }
        if (found.empty() || found.back().end != row) {
            found.push_back({row, row});
        }
        ++found.back().end;
    }
    return found;
}

/// A copy with straight lines across its NaNs, and level ones before the first number and after the last.
inline matrix<double> interpolated(matrix<double> values) {
    const std::size_t rows = values.shape()[0];
    for (std::size_t k = 0; k < values.shape()[1]; ++k) {
        for (std::size_t first = 0; first < rows; ++first) {
            std::size_t end = first;
            while (end < rows && is_nan(values(end, k))) {
                ++end;
            }
            const double last_known = first > 0 ? values(first - 1, k) : 0;
            const double after = end < rows ? values(end, k) : last_known;
            const double before = first > 0 ? last_known : after;
            for (std::size_t row = first; row < end; ++row) {
                const double share = static_cast<double>(row + 1 - first) / static_cast<double>(end + 1 - first);
                values(row, k) = before + (share * (after - before));
            }
            first = end;
        }
    }
    return values;
}

inline void require_suitable(const recording& record, const wiring& wires) {
    rows_of(record.inputs).require_columns(wires.inputs, "the inputs");
    rows_of(record.outputs).require_columns(wires.outputs, "the outputs");
    require(record.inputs.shape()[0] == record.rows(), "a recording has ", record.inputs.shape()[0],
            " rows of inputs, but ", record.rows(), " of outputs");
    for (const matrix<double>* values : {&record.inputs, &record.outputs}) {
        for (std::size_t k = 0; k < values->size(); ++k) {
            if (!is_finite(values->data()[k]) && !is_nan(values->data()[k])) {
                fail("a recording holds an infinity at row ", k / values->shape()[1], " (counting from 0)");
            }
        }
    }
}

/// Rows of `windowed_records`: the model runs over [first, end), and its errors count from `scored`.
struct window {
    std::size_t first;
    std::size_t scored;
    std::size_t end;
};

/// What becomes of one output at one step of a window.
struct output_use {
    bool scored; ///< its error counts
    bool shown;  ///< its measurement is fed back
};

/// Records end to end, and the windows on them. Every window has its model's whole past before it, in its own record.
struct windowed_records {
    std::vector<double> inputs;
    std::vector<double> outputs;
    /// The outputs with their gaps filled, for a window to start from.
    std::vector<double> filled;
    /// The root of each row's weight.
    std::vector<double> root_weights;
    std::vector<window> all;
    std::size_t outputs_in_row;
    bool one_step;
    /// The measured outputs that count, in all windows.
    std::size_t errors = 0;
    /// The sum of their rows' weights.
    double weight = 0;
    /// The most steps in a window.
    std::size_t longest = 0;

    windowed_records(std::span<const recording> records, const wiring& wires, const windows& cut,
                     const row_weights& weights = {})
        : outputs_in_row{wires.outputs}, one_step{cut.one_step} {
        std::size_t count = 0;
        for (const recording& record : records) {
            count += record.rows();
        }
        static_cast<void>(weights.checked_sum(count));
        for (std::size_t row = 0; row < count; ++row) {
            root_weights.push_back(std::sqrt(weights[row]));
        }
        require(cut.length.value_or(1) > 0 && cut.stride.value_or(1) > 0,
                "the length and the stride of the windows must be at least 1");
        for (const recording& record : records) {
            require_suitable(record, wires);
            const std::size_t offset = outputs.size() / wires.outputs;
            const auto append_to = [](std::vector<double>& to, const matrix<double>& from) {
                to.insert(to.end(), from.data(), from.data() + from.size());
            };
            append_to(inputs, record.inputs);
            append_to(outputs, record.outputs);
            append_to(filled, interpolated(record.outputs));
            for (const stretch& rows : unbroken_stretches(record)) {
                add_windows({offset + rows.first, offset + rows.end}, wires, cut);
            }
        }
    }

    [[nodiscard]] output_use use_of(const window& rows, std::size_t row, std::size_t output) const {
        const bool measured = !is_nan(outputs[(row * outputs_in_row) + output]);
        return {.scored = measured && row >= rows.scored, .shown = measured && (one_step || row < rows.scored)};
    }

private:
    void add_windows(const stretch& rows, const wiring& wires, const windows& cut) {
        const auto within = [&](std::size_t steps) { return std::min<std::size_t>(steps, rows.size()); };
        const std::size_t warm_up = within(cut.warm_up.value_or(wires.states > 0 ? windows::default_warm_up : 0));
        const std::size_t length = within(cut.length.value_or(rows.size()));
        const std::size_t stride = within(cut.stride.value_or(length));
        const std::size_t past = wires.reach(wires.first_error());
        for (std::size_t scored = rows.first + past + warm_up; scored < rows.end; scored += stride) {
            const window next{scored - warm_up, scored, std::min<std::size_t>(scored + length, rows.end)};
            const std::size_t before = errors;
            for (std::size_t k = scored * wires.outputs; k < next.end * wires.outputs; ++k) {
                if (!is_nan(outputs[k])) {
                    ++errors;
                    weight += root_weights[k / wires.outputs] * root_weights[k / wires.outputs];
                }
            }
            if (errors > before) {
                all.push_back(next);
                longest = std::max<std::size_t>(longest, next.end - next.first);
            }
        }
    }
};

} // namespace detail::series
} // namespace neurite
