#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/file.hpp>
#include <neurite/graph/graph.hpp>
#include <neurite/network/network.hpp>

#include <concepts>
#include <filesystem>
#include <string>
#include <string_view>

namespace neurite {

/// Reads a network of dense layers from an ONNX file. Scaling and batch normalisation are folded into the layers where
/// that loses no digits, and a softmax at the end becomes a head of classes. `static_type` gives the type that the
/// result converts to.
/// @throws error that names the operator and its node if one is not supported, and if the file is damaged, passes a
/// limit, or has external data outside its own folder.
[[nodiscard]] NEURITE_API graph load_onnx(const std::filesystem::path& path);

/// The same for the bytes of a file, which may have no external data.
/// @throws error as `load_onnx` does.
[[nodiscard]] NEURITE_API graph from_onnx(std::string_view bytes);

/// The bytes that `export_onnx` writes.
/// @throws error as `export_onnx` does.
[[nodiscard]] NEURITE_API std::string to_onnx(const graph& function);

/// A network, a model or a graph.
template <class F>
concept onnx_exportable = any_network<F> || std::same_as<F, graph> || requires(const F& model) {
    { model.as_graph() } -> std::convertible_to<graph>;
};

/// The same for a network or a model.
template <onnx_exportable F>
[[nodiscard]] std::string to_onnx(const F& function) {
    if constexpr (any_network<F>) {
        return to_onnx(graph{function});
    } else {
        return to_onnx(function.as_graph());
    }
}

/// Writes an ONNX file whose one input is rows of raw samples, and whose output is what `predict` gives. They are
/// doubles for a model, and of its own scalar for a network. A row that a model would refuse gives NaNs.
/// @throws error if a layer or an activation is your own, a weight is not finite, or the file cannot be written. The
/// old file then stays as it was.
template <onnx_exportable F>
void export_onnx(const F& function, const std::filesystem::path& path) {
    detail::replace_file(path, detail::about_file(path, [&] { return to_onnx(function); }));
}

} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/io/onnx/onnx-inl.hpp>
#endif
