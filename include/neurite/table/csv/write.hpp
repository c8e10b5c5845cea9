#pragma once

#include <neurite/base/api.hpp>
#include <neurite/table/table.hpp>

#include <string>
#include <string_view>

namespace neurite {

/// A table as CSV text with a header, and `missing` for each missing value. Text that a spreadsheet would run as a
/// formula gets an apostrophe before it.
NEURITE_API std::string to_csv(const table& data, std::string_view missing = "NA");

} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/table/csv/write-inl.hpp>
#endif
