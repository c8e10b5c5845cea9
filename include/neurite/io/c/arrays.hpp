#pragma once

// Where exported code keeps its values. A stack is small on a microcontroller, so an array is used again once nothing
// more reads it.

#include <neurite/base/error.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail::c {

/// Step k makes value k + 1, as in a graph.
struct c_step {
    std::vector<std::size_t> from;
    std::size_t width = 0;
    /// Whether it may write over what it reads.
    bool in_place = false;
};

/// The first value is in the array `input` and the last in `output`. The rest share some local arrays.
class c_arrays {
public:
    explicit c_arrays(const std::vector<c_step>& steps) : m_names{"input"} {
        std::vector<std::size_t> last_read(steps.size() + 1);
        for (std::size_t k = 0; k < steps.size(); ++k) {
            for (const std::size_t source : steps[k].from) {
                last_read[source] = k;
            }
        }
        std::vector<std::size_t> busy_until; // For each array, the last step that reads what it holds.
        for (std::size_t k = 0; k + 1 < steps.size(); ++k) {
            std::size_t array = 0;
            while (array < busy_until.size() && busy_until[array] >= k + (steps[k].in_place ? 1 : 0)) {
                ++array;
            }
            busy_until.resize(std::max<std::size_t>(busy_until.size(), array + 1));
            m_sizes.resize(busy_until.size());
            busy_until[array] = last_read[k + 1];
            m_sizes[array] = std::max<std::size_t>(m_sizes[array], steps[k].width);
            m_names.push_back(text("h", array));
        }
        m_names.emplace_back("output");
    }

    [[nodiscard]] const std::string& operator[](std::size_t value) const { return m_names[value]; }

    /// The arrays of some values, with commas between them and `lead` before each.
    [[nodiscard]] std::string listed(const std::vector<std::size_t>& values, std::string_view lead = "") const {
        std::string out;
        for (const std::size_t value : values) {
            out += text(out.empty() ? "" : ", ", lead, m_names[value]);
        }
        return out;
    }

    /// The local arrays, with `lead` before each name.
    [[nodiscard]] std::string declarations(std::string_view type, std::string_view lead = "") const {
        std::string out;
        for (std::size_t array = 0; array < m_sizes.size(); ++array) {
            out += text("    ", type, " ", lead, "h", array, "[", m_sizes[array], "];\n");
        }
        return out;
    }

private:
    std::vector<std::string> m_names;
    std::vector<std::size_t> m_sizes;
};

/// Weights that are laid out with the units running fastest, as a row for each unit.
template <class Number>
std::vector<Number> by_units(const std::vector<Number>& weights, std::size_t units) {
    std::vector<Number> rows;
    for (std::size_t j = 0; j < units; ++j) {
        for (std::size_t k = j; k < weights.size(); k += units) {
            rows.push_back(weights[k]);
        }
    }
    return rows;
}

} // namespace neurite::detail::c
