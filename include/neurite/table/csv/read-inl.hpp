#pragma once

// From CSV text to a table.

#include <neurite/base/api.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/file.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/csv/column_reader.hpp>
#include <neurite/table/csv/layout.hpp>
#include <neurite/table/csv/read.hpp>
#include <neurite/table/csv/rows.hpp>
#include <neurite/table/text.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite {
namespace detail::tables {

NEURITE_COLD inline std::vector<column_reader> column_readers(std::string_view all, const csv_layout& layout,
                                                              const csv_options& options) {
    table heading;
    for (const std::string& name : layout.names) {
        const std::string number = text(heading.columns().size() + 1);
        const bool taken = name.empty() && layout.header && std::ranges::count(layout.names, number) > 0;
        try {
            heading.add({name.empty() ? (taken ? "column " : "") + number : name});
        } catch (const error& twice) {
            fail("line ", layout.lines.first_line, ": ", twice.what(),
                 "; if that is not the header, state its line and the lines to skip");
        }
    }
    std::vector<std::optional<column_type>> stated(layout.names.size(), options.other_types);
    for (const auto& [name, type] : options.types) {
        stated[heading.index(name)] = type;
    }
    const std::string_view start =
        all.substr(0, std::size_t{1} << 16U); // Counting every line would take a twentieth of the time.
    const std::size_t line_ends =
        (csv_cells::line_ends_in(start) + 1) * (all.size() / start.size() + (all.size() > start.size() ? 1 : 0));
    const std::size_t likely_rows = std::min<std::size_t>(line_ends, all.size() / stated.size()) + 1;
    std::vector<column_reader> readers;
    readers.reserve(stated.size());
    for (std::size_t k = 0; k < stated.size(); ++k) {
        const std::string& name = layout.names[k];
        readers.emplace_back(heading.columns()[k].name, name.empty() ? text(k + 1) : text(k + 1, " ", cited(name)),
                             stated[k], options, likely_rows);
    }
    return readers;
}

/// The decimal mark and the order of dates on which all columns that show one agree.
NEURITE_COLD inline file_habits habits_of(const std::vector<column_reader>& columns, char separator,
                                          const csv_options& options) {
    const auto any = [&](column_type type, auto shows) {
        return std::ranges::any_of(
            columns, [&](const column_reader& each) { return each.type() == type && shows(each.cells()); });
    };
    const auto any_dates = [&](date_order order) {
        return any(column_type::date, [=](const column_survey& cells) { return cells.dated().shown() == order; });
    };
    const bool points = any(column_type::number, [](const column_survey& cells) { return cells.has_point(); });
    const bool commas = any(column_type::number, [](const column_survey& cells) { return cells.has_comma(); });
    file_habits habits{separator};
    if (points != commas) {
        habits.decimal_mark = points ? '.' : ',';
    } else if (!points && options.trained && options.trained->separator == std::string{separator}) {
        habits.decimal_mark = options.trained->decimal_mark[0];
    }
    if (any_dates(date_order::day_first) != any_dates(date_order::month_first)) {
        habits.dates = any_dates(date_order::day_first) ? date_order::day_first : date_order::month_first;
    }
    return habits;
}

NEURITE_COLD inline void settle_columns(std::vector<column_reader>& columns, const std::vector<std::size_t>& lines,
                                        char separator, const csv_options& options) {
    for (column_reader& each : columns) {
        each.settle_type(lines.front(), lines.back());
    }
    std::map<std::string, column_format> trained;
    if (options.trained) {
        for (const column_format& each : options.trained->columns) {
            trained.emplace(folded(each.name), each);
        }
    }
    const file_habits habits = habits_of(columns, separator, options);
    for (column_reader& each : columns) {
        each.settle_spelling(habits, trained[folded(each.name())]);
    }
}

/// What was decided, with a note for whatever is unusual.
NEURITE_COLD inline csv_format format_of(const std::vector<column_reader>& columns, const csv_layout& layout,
                                         const csv_options& options, std::vector<std::string>& notes) {
    csv_format format{.width = columns.size(),
                      .header = layout.header,
                      .separator = {layout.lines.separator},
                      .comment = options.comment ? std::string{*options.comment} : "",
                      .skip_lines = options.skip_lines,
                      .missing = options.missing,
                      .keep_na = options.keep_na};
    for (const column_reader& each : columns) {
        const auto& [name, unit, dates] = each.format();
        if (each.mark() != 0 && format.decimal_mark != ",") {
            format.decimal_mark = {each.mark()};
        }
        if (!unit.empty() || dates != date_order::unknown) {
            format.columns.push_back(each.format());
        }
        if (!unit.empty()) {
            notes.push_back(text(cited(name), " is read as numbers in ", cited(unit)));
        }
        if (each.type() != column_type::date || dates == date_order::time_of_day) {
            continue;
        }
        if (dates != date_order::unknown) {
            notes.push_back(text("The dates of ", cited(name), " are read ", date_survey::name_of(dates)));
        }
        if (each.cells().dated().has_short_years()) {
            notes.push_back(text("The years of ", cited(name), " have two digits, and are read as 1969 to 2068"));
        }
    }
    if (format.decimal_mark == ",") {
        notes.emplace_back("The decimal mark is a comma");
    }
    if (format.separator == " ") {
        notes.emplace_back("The columns are parted by spaces");
    }
    return format;
}

inline table read_table(std::string_view all, const csv_options& options) {
    const csv_layout layout = find_layout(all, options);
    const bool to_predict = options.trained.has_value();
    auto readers = column_readers(all, layout, options);
    std::vector<std::size_t> lines;
    const std::size_t comments =
        for_each_row(all, layout, to_predict, [&](std::span<const std::string_view> cells, std::size_t line) {
            lines.push_back(line);
            for (std::size_t k = 0; k < cells.size(); ++k) {
                readers[k].survey(trimmed(cells[k]), line);
            }
        });
    require(!lines.empty(), "the file has a header on line ", layout.lines.first_line, ", but no rows");
    settle_columns(readers, lines, layout.lines.separator, options);
    if (!std::ranges::all_of(readers, &column_reader::done)) {
        for_each_row(all, layout, to_predict, [&](std::span<const std::string_view> cells, std::size_t line) {
            for (std::size_t k = 0; k < cells.size(); ++k) {
                if (!readers[k].done()) {
                    readers[k].read(trimmed(cells[k]), line);
                }
            }
        });
    }
    std::vector<std::string> notes = layout.notes;
    if (comments > 0) {
        notes.push_back(text("Passed over as comments among the rows: ", counted(comments, "line")));
    }
    csv_format format = format_of(readers, layout, options, notes);
    std::vector<column> columns;
    for (std::size_t k = 0; k < readers.size(); ++k) {
        const bool margin =
            layout.header && layout.names[k].empty() && readers[k].cells().empty() && !readers[k].stated();
        if (!margin) {
            columns.push_back(std::move(readers[k]).finish());
            columns.back().source.unnamed = k == 0 && layout.header && layout.names[k].empty();
        }
    }
    table made{std::move(columns), std::move(lines), std::move(format), std::move(notes)};
    refuse_totals(made, options);
    return made;
}

} // namespace detail::tables

