#pragma once

// A program as it is being made. It is run on some rows as it grows, so that each sum's mean error can be taken out of
// its bias (Nagel, van Baalen, Blankevoort and Welling 2019, "Data-free quantization through weight equalization and
// bias correction").

#include <neurite/graph/encoding.hpp>
#include <neurite/graph/evaluation.hpp>
#include <neurite/graph/fixed_point/machine.hpp>
#include <neurite/graph/fixed_point/program.hpp>
#include <neurite/graph/fixed_point/rounding.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <variant>
#include <vector>

namespace neurite::detail::graphs::fixed_point {

class assembler {
public:
    program code;

    /// Takes the first of some raw rows to run on, once the program has its encoders.
    void start(const encoding& columns, const rows_view<double>& raw) {
        constexpr std::size_t most_rows = 1024;
        for (std::size_t row = 0; row < std::min<std::size_t>(raw.count, most_rows); ++row) {
            m_rows.push_back({encoded(code, columns, raw[row])});
        }
    }

    /// Appends an instruction, and returns the value that it makes.
    template <class What>
    std::size_t add(What what, std::vector<std::size_t> from, std::size_t width) {
        code.instructions.push_back({std::move(from), width, std::move(what)});
        for (std::vector<integers>& values : m_rows) {
            values.push_back(result_on(values));
        }
        return code.instructions.size();
    }

    /// The same for sums, given the scales of their results and what those should be on the rows.
    template <class What>
    std::size_t add_sums(What what, std::vector<std::size_t> from, const std::vector<scale>& scales,
                         const value_rows<double>& truth) {
        const std::size_t value = add(std::move(what), std::move(from), scales.size());
        sums& all = std::get<What>(code.instructions.back().what);
        for (std::size_t j = 0; j < all.units(); ++j) {
            const double error = std::ldexp(mean_error(j, scales[j], truth), static_cast<int>(all.shifts[j]));
            const integer before = all.biases[j];
            all.biases[j] -= std::llround(std::clamp<double>(error, -INT32_MAX, INT32_MAX));
            all.biases[j] = all.bound(j) <= INT32_MAX ? all.biases[j] : before;
        }
        for (std::vector<integers>& values : m_rows) {
            values.back() = result_on(values);
        }
        return value;
    }

private:
    [[nodiscard]] integers result_on(const std::vector<integers>& values) const {
        const instruction& step = code.instructions.back();
        return std::visit(machine{code, step, values}, step.what);
    }

    /// Of one unit of the last value, in steps. It leaves out the rows where that saturates, and the few with the
    /// largest errors, which are those at the jump of a step unit.
    [[nodiscard]] double mean_error(std::size_t unit, const scale& held, const value_rows<double>& truth) const {
        constexpr std::size_t one_trimmed_in = 100;
        std::vector<double> errors;
        for (std::size_t row = 0; row < m_rows.size(); ++row) {
            const integer q = m_rows[row].back()[unit];
            if (std::abs(q) < largest) {
                errors.push_back((held.real(q) - truth[row][unit]) / held.step);
            }
        }
        if (errors.size() < one_trimmed_in) {
            return 0;
        }
        std::sort(errors.begin(), errors.end());
        const auto trimmed = static_cast<std::ptrdiff_t>(errors.size() / one_trimmed_in);
        return std::accumulate(errors.begin() + trimmed, errors.end() - trimmed, 0.0) /
               static_cast<double>(std::ssize(errors) - (2 * trimmed));
    }

    /// For each row, every value so far.
    std::vector<std::vector<integers>> m_rows;
};

} // namespace neurite::detail::graphs::fixed_point
