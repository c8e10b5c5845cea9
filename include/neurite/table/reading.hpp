#pragma once

#include <neurite/graph/encoding.hpp>
#include <neurite/table/csv/options.hpp>
#include <neurite/table/format.hpp>

#include <string>
#include <vector>

namespace neurite {

/// What a model remembers of how its training file was read.
struct table_reading {
    csv_format format{};
    /// For each target, the numbers that stood for a missing one.
    std::vector<std::vector<double>> target_codes{};

    /// @private
    static constexpr bool open_fields = true;
    /// @private
    static void fields(auto& self, auto visit) {
        visit("format", self.format);
        visit("target_codes", self.target_codes);
    }
};

namespace detail::tables {

/// Options that read a file's inputs as they were read for training, and its other columns as mere text.
inline csv_options options_to_read(const graphs::encoding& columns, const table_reading& training,
                                   csv_options options) {
    for (const input_column& each : columns) {
        options.types.emplace(each.name, each.type);
    }
    options.other_types = column_type::text;
    const csv_format& format = training.format;
    options.missing.insert(options.missing.end(), format.missing.begin(), format.missing.end());
    options.keep_na = options.keep_na || format.keep_na;
    if (!options.comment && !format.comment.empty()) {
        options.comment = format.comment.front();
    }
    options.trained = format;
    return options;
}

} // namespace detail::tables
} // namespace neurite
