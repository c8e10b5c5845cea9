// Any bytes give an nn::error, or a table that can be written and whose numbers are finite or missing.

#include <neurite/table/csv/numbers.hpp>
#include <neurite/table/csv/read.hpp>
#include <neurite/table/csv/write.hpp>

#include <cmath>
#include <cstdint>
#include <cstdlib>

namespace nn = neurite;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    nn::csv_options options;
    if (size % 8 == 7) {
        options = {.header = bytes[0] % 2 == 0, .separator = ';', .decimal_mark = ','};
    }
    nn::table table;
    try {
        table = nn::parse_csv({reinterpret_cast<const char*>(bytes), size}, options);
    } catch (const nn::error&) {
        return 0;
    }
    for (const nn::column& each : table.columns()) {
        for (const double x : each.numbers) {
            if (each.type == nn::column_type::number && !std::isnan(x) &&
                nn::detail::plain_number(nn::detail::text(x)) != x) {
                std::abort();
            }
        }
    }
    return nn::to_csv(table).empty() ? -1 : 0;
}
