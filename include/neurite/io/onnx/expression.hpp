#pragma once

// Formulas in one variable, in a normal form, so that two spellings of a function become the same tree. Constants that
// scale and shift are gathered, the operands of sums and products are sorted, and every choice between two branches is
// a `Where` on a sign. Each rule is an identity of algebra, and keeps what a NaN gives.

#include <neurite/graph/formula.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace neurite::detail::onnx {

/// scale · name(arguments) + offset. The variable is named x, and a constant has no name and no scale.
struct expression {
    std::string_view name{};
    std::vector<expression> arguments{};
    double scale = 1;
    double offset = 0;
    /// Of a `Where`, whose arguments are a test and the branches above and below its zero: whether 0 takes the first.
    bool zero_is_above = false;

    static expression constant(double x) { return {{}, {}, 0, x}; }
    [[nodiscard]] bool is_constant() const { return name.empty(); }

    [[nodiscard]] expression times(double factor, double plus = 0) const {
        expression made = *this;
        made.scale *= factor;
        made.offset = (offset * factor) + plus;
        return made;
    }

    /// Its names, with no numbers.
    [[nodiscard]] std::string outline() const {
        std::string out{name};
        for (const expression& each : arguments) {
            out += "(" + each.outline() + ")";
        }
        return out;
    }
};

inline bool are_close(double a, double b, double tolerance) { return std::abs(a - b) <= tolerance * std::abs(b); }

/// How two expressions are compared.
struct likeness {
    /// Of their numbers, relatively.
    double tolerance = 0;
    /// Whether the function is continuous, so that a tie may take either branch.
    bool continuous = false;

    [[nodiscard]] bool operator()(const expression& a, const expression& b) const {
        if (!are_close(a.scale, b.scale, tolerance) || !are_close(a.offset, b.offset, tolerance)) {
            return false;
        }
        return a.scale == 0 || (a.name == b.name && (continuous || a.zero_is_above == b.zero_is_above) &&
                                std::ranges::equal(a.arguments, b.arguments, *this));
    }
};

inline std::vector<expression> sorted(std::vector<expression> all) {
    const auto key = [](const expression& each) {
        return std::tuple{each.outline(), each.arguments.empty() ? 0 : each.arguments[0].scale};
    };
    std::ranges::stable_sort(all, [&](const expression& a, const expression& b) { return key(b) < key(a); });
    return all;
}

inline expression sum_of(const expression& a, const expression& b) {
    if (a.is_constant() || b.is_constant()) {
        return a.is_constant() ? b.times(1, a.offset) : a.times(1, b.offset);
    }
    const std::vector<expression> both = sorted({a.times(1, -a.offset), b.times(1, -b.offset)});
    const double scale = both[0].scale != 0 ? both[0].scale : 1;
    return {"Add", {both[0].times(1 / scale), both[1].times(1 / scale)}, scale, a.offset + b.offset};
}

/// The number that is taken out of a factor: its offset if it has one, and else its scale.
inline double size_of_factor(const expression& factor) {
    const double size = factor.offset != 0 ? factor.offset : factor.scale;
    return size != 0 ? size : 1;
}

inline expression product_of(const expression& a, const expression& b) {
    if (a.is_constant() || b.is_constant()) {
        return a.is_constant() ? b.times(a.offset) : a.times(b.offset);
    }
    expression made{"Mul"};
    for (const expression& each : {a, b}) {
        made.scale *= size_of_factor(each);
        if (each.name == "Mul" && each.offset == 0 && each.scale != 0) {
            made.arguments.insert(made.arguments.end(), each.arguments.begin(), each.arguments.end());
        } else {
            made.arguments.push_back(each.times(1 / size_of_factor(each)));
        }
    }
    made.arguments = sorted(std::move(made.arguments));
    return made;
}

inline expression reciprocal_of(const expression& x) {
    const double size = size_of_factor(x);
    return x.is_constant() ? expression::constant(1 / x.offset)
                           : expression{"Reciprocal", {x.times(1 / size)}, 1 / size};
}

