#pragma once

// Finds a file's separator, its header and its first row.

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/csv/header.hpp>
#include <neurite/table/csv/numbers.hpp>
#include <neurite/table/csv/options.hpp>
#include <neurite/table/csv/records.hpp>
#include <neurite/table/text.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::tables {

struct csv_layout {
    /// Their first line is the header's, or the first row's where there is none.
    line_rules lines;
    bool header = false;
    /// Whether the header is the first record, and not a comment above it.
    bool header_record = false;
    /// Empty where the file gives none.
    std::vector<std::string> names{};
    std::vector<std::string> notes{};
};

/// The commonest number of cells in a record, and how many records have it. Those that begin with # count only if all
/// do.
NEURITE_COLD inline std::pair<std::size_t, std::size_t> usual_width(std::span<const csv_record> head) {
    const auto marked = [](const csv_record& record) { return record.text.starts_with('#'); };
    const bool all_marked = head.empty() || std::ranges::all_of(head.subspan(1), marked);
    std::map<std::size_t, std::size_t> widths;
    std::pair<std::size_t, std::size_t> usual{0, 0};
    for (const csv_record& record : head) {
        if ((all_marked || !marked(record)) && ++widths[record.cells.size()] >= usual.second) {
            usual = {record.cells.size(), widths[record.cells.size()]};
        }
    }
    return usual;
}

/// Whether spaces part numbers that a tab, or no separator at all, leaves run together.
NEURITE_COLD inline bool is_aligned(std::string_view all, line_rules rules) {
    const auto numbers_in = [](const csv_record& record) { return std::ranges::count_if(record.cells, is_number); };
    const auto unsplit = first_records(all, rules);
    rules.separator = ' ';
    const auto split = first_records(all, rules);
    const auto [width, alike] = usual_width(split);
    if (width < 2 || 4 * (alike + 1) < 3 * split.size() || split.size() < unsplit.size()) {
        return false;
    }
    const auto readable = [](const std::string& cell) { return is_value(cell) || quantity_in(cell); };
    const csv_record& last = split.back();
    const bool numeric = width > 2 ? numbers_in(last) > 0 : numbers_in(last) == 2;
    if (unsplit.size() < split.size()) { // Quotes that stand among spaces stopped that reading.
        return numeric;
    }
    const auto whole_values = [&](const csv_record& record) { return std::ranges::all_of(record.cells, readable); };
    const bool same_width = split.front().cells.size() + 1 >= width;
    return numeric && same_width && unsplit.back().cells.size() < width &&
           numbers_in(last) > numbers_in(unsplit.back()) &&
           (unsplit.back().cells.size() == 1 || split.front().cells.size() == width) &&
           !std::all_of(unsplit.begin() + 1, unsplit.end(), whole_values) &&
           std::ranges::none_of(unsplit.back().cells, [](const std::string& cell) { return date_in(cell).any(); });
}

/// The separator that splits the most records. A tie goes against the comma, which may be a decimal mark.
NEURITE_COLD inline char find_separator(std::string_view all, line_rules rules) {
    char best = 0;
    std::pair<std::size_t, std::size_t> most{1, 0};
    for (const char separator : {',', '|', ';', '\t'}) {
        rules.separator = separator;
        std::map<std::size_t, std::size_t> widths;
        std::pair<std::size_t, std::size_t> split{0, 0}; // The records that are split, and the most split alike.
        const auto head = first_records(all, rules);
        for (const csv_record& record : head) {
            if (record.cells.size() > 1) {
                split = {split.first + 1, std::max<std::size_t>(split.second, ++widths[record.cells.size()])};
            }
        }
        if (split >= most && 2 * split.first >= head.size()) {
            best = separator;
            most = split;
        }
    }
    rules.separator = best == 0 ? ',' : best;
    // A tab may end a run of spaces. Where it parts named columns, the spaces are inside their cells.
    const auto head = first_records(all, rules);
    const auto is_name = [](const std::string& cell) {
        return cell.find_first_of("0123456789") != 0 && cell.find("  ") == std::string::npos;
    };
    const bool named =
        best == '\t' && head.front().cells.size() > 1 && std::ranges::all_of(head.front().cells, is_name);
    return (best == 0 || best == '\t') && !named && is_aligned(all, rules) ? ' ' : rules.separator;
}

/// The first record that holds the name of every column whose type is stated.
NEURITE_COLD inline std::optional<std::size_t> record_with_names(std::span<const csv_record> head,
                                                                 const csv_options& options) {
    for (std::size_t k = 0; k < head.size() && !options.types.empty(); ++k) {
        std::set<std::string> cells;
        for (const std::string& cell : head[k].cells) {
            cells.insert(folded(cell));
        }
        if (std::ranges::all_of(options.types,
                                [&](const auto& typed) { return cells.contains(folded(typed.first)); })) {
            return k;
        }
    }
    return std::nullopt;
}

/// Whether a file with no header has the columns of a model's training file, with or without the targets.
inline bool fits_training(std::size_t width, const csv_format& trained) {
    return width == trained.width || width + trained.targets.size() == trained.width;
}

