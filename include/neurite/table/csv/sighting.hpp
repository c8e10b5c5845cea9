#pragma once

// Tallies of a column's cells that take little room however long it is.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail::tables {

/// Cells of one kind, and the first of them.
struct sighting {
    std::size_t count = 0;
    std::size_t line = 0;
    std::string cell;

    void note(std::string_view seen, std::size_t at) {
        if (count++ == 0) {
            line = at;
            cell = seen;
        }
    }
    explicit operator bool() const { return count > 0; }

    [[noreturn]] void refuse(std::string_view column_title, std::string_view cause) const {
        fail("line ", line, ", column ", column_title, ": ", cited(cell), " ", cause);
    }
};

/// The first that has a cell, or else the last.
inline const sighting& first_of(std::initializer_list<const sighting*> kinds) {
    return **std::find_if(kinds.begin(), kinds.end() - 1, [](const sighting* kind) { return kind->count > 0; });
}

/// The distinct values, until there are too many to be a set of grades.
template <class Value>
struct few_distinct {
    static constexpr std::size_t most = 12;
    std::vector<Value> seen;

    [[nodiscard]] bool many() const { return seen.size() > most; }

    void note(const auto& value) {
        if (!many() && std::find(seen.begin(), seen.end(), value) == seen.end()) {
            seen.emplace_back(value);
        }
    }
};

} // namespace neurite::detail::tables
