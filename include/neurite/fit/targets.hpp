#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/data/classes.hpp>
#include <neurite/data/scaling.hpp>
#include <neurite/table/categories.hpp>
#include <neurite/table/table.hpp>
#include <neurite/tensor/tensor.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace neurite::detail {

/// What a model predicts: some numbers, or the probabilities of one column's classes.
struct target_columns {
    std::vector<std::string> names;
    std::vector<std::string> classes{};
    /// From raw numbers to the network's outputs.
    std::vector<column_scale> scales{};

    [[nodiscard]] bool classifies() const { return !classes.empty(); }
    [[nodiscard]] std::size_t width() const { return classifies() ? classes.size() : names.size(); }

    /// The raw targets of a table's rows, which for classes are one-hot.
    [[nodiscard]] matrix<double> read(const table& data) const {
        auto raw = make_matrix<double>(data.rows(), width());
        raw.fill(0);
        const label_index place_of{classes};
        for (std::size_t k = 0; k < names.size(); ++k) {
            const column& given = data[names[k]];
            for (std::size_t row = 0; row < data.rows(); ++row) {
                const std::size_t at = classifies() ? place_of(given.label(row)) : k;
                if (classifies() ? at == width()
                                 : given.type != column_type::number || !is_finite(given.numbers[row])) {
                    fail(data.place(row), ", column ", cited(given.name), ": the target must be ",
                         classifies() ? "one of " + listed(classes) : "a finite number");
                }
                raw(row, at) = classifies() ? 1 : given.numbers[row];
            }
        }
        return raw;
    }

    [[nodiscard]] target_columns calibrated(const matrix<double>& raw) const {
        return {names, classes, classifies() ? std::vector<column_scale>{} : scaling::standard(raw).columns()};
    }

    template <scalar T>
    [[nodiscard]] matrix<T> encode(const matrix<double>& raw) const {
        return to_matrix<T>(classifies() ? raw : scaling{scales}.apply(raw), "the targets");
    }

    /// Turns one row of a network's outputs into raw units or probabilities.
    void decode(double* y) const {
        if (classifies()) {
            softmax_in_place(std::span{y, width()});
        }
        for (const column_scale& scale : scales) {
            *y = scale.invert(*y);
            ++y;
        }
    }

    template <scalar T>
    [[nodiscard]] matrix<double> decode(const matrix<T>& outputs) const {
        auto y = to_matrix<double>(outputs, "the outputs");
        for (std::size_t first = 0; first < y.size(); first += width()) {
            decode(y.data() + first);
        }
        return y;
    }

    static void fields(auto& self, auto visit) {
        visit("names", self.names);
        visit("classes", self.classes);
        visit("scales", self.scales);
    }

    void check() const {
        require(classifies() ? names.size() == 1 && scales.empty() : names.size() == scales.size(),
                "the targets must be one column of classes, or numbers with a scale each");
    }
};

} // namespace neurite::detail