/// A test of a sign, whose scale is 1 or -1.
inline expression unit_sized(const expression& test) {
    return test.times(test.scale != 0 ? 1 / std::abs(test.scale) : 1);
}

inline expression branches(const expression& test, const expression& above, const expression& below,
                           bool zero_is_above) {
    if (test.scale < 0) {
        return branches(test.times(-1), below, above, !zero_is_above);
    }
    const double first = above.scale != 0 ? above.scale : below.scale;
    const double scale = first != 0 ? first : 1;
    return {"Where", {unit_sized(test), above.times(1 / scale), below.times(1 / scale)}, scale, 0, zero_is_above};
}

/// Max for a sign of 1, and Min for -1. It is a choice of branches if the two are multiples of one thing, or one is 0.
inline expression extreme_of(const expression& a, const expression& b, double sign) {
    const std::vector<expression> both = sorted({a, b}); // A constant comes last.
    const expression& x = both[0];
    const expression& y = both[1];
    const bool against_zero = y.is_constant() && y.offset == 0;
    const bool multiples = x.offset == 0 && x.scale != 0 && x.scale != y.scale && y.scale != 0 &&
                           likeness{1e-15}(x.times(y.scale / x.scale), y);
    if (against_zero || multiples) {
        return branches(x.times(against_zero ? sign : sign * (1 - (y.scale / x.scale))), x, y, true);
    }
    return {sign > 0 ? "Max" : "Min", both};
}

/// An operator on some expressions, in the normal form.
inline expression applied(std::string_view op, const std::vector<expression>& x) {
    if (op == "Neg") {
        return x[0].times(-1);
    }
    if (op == "Add" || op == "Sub") {
        return sum_of(x[0], x[1].times(op == "Add" ? 1 : -1));
    }
    if (op == "Mul" || op == "Div") {
        return product_of(x[0], op == "Mul" ? x[1] : reciprocal_of(x[1]));
    }
    if (op == "Reciprocal") {
        return reciprocal_of(x[0]);
    }
    if (op == "Pow" && x[1].is_constant() && x[1].offset == 2) {
        return product_of(x[0], x[0]);
    }
    if (op == "Erf" && x[0].scale < 0) {
        return {op, {x[0].times(-1)}, -1};
    }
    if (op == "Max" || op == "Min") {
        return extreme_of(x[0], x[1], op == "Max" ? 1 : -1);
    }
    if (op == "Relu" || op == "Abs") {
        return extreme_of(x[0], op == "Relu" ? expression::constant(0) : x[0].times(-1), 1);
    }
    if (op == "Clip") {
        return extreme_of(extreme_of(x[0], x[1], 1), x[2], -1);
    }
    if (op.starts_with("Greater") || op.starts_with("Less")) {
        const expression excess = sum_of(x[0], x[1].times(-1)).times(op.starts_with("Less") ? -1 : 1);
        return {op.ends_with("Equal") ? "GreaterOrEqual" : "Greater", {unit_sized(excess)}};
    }
    if (op == "Where") { // A NaN fails the test and takes the last branch, so that must hand it on.
        const bool on_sign = x[0].name.starts_with("Greater") && x[0].scale == 1 && x[0].offset == 0;
        const bool hands_on = !x[2].is_constant() && x[2].outline().find("Greater") == std::string::npos;
        return on_sign && hands_on ? branches(x[0].arguments[0], x[1], x[2], x[0].name != "Greater")
                                   : expression{"Choice", x};
    }
    return {op, x};
}

/// A formula of gain · x.
inline expression expression_of(const graphs::formula_steps& steps, double gain, double alpha) {
    std::vector<expression> all;
    for (const graphs::formula_step& step : steps) {
        std::vector<expression> arguments;
        for (const std::size_t k : step.arguments) {
            arguments.push_back(all[k]);
        }
        if (!arguments.empty()) {
            all.push_back(applied(step.name, arguments));
        } else if (step.name == "x") {
            all.push_back({"x", {}, gain});
        } else {
            all.push_back(expression::constant(step.name == "alpha" ? alpha : step.number));
        }
    }
    return all.back();
}

} // namespace neurite::detail::onnx
