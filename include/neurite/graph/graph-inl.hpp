#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/error.hpp>
#include <neurite/graph/graph.hpp>
#include <neurite/graph/interpreter.hpp>
#include <neurite/graph/layout.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace neurite {
namespace detail::graphs {

NEURITE_TAGGED_API shared_engine interpret_in_float(shared_definition function) {
    return std::make_shared<interpreter<float>>(std::move(function));
}

NEURITE_TAGGED_API shared_engine interpret_in_double(shared_definition function) {
    return std::make_shared<interpreter<double>>(std::move(function));
}

NEURITE_API shared_definition checked(graph_definition function) {
    function.check();
    return std::make_shared<const graph_definition>(std::move(function));
}

NEURITE_TAGGED_API graph float_graph(graph_definition function) {
    const shared_definition shared = checked(std::move(function));
    return {shared, interpret_in_float(shared)};
}

} // namespace detail::graphs

NEURITE_TAGGED_API graph::graph(graph_definition function)
    : graph{detail::graphs::checked(std::move(function)), nullptr} {
    m_engine = m_function->scalar == scalar_type::float32 ? detail::graphs::interpret_in_float(m_function)
                                                          : detail::graphs::interpret_in_double(m_function);
}

NEURITE_API graph::graph(detail::graphs::shared_definition function, detail::graphs::shared_engine engine)
    : m_function{std::move(function)}, m_engine{std::move(engine)},
      m_coder{std::make_shared<const detail::graphs::sample_coder>(*m_function)},
      m_inputs{m_function->columns.empty() ? m_function->inputs : m_function->columns.size()},
      m_outputs{m_function->widths().back()} {}

NEURITE_TAGGED_API matrix<double> graph::run_rows(const detail::rows_view<double>& x) const {
    x.require_columns(inputs(), "the inputs");
    auto y = detail::make_matrix<double>(x.count, outputs());
    if (m_function->columns.empty()) {
        m_engine->run_rows(x, y.data());
    } else {
        m_engine->run_rows(detail::rows_of(detail::graphs::encode_rows<double>(m_function->columns, x)), y.data());
    }
    if (m_function->head) {
        for (std::size_t row = 0; row < x.count; ++row) {
            m_function->head->decode(y.data() + (row * outputs()));
        }
    }
    return y;
}

NEURITE_TAGGED_API matrix<double> graph::differentiate(const double* x) const {
    const auto& [scalar, columns, width, operations, head] = *m_function;
    auto slopes = detail::make_matrix<double>(outputs(), inputs());
    std::vector<double> encoded{x, x + inputs()};
    encoded.resize(width);
    if (!detail::graphs::encode_row(columns, x, encoded.data())) {
        std::fill_n(slopes.data(), slopes.size(), detail::not_a_number());
        return slopes;
    }
    std::vector<double> inner(outputs() * width);
    m_engine->differentiate(encoded.data(), inner.data());
    std::vector<double> y(outputs());
    m_engine->run_sample(*m_coder, x, y.data());
    std::vector<double> change(outputs());
    for (std::size_t k = 0, at = 0; k < inputs(); ++k) {
        for (std::size_t j = 0; j < outputs(); ++j) {
            const double* const by_input = &inner[(j * width) + at];
            change[j] = columns.empty() ? *by_input : columns[k].chain(x[k], by_input);
        }
        if (head) {
            head->chain(y.data(), change.data());
        }
        for (std::size_t j = 0; j < outputs(); ++j) {
            slopes.data()[(j * inputs()) + k] = change[j];
        }
        at += columns.empty() ? 1 : columns[k].width();
    }
    return slopes;
}

NEURITE_API void graph::require_bare() const {
    if (!m_function->columns.empty() || m_function->head) {
        detail::fail(
            "this graph encodes its inputs or decodes its outputs, which a bare network cannot, so convert it to ",
            static_type(*this), ", whose net() is the network");
    }
}

NEURITE_API std::string static_type(const graph& function) {
    const graph_definition& definition = function.definition();
    const auto layers = detail::graphs::layout_of(detail::graphs::network_form(definition));
    detail::require(layers.has_value(), detail::graphs::not_one_network);
    const std::string network = detail::graphs::type_name(*layers);
    return definition.columns.empty() && !definition.head ? network : "nn::model<" + network + ">";
}

} // namespace neurite
