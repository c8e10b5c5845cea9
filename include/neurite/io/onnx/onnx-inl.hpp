#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/file.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/graph.hpp>
#include <neurite/io/onnx/document.hpp>
#include <neurite/io/onnx/export.hpp>
#include <neurite/io/onnx/import.hpp>
#include <neurite/io/onnx/onnx.hpp>
#include <neurite/io/onnx/stored_tensor.hpp>

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace neurite {
namespace detail::onnx {

inline constexpr std::size_t max_bytes = std::size_t{256} << 20U;

inline void require_within_limit(std::string_view bytes) {
    require(bytes.size() <= max_bytes, "the file is larger than the limit of ", max_bytes >> 20U, " MiB");
}

inline graph opened(std::string_view bytes, const tensor_reader& reader) {
    require_within_limit(bytes);
    const document file{bytes};
    if (std::optional<graph_definition> ours = restored(file, reader)) {
        return graph{std::move(*ours)};
    }
    try {
        return graph{imported(file, reader)};
    } catch (const error& failure) {
        const bool was_ours = !value_of(file.metadata, outline_key).empty();
        fail(failure.what(), was_ours ? " (neurite exported this file, but it has been changed since)" : "");
    }
}

} // namespace detail::onnx

NEURITE_API graph from_onnx(std::string_view bytes) {
    return detail::onnx::opened(bytes, detail::onnx::tensor_reader{std::nullopt});
}

NEURITE_API graph load_onnx(const std::filesystem::path& path) {
    return detail::about_file(path, [&] {
        const std::string bytes = detail::read_file(path, detail::onnx::max_bytes);
        std::optional<detail::onnx::data_folders> folder;
        if (std::filesystem::is_regular_file(path)) {
            folder = {std::filesystem::canonical(std::filesystem::absolute(path).parent_path()),
                      std::filesystem::canonical(path).parent_path()};
        }
        return detail::onnx::opened(bytes, detail::onnx::tensor_reader{folder});
    });
}

NEURITE_API std::string to_onnx(const graph& function) {
    std::string bytes = detail::onnx::exported(function.definition());
    detail::onnx::require_within_limit(bytes);
    const detail::onnx::document file{bytes}; // Whatever is exported must load again.
    static_cast<void>(detail::onnx::outlined(detail::onnx::value_of(file.metadata, detail::onnx::outline_key), file,
                                             detail::onnx::tensor_reader{std::nullopt}));
    return bytes;
}

} // namespace neurite
