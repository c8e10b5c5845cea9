#pragma once

#include <neurite/base/text.hpp>
#include <neurite/table/csv/dates.hpp>
#include <neurite/table/csv/numbers.hpp>
#include <neurite/table/table.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace neurite {
namespace detail {

inline std::string csv_cell(std::string_view words) {
    const bool formula = words.size() > 1 && words.find_first_of("=+-@\t\r") == 0 && !number_in(words, '.');
    const std::string safe = text(formula ? "'" : "", words);
    return safe.find_first_of(",;\t\"\r\n") == std::string::npos ? safe
                                                                 : text("\"", replaced(safe, "\"", "\"\""), "\"");
}

} // namespace detail

/// A table as CSV text with a header. Text that a spreadsheet would run as a formula gets an apostrophe before it.
inline std::string to_csv(const table& data) {
    std::string out;
    const auto write_row = [&](auto cell_of) {
        for (const column& each : data.columns()) {
            out.append(cell_of(each)).append(&each == &data.columns().back() ? "\n" : ",");
        }
    };
    write_row([](const column& each) { return detail::csv_cell(each.name); });
    for (std::size_t row = 0; row < data.rows(); ++row) {
        write_row([=](const column& each) -> std::string {
            if (each.missing(row)) {
                return "NA";
            }
            return each.type == column_type::date ? detail::date_text(each.numbers[row])
                                                  : detail::csv_cell(each.label(row));
        });
    }
    return out;
}

} // namespace neurite
