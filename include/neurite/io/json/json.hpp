#pragma once

// Between savable values and JSON. A type lists its fields, so only the network needs a case of its own.

#include <neurite/base/error.hpp>
#include <neurite/base/fields.hpp>
#include <neurite/base/text.hpp>
#include <neurite/network/description.hpp>
#include <neurite/network/network.hpp>
#include <neurite/table/csv/numbers.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
#include <nlohmann/json.hpp>
#pragma pop_macro("max")
#pragma pop_macro("min")

namespace neurite::detail {

using json = nlohmann::ordered_json;

/// A layer as a file has it.
template <scalar T>
struct stored_layer {
    std::string layer;
    std::string activation;
    double gain = 1;
    matrix<T> weights;
    std::vector<T> biases;

    static void fields(auto& self, auto visit) {
        visit("layer", self.layer);
        visit("activation", self.activation);
        visit("gain", self.gain);
        visit("weights", self.weights);
        visit("biases", self.biases);
    }

    [[nodiscard]] std::string description() const {
        return text(shortened(layer, 60), " ", shortened(activation, 60), gain == 1 ? "" : text(" with gain ", gain),
                    biases.empty() ? " with no bias" : "");
    }
};

template <scalar T>
struct stored_network {
    std::string number_type = scalar_name<T>();
    std::size_t inputs = 0;
    std::vector<stored_layer<T>> layers;

    stored_network() = default;

    template <any_network Net>
    explicit stored_network(const Net& net) : inputs{net.inputs()} {
        for_each_index<Net::depth>([&](auto i) {
            using L = typename Net::architecture::template layer_at<i>;
            using A = described<typename L::activation>;
            const T* const biases =
                net.data() + net.shape().template offset<i>() + net.shape().template weight_count<i>();
            layers.push_back({policy_name<L>(),
                              policy_name<typename A::plain>(),
                              A::gain,
                              to_matrix<T>(net.template weights<i>(), "the weights"),
                              {biases, biases + net.shape().template bias_count<i>()}});
        });
    }

    static void fields(auto& self, auto visit) {
        visit("scalar", self.number_type);
        visit("inputs", self.inputs);
        visit("layers", self.layers);
    }

    [[nodiscard]] std::string description() const {
        std::string out;
        for (std::size_t k = 0; k < layers.size() && k < 100; ++k) {
            out += text(k == 0 ? "" : ", ", layers[k].description());
        }
        return text("(", shortened(number_type, 60), ": ", out, ")");
    }

    /// Every size is checked against the numbers that the file really holds before the network is made.
    template <any_network Net>
    void restore(Net& net) const {
        std::vector<std::size_t> found{inputs};
        for (const stored_layer<T>& each : layers) {
            found.push_back(each.weights.shape()[0]);
        }
        const auto& declared = Net::architecture::declared;
        const std::string expected = stored_network{net}.description();
        require(description() == expected &&
                    std::ranges::equal(found, declared,
                                       [](std::size_t a, std::size_t b) { return a == b || b == dynamic; }),
                "expected a network of ", widths_text(declared), " ", expected, ", but found ",
                shortened(widths_text(found), 200), " ", description());
        std::array<std::size_t, Net::depth + 1> all{};
        std::ranges::copy(found, all.begin());
        for_each_index<Net::depth>([&](auto i) {
            using L = typename Net::architecture::template layer_at<i>;
            require(layers[i].weights.shape()[1] == L::weights_per_unit(all[i]) &&
                        layers[i].biases.size() == (L::biased ? all[i + 1] : 0),
                    "the file is damaged: the weights or biases of layer ", std::size_t{i}, " do not fit its widths");
        });
        net = Net{widths<Net::depth + 1>{all}, init::zeros{}};
        T* to = net.data();
        for (const stored_layer<T>& each : layers) {
            for (std::size_t k = 0, units = each.weights.shape()[0]; k < each.weights.size(); ++k) {
                *to++ = each.weights(k % units, k / units);
            }
            to = std::ranges::copy(each.biases, to).out;
        }
    }
};

/// A float's own short digits, where they lead back to it through a double.
inline double shortest(float x) {
    const double brief = plain_number(text(x)).value_or(x);
    return static_cast<float>(brief) == x ? brief : x;
}

template <class V>
json to_json(const V& value) {
    if constexpr (any_network<V>) {
        return detail::to_json(stored_network<typename V::value_type>{value});
    } else if constexpr (has_fields<V>) {
        json object = json::object();
        V::fields(value, [&](const char* name, const auto& field) { object[name] = detail::to_json(field); });
        return object;
    } else if constexpr (std::is_enum_v<V>) {
        return names_of(value).at(static_cast<std::size_t>(value));
    } else if constexpr (machine_float<V>) {
        require(is_finite(value), "a NaN or an infinity cannot be saved");
        return std::same_as<V, float> ? shortest(static_cast<float>(value)) : value;
    } else if constexpr (std::integral<V> || std::same_as<V, std::string>) {
        return value;
    } else {
        json list = json::array();
        if constexpr (tensor<V>) {
            for (std::size_t row = 0, columns = value.shape()[1]; row < value.shape()[0]; ++row) {
                list.push_back(detail::to_json(std::span{value.data() + (row * columns), columns}));
            }
        } else {
            for (const auto& item : value) {
                list.push_back(detail::to_json(item));
            }
        }
        return list;
    }
}

/// A value in a file, which knows the way to itself for messages.
class json_place {
public:
    explicit json_place(const json& node) : m_node{node} {}

