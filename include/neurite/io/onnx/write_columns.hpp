#pragma once

// A model's columns and head as standard nodes, in double. Each node serves all the columns that need it.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/io/onnx/write_operations.hpp>
#include <neurite/io/onnx/writer.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <numbers>
#include <string>
#include <vector>

namespace neurite::detail::onnx {

/// Writes what `input_column::encode` does.
class column_writer {
public:
    column_writer(writer& out, const encoding& columns, const std::string& raw)
        : m_out{&out}, m_columns{&columns}, m_values{raw} {
        if (std::ranges::any_of(columns,
                                [](const input_column& c) { return c.optional || !c.missing_codes.empty(); })) {
            fill_gaps(raw);
        }
        m_refusal = out.sum_along(out.node("Mul", {m_values, out.number(0)}), 1);
        features plain;
        features skewed;
        features waves;
        features categories;
        features indicators;
        std::size_t place = 0;
        for (std::size_t column = 0; column < columns.size(); ++column) {
            const input_column& c = columns[column];
            for (std::size_t k = 0; k < c.width(); ++k) {
                features* kind = c.bend > 0 ? &skewed : &plain;
                if (c.indicator && k + 1 == c.width()) {
                    kind = &indicators;
                } else if (c.categorical() || k > 0) {
                    kind = c.categorical() ? &categories : &waves;
                }
                kind->push_back({column, k, place++});
            }
        }
        m_order.resize(place);
        write(plain, &column_writer::numbers);
        write(skewed, &column_writer::skewed_numbers);
        write(waves, &column_writer::sines);
        write(categories, &column_writer::one_hot);
        write(indicators, &column_writer::gaps);
        m_encoded = m_parts.size() == 1 ? m_parts[0] : out.node("Concat", m_parts, {integer_attribute("axis", 1)});
        if (!std::ranges::is_sorted(m_order)) {
            m_encoded = out.gather(m_encoded, 1, m_order);
        }
    }

    /// The network's inputs.
    [[nodiscard]] const std::string& encoded() const { return m_encoded; }
    /// A column that is 0 for a row that the model accepts, and else NaN.
    [[nodiscard]] const std::string& refusal() const { return m_refusal; }

private:
    /// Each takes a node that reads all the columns.
    static constexpr std::size_t max_missing_codes = 100;

    /// Input k of a column, which has a place among the network's inputs.
    struct feature {
        std::size_t column;
        std::size_t k;
        std::size_t place;
    };
    using features = std::vector<feature>;

    void write(const features& some, std::string (column_writer::*how)(const features&)) {
        for (const feature& each : some) {
            m_order[each.place] = m_written++;
        }
        if (!some.empty()) {
            m_parts.push_back((this->*how)(some));
        }
    }

    /// The raw column of each feature, out of a tensor that has all.
    std::string columns_of(const std::string& all, const features& some) {
        std::vector<std::size_t> places;
        for (const feature& each : some) {
            places.push_back(each.column);
        }
        return m_out->gather(all, 1, places);
    }

    /// An operator on x and a constant, which is `f(column, k)` for each feature.
    std::string with(const char* op, const std::string& x, const features& some,
                     double (*f)(const input_column&, std::size_t)) {
        std::vector<double> numbers;
        for (const feature& each : some) {
            numbers.push_back(f((*m_columns)[each.column], each.k));
        }
        const std::string constant = m_out->list(numbers);
        return std::string{op} == "Mod" ? m_out->node(op, {x, constant}, {integer_attribute("fmod", 1)})
                                        : m_out->node(op, {x, constant});
    }

    /// A missing value becomes the typical one, or NaN where the column must not have one.
    void fill_gaps(const std::string& raw) {
        std::vector<double> fills;
        std::vector<std::vector<double>> codes;
        for (const input_column& c : *m_columns) {
            require(c.missing_codes.size() <= max_missing_codes, "column ", cited(c.name), " has more than ",
                    max_missing_codes, " codes for missing");
            while (codes.size() < c.missing_codes.size()) {
                codes.emplace_back(m_columns->size(), not_a_number());
            }
            for (std::size_t k = 0; k < c.missing_codes.size(); ++k) {
                codes[k][fills.size()] = c.missing_codes[k];
            }
            fills.push_back(c.optional ? c.typical : not_a_number());
        }
        std::string missing = m_out->node("Not", {m_out->node("Equal", {raw, raw})});
        for (const std::vector<double>& code : codes) {
            missing = m_out->node("Or", {missing, m_out->node("Equal", {raw, m_out->list(code)})});
        }
        m_values = m_out->node("Where", {missing, m_out->list(fills), raw});
        m_missing = m_out->cast(missing, data_type::float64);
    }

    std::string zero_if_missing(const std::string& x, const features& some) {
        return m_missing.empty() ? x : m_out->node("Mul", {x, m_out->node("Sub", {m_out->number(1), gaps(some)})});
    }

