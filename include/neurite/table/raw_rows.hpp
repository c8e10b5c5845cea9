#pragma once

// From a table's cells to the raw values that an encoding takes.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/table/categories.hpp>
#include <neurite/table/table.hpp>
#include <neurite/tensor/tensor.hpp>

#include <cstddef>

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

} // namespace neurite::detail