    template <class V>
    void read(V& value) const {
        if constexpr (any_network<V>) {
            stored_network<typename V::value_type> stored;
            read(stored);
            stored.restore(value);
        } else if constexpr (has_fields<V>) {
            read_fields(value);
        } else if constexpr (std::is_enum_v<V>) {
            const auto names = names_of(value);
            const auto found = std::ranges::find(names, get<std::string>(m_node.is_string(), "text"));
            expect(found != names.end(), "one of its known values");
            value = static_cast<V>(found - names.begin());
        } else if constexpr (machine_float<V>) {
            const auto number = get<double>(m_node.is_number(), "a number");
            expect(std::same_as<V, double> || std::abs(number) < 0x1.ffffffp127, "within the range of a float");
            value = static_cast<V>(number);
        } else if constexpr (std::same_as<V, bool>) {
            value = get<V>(m_node.is_boolean(), "true or false");
        } else if constexpr (std::integral<V>) {
            value = get<V>(m_node.is_number_unsigned(), "a count");
        } else if constexpr (std::same_as<V, std::string>) {
            value = get<V>(m_node.is_string(), "text");
        } else if constexpr (tensor<V>) {
            read_matrix(value);
        } else {
            expect(m_node.is_array(), "a list");
            value.clear();
            for (std::size_t k = 0; k < m_node.size(); ++k) {
                json_place{m_node[k], this, {}, k}.read(value.emplace_back());
            }
        }
    }

    template <class V>
    void read_field(const char* name, V& value) const {
        expect(m_node.is_object(), "an object");
        const auto found = m_node.find(name);
        const json absent;
        const json_place place{found == m_node.end() ? absent : *found, this, name, 0};
        place.expect(found != m_node.end(), "present");
        place.read(value);
    }

private:
    json_place(const json& node, const json_place* parent, std::string_view name, std::size_t index)
        : m_node{node}, m_parent{parent}, m_name{name}, m_index{index} {}

    [[nodiscard]] std::string path() const {
        return m_parent == nullptr ? "" : text(m_parent->path(), "/", m_name.empty() ? text(m_index) : m_name);
    }

    void expect(bool holds, const char* what) const {
        if (!holds) {
            fail("the file is damaged: ", m_parent == nullptr ? "it" : path(), " must be ", what);
        }
    }

    template <class V>
    V get(bool right_type, const char* what) const {
        expect(right_type, what);
        return m_node.get<V>();
    }

    template <has_fields V>
    void read_fields(V& value) const {
        V::fields(value, [&](const char* name, auto& field) { read_field(name, field); });
        if constexpr (requires { value.check(); }) {
            try {
                value.check();
            } catch (const error& failure) {
                fail("the file is damaged or is of another size: ", failure.what());
            }
        }
    }

    template <class T>
    void read_matrix(matrix<T>& value) const {
        std::vector<std::vector<T>> rows;
        read(rows);
        const std::size_t columns = rows.empty() ? 0 : rows.front().size();
        expect(std::ranges::all_of(rows, [=](const auto& row) { return row.size() == columns; }), "rows of one length");
        value = make_matrix<T>(rows.size(), columns);
        for (std::size_t k = 0; k < rows.size(); ++k) {
            std::ranges::copy(rows[k], value.data() + (k * columns));
        }
    }

    const json& m_node;
    const json_place* m_parent = nullptr;
    std::string_view m_name;
    std::size_t m_index = 0;
};

} // namespace neurite::detail
