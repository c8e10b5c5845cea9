#pragma once

// What was decided in reading a file. A model keeps it, and reads the files to predict in the same way.

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace neurite {

/// How to read a date such as 01/02/03. `time_of_day` is for a column of times with no date.
enum class date_order : unsigned char { unknown, day_first, month_first, year_first, time_of_day };

/// The names of the values, in order, for files and messages.
constexpr std::array<std::string_view, 5> names_of(date_order /*any*/) {
    return {"unknown", "day first", "month first", "year first", "time of day"};
}

/// How a column was written, where its cells were not plain numbers or dates that leave no doubt.
struct column_format {
    std::string name;
    /// What stood beside each number, such as "kg" or "$".
    std::string unit{};
    date_order dates = date_order::unknown;

    /// @private
    static constexpr bool open_fields = true;
    /// @private
    static void fields(auto& self, auto visit) {
        visit("name", self.name);
        visit("unit", self.unit);
        visit("dates", self.dates);
    }
};

/// How a file was laid out, whether that was stated or found.
struct csv_format {
    /// The columns in the file, or 0 for a table that came from none.
    std::size_t width = 0;
    bool header = true;
    /// Each is one character, or empty where the file showed none. A space stands for any run of spaces and tabs.
    std::string separator{};
    std::string decimal_mark{};
    /// These four are as `csv_options` stated them.
    std::string comment{};
    std::vector<std::size_t> skip_lines{};
    std::vector<std::string> missing{};
    bool keep_na = false;
    std::vector<column_format> columns{};
    /// The places of a model's targets, counted from 0. A file to predict may lack those columns.
    std::vector<std::size_t> targets{};

    /// @private
    static constexpr bool open_fields = true;
    /// @private
    static void fields(auto& self, auto visit) {
        visit("width", self.width);
        visit("header", self.header);
        visit("separator", self.separator);
        visit("decimal_mark", self.decimal_mark);
        visit("comment", self.comment);
        visit("skip_lines", self.skip_lines);
        visit("missing", self.missing);
        visit("keep_na", self.keep_na);
        visit("columns", self.columns);
        visit("targets", self.targets);
    }
};

} // namespace neurite
