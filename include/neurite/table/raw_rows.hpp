#pragma once

// From a table's cells to the raw values that an encoding takes.

#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/table/categories.hpp>
#include <neurite/table/table.hpp>
#include <neurite/table/text.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::tables {

/// The first rows of a column of a matrix.
inline std::vector<double> column_of(const rows_view<double>& all, std::size_t k, std::size_t rows) {
    std::vector<double> values(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        values[row] = all[row][k];
    }
    return values;
}

/// Reads a table's column as one of a model's inputs.
class input_reader {
public:
    /// It refers to both. @throws error if the column is absent, or of another type.
    input_reader(const input_column& wanted, const table& data)
        : m_wanted{&wanted}, m_data{&data}, m_given{&data[wanted.name]},
          m_place_of{wanted.categories, wanted.exact_case} {
        if (wanted.categorical() || m_given->type == wanted.type) {
            return;
        }
        for (std::size_t row = 0; row < data.rows(); ++row) {
            if (!m_given->missing(row)) {
                fail(objection(row), " in this table, which holds the column as ",
                     names_of(m_given->type).at(static_cast<std::size_t>(m_given->type)));
            }
        }
    }

    /// The raw value, which is NaN for a gap or a code for one. There is none if the prediction would be a guess.
    [[nodiscard]] std::optional<double> operator()(std::size_t row, bool fill_gaps) const {
        if (is_gap(row)) {
            if (m_wanted->optional) {
                return not_a_number();
            }
            return fill_gaps ? std::optional{m_wanted->typical} : std::nullopt;
        }
        const double x =
            m_wanted->categorical() ? static_cast<double>(m_place_of(m_given->label(row))) : m_given->numbers[row];
        return !is_nan(x) && m_wanted->accepts(x) ? std::optional{x} : std::nullopt;
    }

    /// Why there is none.
    [[nodiscard]] std::string objection(std::size_t row) const {
        const std::string where = text(m_data->place(row), ", column ", cited(m_given->name), ": ");
        const std::string cell = cited(m_given->label(row));
        if (is_gap(row)) {
            return text(where, m_given->missing(row) ? "the value is missing" : cell + " is a code for missing",
                        ", and none was in training");
        }
        if (m_wanted->categorical()) {
            return text(where, cell, " was not seen in training, which had ", listed(m_wanted->categories));
        }
        for (const column_format& written : m_data->format().columns) {
            if (written.name == m_given->name && !written.unit.empty()) {
                return text(where, cell, " is not a number in ", cited(written.unit), ", as those in training were");
            }
        }
        return text(where, cell, " is not a ", m_wanted->type == column_type::date ? "date" : "finite number",
                    m_given->missing(row) ? " as the training file wrote them" : "");
    }

private:
    /// A cell that could not be read is NaN too, but it has a label.
    [[nodiscard]] bool is_gap(std::size_t row) const {
        if (m_given->missing(row)) {
            return m_given->label(row).empty();
        }
        return !m_wanted->categorical() && m_given->type == m_wanted->type &&
               m_wanted->is_missing(m_given->numbers[row]);
    }

    const input_column* m_wanted;
    const table* m_data;
    const column* m_given;
    label_index m_place_of;
};

/// The raw values of a table's rows. Whatever would make a prediction a guess is an error.
inline matrix<double> raw_rows(const graphs::encoding& columns, const table& data) {
    auto raw = make_matrix<double>(data.rows(), columns.size());
    for (std::size_t k = 0; k < columns.size(); ++k) {
        const input_reader read{columns[k], data};
        for (std::size_t row = 0; row < data.rows(); ++row) {
            const auto x = read(row, false);
            if (!x) {
                fail(read.objection(row));
            }
            raw.data()[(row * columns.size()) + k] = *x;
        }
    }
    return raw;
}

/// The rows of a table that can be predicted, and why the others cannot.
struct usable_rows {
    std::vector<std::size_t> rows;
    /// One for each of those.
    matrix<double> samples;
    std::vector<std::pair<std::size_t, std::string>> refused{};
};

inline usable_rows read_usable_rows(const graphs::encoding& columns, const table& data, bool fill_gaps) {
    std::vector<input_reader> readers;
    for (const input_column& each : columns) {
        readers.emplace_back(each, data);
    }
    usable_rows usable;
    std::vector<double> values;
    for (std::size_t row = 0; row < data.rows(); ++row) {
        usable.rows.push_back(row);
        for (const input_reader& read : readers) {
            const auto x = read(row, fill_gaps);
            if (!x) {
                usable.refused.emplace_back(row, read.objection(row));
                usable.rows.pop_back();
                values.resize(usable.rows.size() * columns.size());
                break;
            }
            values.push_back(*x);
        }
    }
    usable.samples = make_matrix<double>(usable.rows.size(), columns.size());
    std::copy(values.begin(), values.end(), usable.samples.data());
    return usable;
}

/// The number that stands for a category of a column in a sample.
inline double code_of(const graphs::encoding& columns, std::string_view name, const std::string& category) {
    table one;
    one.add_texts(std::string{name}, {category});
    const auto named = [&](const input_column& each) { return folded(each.name) == folded(name); };
    auto found = std::ranges::find(columns, name, &input_column::name);
    found = found != columns.end() ? found : std::ranges::find_if(columns, named);
    require(found != columns.end() && found->categorical(), "no input of categories is named ", cited(name));
    return *raw_rows({*found}, one).data();
}

/// The rows of a table that have any of a model's targets.
inline std::vector<std::size_t> rows_with_a_target(const head& targets, const table& data) {
    std::vector<const column*> given;
    for (const std::string& name : targets.names) {
        given.push_back(&data[name]);
    }
    auto rows = indices(data.rows());
    std::erase_if(rows, [&](std::size_t row) {
        return std::ranges::all_of(given, [&](const column* target) { return target->missing(row); });
    });
    return rows;
}

/// The raw targets of a table's rows, in which NaN is a gap and classes are one-hot.
inline matrix<double> raw_targets(const head& targets, const table& data) {
    const std::size_t width = targets.width();
    auto raw = make_matrix<double>(data.rows(), width);
    std::fill_n(raw.data(), raw.size(), 0);
    const label_index place_of{targets.classes};
    for (std::size_t k = 0; k < targets.names.size(); ++k) {
        const column& given = data[targets.names[k]];
        for (std::size_t row = 0; row < data.rows(); ++row) {
            const std::size_t at = targets.classifies() ? place_of(given.label(row)) : k;
            const bool number =
                given.type == column_type::number && (given.missing(row) || is_finite(given.numbers[row]));
            if (targets.classifies() ? at == width : !number) {
                fail(data.place(row), ", column ", cited(given.name), ": the target must be ",
                     targets.classifies() ? "one of " + listed(targets.classes) : "a finite number");
            }
            raw.data()[(row * width) + at] = targets.classifies() ? 1 : given.numbers[row];
        }
    }
    return raw;
}

} // namespace neurite::detail::tables
