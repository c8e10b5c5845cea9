#pragma once

// Which built-in activation some nodes spell. Their formula must have the normal form of one in the activation's
// description, with some gain, scale and α. No function is ever evaluated to decide it.

#include <neurite/base/scalar.hpp>
#include <neurite/graph/activations.hpp>
#include <neurite/graph/formula.hpp>
#include <neurite/io/onnx/expression.hpp>
#include <neurite/io/onnx/terms.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

namespace neurite::detail::onnx {

/// scale · activation(gain · x), where x is a term.
struct activation_match {
    std::string_view name;
    double alpha = 0;
    double gain = 1;
    double scale = 1;
    std::size_t source = 0;

    /// It is 0 for the bare activation. What follows it counts for more, since a last layer cannot absorb that.
    [[nodiscard]] int extras() const { return (scale != 1 ? 2 : 0) + (gain != 1 ? 1 : 0); }
};

/// The shortest decimal within a relative distance of x: a file's 0.200000003 was 0.2, as a type will have it.
inline double shortest_near(double x, double distance) {
    double power = 1;
    for (int places = 0; places < 15; ++places, power *= 10) {
        if (const double rounded = std::round(x * power) / power; are_close(rounded, x, distance)) {
            return rounded;
        }
    }
    return x;
}

/// Appends the ratio of each scale in one expression to its like in another. It fails unless they have one structure.
inline bool add_ratios(const expression& found, const expression& known, std::vector<double>& ratios) {
    if (known.scale != 0) {
        ratios.push_back(found.scale / known.scale);
    }
    return found.scale == 0 || known.scale == 0 ||
           (found.name == known.name &&
            std::ranges::equal(found.arguments, known.arguments,
                               [&](const expression& a, const expression& b) { return add_ratios(a, b, ratios); }));
}

/// One formula of one activation. Its gain and its α are solved for from the ratios of scales, and then checked.
class spelling {
public:
    spelling(const graphs::activation_description& activation, std::string_view words)
        : m_activation{&activation}, m_steps{graphs::parse_formula(words)},
          m_by_sign{expression_of(m_steps, 1, trial_alpha), expression_of(m_steps, -1, trial_alpha)} {}

    /// Appends each way in which it is an expression, whose numbers are rounded to a relative tolerance.
    void add_matches(const expression& found, double tolerance, std::vector<activation_match>& matches) const {
        for (const double sign : {1.0, -1.0}) {
            std::vector<double> ratios{1};
            if (found.scale == 0 || !add_ratios(found, m_by_sign[sign > 0 ? 0 : 1], ratios)) {
                continue;
            }
            for (const double ratio : ratios) {
                for (const double gain : {std::abs(ratio), std::sqrt(std::abs(ratio))}) {
                    if (gain > 0 && is_finite(gain)) {
                        add_matches(found, sign * gain, tolerance, matches);
                    }
                }
            }
        }
    }

private:
    static constexpr double trial_alpha = 2;

    void add_matches(const expression& found, double gain, double tolerance,
                     std::vector<activation_match>& matches) const {
        std::vector<double> alphas;
        if (std::vector<double> ratios; !m_activation->alpha) {
            alphas = {0};
        } else if (add_ratios(found, expression_of(m_steps, gain, trial_alpha), ratios)) {
            for (const double ratio : ratios) {
                alphas.insert(alphas.end(), {trial_alpha * ratio, ratio != 0 ? trial_alpha / ratio : 0});
            }
        }
        for (const double alpha : alphas) {
            const expression known = expression_of(m_steps, gain, alpha);
            const double scale = found.scale / known.scale;
            if (is_finite(scale) && is_finite(alpha) &&
                likeness{tolerance, !m_activation->jumps()}(found, known.times(scale))) {
                matches.push_back({m_activation->name, shortest_near(alpha, tolerance / 4), gain,
                                   are_close(scale, 1, tolerance) ? 1 : scale});
                return;
            }
        }
    }

    const graphs::activation_description* m_activation;
    graphs::formula_steps m_steps;
    std::array<expression, 2> m_by_sign;
};

inline std::vector<spelling> all_spellings() {
    std::vector<spelling> all;
    for (const graphs::activation_description& each : graphs::activation_descriptions) {
        for (const std::string_view words : formulas_of(each)) {
            const bool has_attribute = each.alpha && words.find("alpha") == std::string_view::npos;
            if (!each.internal && words != "x" && !has_attribute) {
                all.emplace_back(each, words);
            }
        }
    }
    return all;
}

/// The match with the fewest extras, and of those the first among the built-in activations.
inline std::optional<activation_match> identify(const expression& found, bool in_double) {
    static const std::vector<spelling> spellings = all_spellings();
    const double two_roundings = in_double ? 1e-15 : 2.4e-7;
    std::vector<activation_match> matches;
    for (const spelling& each : spellings) {
        each.add_matches(found, two_roundings, matches);
    }
    const auto best = std::ranges::min_element(matches, {}, &activation_match::extras);
    return best == matches.end() ? std::nullopt : std::optional{*best};
}

/// The last of some terms, which rise, as a function of the term `source`. There is none if it is too large for an
/// activation, or adds a constant that would swamp the rest.
inline std::optional<expression> expression_of(const term_list& terms, const std::set<std::size_t>& steps,
                                               std::size_t source) {
    constexpr std::size_t longest_outline = 300;
    constexpr double swamping = 64;
    std::map<std::size_t, expression> known{{source, {"x"}}};
    for (const std::size_t step : steps) {
        std::vector<expression> arguments;
        for (const std::size_t k : terms[step].arguments) {
            arguments.push_back(terms[k].is_constant() ? expression::constant(terms[k].at(0)) : known.at(k));
        }
        const expression& made = known[step] = applied(terms[step].op, arguments);
        if (made.outline().size() > longest_outline || std::abs(made.offset) > swamping * std::abs(made.scale)) {
            return std::nullopt;
        }
    }
    return known.rbegin()->second;
}

/// Walks back from a term, and tries it as a function of each term that all of its paths pass through.
inline std::optional<activation_match> recognise(const term_list& terms, std::size_t last) {
    constexpr std::size_t longest_formula = 12; // The longest in use take eight nodes.
    std::set<std::size_t> steps;
    std::set<std::size_t> sources{last};
    while (steps.size() < longest_formula && !terms[*sources.rbegin()].op.empty()) {
        const std::size_t step = *sources.rbegin();
        sources.erase(step);
        steps.insert(step);
        for (const std::size_t argument : terms[step].arguments) {
            if (!terms[argument].is_constant()) {
                sources.insert(argument);
            } else if (terms[argument].numbers.size() > 1 || !is_finite(terms[argument].at(0))) {
                return std::nullopt;
            }
        }
        if (sources.size() == 1) {
            const std::optional<expression> found = expression_of(terms, steps, *sources.begin());
            if (auto match = found ? identify(*found, terms[last].in_double) : std::nullopt) {
                match->source = *sources.begin();
                return match;
            }
        }
    }
    return std::nullopt;
}

} // namespace neurite::detail::onnx
