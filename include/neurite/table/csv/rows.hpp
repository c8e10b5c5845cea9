#pragma once

// Which records are rows of the table.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/csv/layout.hpp>
#include <neurite/table/csv/options.hpp>
#include <neurite/table/csv/records.hpp>
#include <neurite/table/table.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace neurite::detail::tables {

[[noreturn]] inline void refuse_width(const csv_records& record, const csv_layout& layout, bool first_row) {
    const std::size_t width = layout.names.size();
    const std::size_t filled = extent_of(record.cells());
    const char* const advice = width == 1  ? "; if those are decimal commas, state ';' as the separator"
                               : first_row ? "; if that is not the header, state its line and the lines to skip"
                                           : "";
    fail("line ", record.line(), ", column ", std::min<std::size_t>(record.cells().size(), width) + 1, ": the row has ",
         counted(filled > width ? filled : record.cells().size(), "cell"), ", but line ", layout.lines.first_line,
         " has ", width, advice);
}

/// Calls `visit(cells, line)` for each row of the table, and returns the number of comments. A blank line is a row only
/// inside a single column. A line of empty cells is one too if the rows are `to_predict`, so that answers keep their
/// place.
template <std::invocable<std::span<const std::string_view>, std::size_t> Visit>
std::size_t for_each_row(std::string_view all, const csv_layout& layout, bool to_predict, Visit visit) {
    const std::size_t width = layout.names.size();
    const std::vector<std::string_view> empty_row(width);
    std::vector<std::size_t> blank_lines;
    bool begun = false;
    csv_records reader{all, layout.lines};
    if (layout.header_record) {
        reader.next();
    }
    while (reader.next()) {
        const auto cells = reader.cells();
        const std::size_t filled = extent_of(cells);
        if (filled == 0 && (!to_predict || reader.blank())) {
            if (width == 1 && (begun || to_predict)) {
                blank_lines.push_back(reader.line());
            }
            continue;
        }
        if (filled > width || (filled > 0 && cells.size() < width)) {
            refuse_width(reader, layout, !begun);
        }
        for (const std::size_t line : blank_lines) {
            visit(empty_row, line);
        }
        blank_lines.clear();
        visit(filled == 0 ? std::span{empty_row} : cells.first(width), reader.line());
        begun = true;
    }
    return reader.comments();
}

/// Throws if the last row says that it is a total, or if each of its numbers is the sum of those above.
inline void refuse_totals(const table& read, const csv_options& options) {
    constexpr double rounding = 1e-3;
    const std::size_t last = read.rows() - 1;
    const column* summed = nullptr;
    bool all_summed = read.rows() > 4;
    for (const column& each : read.columns()) {
        if (each.type == column_type::text) {
            const bool stated = options.other_types || options.types.contains(each.name);
            require(stated || std::ranges::count(each.texts, each.texts[last]) > 1 ||
                        !is_one_of(replaced(ascii_lower_case(each.texts[last]), ":", ""),
                                   {"total", "totals", "grand total", "sum"}),
                    read.place(last), ", column ", cited(each.name), ": this is a row of totals, so remove it");
        } else if (all_summed && !each.missing(last)) {
            double sum = 0;
            double largest = 0;
            for (std::size_t row = 0; row < last; ++row) {
                sum += each.missing(row) ? 0 : each.numbers[row];
                largest = std::max<double>(largest, each.missing(row) ? 0 : std::abs(each.numbers[row]));
            }
            all_summed = all_summed && std::abs(each.numbers[last] - sum) <= rounding * std::abs(sum);
            summed = summed == nullptr && std::abs(sum) > 2 * largest ? &each : summed;
        }
    }
    if (all_summed && summed != nullptr) {
        fail(read.place(last), ", column ", cited(summed->name),
             ": this row holds the totals of those above, so remove it");
    }
}

} // namespace neurite::detail::tables
