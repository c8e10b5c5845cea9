#pragma once

#include <neurite/base/api.hpp>
#include <neurite/graph/encoding.hpp>

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <vector>

namespace neurite {
namespace detail::graphs {

NEURITE_API void refuse_row(const encoding& columns, const double* raw, std::size_t row) {
    std::size_t k = 0;
    while (columns[k].accepts(raw[k])) {
        ++k;
    }
    fail("row ", row, " (counting from 0), column ", cited(columns[k].name), ": ",
         columns[k].is_missing(raw[k]) ? "the value is missing, and none was in training"
                                       : text(raw[k], " is not a value that it can take"));
}

} // namespace detail::graphs

NEURITE_API std::string input_column::input_name(std::size_t k) const {
    if (indicator && k + 1 == width()) {
        return name + " is missing";
    }
    if (categorical()) {
        return name + "=" + (k < categories.size() ? categories[k] : "(other)");
    }
    return k == 0 ? name : name + (k % 2 == 1 ? " sin " : " cos ") + detail::digits(cycles[(k - 1) / 2]);
}

NEURITE_API double input_column::chain(double x, const double* by_input) const {
    if (is_missing(x)) {
        return 0;
    }
    double slope = 0;
    for_each_encoder([&](const auto& each) {
        slope += each.slope(x, by_input);
        by_input += each.width();
    });
    return slope;
}

NEURITE_API void input_column::check() const {
    using detail::require;
    const std::string column = "column " + detail::cited(name);
    require(!categorical() || shares.size() == codes(), column, " needs a share for each category");
    require(low <= high && bend >= 0 && !is_missing(typical) && accepts(typical), column, " has impossible ranges");
    require(std::all_of(cycles.begin(), cycles.end(), [](double period) { return period > 0; }), column,
            " has a cycle that is not positive");
    require(direction == column_direction::any || cycles.empty(), column, " has both a direction and cycles");
    require(optional || !indicator, column, " has a gap indicator, but may not be missing");
    require(std::set(categories.begin(), categories.end()).size() == categories.size(), column,
            " has a category twice");
}

} // namespace neurite