/// The numbers that the columns of such a file had in training.
NEURITE_COLD inline std::vector<std::string> names_as_trained(const csv_record& first, std::size_t extent,
                                                              const csv_format& trained) {
    const std::size_t width = fits_training(first.cells.size(), trained) ? first.cells.size() : extent;
    require(fits_training(width, trained), "line ", first.line, " has ", counted(width, "cell"),
            " and no header, but the training file had ", trained.width, ", or ",
            trained.width - trained.targets.size(), " without the target");
    std::vector<std::string> names;
    for (std::size_t k = 0; names.size() < width; ++k) {
        if (width == trained.width || std::ranges::count(trained.targets, k) == 0) {
            names.push_back(text(k + 1));
        }
    }
    return names;
}

NEURITE_COLD inline line_rules find_line_rules(std::string_view all, const csv_options& options) {
    line_rules rules{',', options.header_line.value_or(1), options.skip_lines, options.comment};
    std::optional<char> separator = options.separator;
    constexpr std::string_view excel_hint = "sep=";
    if (const auto first = csv_cells::first_line_of(all);
        first.starts_with(excel_hint) && first.size() == excel_hint.size() + 1 && first.back() != '"') {
        separator = separator.value_or(first.back());
        rules.skipped.push_back(1);
    }
    std::sort(rules.skipped.begin(), rules.skipped.end());
    if (!separator && options.trained && !options.trained->separator.empty()) {
        rules.separator = options.trained->separator.front();
        const auto head = first_records(all, rules);
        const bool named = options.trained->header && record_with_names(head, options);
        const bool split_alike = !options.trained->header && fits_training(usual_width(head).first, *options.trained) &&
                                 !head.empty() && std::ranges::any_of(head.back().cells, is_value);
        separator = named || split_alike ? std::optional{rules.separator} : std::nullopt;
    }
    rules.separator = separator ? *separator : find_separator(all, rules);
    rules.usual_cells = usual_width(first_records(all, rules)).first;
    return rules;
}

/// Lines that were skipped in training are skipped again, unless they hold values.
inline void skip_as_trained(line_rules& rules, std::span<const csv_record> below_header, const csv_format& trained) {
    for (const csv_record& record : below_header) {
        if (std::ranges::count(trained.skip_lines, record.line) == 0 || std::ranges::any_of(record.cells, is_value)) {
            break;
        }
        rules.skipped.insert(std::ranges::upper_bound(rules.skipped, record.line), record.line);
    }
}

[[noreturn]] inline void refuse_doubtful_header(const csv_record& first) {
    const auto word =
        std::ranges::find_if(first.cells, [](const auto& cell) { return !is_value(cell) && !is_missing_number(cell); });
    require(word != first.cells.end(), "line ", first.line, " may be a row, or a header of numbers: state which");
    fail("line ", first.line, ", column ", word - first.cells.begin() + 1, ": ", cited(*word),
         " is text, but other cells of this line are numbers: correct it, or state that the line is a header");
}

NEURITE_COLD inline csv_layout find_layout(std::string_view all, const csv_options& options) {
    csv_layout layout{find_line_rules(all, options)};
    const auto records = first_records(all, layout.lines);
    if (records.empty()) {
        for (csv_records reader{all, layout.lines}; reader.next();) { // It reports a fault, if that was the cause.
        }
        fail(options.header_line ? text("the file is empty from line ", *options.header_line) : "the file is empty");
    }
    const csv_format* const trained = options.trained && options.trained->width > 0 ? &*options.trained : nullptr;
    std::optional<bool> header = options.header_line ? options.header.value_or(true) : options.header;
    std::optional<std::size_t> title = options.header_line ? std::optional<std::size_t>{0} : std::nullopt;
    if (trained != nullptr && !title && header.value_or(trained->header)) {
        title = record_with_names(records, options);
        header = title ? true : header;
    } else if (trained != nullptr && !header) {
        header = false;
    }
    const auto head = std::span{records}.subspan(title ? *title : title_records(records, header.has_value()));
    const csv_record& first = head.front();
    const bool row_names = header != false && has_row_names(head);
    const auto is_header = row_names ? true : (header ? header : looks_like_header(head));
    if (!is_header) {
        refuse_doubtful_header(first);
    }
    std::size_t extent = 0;
    for (const csv_record& record : head) {
        extent = std::max<std::size_t>(extent, record.extent());
    }
    layout.lines.first_line = first.line;
    if (*is_header) {
        layout.names = first.cells;
    } else if (header != false) {
        layout.names = names_in_comment(first, layout.lines.separator);
    }
    layout.header = !layout.names.empty();
    layout.header_record = *is_header;
    layout.names.resize(std::min<std::size_t>(extent, first.cells.size()));
    if (row_names) {
        layout.names.insert(layout.names.begin(), "rownames");
        layout.notes.emplace_back("The header is one name short, so the first cell of each row is taken as its name");
    }
    if (trained != nullptr && *is_header) {
        skip_as_trained(layout.lines, head.subspan(1), *trained);
    } else if (trained != nullptr && !trained->header) {
        layout.names = names_as_trained(first, extent, *trained);
    }
    if (!layout.header) {
        layout.notes.emplace_back("The file has no header, so its columns are named by their numbers from 1");
    } else if (head.size() < records.size() || is_value(first.cells.back())) {
        layout.notes.push_back(text("Line ", first.line, " is taken as the header"));
    }
    return layout;
}

} // namespace neurite::detail::tables
