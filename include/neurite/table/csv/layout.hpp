#pragma once

// Finds a file's separator, title and header from its first records.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/csv/cells.hpp>
#include <neurite/table/csv/dates.hpp>
#include <neurite/table/csv/numbers.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail {

/// The cells up to the last that is not blank.
template <class Cells>
std::size_t extent_of(const Cells& cells) {
    std::size_t count = cells.size();
    while (count > 0 && trimmed(cells[count - 1]).empty()) {
        --count;
    }
    return count;
}

inline bool is_value(std::string_view cell) {
    return is_number(cell) || is_dressed_number(cell) || date_in(cell).any();
}

struct csv_record {
    std::size_t line;
    std::vector<std::string> cells;

    [[nodiscard]] std::size_t filled() const {
        return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, ""));
    }
};

/// The first records that are not blank, trimmed. It stops at a fault, which the full reading will report.
inline std::vector<csv_record> first_records(std::string_view all, char separator) {
    std::vector<csv_record> head;
    try {
        for (csv_cells reader{all, separator}; head.size() < 100 && reader.next();) {
            if (extent_of(reader.cells()) > 0) {
                auto& cells = head.emplace_back(csv_record{reader.line(), {}}).cells;
                for (const std::string_view cell : reader.cells()) {
                    cells.emplace_back(trimmed(cell));
                }
            }
        }
    } catch (const error&) {
        return head;
    }
    return head;
}

/// The separator that splits the most records. A tie goes against the comma, which may be a decimal mark.
inline char find_separator(std::string_view all) {
    char best = ',';
    std::pair<std::size_t, std::size_t> most{1, 0};
    for (const char separator : {',', '|', ';', '\t'}) {
        std::map<std::size_t, std::size_t> widths;
        std::pair<std::size_t, std::size_t> split{0, 0}; // The records that are split, and the most split alike.
        const auto head = first_records(all, separator);
        for (const csv_record& record : head) {
            if (record.cells.size() > 1) {
                split = {split.first + 1, std::max<std::size_t>(split.second, ++widths[record.cells.size()])};
            }
        }
        if (split >= most && (separator == ',' || 2 * split.first >= head.size())) {
            best = separator;
            most = split;
        }
    }
    return best;
}

/// Whether the first record names the columns below it. It is absent where the signs disagree.
inline std::optional<bool> looks_like_header(std::span<const csv_record> records) {
    std::size_t names = 0;
    std::vector<double> values;
    bool recurs = false;
    const auto& first = records.front().cells;
    for (std::size_t k = 0; k < first.size(); ++k) {
        std::ptrdiff_t numeric = 0;
        for (const csv_record& below : records.subspan(1)) {
            if (k < below.cells.size() && !is_missing(below.cells[k])) {
                numeric += is_value(below.cells[k]) ? 1 : -1;
                recurs = recurs || below.cells[k] == first[k];
            }
        }
        if (numeric >= 0 && is_value(first[k])) {
            values.push_back(plain_number(first[k]).value_or(0));
        } else if (numeric > 0 && !is_missing(first[k])) {
            ++names;
        }
    }
    if (names == 0 || values.empty()) {
        return names > 0 || (values.empty() && !recurs);
    }
    // Years or wavelengths may name columns too.
    const bool rising = values.size() > 1 && std::ranges::adjacent_find(values, std::greater_equal{}) == values.end();
    return (rising && !is_digit(first[0][0]) && values.size() > 2) || names > values.size() ? std::optional{true}
                                                                                            : std::nullopt;
}

/// How many records at the start are a title: they fill few cells, and a header follows them.
inline std::size_t title_records(std::span<const csv_record> head, bool header_stated) {
    std::vector<std::size_t> fills(head.size());
    std::ranges::transform(head, fills.begin(), &csv_record::filled);
    std::ranges::sort(fills);
    const std::size_t usual = fills[fills.size() * 3 / 4];
    std::size_t count = 0;
    for (std::size_t k = 0; k + 1 < head.size(); ++k) {
        const bool sparse = 2 * head[k].filled() <= usual;
        if (is_number(head[k].cells[0]) || (!sparse && usual > 1)) {
            break;
        }
        // Above one column, only an empty line sets a title off.
        count = sparse || (head[k + 1].line > head[k].line + 1 && is_number(head.back().cells[0]) &&
                           !is_number(head[k + 1].cells[0]))
                    ? k + 1
                    : count;
    }
    return count > 0 && (header_stated || looks_like_header(head.subspan(count)) == true) ? count : 0;
}

struct csv_layout {
    char separator;
    /// The header's line, or the first row's where there is none.
    std::size_t first_line = 1;
    bool header = false;
    /// Empty where the file gives none.
    std::vector<std::string> names{};
};

inline csv_layout find_layout(std::string_view all, std::optional<char> separator, std::optional<bool> header) {
    csv_layout layout{separator ? *separator : find_separator(all)};
    const auto records = first_records(all, layout.separator);
    if (records.empty()) {
        for (csv_cells reader{all, layout.separator}; reader.next();) { // It reports a fault, if that was the cause.
        }
        fail("the file is empty");
    }
    const auto head = std::span{records}.subspan(title_records(records, header.has_value()));
    const csv_record& first = head.front();
    header = header ? header : looks_like_header(head);
    if (!header) {
        const auto word =
            std::ranges::find_if(first.cells, [](const auto& cell) { return !is_value(cell) && !is_missing(cell); });
        fail("line ", first.line, ", column ", word - first.cells.begin() + 1, ": ", cited(*word),
             " is text, but other cells of this line are numbers: correct it, or state that the line is a header");
    }
    std::size_t width = 0;
    for (const csv_record& record : head) {
        width = std::max<std::size_t>(width, extent_of(record.cells));
    }
    layout.first_line = first.line;
    layout.header = *header;
    layout.names = layout.header ? first.cells : std::vector<std::string>{};
    layout.names.resize(std::min<std::size_t>(width, first.cells.size()));
    return layout;
}

} // namespace neurite::detail
