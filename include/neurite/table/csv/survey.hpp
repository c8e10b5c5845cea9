#pragma once

// What a column's cells are, and so how it is to be read.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/table/csv/date_survey.hpp>
#include <neurite/table/csv/dates.hpp>
#include <neurite/table/csv/numbers.hpp>
#include <neurite/table/csv/sighting.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::tables {

/// Whether a cell is like PC 17599 or V57.
inline bool is_code(std::string_view cell) {
    return is_letter(cell[0]) && cell[0] <= 'Z' && is_digit(cell.back()) &&
           std::ranges::count_if(cell, [](char c) { return c >= 'a' && c <= 'z'; }) <= 1;
}

class column_survey {
public:
    /// `title` is how messages call the column. If it is said to hold dates, 20240201 is one.
    column_survey(std::string title, bool said_to_be_dates)
        : m_title{std::move(title)}, m_compact_dates{said_to_be_dates} {}

    /// Returns the cell's number, read with a decimal point, or NaN. @pre The cell is not empty.
    double note(std::string_view cell, std::size_t line) {
        if (const auto value = plain_number(cell)) {
            note_number(cell, line);
            return *value;
        }
        return note_other(cell, line);
    }

    /// `values` are those that `note` returned. The type is the one that most cells have, unless the others are no
    /// slips.
    [[nodiscard]] column_type likely_type(std::span<const double> values) const {
        if (present() == 0) {
            return std::ranges::all_of(m_missing.seen, is_missing_word) ? column_type::number : column_type::text;
        }
        if (2 * dates() >= present()) {
            return m_dates.only_clocks() && dates() < present() ? column_type::text : column_type::date;
        }
        if (!has_unit() && strays() == 0 && m_with_unit.count == 0) {
            return column_type::number;
        }
        if (has_unit() && !is_letter(unit()[0])) {
            return 2 * numbers() >= present() ? column_type::number : column_type::text;
        }
        if (has_unit() && strays() == 0) { // 36 months and 60 months are as well left as they are.
            const bool repeats =
                !m_quantities.many() && 2 * m_quantities.seen.size() <= numbers() && !m_point && !m_comma;
            return repeats ? column_type::text : column_type::number;
        }
        few_distinct<double> distinct;
        for (const double x : values) {
            if (!is_nan(x)) {
                distinct.note(x);
            }
        }
        constexpr std::size_t past_slips = 3;
        const std::size_t others = present() - plain_numbers();
        // Grades such as 2, 3, 4, 5more. One word is enough where each of the numbers comes often.
        const bool often = others == m_words.count && plain_numbers() > past_slips * distinct.seen.size();
        const bool grades = (others >= past_slips || often) && !distinct.many() && !m_point && !m_comma;
        const bool codes = m_codes.seen.size() >= past_slips || m_units.seen.size() > past_slips;
        const bool mostly_numbers = 2 * (plain_numbers() + m_qualified.count) >= present();
        const bool word_for_none = distinct.many() && m_distinct_words.seen.size() == 1 && !m_with_unit;
        return (mostly_numbers || word_for_none) && !grades && !codes ? column_type::number : column_type::text;
    }

    /// Why a column of text is not one of numbers or dates, if it comes close. A model may keep this, so it
    /// quotes no cell.
    [[nodiscard]] std::string obstacle() const {
        const auto most = [&](std::size_t count) { return count > 0 && 2 * count >= present(); };
        if (most(m_partial_dates.count)) {
            return "its cells may be dates, but they lack a full year: write them as 2024-12 or 2024-12-31";
        }
        if (most(dates())) {
            return text("it holds times, but not on line ",
                        first_of({&m_words, &m_whole, &m_point, &m_qualified, &m_partial_dates}).line);
        }
        if (most(m_with_unit.count) && m_units.seen.size() <= 3) {
            if (m_units.seen.size() > 1 || plain_numbers() > 0) {
                return text("its numbers are not all in one unit, but in ", listed(m_units.seen),
                            plain_numbers() > 0 ? " and none" : "");
            }
            return m_words ? text("it holds numbers with a unit, but not on line ", m_words.line) : "";
        }
        const sighting& word = first_of({&m_words, &m_with_unit});
        return most(plain_numbers()) && word ? text("it mixes numbers with codes, as on line ", word.line) : "";
    }

    /// Throws unless all cells are of a type. `first_line` and `last_line` are those of the table's rows.
    void require_all(column_type type, std::size_t first_line, std::size_t last_line) const {
        const sighting none;
        const sighting* stray = &none;
        if (type == column_type::number) {
            stray = &first_of(
                {&m_words, &m_qualified, &m_dates.all(), &m_partial_dates, has_unit() ? &none : &m_with_unit});
        } else if (type == column_type::date) {
            stray = &first_of({&m_words, &m_qualified, &m_partial_dates, &m_with_unit, &m_point, &m_comma, &m_either,
                               m_compact_dates ? &none : &m_whole});
        }
        if (!*stray) {
            return;
        }
        if (stray == &m_qualified && type == column_type::number) {
            stray->refuse(m_title, "is not a number, for its brackets or its sign: write a plain one such as -0.5, or "
                                   "state that the cell means missing or that the column is text");
        }
        const char* const row_advice = stray->line == first_line  ? "skip the line if it holds units; else "
                                       : stray->line == last_line ? "remove the row if it holds totals; else "
                                                                  : "";
        stray->refuse(m_title, text("is not a ", names_of(type).at(static_cast<std::size_t>(type)),
                                    stray == &m_with_unit ? " in the same unit as the others: " : ": ", row_advice,
                                    "correct the cell, or state that it means missing or that the column is text"));
    }

