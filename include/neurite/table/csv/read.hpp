#pragma once

// From raw cells to a table.

#include <neurite/base/error.hpp>
#include <neurite/base/file.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/csv/cells.hpp>
#include <neurite/table/csv/layout.hpp>
#include <neurite/table/csv/survey.hpp>
#include <neurite/table/table.hpp>
#include <neurite/table/text.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <map>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite {

/// Whatever is not stated is found from the file.
struct csv_options {
    std::optional<bool> header{};
    std::optional<char> separator{};
    /// '.' or ','.
    std::optional<char> decimal_mark{};
    /// The types of columns, by name.
    std::map<std::string, column_type> types{};
    /// The type of all the other columns.
    std::optional<column_type> other_types{};

    static constexpr std::size_t max_file_bytes = (std::size_t{1} << 31U) - 1;
};

namespace detail {

/// Calls `visit(cells, line)` for each row of the table. A blank row counts only as a gap inside a single column.
template <std::invocable<std::span<const std::string_view>, std::size_t> Visit>
void for_each_row(std::string_view all, const csv_layout& layout, Visit visit) {
    const std::size_t width = layout.names.size();
    std::size_t gaps = 0;
    bool begun = false;
    for (csv_cells reader{all, layout.separator}; reader.next();) {
        const auto cells = reader.cells();
        const std::size_t filled = extent_of(cells);
        if (filled == 0 || reader.line() < layout.first_line + (layout.header ? 1 : 0)) {
            gaps += begun && width == 1 ? 1 : 0;
            continue;
        }
        require(cells.size() >= width && filled <= width, "line ", reader.line(), ", column ",
                std::min<std::size_t>(cells.size(), width) + 1, ": the row has ",
                filled > width ? filled : cells.size(), cells.size() == 1 ? " cell" : " cells", ", but line ",
                layout.first_line, " has ", width,
                width == 1 ? "; if those are decimal commas, state ';' as the separator" : "");
        for (const std::string_view blank; gaps > 0; --gaps) {
            visit({&blank, 1}, reader.line() - gaps);
        }
        visit(cells.first(width), reader.line());
        begun = true;
    }
}

/// Throws if the last row says that it is a total, or if each of its numbers is the sum of those above.
inline void refuse_totals(const table& read, const std::vector<std::optional<column_type>>& stated) {
    const std::size_t last = read.rows() - 1;
    const column* summed = nullptr;
    bool all_summed = read.rows() > 4;
    for (std::size_t k = 0; k < stated.size(); ++k) {
        const column& each = read.columns()[k];
        if (each.type == column_type::text) {
            require(
                stated[k] || std::ranges::count(each.texts, each.texts[last]) > 1 ||
                    !is_one_of(replaced(folded(each.texts[last]), ":", ""), {"total", "totals", "grand total", "sum"}),
                read.place(last), ", column ", cited(each.name), ": this is a row of totals, so remove it");
        } else if (!each.missing(last)) {
            double sum = 0;
            double largest = 0;
            for (std::size_t row = 0; row < last; ++row) {
                sum += each.missing(row) ? 0 : each.numbers[row];
                largest = std::max<double>(largest, each.missing(row) ? 0 : std::abs(each.numbers[row]));
            }
            all_summed = all_summed && std::abs(each.numbers[last] - sum) <= 1e-3 * std::abs(sum);
            summed = summed == nullptr && std::abs(sum) > 2 * largest ? &each : summed;
        }
    }
    if (all_summed && summed != nullptr) {
        fail(read.place(last), ", column ", cited(summed->name),
             ": this row holds the totals of those above, so remove it");
    }
}

/// The first pass reads numbers and surveys the rest. Only text, dates and decimal commas need a second.
class table_reader {
public:
    table_reader(std::string_view all, const csv_options& options)
        : m_all{all}, m_layout{find_layout(all, options.separator, options.header)}, m_mark{options.decimal_mark},
          m_stated(m_layout.names.size(), options.other_types) {
        table heading;
        for (const std::string& name : m_layout.names) {
            const std::string number = text(m_columns.size() + 1);
            const bool taken = name.empty() && m_layout.header && std::ranges::count(m_layout.names, number) > 0;
            m_columns.push_back({name.empty() ? (taken ? "column " : "") + number : name});
            m_surveys.emplace_back(name.empty() ? number : text(number, " ", cited(name)));
            heading.add(m_columns.back());
        }
        for (const auto& [name, type] : options.types) {
            m_stated[heading.index(name)] = type;
        }
    }

