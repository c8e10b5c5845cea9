#pragma once

#include <neurite/graph/encoding.hpp>
#include <neurite/table/format.hpp>

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace neurite {

/// How to read a file. Whatever is not stated is found from it.
struct csv_options {
    std::optional<bool> header{};
    /// A space stands for any run of spaces and tabs.
    std::optional<char> separator{};
    /// '.' or ','.
    std::optional<char> decimal_mark{};
    /// The types of columns, by name.
    std::map<std::string, column_type> types{};
    /// The type of all the other columns.
    std::optional<column_type> other_types{};
    date_order dates = date_order::unknown;
    /// More words or numbers that stand for a missing value, as the file spells them.
    std::vector<std::string> missing{};
    /// Keeps NA, NULL and the like as categories in a column of text.
    bool keep_na = false;
    /// The line of the header, counting from 1. All above it is passed over, and so are the `skip_lines`.
    std::optional<std::size_t> header_line{};
    std::vector<std::size_t> skip_lines{};
    /// Every line that begins with this is passed over.
    std::optional<char> comment{};
    /// For a file to predict, the format of the model's training file, which `model.reading()` fills in. It settles
    /// what this file leaves in doubt. Rows of empty cells are then kept, and a cell that cannot be read spoils only
    /// its row.
    std::optional<csv_format> trained{};

    static constexpr std::size_t max_file_bytes = (std::size_t{1} << 31U) - 1;
};

} // namespace neurite
