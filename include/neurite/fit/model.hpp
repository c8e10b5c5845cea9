#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/fields.hpp>
#include <neurite/fit/record.hpp>
#include <neurite/fit/summary.hpp>
#include <neurite/fit/targets.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/graph/conversion.hpp>
#include <neurite/network/description.hpp>
#include <neurite/network/network.hpp>
#include <neurite/table/csv/read.hpp>
#include <neurite/table/raw_rows.hpp>
#include <neurite/table/table.hpp>
#include <neurite/table/text.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace neurite {

/// One layer of tanh units, with all widths given at run time.
template <scalar T = float>
using shallow_network = network<T, input<dynamic>, dense<dynamic, act::tanh>, dense<dynamic>>;

/// A network with the encoding and scaling of its columns. Raw units go in and come out, as doubles; for classes, the
/// outputs are probabilities. Its const members may be called from any number of threads.
template <any_network Net = shallow_network<>>
class model {
    using T = typename Net::value_type;

    /// Room for a value for each of the network's inputs, which are at least as many as the columns.
    template <class Value>
    using room = std::conditional_t<Net::static_inputs == dynamic, std::vector<Value>,
                                    std::array<Value, Net::static_inputs == dynamic ? 1 : Net::static_inputs>>;

public:
    using network_type = Net;
    using output_type = std::conditional_t<Net::static_outputs == dynamic, xt::xtensor<double, 1>,
                                           detail::fixed_tensor<double, Net::static_outputs>>;

    model(Net net, detail::encoding inputs, detail::target_columns targets, fit_record record)
        : m_net{std::move(net)}, m_inputs{std::move(inputs)}, m_targets{std::move(targets)},
          m_record{std::move(record)} {
        check();
    }

    /// From a model of the same layers, whose widths are static or dynamic.
    template <any_network Other>
    explicit model(const model<Other>& other)
        : model{Net{other.net()}, other.columns(), other.target_columns(), other.record()} {}

    explicit model(unloaded tag) : m_net{tag} {}

    [[nodiscard]] const Net& net() const { return m_net; }
    [[nodiscard]] const std::vector<input_column>& columns() const { return m_inputs; }
    [[nodiscard]] const detail::target_columns& target_columns() const { return m_targets; }
    [[nodiscard]] const std::vector<std::string>& targets() const { return m_targets.names; }
    /// Empty unless it classifies.
    [[nodiscard]] const std::vector<std::string>& classes() const { return m_targets.classes; }
    [[nodiscard]] const fit_record& record() const { return m_record; }
    /// The values in a sample: one for each of `columns()`.
    [[nodiscard]] std::size_t inputs() const { return m_inputs.size(); }
    [[nodiscard]] std::size_t outputs() const { return m_net.outputs(); }

    /// What was done, how good it is, and the static type.
    [[nodiscard]] std::string summary() const {
        return detail::summarise(m_inputs, m_targets, m_record, static_type(m_net));
    }

    /// The number that stands for a category in a sample.
    [[nodiscard]] double code(std::string_view name, const std::string& category) const {
        table one;
        one.add_texts(std::string{name}, {category});
        const auto named = [&](const input_column& each) { return detail::folded(each.name) == detail::folded(name); };
        auto found = std::ranges::find(m_inputs, name, &input_column::name);
        found = found != m_inputs.end() ? found : std::ranges::find_if(m_inputs, named);
        detail::require(found != m_inputs.end() && found->categorical(), "no input of categories is named ",
                        detail::cited(name));
        return detail::raw_rows({*found}, one)(0, 0);
    }

    /// The outputs for one sample, or NaNs if it has a value that would make them a guess. With static widths it does
    /// not allocate.
    template <sample S>
    [[nodiscard]] output_type operator()(const S& x) const {
        auto raw = make_room<double>();
        auto encoded = make_room<T>();
        auto y = detail::make_tensor<output_type>(outputs());
        if (detail::encode_row(m_inputs, detail::read_sample(x, inputs(), raw.data(), "a sample"), encoded.data())) {
            std::copy_n(m_net(encoded).data(), outputs(), y.data());
            m_targets.decode(y.data());
        } else {
            std::fill_n(y.data(), outputs(), detail::not_a_number());
        }
        return y;
    }
    template <std::size_t N>
    [[nodiscard]] output_type operator()(const double (&x)[N]) const {
        return (*this)(std::span{x});
    }