    std::string scaled(std::string x, const features& some) {
        x = with("Sub", x, some, [](const input_column& c, std::size_t) { return c.scale.origin; });
        x = with("Mul", x, some, [](const input_column& c, std::size_t) {
            return c.scale.spread == 0 ? 0 : c.scale.span / c.scale.spread;
        });
        x = with("Add", x, some, [](const input_column& c, std::size_t) { return c.scale.base; });
        return m_out->clamp(x, -input_column::largest_input, input_column::largest_input);
    }

    std::string numbers(const features& some) { return scaled(columns_of(m_values, some), some); }

    /// ONNX Runtime has Asinh only for floats. It is log(a + √(a² + 1)) for a ≥ 0, here with m = max(a, 1) taken out so
    /// that no square overflows.
    std::string skewed_numbers(const features& some) {
        std::string x =
            with("Sub", columns_of(m_values, some), some, [](const input_column& c, std::size_t) { return c.pivot; });
        x = with("Div", x, some, [](const input_column& c, std::size_t) { return c.bend; });
        writer& out = *m_out;
        const std::string a = out.node("Abs", {x});
        const std::string m = out.node("Max", {a, out.number(1)});
        const std::string share = out.node("Div", {a, m});
        const std::string rest = out.node("Div", {out.number(1), m});
        const std::string root =
            out.node("Sqrt", {out.node("Add", {out.node("Mul", {share, share}), out.node("Mul", {rest, rest})})});
        const std::string size =
            out.node("Add", {out.node("Log", {m}), out.node("Log", {out.node("Add", {share, root})})});
        return scaled(out.node("Mul", {out.node("Sign", {x}), size}), some);
    }

    /// A cosine is a sine a quarter of a turn on.
    std::string sines(const features& some) {
        using std::numbers::pi;
        std::string x = with("Mod", columns_of(m_values, some), some,
                             [](const input_column& c, std::size_t k) { return c.cycles[(k - 1) / 2]; });
        x = with("Mul", x, some, [](const input_column& c, std::size_t k) { return 2 * pi / c.cycles[(k - 1) / 2]; });
        x = with("Add", x, some, [](const input_column&, std::size_t k) { return k % 2 == 1 ? 0 : pi / 2; });
        return zero_if_missing(m_out->node("Sin", {x}), some);
    }

    /// A row is refused unless each column of categories equals one of its codes.
    std::string one_hot(const features& some) {
        writer& out = *m_out;
        const std::string equal = with("Equal", columns_of(m_values, some), some,
                                       [](const input_column&, std::size_t k) { return static_cast<double>(k); });
        const std::string hot = out.cast(equal, data_type::float64);
        const auto count = static_cast<double>(std::ranges::count_if(*m_columns, &input_column::categorical));
        m_refusal = out.node("Where", {out.node("Equal", {out.sum_along(hot, 1), out.number(count)}), m_refusal,
                                       out.number(not_a_number())});
        return zero_if_missing(with("Sub", hot, some, [](const input_column& c, std::size_t k) { return c.shares[k]; }),
                               some);
    }

    std::string gaps(const features& some) { return columns_of(m_missing, some); }

    writer* m_out;
    const encoding* m_columns;
    std::string m_values;
    std::string m_missing;
    std::string m_refusal;
    std::string m_encoded;
    std::vector<std::string> m_parts;
    /// Where each of the network's inputs lies among the parts.
    std::vector<std::size_t> m_order;
    std::size_t m_written = 0;
};

/// Writes what `head::decode` does.
inline std::string write_head(writer& out, const head& targets, const std::string& z) {
    if (targets.classifies()) {
        return out.node("Softmax", {z});
    }
    constexpr double largest = (std::numeric_limits<double>::max)();
    std::vector<double> bases;
    std::vector<double> gains;
    std::vector<double> origins;
    std::vector<double> lows;
    std::vector<double> highs;
    std::vector<double> chances;
    for (std::size_t k = 0; k < targets.width(); ++k) {
        bases.push_back(targets.scales[k].base);
        gains.push_back(targets.scales[k].spread / targets.scales[k].span);
        origins.push_back(targets.scales[k].origin);
        lows.push_back(targets.bounded(k, -largest));
        highs.push_back(targets.bounded(k, largest));
        chances.push_back(targets.kinds[k] == target_kind::probability ? 1 : 0);
    }
    std::string y = out.node("Mul", {out.node("Sub", {z, out.list(bases)}), out.list(gains)});
    y = out.node("Add", {y, out.list(origins)});
    if (std::ranges::count(lows, 0.0) > 0) {
        y = out.node("Min", {out.node("Max", {y, out.list(lows)}), out.list(highs)});
    }
    if (std::ranges::count(chances, 1.0) > 0) { // Runtimes approximate Sigmoid, which would lose a small chance.
        const std::string chance = out.node("Div", {out.number(1), write_one_plus_exp_of_minus(out, z)});
        y = out.node("Where", {out.cast(out.list(chances), data_type::boolean), chance, y});
    }
    return y;
}

} // namespace neurite::detail::onnx
