#pragma once

// What builds a json_tree from the events of nlohmann's parser. Only json-inl.hpp includes this.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/io/json/tree.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail::json {

/// It stops the parser at the first limit that is passed, so that no file can ask for much memory or time.
class json_tree_builder {
    using type = json_tree::type;

public:
    explicit json_tree_builder(json_tree& tree) : m_tree{tree} {}

    bool null() { return add_value(type::null, 0); }
    bool boolean(bool truth) { return add_value(type::boolean, truth ? 1 : 0); }
    bool number_unsigned(std::uint64_t count) { return add_value(type::count, count); }
    bool number_integer(std::int64_t whole) { return add_value(type::negative, std::bit_cast<std::uint64_t>(whole)); }
    bool number_float(double x, const std::string& /*spelt*/) {
        return add_value(type::real, std::bit_cast<std::uint64_t>(x));
    }
    bool string(std::string& words) { return add_value(type::string, keep(words)); }
    /// JSON has none.
    static bool binary(std::vector<std::uint8_t>& /*bytes*/) { return false; }

    bool start_array(std::size_t /*size*/) { return open(type::list); }
    bool start_object(std::size_t /*size*/) { return open(type::object); }
    bool end_array() { return close(); }
    bool end_object() { return close(); }

    bool key(std::string& name) {
        std::vector<std::size_t>& names = m_open.back().names;
        require(names.size() < file_format::max_members, "an object has more members than the limit of ",
                file_format::max_members);
        if (std::any_of(names.begin(), names.end(), [&](std::size_t k) { return m_tree.strings[k] == name; })) {
            fail("the file is damaged: an object has the member ", cited(name), " twice");
        }
        names.push_back(keep(name));
        add_node(type::string, names.back());
        return true;
    }

    static bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const std::exception& failure) {
        constexpr std::size_t longest_reason = 200;
        fail("the file is damaged, cut short or not JSON: ", shortened(failure.what(), longest_reason));
    }

private:
    struct container {
        std::size_t node;
        std::vector<std::size_t> names{};
    };

    std::size_t keep(std::string& words) {
        m_tree.strings.push_back(std::move(words));
        return m_tree.strings.size() - 1;
    }

    void add_node(type is, std::uint64_t bits) {
        m_tree.nodes.push_back({is, static_cast<std::uint32_t>(m_tree.nodes.size() + 1), bits});
    }

    bool add_value(type is, std::uint64_t bits) {
        require_room_for_values(m_values++); // The outermost is not counted.
        add_node(is, bits);
        return true;
    }

    bool open(type is) {
        require(m_open.size() < file_format::max_depth, "the file nests deeper than the limit of ",
                file_format::max_depth);
        m_open.push_back({m_tree.nodes.size()});
        return add_value(is, 0);
    }

    bool close() {
        m_tree.nodes[m_open.back().node].end = static_cast<std::uint32_t>(m_tree.nodes.size());
        m_open.pop_back();
        return true;
    }

    json_tree& m_tree;
    std::vector<container> m_open;
    std::size_t m_values = 0;
};

} // namespace neurite::detail::json
