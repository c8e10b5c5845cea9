#pragma once

// A model's columns and head as standard nodes, in double. Each node serves all the columns that need it.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/encoders.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/io/onnx/write_operations.hpp>
#include <neurite/io/onnx/writer.hpp>

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::onnx {

/// Writes the encoders of some columns.
class column_writer {
public:
    column_writer(writer& out, const graphs::encoding& columns, const std::string& raw)
        : m_out{&out}, m_columns{&columns}, m_values{raw} {
        if (std::ranges::any_of(columns,
                                [](const input_column& c) { return c.optional || !c.missing_codes.empty(); })) {
            fill_gaps(raw);
        }
        m_refusal = out.sum_along(out.node("Mul", {m_values, out.number(0)}), 1);
        m_order.resize(graphs::width_of(columns));
        graphs::for_each_encoder(
            columns, [&](const auto& each, std::size_t column, std::size_t place) { this->add(each, column, place); });
        write(m_plain, &column_writer::numbers);
        write(m_skewed, &column_writer::skewed_numbers);
        write(m_waves, &column_writer::sines);
        write(m_categories, &column_writer::one_hot);
        write(m_gaps, &column_writer::gaps);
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

    /// The network's inputs that one kind of encoder makes.
    struct features {
        /// For each, its raw column, its place among the network's inputs, and its constant of each name.
        std::vector<std::size_t> columns{};
        std::vector<std::size_t> places{};
        std::map<std::string_view, std::vector<double>> constants{};
        bool limited = false;

        void add(std::size_t column, std::size_t place,
                 std::initializer_list<std::pair<std::string_view, double>> own) {
            columns.push_back(column);
            places.push_back(place);
            for (const auto& [name, number] : own) {
                constants[name].push_back(number);
            }
        }
    };

    void add(const graphs::encoder::number& number, std::size_t column, std::size_t place) {
        constexpr double largest = (std::numeric_limits<double>::max)();
        features& kind = number.bend > 0 ? m_skewed : m_plain;
        const column_range limits = number.limits.value_or(column_range{-largest, largest});
        kind.limited = kind.limited || number.limits;
        kind.add(column, place,
                 {{"least", limits.low},
                  {"greatest", limits.high},
                  {"pivot", number.pivot},
                  {"bend", number.bend},
                  {"origin", number.scale.origin},
                  {"gain", number.gain()},
                  {"base", number.scale.base}});
    }

    /// A cosine is a sine a quarter of a turn on.
    void add(const graphs::encoder::cycle& cycle, std::size_t column, std::size_t place) {
        for (const double lead : {0.0, graphs::encoder::cycle::turn / 4}) {
            m_waves.add(
                column, place++,
                {{"period", cycle.period}, {"rate", graphs::encoder::cycle::turn / cycle.period}, {"lead", lead}});
        }
    }

    void add(const graphs::encoder::one_hot& codes, std::size_t column, std::size_t place) {
        for (std::size_t k = 0; k < codes.count; ++k) {
            m_categories.add(column, place + k, {{"code", static_cast<double>(k)}, {"share", codes.shares[k]}});
        }
    }

    void add(const graphs::encoder::gap& /*gap*/, std::size_t column, std::size_t place) {
        m_gaps.add(column, place, {});
    }

    void write(const features& some, std::string (column_writer::*how)(const features&)) {
        for (const std::size_t place : some.places) {
            m_order[place] = m_written++;
        }
        if (!some.places.empty()) {
            m_parts.push_back((this->*how)(some));
        }
    }

    /// The raw column of each feature, out of a tensor that has all.
    std::string columns_of(const std::string& all, const features& some) { return m_out->gather(all, 1, some.columns); }

    /// An operator on x and the features' constants of a name.
    std::string with(const char* op, const std::string& x, const features& some, std::string_view name) {
        const std::string constant = m_out->list(some.constants.at(name));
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
        x = with("Add", with("Mul", with("Sub", x, some, "origin"), some, "gain"), some, "base");
        return m_out->clamp(x, -graphs::encoder::number::largest, graphs::encoder::number::largest);
    }

    std::string within_limits(const features& some) {
        const std::string x = columns_of(m_values, some);
        return some.limited ? with("Min", with("Max", x, some, "least"), some, "greatest") : x;
    }

    std::string numbers(const features& some) { return scaled(within_limits(some), some); }

    /// ONNX Runtime has Asinh only for floats. It is log(a + √(a² + 1)) for a ≥ 0, here with m = max(a, 1) taken out so
    /// that no square overflows.
    std::string skewed_numbers(const features& some) {
        const std::string x = with("Div", with("Sub", within_limits(some), some, "pivot"), some, "bend");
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

    std::string sines(const features& some) {
        const std::string part = with("Mod", columns_of(m_values, some), some, "period");
        const std::string x = with("Add", with("Mul", part, some, "rate"), some, "lead");
        return zero_if_missing(m_out->node("Sin", {x}), some);
    }

    /// A row is refused unless each column of categories equals one of its codes.
    std::string one_hot(const features& some) {
        writer& out = *m_out;
        const std::string equal = with("Equal", columns_of(m_values, some), some, "code");
        const std::string hot = out.cast(equal, data_type::float64);
        const auto count = static_cast<double>(std::ranges::count_if(*m_columns, &input_column::categorical));
        m_refusal = out.node("Where", {out.node("Equal", {out.sum_along(hot, 1), out.number(count)}), m_refusal,
                                       out.number(not_a_number())});
        return zero_if_missing(with("Sub", hot, some, "share"), some);
    }

    std::string gaps(const features& some) { return columns_of(m_missing, some); }

    writer* m_out;
    const graphs::encoding* m_columns;
    features m_plain;
    features m_skewed;
    features m_waves;
    features m_categories;
    features m_gaps;
    std::string m_values;
    std::string m_missing;
    std::string m_refusal;
    std::string m_encoded;
    std::vector<std::string> m_parts;
    /// Where each of the network's inputs lies among the parts.
    std::vector<std::size_t> m_order;
    std::size_t m_written = 0;
};

/// Writes the decoders of a head. Each node serves all the targets, as in the files of 0.2.0.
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
    bool limited = false;
    bool scales_chances = false;
    for (std::size_t k = 0; k < targets.width(); ++k) {
        const graphs::decoder target = targets.decoder_of(k);
        bases.push_back(target.scale.base);
        gains.push_back(target.gain());
        origins.push_back(target.scale.origin);
        lows.push_back(targets.bounded(k, -largest));
        highs.push_back(targets.bounded(k, largest));
        chances.push_back(target.logistic ? 1 : 0);
        limited = limited || lows.back() > -largest || highs.back() < largest;
        scales_chances = scales_chances || (target.logistic && target.scale != column_scale{});
    }
    const auto unscaled = [&](const std::string& x) {
        return out.node("Add",
                        {out.node("Mul", {out.node("Sub", {x, out.list(bases)}), out.list(gains)}), out.list(origins)});
    };
    std::string y = unscaled(z);
    if (limited) {
        y = out.node("Min", {out.node("Max", {y, out.list(lows)}), out.list(highs)});
    }
    if (std::ranges::count(chances, 1.0) > 0) { // Runtimes approximate Sigmoid, which would lose a small chance.
        const std::string chance = out.node("Div", {out.number(1), write_one_plus_exp_of_minus(out, z)});
        y = out.node("Where",
                     {out.cast(out.list(chances), data_type::boolean), scales_chances ? unscaled(chance) : chance, y});
    }
    return y;
}

} // namespace neurite::detail::onnx
