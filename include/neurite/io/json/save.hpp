#pragma once

// Model files. docs/file-format.md describes them.

#include <neurite/base/error.hpp>
#include <neurite/base/fields.hpp>
#include <neurite/base/file.hpp>
#include <neurite/base/text.hpp>
#include <neurite/io/json/json.hpp>
#include <neurite/network/network.hpp>

#include <concepts>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace neurite {

/// A network, a model, a scaling, or one of the classical networks.
template <class S>
concept storable = savable<S> || any_network<S>;

struct file_format {
    static constexpr std::size_t version = 1;

    static constexpr std::size_t max_bytes = std::size_t{256} << 20U;
    static constexpr std::size_t max_values = 10'000'000;
    static constexpr std::size_t max_depth = 32;
    static constexpr std::size_t max_members = 100;
};

namespace detail {

/// Counts the punctuation outside strings, so that the parser is never given more than it can soon hold.
inline void require_within_limits(std::string_view all) {
    require(all.size() <= file_format::max_bytes, "the file is larger than the limit of 256 MiB");
    std::vector<std::size_t> members{0};
    std::size_t values = 0;
    bool quoted = false;
    for (std::size_t k = 0; k < all.size(); ++k) {
        const char c = all[k];
        if (c == '"' || quoted) {
            quoted = quoted != (c == '"');
            k += c == '\\' ? 1 : 0;
        } else if (c == '[' || c == '{') {
            members.push_back(0);
            require(members.size() <= file_format::max_depth + 1, "the file nests deeper than the limit of ",
                    file_format::max_depth);
        } else if (c == ':') {
            require(++members.back() <= file_format::max_members, "an object has more members than the limit of ",
                    file_format::max_members);
        } else if (c == ',' || c == ']' || c == '}') {
            members.resize(members.size() - (c != ',' && members.size() > 1 ? 1 : 0));
            require(++values <= file_format::max_values, "the file has more values than the limit of ",
                    file_format::max_values);
        }
    }
}

template <storable S>
constexpr const char* kind_of() {
    if constexpr (any_network<S>) {
        return "network";
    } else {
        return S::kind;
    }
}

/// A file's tree, if it is neurite's, of a known version and of this kind.
inline json opened(std::string_view all, std::string_view kind) {
    require_within_limits(all);
    json tree;
    try {
        tree = json::parse(all);
    } catch (const json::exception& failure) {
        fail("the file is damaged, cut short or not JSON: ", shortened(failure.what(), 200));
    }
    require(tree.contains("format") && tree["format"] == "neurite", "this is JSON, but not a file that neurite saved");
    std::size_t version = 0;
    json_place{tree}.read_field("version", version);
    require(version <= file_format::version, "the file has format version ", version,
            ", which is newer than this neurite's ", file_format::version, ": upgrade neurite");
    require(version > 0, "the file is damaged: there is no format version 0");
    std::string found;
    json_place{tree}.read_field("kind", found);
    require(found == kind, "expected a ", kind, ", but the file holds a ", cited(found));
    return tree;
}

} // namespace detail

/// What `save` writes.
template <storable S>
std::string to_json(const S& value) {
    detail::json tree{{"format", "neurite"}, {"version", file_format::version}, {"kind", detail::kind_of<S>()}};
    tree[detail::kind_of<S>()] = detail::to_json(value);
    try {
        std::string all = tree.dump(1) + '\n';
        detail::require_within_limits(all); // Whatever is saved must open again.
        return all;
    } catch (const detail::json::exception&) {
        detail::fail("a name or a label is not UTF-8, so it cannot be saved");
    }
}

template <storable S>
S from_json(std::string_view text) {
    const detail::json tree = detail::opened(text, detail::kind_of<S>());
    S value = [] {
        if constexpr (std::is_aggregate_v<S> || !std::constructible_from<S, unloaded>) {
            return S{};
        } else {
            return S{unloaded{}};
        }
    }();
    detail::json_place{tree}.read_field(detail::kind_of<S>(), value);
    return value;
}

/// Writes every bit of a value. The old file stays whole until the new one is.
template <storable S>
void save(const S& value, const std::filesystem::path& path) {
    detail::replace_file(path, detail::about_file(path, [&] { return neurite::to_json(value); }));
}

/// Widths that are dynamic in S come from the file, and all else must match it.
template <storable S>
S load(const std::filesystem::path& path) {
    return detail::about_file(path, [&] { return from_json<S>(detail::read_file(path, file_format::max_bytes)); });
}

} // namespace neurite
