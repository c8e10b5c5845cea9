#pragma once

// From a table's cells to the raw values that an encoding takes.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/table/categories.hpp>
#include <neurite/table/table.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail {

/// The raw values of a table's rows. Whatever would make a prediction a guess is an error.
inline matrix<double> raw_rows(const encoding& columns, const table& data) {
    auto raw = make_matrix<double>(data.rows(), columns.size());
    for (std::size_t k = 0; k < columns.size(); ++k) {
        const input_column& wanted = columns[k];
        const column& given = data[wanted.name];
        const label_index place_of{wanted.categories};
        for (std::size_t row = 0; row < data.rows(); ++row) {
            const auto refuse = [&](const auto&... cause) {
                fail(data.place(row), ", column ", cited(given.name), ": ", cause...);
            };
            double& x = raw(row, k) = not_a_number();
            if (given.missing(row)) {
                if (!wanted.optional) {
                    refuse("the value is missing, and none was in training");
                }
            } else if (wanted.categorical()) {
                if (x = static_cast<double>(place_of(given.label(row))); !wanted.accepts(x)) {
                    refuse(cited(given.label(row)), " was not seen in training, which had ", listed(wanted.categories));
                }
            } else if (given.type == wanted.type && is_finite(given.numbers[row])) {
                x = given.numbers[row];
            } else {
                refuse(cited(given.label(row)), " is not a ",
                       wanted.type == column_type::date ? "date" : "finite number",
                       given.type == column_type::text ? " in this table, which holds the column as text" : "");
            }
        }
    }
    return raw;
}

/// The rows of a table that can be predicted, and why the others cannot.
struct usable_rows {
    std::vector<std::size_t> rows;
    /// One for each of those.
    matrix<double> samples;
    std::vector<std::pair<std::size_t, std::string>> refused{};
};

inline usable_rows read_usable_rows(const encoding& columns, const table& data, bool /*fill_gaps*/) {
    return {indices(data.rows()), raw_rows(columns, data)};
}

/// The number that stands for a category of a column in a sample.
inline double code_of(const encoding& columns, std::string_view name, const std::string& category) {
    table one;
    one.add_texts(std::string{name}, {category});
    const auto named = [&](const input_column& each) { return folded(each.name) == folded(name); };
    auto found = std::ranges::find(columns, name, &input_column::name);
    found = found != columns.end() ? found : std::ranges::find_if(columns, named);
    require(found != columns.end() && found->categorical(), "no input of categories is named ", cited(name));
    return raw_rows({*found}, one)(0, 0);
}

/// The rows of a table that have any of a model's targets.
inline std::vector<std::size_t> rows_with_a_target(const head& targets, const table& data) {
    auto rows = indices(data.rows());
    std::erase_if(rows, [&](std::size_t row) {
        return std::ranges::all_of(targets.names, [&](const std::string& name) { return data[name].missing(row); });
    });
    return rows;
}

/// The raw targets of a table's rows, in which NaN is a gap and classes are one-hot.
inline matrix<double> raw_targets(const head& targets, const table& data) {
    auto raw = make_matrix<double>(data.rows(), targets.width());
    raw.fill(0);
    const label_index place_of{targets.classes};
    for (std::size_t k = 0; k < targets.names.size(); ++k) {
        const column& given = data[targets.names[k]];
        for (std::size_t row = 0; row < data.rows(); ++row) {
            const std::size_t at = targets.classifies() ? place_of(given.label(row)) : k;
            if (targets.classifies()
                    ? at == targets.width()
                    : given.type != column_type::number || !(given.missing(row) || is_finite(given.numbers[row]))) {
                fail(data.place(row), ", column ", cited(given.name), ": the target must be ",
                     targets.classifies() ? "one of " + listed(targets.classes) : "a finite number");
            }
            raw(row, at) = targets.classifies() ? 1 : given.numbers[row];
        }
    }
    return raw;
}

} // namespace neurite::detail