NEURITE_API table parse_csv(std::string_view text, const csv_options& options) {
    detail::require(text.size() <= csv_options::max_file_bytes, "the text is larger than the limit of 2 GiB");
    detail::require(options.decimal_mark.value_or('.') == '.' || options.decimal_mark == ',',
                    "the decimal mark must be '.' or ','");
    detail::require(std::string_view{"\"\r\n"}.find(options.separator.value_or(',')) == std::string_view::npos,
                    "the separator must not be a quote or a line end");
    detail::require(options.header_line != 0U && std::ranges::count(options.skip_lines, 0U) == 0,
                    "lines are counted from 1");
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    text.remove_prefix(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
    if (const std::size_t good = detail::tables::utf8_length(text.substr(0, text.find('\0'))); good < text.size()) {
        const std::string_view before = text.substr(0, good);
        detail::fail(
            "line ", csv_cells::line_ends_in(before) + 1, ", byte ", good - before.find_last_of("\r\n"),
            text[good] == '\0'
                ? ": a NUL byte is no text: remove it or, if the encoding is UTF-16, save the file as \"CSV UTF-8\""
                : ": the encoding is not UTF-8, so save the file as \"CSV UTF-8\"");
    }
    return detail::tables::read_table(text, options);
}

NEURITE_API table read_csv(const std::filesystem::path& path, const csv_options& options) {
    return detail::about_file(path,
                              [&] { return parse_csv(detail::read_file(path, csv_options::max_file_bytes), options); });
}

} // namespace neurite
