#pragma once

// Lists of rows or columns, by their places.

#include <neurite/base/random.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

namespace neurite::detail::tables {

using row_list = std::vector<std::size_t>;

/// At most so many of some rows, in random order.
inline row_list sample_of(row_list rows, std::size_t most, generator& random) {
    random.shuffle(rows);
    rows.resize(std::min<std::size_t>(rows.size(), most));
    return rows;
}

/// The places from 0 up to a count, in a stable order. It is no template, since each sort is slow to compile.
inline row_list sorted_places(std::size_t count, const std::function<bool(std::size_t, std::size_t)>& before) {
    row_list order = indices(count);
    std::sort(order.begin(), order.end(),
              [&](std::size_t a, std::size_t b) { return a < b ? !before(b, a) : before(a, b); });
    return order;
}

/// Sorts some items by a key, and keeps the order of equal ones.
template <std::movable Item, std::invocable<const Item&> Key>
void sort_by(std::vector<Item>& items, Key key) {
    std::vector<Item> sorted(items.size());
    std::size_t next = 0;
    for (const std::size_t k :
         sorted_places(items.size(), [&](std::size_t a, std::size_t b) { return key(items[a]) < key(items[b]); })) {
        sorted[next++] = std::move(items[k]);
    }
    items = std::move(sorted);
}

} // namespace neurite::detail::tables
