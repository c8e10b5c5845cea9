#pragma once

// Tells a header from a row and from a title.

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/csv/dates.hpp>
#include <neurite/table/csv/numbers.hpp>
#include <neurite/table/csv/records.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail::tables {

/// Whether a cell is something that no column would be named.
inline bool is_value(std::string_view cell) {
    const auto amount = quantity_in(cell);
    return is_number(cell) || (amount && (amount->unit == "%" || is_currency(amount->unit))) ||
           is_qualified_number(cell) || date_in(cell).any();
}

/// Whether the first record is 0, 1, 2 and so on, as pandas names the columns of an array, and unlike the rows below.
/// It is absent for 0, 1 above fractions that are near them, which may well be the first point of a curve.
NEURITE_COLD inline std::optional<bool> numbers_its_columns(std::span<const csv_record> records) {
    const auto& first = records.front().cells;
    const std::size_t index = first[0].empty() ? 1 : 0; // The column of an index has no name.
    const std::size_t count = first.size() - index;
    const std::size_t start = count > 2 && first[index] == "1" ? 1 : 0;
    std::size_t unlike = 0;
    bool distant = false;
    for (std::size_t k = index; k < first.size(); ++k) {
        const std::size_t number = start + k - index;
        if (first[k] != text(number)) {
            return false;
        }
        std::size_t whole = 0;
        std::vector<double> values;
        for (const csv_record& below : records.subspan(1)) {
            const std::string_view cell = k < below.cells.size() ? below.cells[k] : std::string_view{};
            whole += !cell.empty() && std::ranges::all_of(cell, is_digit) ? 1U : 0U;
            if (const auto value = plain_number(cell)) {
                values.push_back(*value);
            }
        }
        unlike += whole == 0 ? 1U : 0U;
        const auto [low, high] = values.empty() ? std::ranges::minmax_result<double>{} : std::ranges::minmax(values);
        distant = distant || std::abs(static_cast<double>(number) - ((low + high) / 2)) > 2 * (high - low);
    }
    constexpr std::size_t past_chance = 5; // No row counts so far from 0 by chance.
    if (records.size() < 2 || count < 2) {
        return false;
    }
    if (count == 2 && unlike == 2 && !distant && index == 0) {
        return std::nullopt;
    }
    return 2 * unlike > count || (start == 0 && (index == 1 || count >= past_chance));
}

/// Whether the first record names the columns below it. It is absent where the signs disagree.
NEURITE_COLD inline std::optional<bool> looks_like_header(std::span<const csv_record> records) {
    if (const auto numbered = numbers_its_columns(records); numbered != false) {
        return numbered;
    }
    std::size_t names = 0;
    std::vector<double> values;
    bool recurs = false;
    const auto& first = records.front().cells;
    for (std::size_t k = 0; k < first.size(); ++k) {
        std::ptrdiff_t numeric = 0;
        for (const csv_record& below : records.subspan(1)) {
            if (k < below.cells.size() && !is_missing_number(below.cells[k])) {
                numeric += is_value(below.cells[k]) ? 1 : -1;
                recurs = recurs || below.cells[k] == first[k];
            }
        }
        if (numeric >= 0 && is_value(first[k])) {
            values.push_back(plain_number(first[k]).value_or(0));
        } else if (numeric > 0 && !is_missing_number(first[k])) {
            ++names;
        }
    }
    if (names == 0 || values.empty()) {
        return names > 0 || (values.empty() && !recurs);
    }
    // Years or wavelengths may name columns too.
    const bool rising = values.size() > 2 && std::ranges::adjacent_find(values, std::greater_equal{}) == values.end();
    return (rising && !is_digit(first[0][0])) || names > values.size() ? std::optional{true} : std::nullopt;
}

/// How many records at the start are a title: they fill few cells or begin with #, and a header follows them.
NEURITE_COLD inline std::size_t title_records(std::span<const csv_record> head, bool header_stated) {
    std::vector<std::size_t> fills(head.size());
    std::ranges::transform(head, fills.begin(), &csv_record::filled);
    std::sort(fills.begin(), fills.end());
    const std::size_t usual = fills[fills.size() * 3 / 4];
    std::size_t count = 0;
    for (std::size_t k = 0; k + 1 < head.size(); ++k) {
        const bool remark = head[k].text.starts_with('#') && std::ranges::none_of(head[k].cells, is_value) &&
                            std::ranges::none_of(head[k + 1].cells, is_value) &&
                            std::ranges::any_of(head.back().cells, is_value);
        const bool sparse = remark || 2 * head[k].filled() <= usual;
        if (is_number(head[k].cells[0]) || (!sparse && usual > 1)) {
            break;
        }
        // Above one column, only an empty line sets a title off.
        const bool set_off =
            head[k + 1].line > head[k].line + 1 && is_number(head.back().cells[0]) && !is_number(head[k + 1].cells[0]);
        if (sparse || set_off) {
            count = k + 1;
        }
    }
    return count > 0 && (header_stated || looks_like_header(head.subspan(count)) == true) ? count : 0;
}

/// Whether each row has one cell more than the first record, and begins with a name of its own, as R writes tables.
NEURITE_COLD inline bool has_row_names(std::span<const csv_record> head) {
    const std::size_t names = head.front().cells.size();
    std::set<std::string_view> seen;
    bool overhangs = false;
    const std::size_t first_number = head.size() > 1 && head[1].cells[0] == "0" ? 0 : 1;
    for (const csv_record& row : head.subspan(1)) {
        const std::string& name = row.cells[0];
        // A bare number may be the whole part of one with a decimal comma, unless it counts the rows.
        const bool bare =
            !row.text.starts_with('"') && (names == 1 || (is_number(name) && name != text(first_number + seen.size())));
        if (row.cells.size() != names + 1 || bare || !seen.insert(name).second) {
            return false;
        }
        overhangs = overhangs || row.extent() > names;
    }
    return overhangs && std::ranges::none_of(head.front().cells, is_value);
}

/// The names in a comment just above the first row, as NumPy writes a header, or none.
inline std::vector<std::string> names_in_comment(const csv_record& first, char separator) {
    std::string_view line = first.comment_above;
    if (line.empty()) {
        return {};
    }
    line.remove_prefix(line.starts_with("# of ") ? 0 : 1); // There the mark is the word "number".
    auto names = cells_of_line(line, separator);
    const bool fits = names.size() == first.cells.size() && std::ranges::none_of(names, is_value) &&
                      (names.size() > 1 || names[0].find(' ') == std::string::npos);
    return fits ? names : std::vector<std::string>{};
}

} // namespace neurite::detail::tables