    table read() && {
        const auto likely_rows = std::min<std::size_t>(static_cast<std::size_t>(std::ranges::count(m_all, '\n')),
                                                       m_all.size() / m_columns.size());
        for (std::size_t k = 0; k < m_columns.size(); ++k) {
            m_columns[k].numbers.reserve(m_stated[k] == column_type::text ? 0 : likely_rows + 1);
        }
        for_each_row(m_all, m_layout, [&](std::span<const std::string_view> cells, std::size_t line) {
            m_lines.push_back(line);
            for (std::size_t k = 0; k < cells.size(); ++k) {
                if (m_stated[k] != column_type::text) {
                    m_columns[k].numbers.push_back(m_surveys[k].note(trimmed(cells[k]), line));
                }
            }
        });
        require(!m_lines.empty(), "the file has a header on line ", m_layout.first_line, ", but no rows");
        read_again(settle());
        for (std::size_t k = m_columns.size(); k-- > 0;) { // A spreadsheet's margins.
            if (m_layout.header && m_layout.names[k].empty() && m_surveys[k].empty() && !m_stated[k]) {
                m_columns.erase(m_columns.begin() + static_cast<std::ptrdiff_t>(k));
                m_stated.erase(m_stated.begin() + static_cast<std::ptrdiff_t>(k));
            }
        }
        table made{std::move(m_columns), std::move(m_lines)};
        refuse_totals(made, m_stated);
        return made;
    }

private:
    /// Gives each column its type, and returns its decimal mark, or 0 if the first pass has read it.
    std::vector<char> settle() {
        bool points = false;
        bool commas = false;
        for (std::size_t k = 0; k < m_columns.size(); ++k) {
            const column_type type = m_columns[k].type = m_stated[k].value_or(m_surveys[k].likely_type());
            m_surveys[k].require_all(type, m_lines.front(), m_lines.back());
            points = points || (type == column_type::number && m_surveys[k].has_point());
            commas = commas || (type == column_type::number && m_surveys[k].has_comma());
        }
        const char of_file = points == commas ? '\0' : (points ? '.' : ',');
        std::vector<char> marks(m_columns.size(), '.');
        for (std::size_t k = 0; k < m_columns.size(); ++k) {
            if (m_columns[k].type == column_type::number) {
                const char mark = m_mark ? *m_mark : m_surveys[k].decimal_mark(of_file, m_layout.separator);
                marks[k] = mark == '.' && !m_surveys[k].has_comma() ? '\0' : mark;
            }
            if (marks[k] != 0) {
                m_columns[k].numbers = std::vector<double>{};
            }
        }
        return marks;
    }

    void read_again(const std::vector<char>& marks) {
        if (std::ranges::all_of(marks, [](char mark) { return mark == 0; })) {
            return;
        }
        for_each_row(m_all, m_layout, [&](std::span<const std::string_view> cells, std::size_t line) {
            for (std::size_t k = 0; k < cells.size(); ++k) {
                if (marks[k] != 0) {
                    append_cell(k, trimmed(cells[k]), marks[k], line);
                }
            }
        });
    }

    void append_cell(std::size_t k, std::string_view cell, char mark, std::size_t line) {
        column& into = m_columns[k];
        if (into.type == column_type::text) {
            into.texts.emplace_back(is_missing(cell) ? "" : cell);
            return;
        }
        std::optional value{not_a_number()};
        if (into.type == column_type::date && !is_missing(cell)) {
            const date_reading date = date_in(cell);
            value = m_surveys[k].day_first() ? date.day_first : date.month_first;
        } else if (!is_missing(cell)) {
            value = number_in(cell, mark);
        }
        if (!value) {
            m_surveys[k].refuse(line, cell, "has another decimal mark than the one stated");
        }
        into.numbers.push_back(*value);
    }

    std::string_view m_all;
    csv_layout m_layout;
    std::optional<char> m_mark;
    std::vector<std::optional<column_type>> m_stated;
    std::vector<column> m_columns;
    std::vector<column_survey> m_surveys;
    std::vector<std::size_t> m_lines;
};

} // namespace detail

/// A table from CSV text in UTF-8.
inline table parse_csv(std::string_view text, const csv_options& options = {}) {
    detail::require(text.size() <= csv_options::max_file_bytes, "the text is larger than the limit of 2 GiB");
    detail::require(options.decimal_mark.value_or('.') == '.' || options.decimal_mark == ',',
                    "the decimal mark must be '.' or ','");
    detail::require(std::string_view{"\"\r\n "}.find(options.separator.value_or(',')) == std::string_view::npos,
                    "the separator must not be a quote, a space or a line end");
    text.remove_prefix(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
    if (const std::size_t good = detail::utf8_length(text.substr(0, text.find('\0'))); good < text.size()) {
        const std::string_view before = text.substr(0, good);
        detail::fail("line ", csv_cells::line_ends_in(before) + 1, ", byte ", good - before.find_last_of("\r\n"),
                     ": the encoding is not UTF-8, so save the file as \"CSV UTF-8\"");
    }
    return detail::table_reader{text, options}.read();
}

/// A table from a CSV file in UTF-8.
inline table read_csv(const std::filesystem::path& path, const csv_options& options = {}) {
    return detail::about_file(path,
                              [&] { return parse_csv(detail::read_file(path, csv_options::max_file_bytes), options); });
}

} // namespace neurite