    /// Whether the first pass gave each cell's number, if the decimal mark is a point.
    [[nodiscard]] bool all_plain() const { return strays() == 0 && !m_with_unit && !m_comma; }
    [[nodiscard]] bool has_point() const { return m_point.count > 0; }
    [[nodiscard]] bool has_comma() const { return m_comma.count > 0; }
    [[nodiscard]] bool has_fractions() const { return m_point || m_comma || m_either; }
    [[nodiscard]] bool empty() const { return present() == 0; }
    [[nodiscard]] const date_survey& dated() const { return m_dates; }
    [[nodiscard]] const std::string& title() const { return m_title; }
    /// The words that are missing values if the column is not text.
    [[nodiscard]] const std::vector<std::string>& missing_words() const { return m_missing.seen; }

    /// Whether all numbers have one unit. Money may go without, since its sign is no factor as % and k are.
    [[nodiscard]] bool has_unit() const {
        return m_units.seen.size() == 1 && (plain_numbers() == 0 || is_currency(m_units.seen.front()));
    }
    [[nodiscard]] std::string unit() const { return has_unit() ? m_units.seen.front() : ""; }

    /// The decimal mark, from this column or else from the others, where 0 is none. With no sign in any, 1.234 is a
    /// fraction, unless it stands among whole numbers in a file whose separator allows a doubt.
    [[nodiscard]] char decimal_mark(char of_others, char separator) const {
        if (has_point() && has_comma()) {
            m_comma.refuse(m_title, text("has a decimal comma, but line ", m_point.line, " has a decimal point"));
        }
        if (has_point() || has_comma() || !m_either) {
            return has_comma() ? ',' : '.';
        }
        const char seen = m_either.cell[m_either.cell.size() - 4];
        const bool doubt = separator == ',' ? seen == ',' && of_others == 0 && !is_one_of(unit(), {"$", "£"})
                                            : of_others != seen && (of_others != 0 || m_whole);
        if (doubt && !(of_others != 0 && m_whole)) {
            m_either.refuse(
                m_title,
                "may have a decimal mark or a thousands separator: save plain numbers, or state the decimal mark");
        }
        return of_others != 0 ? of_others : (separator == ',' ? '.' : seen);
    }

private:
    [[nodiscard]] std::size_t numbers() const { return m_whole.count + m_point.count + m_comma.count + m_either.count; }
    [[nodiscard]] std::size_t plain_numbers() const { return numbers() - m_with_unit.count; }
    [[nodiscard]] std::size_t dates() const { return m_dates.all().count + (m_compact_dates ? m_whole.count : 0); }
    [[nodiscard]] std::size_t strays() const {
        return m_words.count + m_qualified.count + m_dates.all().count + m_partial_dates.count;
    }
    [[nodiscard]] std::size_t present() const { return numbers() + strays(); }

    void note_number(std::string_view cell, std::size_t line) {
        if (m_point) { // It has settled the decimal mark, so the others need only be counted.
            ++m_point.count;
            return;
        }
        m_compact_dates = m_compact_dates && cell.size() == 8 && date_in(cell).any();
        const bool marked = std::ranges::any_of(cell, [](char c) { return c == '.' || c == ','; });
        (!marked ? m_whole : (reads_both_ways(cell) ? m_either : m_point)).note(cell, line);
    }

    /// Notes a number in any spelling, if that is what the cell is.
    std::optional<double> note_spelt_number(std::string_view cell, std::size_t line) {
        const auto value = number_in(cell, '.');
        if (value) {
            note_number(cell, line);
            return value;
        }
        if (number_in(cell, ',')) {
            m_compact_dates = false;
            m_comma.note(cell, line);
            return not_a_number();
        }
        return std::nullopt;
    }

    double note_other(std::string_view cell, std::size_t line) {
        if (is_missing_number(cell)) {
            m_missing.note(cell);
            return not_a_number();
        }
        if (std::ranges::none_of(cell, is_digit)) { // Most text is spared the tests below.
            note_word(cell, line);
            return not_a_number();
        }
        if (const date_reading date = date_in(cell); date.any()) {
            m_dates.note(date, cell, line);
        } else if (const auto value = note_spelt_number(cell, line)) {
            return *value;
        } else if (date.partial) {
            m_partial_dates.note(cell, line);
        } else if (const auto amount = quantity_in(cell)) {
            m_with_unit.note(cell, line);
            m_units.note(amount->unit);
            m_quantities.note(amount->number);
            note_spelt_number(amount->number, line);
        } else if (is_qualified_number(cell)) {
            m_qualified.note(cell, line);
        } else {
            note_word(cell, line);
        }
        return not_a_number();
    }

    void note_word(std::string_view cell, std::size_t line) {
        m_words.note(cell, line);
        m_distinct_words.note(cell);
        if (is_code(cell)) {
            m_codes.note(cell);
        }
    }

    std::string m_title;
    bool m_compact_dates;
    /// Numbers, by the decimal mark that they show. Those with a unit are among them.
    sighting m_whole, m_point, m_comma, m_either;
    sighting m_with_unit, m_qualified, m_partial_dates, m_words;
    date_survey m_dates;
    few_distinct<std::string> m_missing, m_units, m_quantities, m_distinct_words, m_codes;
};

} // namespace neurite::detail::tables
