#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/column.hpp>
#include <neurite/table/format.hpp>
#include <neurite/table/text.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite {

/// Named columns of one length. A name matches exactly or, failing that, in any letter case.
class table {
public:
    table() = default;

    /// A table from a file also has the line where each row began, the file's format, and notes on how it was read.
    /// @throws error as `add` does.
    explicit table(std::vector<column> columns, std::vector<std::size_t> lines = {}, csv_format format = {},
                   std::vector<std::string> notes = {})
        : m_lines{std::move(lines)}, m_format{std::move(format)}, m_notes{std::move(notes)} {
        for (column& each : columns) {
            add(std::move(each));
        }
    }

    /// Adds a last column. @throws error if its length is another, or its name is taken.
    table& add(column made) {
        detail::require(made.size() == rows() || (m_columns.empty() && m_lines.empty()), "the table has ", rows(),
                        " rows, but column ", detail::cited(made.name), " has ", made.size());
        const std::string key = detail::tables::folded(made.name);
        for (auto [at, end] = m_index.equal_range(key); at != end; ++at) {
            detail::require(m_columns[at->second].name != made.name, "columns ", at->second + 1, " and ",
                            m_columns.size() + 1, " are both named ", detail::cited(made.name));
        }
        m_index.emplace(key, m_columns.size());
        m_columns.push_back(std::move(made));
        return *this;
    }
    /// The same for a column of numbers.
    table& add_numbers(std::string name, std::vector<double> numbers) {
        return add({std::move(name), column_type::number, std::move(numbers)});
    }
    /// The same for a column of text.
    table& add_texts(std::string name, std::vector<std::string> texts) {
        return add({std::move(name), column_type::text, {}, std::move(texts)});
    }

    /// The number of rows.
    [[nodiscard]] std::size_t rows() const { return m_columns.empty() ? m_lines.size() : m_columns.front().size(); }
    /// The columns, in order.
    [[nodiscard]] const std::vector<column>& columns() const { return m_columns; }
    /// What was decided in reading the file.
    [[nodiscard]] const csv_format& format() const { return m_format; }
    /// A sentence for each of those decisions that is not the usual one.
    [[nodiscard]] const std::vector<std::string>& notes() const { return m_notes; }

    /// The columns' names, in order.
    [[nodiscard]] std::vector<std::string> names() const {
        std::vector<std::string> all(m_columns.size());
        std::ranges::transform(m_columns, all.begin(), &column::name);
        return all;
    }

    /// The place of a column. @throws error if there is none of that name.
    [[nodiscard]] std::size_t index(std::string_view name) const {
        const auto [first, end] = m_index.equal_range(detail::tables::folded(name));
        for (auto at = first; at != end; ++at) {
            if (m_columns[at->second].name == name || std::next(first) == end) {
                return at->second;
            }
        }
        detail::fail(first == end ? "there is no column named " : "letter case alone tells apart the columns like ",
                     detail::cited(name), "; the columns are ", detail::listed(names()));
    }

    /// A column by name. @throws error if there is none.
    const column& operator[](std::string_view name) const { return m_columns[index(name)]; }

    /// Some numeric columns side by side, or all of them if none is named. @throws error if one holds text.
    [[nodiscard]] matrix<double> numbers(const std::vector<std::string>& which = {}) const {
        const std::vector<std::string> chosen = which.empty() ? names() : which;
        auto out = detail::make_matrix<double>(rows(), chosen.size());
        for (std::size_t k = 0; k < chosen.size(); ++k) {
            const column& from = (*this)[chosen[k]];
            detail::require(from.type != column_type::text, "column ", detail::cited(from.name), " holds text");
            for (std::size_t row = 0; row < rows(); ++row) {
                out(row, k) = from.numbers[row];
            }
        }
        return out;
    }

    /// These rows, counted from 0, in this order. @throws error if one is not there.
    [[nodiscard]] table take_rows(const std::vector<std::size_t>& which) const {
        require_rows(which);
        const auto pick = [&]<class Cell>(const std::vector<Cell>& all) {
            std::vector<Cell> picked(all.empty() ? 0 : which.size());
            for (std::size_t k = 0; k < picked.size(); ++k) {
                picked[k] = which[k] < all.size() ? all[which[k]] : Cell{};
            }
            return picked;
        };
        table taken{{}, pick(m_lines), m_format, m_notes};
        for (const column& each : m_columns) {
            column part{each.name, each.type, pick(each.numbers), pick(each.texts), each.source};
            part.source.spelling_of = pick(each.source.spelling_of);
            part.source.utc_offsets = pick(each.source.utc_offsets);
            taken.add(std::move(part));
        }
        return taken;
    }

    /// All rows but these. @throws error if one is not there.
    [[nodiscard]] table without_rows(std::vector<std::size_t> which) const {
        require_rows(which);
        std::sort(which.begin(), which.end());
        auto kept = detail::indices(rows());
        std::erase_if(kept, [&](std::size_t row) { return std::ranges::binary_search(which, row); });
        return take_rows(kept);
    }

    /// "line 7" for a row that came from a file, and otherwise "row 5 (counting from 0)".
    [[nodiscard]] std::string place(std::size_t row) const {
        return m_lines.empty() ? detail::text("row ", row, " (counting from 0)")
                               : detail::text("line ", m_lines.at(row));
    }

private:
    void require_rows(const std::vector<std::size_t>& which) const {
        for (const std::size_t row : which) {
            detail::require(row < rows(), "the table has ", rows(), " rows, so there is no row ", row);
        }
    }

    std::vector<column> m_columns;
    std::vector<std::size_t> m_lines;
    csv_format m_format;
    std::vector<std::string> m_notes;
    std::multimap<std::string, std::size_t> m_index;
};

} // namespace neurite
