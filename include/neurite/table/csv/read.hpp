#pragma once

#include <neurite/base/api.hpp>
#include <neurite/table/csv/cells.hpp>
#include <neurite/table/csv/options.hpp>
#include <neurite/table/table.hpp>

#include <filesystem>
#include <string_view>

namespace neurite {

/// A table from CSV text in UTF-8.
/// @throws error with the line, the column and the cause, if the text is malformed, reads two ways, or passes a limit.
NEURITE_API table parse_csv(std::string_view text, const csv_options& options = {});

/// A table from a CSV file in UTF-8, or from a pipe.
/// @throws error as `parse_csv` does, or if the file cannot be read. The message begins with the path.
NEURITE_API table read_csv(const std::filesystem::path& path, const csv_options& options = {});

} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/table/csv/read-inl.hpp>
#endif
