#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/file.hpp>
#include <neurite/base/text.hpp>
#include <neurite/fit/model.hpp>
#include <neurite/io/c/model.hpp>
#include <neurite/io/c/network.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <filesystem>
#include <string>

namespace neurite {

struct export_options {
    /// What every name in the file begins with. If it is empty, it is made from the file's name.
    std::string name{};
    bool jacobian = false;
};

namespace detail {

inline std::string c_prefix(const std::filesystem::path& path, const export_options& options) {
    std::string name = options.name.empty() ? path.stem().string() : options.name;
    std::ranges::replace_if(name, [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
    name.insert(0, !name.empty() && is_letter(name[0]) ? "" : "model_");
    require(options.name.empty() || name == options.name, cited(options.name),
            " is not a name in C: begin with a letter, and use only letters, digits and _");
    return name;
}

template <any_network Net>
void write_header(const std::filesystem::path& path, const Net& net, std::size_t inputs, const export_options& options,
                  const std::string& tables, const std::string& functions) {
    using T = typename Net::value_type;
    const std::string name = c_prefix(path, options);
    const std::string code = replaced(replaced(c_network(net, options.jacobian) + functions, "REAL", scalar_name<T>()),
                                      "$", std::same_as<T, float> ? "f" : "");
    replace_file(path, text("/* A network of ", widths_text(net.widths().values),
                            ", exported by neurite. It is C99 and C++, and uses no heap.\n   Call ", name,
                            "_predict(x, y), with ", inputs, " values in x and room for ", net.outputs(),
                            " in y. */\n\n#ifndef NEURITE_EXPORT_", name, "\n#define NEURITE_EXPORT_", name,
                            "\n\n#include <math.h>\n\nenum { ", name, "_inputs = ", inputs, ", ", name,
                            "_outputs = ", net.outputs(), ", ", name, "_encoded = ", net.inputs(), " };\n\n", tables,
                            replaced(code, "@", name), "#endif\n"));
}

} // namespace detail

/// Writes one file of C99 that is also C++, with the model's encoding, weights and ranges. It needs only <math.h>.
template <any_network Net>
void export_header(const model<Net>& fitted, const std::filesystem::path& path, const export_options& options = {}) {
    detail::write_header(
        path, fitted.net(), fitted.inputs(), options,
        detail::c_model_tables(fitted.columns(), fitted.target_columns(), detail::c_prefix(path, options)),
        detail::c_model_functions(fitted.target_columns(), options.jacobian));
}

/// The same for a bare network, whose functions take its own scalar.
template <any_network Net>
void export_header(const Net& net, const std::filesystem::path& path, const export_options& options = {}) {
    detail::write_header(path, net, net.inputs(), options, "", detail::c_bare_functions(options.jacobian));
}

} // namespace neurite
