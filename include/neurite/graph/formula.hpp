#pragma once

// The small language of elementwise formulas, in which activations give their C and their ONNX. It is C's expressions,
// after any number of `name = expression;`. An infix operator is read as ONNX's operator of that meaning.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>

#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <map>
#include <numbers>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::graphs {

/// A function of earlier steps, a variable, which has no arguments, or a number, which has no name.
struct formula_step {
    std::string_view name;
    std::vector<std::size_t> arguments{};
    double number = 0;
};

/// Its steps are in the order in which their text ends, and the last gives its value. It refers to that text.
using formula_steps = std::vector<formula_step>;

class formula_parser {
public:
    explicit formula_parser(std::string_view words) : m_rest{words} {
        while (m_rest.find(';') != std::string_view::npos) {
            const std::string_view name = word();
            expect("=");
            m_named[name] = choice();
            expect(";");
        }
        choice();
        require(m_rest.empty(), "a formula has the stray text ", cited(m_rest));
    }

    formula_steps steps;

private:
    using spelt_operators = std::initializer_list<std::pair<std::string_view, std::string_view>>;

    bool take(std::string_view mark) {
        m_rest = trimmed(m_rest);
        const bool found = m_rest.starts_with(mark);
        m_rest.remove_prefix(found ? mark.size() : 0);
        return found;
    }
    void expect(std::string_view mark) { require(take(mark), "a formula lacks ", mark, " before ", cited(m_rest)); }

    std::string_view word() {
        m_rest = trimmed(m_rest);
        std::size_t size = 0;
        while (size < m_rest.size() && (is_letter(m_rest[size]) || is_digit(m_rest[size]))) {
            ++size;
        }
        require(size > 0, "a formula lacks a name before ", cited(m_rest));
        return std::exchange(m_rest, m_rest.substr(size)).substr(0, size);
    }

    std::size_t add(formula_step step) {
        steps.push_back(std::move(step));
        return steps.size() - 1;
    }

    /// Operands joined from the left by operators of one precedence.
    std::size_t joined(std::size_t (formula_parser::*operand)(), spelt_operators operators) {
        std::size_t left = (this->*operand)();
        for (const auto* each = operators.begin(); each != operators.end();) {
            if (take(each->first)) {
                left = add({each->second, {left, (this->*operand)()}});
                each = operators.begin();
            } else {
                ++each;
            }
        }
        return left;
    }

    std::size_t choice() {
        const std::size_t condition = comparison();
        if (!take("?")) {
            return condition;
        }
        const std::size_t yes = choice();
        expect(":");
        return add({"Where", {condition, yes, choice()}});
    }
    std::size_t comparison() {
        return joined(&formula_parser::sum,
                      {{"<=", "LessOrEqual"}, {">=", "GreaterOrEqual"}, {"<", "Less"}, {">", "Greater"}});
    }
    std::size_t sum() { return joined(&formula_parser::product, {{"+", "Add"}, {"-", "Sub"}}); }
    std::size_t product() { return joined(&formula_parser::factor, {{"*", "Mul"}, {"/", "Div"}}); }

    std::size_t factor() {
        if (take("-")) {
            const std::size_t first_new = steps.size();
            const std::size_t x = factor();
            if (x < first_new || !steps[x].name.empty()) {
                return add({"Neg", {x}});
            }
            steps[x].number = -steps[x].number;
            return x;
        }
        if (take("(")) {
            const std::size_t inner = choice();
            expect(")");
            return inner;
        }
        return !m_rest.empty() && is_digit(m_rest[0]) ? add({{}, {}, number()}) : call_or_name();
    }

    std::size_t call_or_name() {
        formula_step step{word()};
        take("$");
        if (take("(")) {
            do {
                step.arguments.push_back(choice());
            } while (take(","));
            expect(")");
            return add(std::move(step));
        }
        if (is_one_of(step.name, {"sqrt2", "ln2"})) {
            return add({{}, {}, step.name == "ln2" ? std::numbers::ln2 : std::numbers::sqrt2});
        }
        const auto [place, is_new] = m_named.emplace(step.name, steps.size());
        return is_new ? add(std::move(step)) : place->second;
    }

    /// Appends digits to a whole number, and returns how many there were.
    double digits_into(double& whole) {
        double count = 0;
        for (; !m_rest.empty() && is_digit(m_rest[0]); m_rest.remove_prefix(1), ++count) {
            whole = (10 * whole) + (m_rest[0] - '0');
        }
        return count;
    }

    /// With up to 15 digits and a small exponent it is one division of exact numbers, and so rounded rightly.
    double number() {
        double whole = 0;
        digits_into(whole);
        double places = take(".") ? digits_into(whole) : 0;
        if (double more = 0; take("e-")) {
            digits_into(more);
            places += more;
        }
        take("$");
        return whole / std::pow(10.0, places);
    }

    std::string_view m_rest;
    std::map<std::string_view, std::size_t> m_named;
};

inline formula_steps parse_formula(std::string_view words) { return formula_parser{words}.steps; }

} // namespace neurite::detail::graphs
