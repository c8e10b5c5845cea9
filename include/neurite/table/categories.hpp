#pragma once

#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/table/table.hpp>
#include <neurite/table/text.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

namespace neurite::detail {

struct category {
    std::string label;
    std::size_t count = 0;
};

/// A column's values, whatever their letter case, each in its commonest spelling. Text is in alphabetical order, and
/// numbers are in order of size.
inline std::vector<category> categories_of(const column& from) {
    struct tally {
        std::size_t count = 0;
        double number = 0;
    };
    std::unordered_map<std::string, tally> spellings;
    for (std::size_t row = 0; row < from.size(); ++row) {
        if (!from.missing(row)) {
            tally& seen = spellings[from.label(row)];
            seen = {seen.count + 1, from.type == column_type::text ? 0 : from.numbers[row]};
        }
    }
    std::vector<std::tuple<double, std::string, std::size_t, std::string>> sorted;
    sorted.reserve(spellings.size());
    for (const auto& [label, seen] : spellings) {
        sorted.emplace_back(seen.number, folded(label), from.size() - seen.count, label);
    }
    std::ranges::sort(sorted);
    std::vector<category> all;
    for (const auto& [number, key, others, label] : sorted) {
        if (all.empty() || folded(all.back().label) != key) {
            all.push_back({label});
        }
        all.back().count += from.size() - others;
    }
    return all;
}

/// Finds the place of a label in a list, whatever its letter case.
class label_index {
public:
    explicit label_index(const std::vector<std::string>& labels) : m_size{labels.size()} {
        for (std::size_t k = 0; k < labels.size(); ++k) {
            m_places.emplace(folded(labels[k]), k);
        }
    }

    /// The size of the list, if it is not there.
    std::size_t operator()(const std::string& label) const {
        const auto found = m_places.find(folded(label));
        return found == m_places.end() ? m_size : found->second;
    }

private:
    std::size_t m_size;
    std::unordered_map<std::string, std::size_t> m_places;
};

} // namespace neurite::detail
