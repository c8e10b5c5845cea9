#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/csv/dates.hpp>
#include <neurite/table/csv/write.hpp>
#include <neurite/table/table.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

namespace neurite {
namespace detail::tables {

/// Whether a spreadsheet would run the text. A sign is harmless before a number, a word or more signs, as in -3, -ve
/// and +/-, which can call no function and name no cell.
inline bool is_formula(std::string_view words) {
    if (words.size() < 2 || words.find_first_of("=+-@\t\r") != 0) {
        return false;
    }
    const std::string_view rest = words.substr(1);
    const auto only = [&](std::string_view allowed) {
        return rest.find_first_not_of(allowed) == std::string_view::npos;
    };
    const bool harmless = only("0123456789.,%") || only("+-/") || std::ranges::all_of(rest, is_letter);
    return (words[0] != '+' && words[0] != '-') || !harmless;
}

inline std::string csv_text(std::string_view words) {
    const std::string safe = text(is_formula(words) ? "'" : "", words);
    const bool plain = safe.find_first_of(",;\t\"\r\n") == std::string::npos && !safe.starts_with('#');
    return plain ? safe : text("\"", replaced(safe, "\"", "\"\""), "\"");
}

/// A date, in local time and with its offset from UTC if its column came with those.
inline std::string stamp_text(const column& from, std::size_t row) {
    const std::vector<std::int16_t>& offsets = from.source.utc_offsets;
    std::string local = date_text(from.numbers[row] + from.source.utc_offset(row));
    if (offsets.empty()) {
        return local;
    }
    const int minutes = row < offsets.size() ? offsets[row] : 0;
    const auto two_digits = [](int number) { return text(number < 10 ? "0" : "", number); };
    return text(local, local.find('T') == std::string::npos ? "T00:00:00" : "", minutes < 0 ? "-" : "+",
                two_digits(std::abs(minutes) / 60), ":", two_digits(std::abs(minutes) % 60));
}

inline std::string csv_cell(const column& from, std::size_t row) {
    if (from.type == column_type::text) {
        return csv_text(from.texts[row]);
    }
    return from.type == column_type::date ? stamp_text(from, row) : column::plain_text(from.numbers[row]);
}

} // namespace detail::tables

NEURITE_API std::string to_csv(const table& data, std::string_view missing) {
    // Most readers skip a blank line, and the rows below it would shift.
    const std::string gap = missing.empty() && data.columns().size() == 1 ? "\"\"" : detail::tables::csv_text(missing);
    std::string out;
    const auto write_row = [&](auto cell_of) {
        for (const column& each : data.columns()) {
            out.append(cell_of(each)).append(&each == &data.columns().back() ? "\n" : ",");
        }
    };
    write_row([](const column& each) { return detail::tables::csv_text(each.name); });
    for (std::size_t row = 0; row < data.rows(); ++row) {
        write_row([&](const column& each) { return each.missing(row) ? gap : detail::tables::csv_cell(each, row); });
    }
    return out;
}

} // namespace neurite
