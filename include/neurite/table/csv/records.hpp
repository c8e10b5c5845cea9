#pragma once

// A file's records, without its comments and the lines that the user wants skipped.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/csv/cells.hpp>
#include <neurite/table/csv/numbers.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail::tables {

/// The cells up to the last that is not blank.
template <class Cell>
std::size_t extent_of(std::span<const Cell> cells) {
    std::size_t count = cells.size();
    while (count > 0 && trimmed(cells[count - 1]).empty()) {
        --count;
    }
    return count;
}

/// The trimmed cells of one line, or none if its quotes are not those of CSV.
inline std::vector<std::string> cells_of_line(std::string_view line, char separator) {
    std::vector<std::string> cells;
    try {
        csv_cells reader{line, separator};
        reader.next();
        for (const std::string_view cell : reader.cells()) {
            cells.emplace_back(trimmed(cell));
        }
    } catch (const error&) {
        return {};
    }
    return cells;
}

/// Which lines hold records.
struct line_rules {
    char separator = ',';
    std::size_t first_line = 1;
    /// In rising order.
    std::vector<std::size_t> skipped{};
    std::optional<char> comment{};
    /// The cells of a usual record, or 0 while that is not known.
    std::size_t usual_cells = 0;

    /// Unless the mark was stated, a row may begin with # too, as in "#ff0000,3". A comment has another number of
    /// cells, or a space after its mark and no number in a later cell.
    [[nodiscard]] bool starts_with_comment(std::string_view rest) const {
        if (!rest.starts_with(comment.value_or('#'))) {
            return false;
        }
        const std::string_view line = csv_cells::first_line_of(rest);
        const auto cells = cells_of_line(line, separator);
        if (comment || cells.empty() || (usual_cells > 0 && cells.size() != usual_cells)) {
            return true;
        }
        const bool spaced = line.size() == 1 || line[1] == ' ' || line[1] == '#';
        return spaced &&
               (usual_cells == 0 || separator == ' ' || std::none_of(cells.begin() + 1, cells.end(), is_number));
    }
};

class csv_records {
public:
    /// It refers to both.
    csv_records(std::string_view all, const line_rules& rules) : m_cells{all, rules.separator}, m_rules{&rules} {}

    bool next() {
        m_comment_above = {};
        while (!m_cells.rest().empty()) {
            const std::size_t line = m_cells.next_line();
            if (line < m_rules->first_line || std::ranges::binary_search(m_rules->skipped, line)) {
                m_cells.skip_line();
            } else if (m_rules->starts_with_comment(m_cells.rest())) {
                m_comment_above = m_cells.skip_line();
                ++m_comments;
            } else {
                break;
            }
        }
        m_start = m_cells.rest();
        return m_cells.next();
    }

    [[nodiscard]] std::span<const std::string_view> cells() const { return m_cells.cells(); }
    [[nodiscard]] std::size_t line() const { return m_cells.line(); }
    /// Whether the line has not even a separator or a pair of quotes.
    [[nodiscard]] bool blank() const {
        return cells().size() == 1 && trimmed(csv_cells::first_line_of(m_start)).empty();
    }
    [[nodiscard]] std::string_view comment_above() const { return m_comment_above; }
    [[nodiscard]] std::string_view text_of_line() const { return csv_cells::first_line_of(m_start); }
    /// How many have been passed so far.
    [[nodiscard]] std::size_t comments() const { return m_comments; }

private:
    csv_cells m_cells;
    const line_rules* m_rules;
    std::string_view m_start;
    std::string_view m_comment_above;
    std::size_t m_comments = 0;
};

struct csv_record {
    std::size_t line;
    /// Trimmed.
    std::vector<std::string> cells;
    std::string_view text{};
    std::string_view comment_above{};

    [[nodiscard]] std::size_t filled() const {
        return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, ""));
    }
    [[nodiscard]] std::size_t extent() const { return extent_of(std::span{cells}); }
};

/// The first records that are not blank. It stops at a fault, which the full reading will report.
inline std::vector<csv_record> first_records(std::string_view all, const line_rules& rules) {
    constexpr std::size_t enough = 100;
    std::vector<csv_record> head;
    try {
        for (csv_records reader{all, rules}; head.size() < enough && reader.next();) {
            if (extent_of(reader.cells()) > 0) {
                head.push_back({reader.line(), {}, reader.text_of_line(), reader.comment_above()});
                for (const std::string_view cell : reader.cells()) {
                    head.back().cells.emplace_back(trimmed(cell));
                }
            }
        }
    } catch (const error&) {
        return head;
    }
    return head;
}

} // namespace neurite::detail::tables
