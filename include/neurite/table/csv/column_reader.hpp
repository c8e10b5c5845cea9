#pragma once

// From one column's cells to its values. The first pass reads plain numbers and surveys the rest. Only text, dates,
// units and decimal commas need a second.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/column.hpp>
#include <neurite/table/csv/dates.hpp>
#include <neurite/table/csv/numbers.hpp>
#include <neurite/table/csv/options.hpp>
#include <neurite/table/csv/survey.hpp>
#include <neurite/table/format.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace neurite::detail::tables {

/// Whether a number's text has zeros that the number does not tell of, as 007 and 1.10 do.
inline bool has_idle_zeros(std::string_view cell) {
    return cell.size() > 1 && ((cell[0] == '0' && is_digit(cell[1])) ||
                               (cell.back() == '0' && std::ranges::find(cell, '.') != cell.end()));
}

/// What the other columns, or the training file, suggest where a column leaves a doubt.
struct file_habits {
    char separator = ',';
    char decimal_mark = 0;
    date_order dates = date_order::unknown;
};

class column_reader {
public:
    /// `title` is how messages call the column. It refers to the options.
    column_reader(std::string name, std::string title, std::optional<column_type> stated, const csv_options& options,
                  std::size_t likely_rows)
        : m_survey{std::move(title),
                   stated ? stated == column_type::date : ascii_lower_case(name).find("date") != std::string::npos},
          m_column{std::move(name)}, m_stated{stated}, m_options{&options} {
        m_column.numbers.reserve(stated == column_type::text ? 0 : likely_rows);
    }

    void survey(std::string_view cell, std::size_t line) {
        if (m_stated == column_type::text) {
            return;
        }
        const double value = cell.empty() || is_stated_missing(cell) ? not_a_number() : m_survey.note(cell, line);
        if (m_keeps_spellings && has_idle_zeros(cell) && !is_nan(value)) {
            note_spelling(cell, value);
        }
        m_column.numbers.push_back(value);
    }

    /// `first_line` and `last_line` are those of the table's rows.
    void settle_type(std::size_t first_line, std::size_t last_line) {
        m_column.type = m_stated ? *m_stated : m_survey.likely_type(m_column.numbers);
        if (!m_options->trained) {
            m_survey.require_all(m_column.type, first_line, last_line);
        }
        if (m_column.type == column_type::text) {
            m_column.source.obstacle = m_survey.obstacle();
        } else {
            for (const std::string& word : m_survey.missing_words()) {
                m_missing.note(word);
            }
        }
    }

    /// `trained` is how the column was written in a model's training file.
    void settle_spelling(const file_habits& file, const column_format& trained) {
        m_format.name = m_column.name;
        if (m_column.type == column_type::number) {
            m_format.unit = m_options->trained ? trained.unit : m_survey.unit();
            m_mark = m_options->decimal_mark ? *m_options->decimal_mark
                                             : m_survey.decimal_mark(file.decimal_mark, file.separator);
        } else if (m_column.type == column_type::date) {
            m_format.dates = m_survey.dated().order(m_survey.title(), m_options->dates,
                                                    trained.dates == date_order::unknown ? file.dates : trained.dates);
            if (m_options->trained &&
                (trained.dates == date_order::time_of_day) != (m_format.dates == date_order::time_of_day)) {
                m_format.dates = trained.dates; // A date is no time of day, so such cells will not be read.
            }
        }
        m_done =
            m_column.type == column_type::number && m_mark == '.' && m_survey.all_plain() && !is_factor(m_format.unit);
        if (!m_done) {
            m_column.texts.reserve(m_column.type == column_type::text ? m_column.numbers.size() : 0);
            m_column.numbers = std::vector<double>{};
            forget_spellings();
        }
    }

    /// Whether it needs no second pass.
    [[nodiscard]] bool done() const { return m_done; }

    void read(std::string_view cell, std::size_t line) {
        if (m_column.type == column_type::text) {
            const bool word = !m_options->keep_na && is_missing_word(cell);
            if (word) {
                m_missing.note(cell);
            }
            m_column.texts.emplace_back(word || is_stated_missing(cell) ? std::string_view{} : cell);
            return;
        }
        const auto value = is_stated_missing(cell) || is_missing_number(cell) ? not_a_number() : value_of(cell);
        if (!value && !m_options->trained) {
            sighting{1, line, std::string{cell}}.refuse(m_survey.title(),
                                                        "has another decimal mark than the one stated");
        }
        if (!value) {
            note_spelling(cell, not_a_number());
        }
        if (const int offset = value && m_column.type == column_type::date ? utc_offset_in(cell) : 0; offset != 0) {
            m_column.source.utc_offsets.resize(m_column.numbers.size());
            m_column.source.utc_offsets.push_back(static_cast<std::int16_t>(offset));
        }
        m_column.numbers.push_back(value.value_or(not_a_number()));
    }

    [[nodiscard]] column_type type() const { return m_column.type; }
    [[nodiscard]] bool stated() const { return m_stated.has_value(); }
    [[nodiscard]] const std::string& name() const { return m_column.name; }
    [[nodiscard]] const column_survey& cells() const { return m_survey; }
    [[nodiscard]] const column_format& format() const { return m_format; }
    /// The decimal mark, or 0 if no cell has one.
    [[nodiscard]] char mark() const {
        return m_column.type == column_type::number && m_survey.has_fractions() ? m_mark : '\0';
    }

    [[nodiscard]] column finish() && {
        m_column.source.missing_words = std::move(m_missing.seen);
        return std::move(m_column);
    }

private:
    bool is_stated_missing(std::string_view cell) {
        if (m_options->missing.empty() ||
            std::find(m_options->missing.begin(), m_options->missing.end(), cell) == m_options->missing.end()) {
            return false;
        }
        m_missing.note(cell);
        return true;
    }

    [[nodiscard]] std::optional<double> value_of(std::string_view cell) const {
        if (m_column.type == column_type::date) {
            return date_in(cell).in(m_format.dates);
        }
        if (const auto value = number_in(cell, m_mark)) {
            return is_factor(m_format.unit) ? std::nullopt : value;
        }
        const auto amount = quantity_in(cell);
        return amount && amount->unit == m_format.unit ? number_in(amount->number, m_mark) : std::nullopt;
    }

    /// Notes the text of the cell whose number is about to be added.
    void note_spelling(std::string_view cell, double value) {
        constexpr std::size_t most_labels = 2000; // With more, they are measurements.
        auto& source = m_column.source;
        const auto [place, added] =
            m_places.try_emplace(std::string{cell}, static_cast<std::uint32_t>(m_places.size() + 1));
        if (added) {
            source.spellings.push_back({place->first, value});
        }
        source.spelling_of.resize(m_column.numbers.size());
        source.spelling_of.push_back(place->second);
        if (m_places.size() > most_labels && !is_nan(value)) {
            forget_spellings();
        }
    }

    void forget_spellings() {
        m_keeps_spellings = false;
        m_places = {};
        m_column.source.spellings = std::vector<column_source::spelling>{};
        m_column.source.spelling_of = std::vector<std::uint32_t>{};
    }

    column_survey m_survey;
    column m_column;
    std::optional<column_type> m_stated;
    const csv_options* m_options;
    column_format m_format;
    char m_mark = '.';
    bool m_done = false;
    bool m_keeps_spellings = true;
    std::unordered_map<std::string, std::uint32_t> m_places;
    few_distinct<std::string> m_missing;
};

} // namespace neurite::detail::tables
