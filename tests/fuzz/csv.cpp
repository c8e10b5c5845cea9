// Any bytes give an nn::error, or a table that can be written, whose numbers are finite or missing, and which loses no
// row when it is read as a file to predict.

#include <neurite/table/csv/numbers.hpp>
#include <neurite/table/csv/read.hpp>
#include <neurite/table/csv/write.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string_view>

namespace nn = neurite;

namespace {

std::optional<nn::table> parsed(std::string_view text, const nn::csv_options& options) {
    try {
        return nn::parse_csv(text, options);
    } catch (const nn::error&) {
        return std::nullopt;
    }
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    const std::string_view text{reinterpret_cast<const char*>(bytes), size};
    nn::csv_options options;
    if (size % 8 == 7) {
        options = {.header = bytes[0] % 2 == 0, .separator = ';', .decimal_mark = ','};
    }
    const auto table = parsed(text, options);
    if (!table) {
        return 0;
    }
    for (const nn::column& each : table->columns()) {
        for (const double x : each.numbers) {
            if (each.type == nn::column_type::number && !std::isnan(x) &&
                nn::detail::tables::plain_number(nn::detail::text(x)) != x) {
                std::abort();
            }
        }
    }
    options.trained = table->format();
    if (const auto again = parsed(text, options); again && again->rows() < table->rows()) {
        std::abort();
    }
    return nn::to_csv(*table).empty() ? -1 : 0;
}
