#pragma once

#include <neurite/base/error.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace neurite {

/// The raw cells of RFC 4180 text, a record at a time. Lines may end in any way, and spaces may surround quotes.
class csv_cells {
public:
    static constexpr std::size_t max_columns = 20'000;
    static constexpr std::size_t max_cell_bytes = std::size_t{1} << 20U;

    /// It refers to the text. A space as the separator stands for any run of spaces and tabs.
    explicit csv_cells(std::string_view text, char separator = ',') : m_text{text}, m_separator{separator} {
        for (const char c : {separator, '\n', '\r', '"', aligned() ? '\t' : separator}) {
            m_stops[static_cast<unsigned char>(c)] = true;
        }
    }

    /// Moves to the next record, if there is one. @throws error at a misplaced quote, or past a limit.
    bool next() {
        m_cells.clear();
        m_unescaped.clear();
        m_first_line = m_line;
        if (m_at >= m_text.size()) {
            return false;
        }
        skip_alignment();
        do {
            check(m_cells.size() < max_columns, "there are more columns than the limit of 20,000");
            const std::string_view cell = read_cell();
            check(cell.size() <= max_cell_bytes, "the cell is longer than the limit of 1 MiB");
            m_cells.emplace_back(cell.data(), cell.size());
        } while (skip_separator());
        end_line();
        return true;
    }

    /// The text that has not been read yet.
    [[nodiscard]] std::string_view rest() const { return m_text.substr(m_at); }
    /// The line at which that text begins.
    [[nodiscard]] std::size_t next_line() const { return m_line; }

    /// Passes over that line whatever it holds, and returns it.
    std::string_view skip_line() {
        const std::string_view line = first_line_of(rest());
        m_at += line.size();
        end_line();
        return line;
    }

    /// They last until the next record.
    [[nodiscard]] std::span<const std::string_view> cells() const { return m_cells; }
    /// Where the record began, counting from 1.
    [[nodiscard]] std::size_t line() const { return m_first_line; }

    /// Text up to its first line end.
    static std::string_view first_line_of(std::string_view text) { return text.substr(0, text.find_first_of("\r\n")); }

    /// How many lines end in some text.
    static std::size_t line_ends_in(std::string_view text) {
        std::size_t count = 0;
        for (std::size_t k = 0; k < text.size(); ++k) {
            count += text[k] == '\r' || (text[k] == '\n' && (k == 0 || text[k - 1] != '\r')) ? 1U : 0U;
        }
        return count;
    }

private:
    [[nodiscard]] char peek() const { return m_at < m_text.size() ? m_text[m_at] : '\n'; }
    [[nodiscard]] bool ends_cell(char c) const {
        return c == m_separator || c == '\n' || c == '\r' || (c == '\t' && aligned());
    }
    [[nodiscard]] bool aligned() const { return m_separator == ' '; }

    void skip_alignment() {
        while (aligned() && (peek() == ' ' || peek() == '\t')) {
            ++m_at;
        }
    }

    /// Whether another cell follows.
    bool skip_separator() {
        if (aligned()) {
            skip_alignment();
            return !ends_cell(peek());
        }
        const bool more = peek() == m_separator;
        m_at += more ? 1 : 0;
        return more;
    }

    void end_line() {
        m_at = std::min<std::size_t>(m_at + (rest().starts_with("\r\n") ? 2 : 1), m_text.size());
        ++m_line;
    }

    void check(bool condition, const char* cause) const {
        detail::require(condition, "line ", m_line, ", column ", m_cells.size() + 1, ": ", cause);
    }

    std::string_view read_cell() {
        const char* const start = m_text.data() + m_at;
        const char* const end = m_text.data() + m_text.size();
        const char* stop = start;
        while (stop != end && !m_stops[static_cast<unsigned char>(*stop)]) {
            ++stop;
        }
        const std::string_view cell{start, stop};
        m_at += cell.size();
        if (peek() != '"') {
            return cell;
        }
        check(cell.find_first_not_of(' ') == std::string_view::npos,
              "a quote stands inside a cell: put the cell in quotes, and double the one inside");
        return read_quoted();
    }

    std::string_view read_quoted() {
        const std::size_t start = m_at + 1;
        bool doubled = false;
        for (m_at = m_text.find('"', start);; m_at = m_text.find('"', m_at + 1), doubled = true) {
            check(m_at != std::string_view::npos, "a quote is opened and never closed");
            if (++m_at; peek() != '"') {
                break;
            }
        }
        const std::string_view inside = m_text.substr(start, m_at - 1 - start);
        while (peek() == ' ' && !aligned()) {
            ++m_at;
        }
        check(ends_cell(peek()), "text follows a closing quote: double any quote inside a cell");
        m_line += line_ends_in(inside);
        if (!doubled) {
            return inside;
        }
        std::string& plain = m_unescaped.emplace_back();
        for (std::size_t k = 0; k < inside.size(); k += inside[k] == '"' ? 2U : 1U) {
            plain += inside[k];
        }
        return plain;
    }

    std::string_view m_text;
    char m_separator;
    /// The bytes that end the plain part of a cell.
    std::array<bool, 256> m_stops{};
    std::size_t m_at = 0;
    std::size_t m_line = 1;
    std::size_t m_first_line = 1;
    std::vector<std::string_view> m_cells;
    std::deque<std::string> m_unescaped;
};

} // namespace neurite
