#pragma once

// What a column's cells are, and so how it is to be read.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/csv/dates.hpp>
#include <neurite/table/csv/numbers.hpp>
#include <neurite/table/table.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace neurite::detail {

/// Cells of one kind, and the first of them.
struct sighting {
    std::size_t count = 0;
    std::size_t line = 0;
    std::string cell;

    void note(std::string_view seen, std::size_t at) {
        if (count++ == 0) {
            line = at;
            cell = seen;
        }
    }
    explicit operator bool() const { return count > 0; }
};

class column_survey {
public:
    /// `title` is how messages call the column.
    explicit column_survey(std::string title) : m_title{std::move(title)} {}

    /// Returns the cell's number, read with a decimal point, or NaN.
    double note(std::string_view cell, std::size_t line) {
        const auto value = is_missing(cell) ? std::nullopt : number_in(cell, '.');
        if (value) {
            const bool marked = std::ranges::any_of(cell, [](char c) { return c == '.' || c == ','; });
            (reads_both_ways(cell) ? m_either : (marked ? m_point : m_whole)).note(cell, line);
            return *value;
        }
        if (!is_missing(cell)) {
            note_other(cell, line);
        }
        return not_a_number();
    }

    /// The type that most cells have.
    [[nodiscard]] column_type likely_type() const {
        if (2 * (numbers() + m_dressed.count) >= present()) {
            return column_type::number;
        }
        return 2 * (m_dates.count + m_short_year.count) >= present() ? column_type::date : column_type::text;
    }

    /// Throws unless all cells are of a type. `first_line` and `last_line` are those of the table's rows.
    void require_all(column_type type, std::size_t first_line, std::size_t last_line) const {
        const auto refuse_stray = [&](const sighting& stray) {
            const bool first = stray.line == first_line;
            refuse(stray, text("is not a ", names_of(type).at(static_cast<std::size_t>(type)), ": ",
                               first || stray.line == last_line
                                   ? text("remove the row if it holds ", first ? "units" : "totals", "; else ")
                                   : "",
                               "correct or empty the cell, or state that the column is text"));
        };
        if (type == column_type::number) {
            refuse(m_dressed,
                   "has a sign of money, percent or brackets: save plain numbers, or state that the column is text");
            for (const sighting* stray : {&m_words, &m_dates, &m_short_year}) {
                refuse_stray(*stray);
            }
            refuse(m_point ? m_comma : sighting{},
                   text("has a decimal comma, but line ", m_point.line, " has a decimal point"));
        } else if (type == column_type::date) {
            refuse(m_short_year,
                   "has a year of two digits: write dates as 2024-12-31, or state that the column is text");
            for (const sighting* stray : {&m_words, &m_whole, &m_point, &m_comma, &m_either, &m_dressed}) {
                refuse_stray(*stray);
            }
            refuse(m_day_first ? m_month_first : sighting{},
                   text("has the month first, but line ", m_day_first.line, " has the day first"));
            refuse(m_day_first || m_month_first ? sighting{} : m_any_order,
                   "may have the day or the month first: write dates as 2024-12-31");
        }
    }

    [[nodiscard]] bool has_point() const { return m_point.count > 0; }
    [[nodiscard]] bool has_comma() const { return m_comma.count > 0; }
    [[nodiscard]] bool day_first() const { return m_month_first.count == 0; }
    [[nodiscard]] bool empty() const { return present() == 0; }

    /// The decimal mark, from this column or else from the others, where 0 is none. With no sign in any, 1.234 is a
    /// fraction, unless it stands among whole numbers in a file whose separator allows a doubt.
    [[nodiscard]] char decimal_mark(char of_others, char separator) const {
        if (has_point() || has_comma() || !m_either) {
            return has_comma() ? ',' : '.';
        }
        const char seen = m_either.cell[m_either.cell.size() - 4];
        const bool doubt =
            separator == ',' ? seen == ',' && of_others == 0 : of_others != seen && (of_others != 0 || m_whole);
        refuse(doubt && !(of_others != 0 && m_whole) ? m_either : sighting{},
               "may have a decimal mark or a thousands separator: save plain numbers, or state the decimal mark");
        return of_others != 0 ? of_others : seen;
    }

    [[noreturn]] void refuse(std::size_t line, std::string_view cell, std::string_view cause) const {
        fail("line ", line, ", column ", m_title, ": ", cited(cell), " ", cause);
    }

private:
    [[nodiscard]] std::size_t numbers() const { return m_whole.count + m_point.count + m_comma.count + m_either.count; }
    [[nodiscard]] std::size_t present() const {
        return numbers() + m_dressed.count + m_dates.count + m_short_year.count + m_words.count;
    }

    void refuse(const sighting& seen, std::string_view cause) const {
        if (seen) {
            refuse(seen.line, seen.cell, cause);
        }
    }

    void note_other(std::string_view cell, std::size_t line) {
        if (number_in(cell, ',')) {
            m_comma.note(cell, line);
        } else if (const date_reading date = date_in(cell); !date.any()) {
            (is_dressed_number(cell) ? m_dressed : m_words).note(cell, line);
        } else if (date.short_year) {
            m_short_year.note(cell, line);
        } else {
            m_dates.note(cell, line);
            if (date.day_first != date.month_first) {
                (!date.month_first ? m_day_first : (date.day_first ? m_any_order : m_month_first)).note(cell, line);
            }
        }
    }

    std::string m_title;
    sighting m_whole, m_point, m_comma, m_either, m_dressed;
    sighting m_dates, m_short_year, m_day_first, m_month_first, m_any_order;
    sighting m_words;
};

} // namespace neurite::detail
