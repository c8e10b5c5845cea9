#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/table/text.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite {

/// Numbers, dates as days since 1970-01-01, or text. A missing number is NaN, and missing text is empty.
struct column {
    std::string name;
    column_type type = column_type::number;
    std::vector<double> numbers{};
    std::vector<std::string> texts{};

    [[nodiscard]] std::size_t size() const { return type == column_type::text ? texts.size() : numbers.size(); }

    [[nodiscard]] bool missing(std::size_t row) const {
        return type == column_type::text ? texts[row].empty() : detail::is_nan(numbers[row]);
    }

    /// A cell as text. Whole numbers are written out in full.
    [[nodiscard]] std::string label(std::size_t row) const {
        if (type == column_type::text) {
            return texts[row];
        }
        const double x = numbers[row];
        if (missing(row)) {
            return {};
        }
        return std::abs(x) < 1e15 && x == std::floor(x) ? detail::text(static_cast<long long>(x)) : detail::text(x);
    }
};

/// Named columns of one length. A name matches exactly or, failing that, in any letter case.
class table {
public:
    table() = default;

    /// `lines`, if there are any, say where in a file each row began.
    explicit table(std::vector<column> columns, std::vector<std::size_t> lines = {}) : m_lines{std::move(lines)} {
        for (column& each : columns) {
            add(std::move(each));
        }
    }

    table& add(column made) {
        detail::require(made.size() == rows() || (m_columns.empty() && m_lines.empty()), "the table has ", rows(),
                        " rows, but column ", detail::cited(made.name), " has ", made.size());
        const std::string key = detail::folded(made.name);
        for (auto [at, end] = m_index.equal_range(key); at != end; ++at) {
            detail::require(m_columns[at->second].name != made.name, "columns ", at->second + 1, " and ",
                            m_columns.size() + 1, " are both named ", detail::cited(made.name));
        }
        m_index.emplace(key, m_columns.size());
        m_columns.push_back(std::move(made));
        return *this;
    }
    table& add_numbers(std::string name, std::vector<double> numbers) {
        return add({std::move(name), column_type::number, std::move(numbers)});
    }
    table& add_texts(std::string name, std::vector<std::string> texts) {
        return add({std::move(name), column_type::text, {}, std::move(texts)});
    }

    [[nodiscard]] std::size_t rows() const { return m_columns.empty() ? m_lines.size() : m_columns.front().size(); }
    [[nodiscard]] const std::vector<column>& columns() const { return m_columns; }

    [[nodiscard]] std::vector<std::string> names() const {
        std::vector<std::string> all(m_columns.size());
        std::ranges::transform(m_columns, all.begin(), &column::name);
        return all;
    }

    /// The place of a column. It throws if there is none of that name.
    [[nodiscard]] std::size_t index(std::string_view name) const {
        const auto [first, end] = m_index.equal_range(detail::folded(name));
        for (auto at = first; at != end; ++at) {
            if (m_columns[at->second].name == name || std::next(first) == end) {
                return at->second;
            }
        }
        detail::fail(first == end ? "there is no column named " : "letter case alone tells apart the columns like ",
                     detail::cited(name), "; the columns are ", detail::listed(names()));
    }

    const column& operator[](std::string_view name) const { return m_columns[index(name)]; }

    /// Some numeric columns side by side, or all of them if none is named.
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

    /// These rows, counted from 0, in this order.
    [[nodiscard]] table take_rows(const std::vector<std::size_t>& which) const {
        require_rows(which);
        const auto pick = [&]<class Cell>(const std::vector<Cell>& all) {
            std::vector<Cell> picked(all.empty() ? 0 : which.size());
            for (std::size_t k = 0; k < picked.size(); ++k) {
                picked[k] = all[which[k]];
            }
            return picked;
        };
        table taken{{}, pick(m_lines)};
        for (const column& each : m_columns) {
            taken.add({each.name, each.type, pick(each.numbers), pick(each.texts)});
        }
        return taken;
    }

    [[nodiscard]] table without_rows(std::vector<std::size_t> which) const {
        require_rows(which);
        std::ranges::sort(which);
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
    std::multimap<std::string, std::size_t> m_index;
};

} // namespace neurite