    /// The derivative of each output (a row) by each value of a sample (a column). It is 0 by a category.
    template <sample S>
    [[nodiscard]] matrix<double> jacobian(const S& x) const {
        auto spare = make_room<double>();
        auto encoded = make_room<T>();
        const double* const raw = detail::read_sample(x, inputs(), spare.data(), "a sample");
        auto slopes = detail::make_matrix<double>(outputs(), inputs());
        if (!detail::encode_row(m_inputs, raw, encoded.data())) {
            slopes.fill(detail::not_a_number());
            return slopes;
        }
        const auto inner = m_net.jacobian(encoded);
        const output_type p = (*this)(x);
        for (std::size_t k = 0, at = 0; k < inputs(); at += m_inputs[k++].width()) {
            double mean = 0;
            for (std::size_t j = 0; j < outputs(); ++j) {
                mean += p[j] * inner(j, at);
            }
            for (std::size_t j = 0; j < outputs(); ++j) {
                const double outer = classes().empty()
                                         ? inner(j, at) * m_targets.scales[j].spread / m_targets.scales[j].span
                                         : p[j] * (inner(j, at) - mean);
                slopes(j, k) = outer * m_inputs[k].slope(raw[k]);
            }
        }
        return slopes;
    }
    template <std::size_t N>
    [[nodiscard]] matrix<double> jacobian(const double (&x)[N]) const {
        return jacobian(std::span{x});
    }

    /// Whether every value of a sample lies within those of the training rows.
    template <sample S>
    [[nodiscard]] bool in_range(const S& x) const {
        auto spare = make_room<double>();
        const double* raw = detail::read_sample(x, inputs(), spare.data(), "a sample");
        return std::all_of(m_inputs.begin(), m_inputs.end(),
                           [&](const input_column& each) { return each.in_range(*raw++); });
    }
    template <std::size_t N>
    [[nodiscard]] bool in_range(const double (&x)[N]) const {
        return in_range(std::span{x});
    }

    /// A sample for each row of a table, whose columns are found by name.
    [[nodiscard]] matrix<double> samples(const table& rows) const { return detail::raw_rows(m_inputs, rows); }

    /// The outputs for each row. A value that would make them a guess is an error.
    template <tensor E>
    [[nodiscard]] matrix<double> predict(const E& rows) const {
        return m_targets.decode(
            m_net.predict(detail::encode_rows<T>(m_inputs, detail::rows<double>{rows, "the inputs"})));
    }
    [[nodiscard]] matrix<double> predict(const table& rows) const { return predict(samples(rows)); }

    /// The likeliest class of each row.
    template <class Rows>
        requires tensor<Rows> || std::same_as<Rows, table>
    [[nodiscard]] std::vector<std::string> classify(const Rows& rows) const {
        detail::require(!classes().empty(), "this model predicts numbers: fit it with .classify = true for classes");
        return labels_of(predict(rows));
    }

    /// A column for each target, and for classes a column p_LABEL with the probability of each.
    [[nodiscard]] table predictions(const table& rows) const {
        const matrix<double> y = predict(rows);
        table out;
        if (!classes().empty()) {
            out.add_texts(targets().front(), labels_of(y));
        }
        for (std::size_t j = 0; j < outputs(); ++j) {
            const auto values = xt::view(y, xt::all(), j);
            out.add_numbers(classes().empty() ? targets()[j] : "p_" + classes()[j], {values.begin(), values.end()});
        }
        return out;
    }

    /// Options that read a file's inputs as they were read for training, and its other columns as mere text.
    [[nodiscard]] csv_options reading(csv_options options = {}) const {
        for (const input_column& each : m_inputs) {
            options.types.emplace(each.name, each.type);
        }
        options.other_types = column_type::text;
        return options;
    }

    static constexpr const char* kind = "model";

    static void fields(auto& self, auto visit) {
        visit("inputs", self.m_inputs);
        visit("targets", self.m_targets);
        visit("network", self.m_net);
        visit("record", self.m_record);
    }

    void check() const {
        detail::require(detail::width_of(m_inputs) == m_net.inputs() && m_targets.width() == m_net.outputs(),
                        "the columns need ", detail::width_of(m_inputs), " inputs and ", m_targets.width(),
                        " outputs, but the network has ", m_net.inputs(), " and ", m_net.outputs());
        const auto& shape = m_record.confusion.shape();
        detail::require(shape[0] == shape[1] && (shape[0] == 0 || shape[0] == classes().size()),
                        "the confusion matrix does not fit the classes");
    }

private:
    template <class Value>
    [[nodiscard]] room<Value> make_room() const {
        if constexpr (Net::static_inputs == dynamic) {
            return room<Value>(m_net.inputs());
        } else {
            return {};
        }
    }

    [[nodiscard]] std::vector<std::string> labels_of(const matrix<double>& p) const {
        std::vector<std::string> labels;
        for (const std::size_t label : detail::likeliest(p)) {
            labels.push_back(classes()[label]);
        }
        return labels;
    }

    Net m_net;
    detail::encoding m_inputs;
    detail::target_columns m_targets;
    fit_record m_record;
};

} // namespace neurite
