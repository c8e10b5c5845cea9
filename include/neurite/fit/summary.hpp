#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/fit/record.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/graph/layout.hpp>
#include <neurite/table/row_list.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

namespace neurite::detail::fitting {

/// What comes from a file is cut to this many bytes.
inline constexpr std::size_t longest_note = 2000;

inline std::string percent(double share) { return digits(100 * share, 3) + "%"; }

inline std::string error_line(const char* label, const error_size& size, bool classifies) {
    if (classifies) {
        return text("    ", label, percent(size.wrong),
                    " misclassified; typical error in probability (root Brier score) ", digits(size.typical, 3),
                    ", largest ", digits(size.largest, 3), "\n");
    }
    return text("    ", label, "typical error (RMSE) ", digits(size.typical), ", largest ", digits(size.largest), "\n");
}

inline std::string verdict(const error_estimate& errors, bool classifies) {
    if (!errors.useful) {
        return classifies ? ", on which it is no better than the commonest class"
                          : ", on which it is no better than the mean";
    }
    if (classifies && errors.constant && errors.network.wrong >= errors.constant->wrong) {
        return ", on which its labels are no better than the commonest class";
    }
    return errors.linear.typical < errors.network.typical ? ", on which a linear model does better" : "";
}

NEURITE_COLD inline std::string error_lines(const std::vector<error_estimate>& all, bool classifies) {
    std::string out;
    for (const error_estimate& errors : all) {
        out += text("  ", cited(errors.target), verdict(errors, classifies), "\n");
        out += error_line("network:         ", errors.network, classifies);
        out += errors.full ? error_line("full model:      ", *errors.full, classifies) : "";
        out += error_line("linear model:    ", errors.linear, classifies);
        if (errors.constant) {
            out += error_line(classifies ? "commonest class: " : "always the mean: ", *errors.constant, classifies);
        }
    }
    return out;
}

/// The share of each class's rows that were given that class.
inline std::string recall_line(const std::vector<std::string>& classes, const matrix<std::size_t>& confusion) {
    std::string out;
    const std::size_t n = confusion.shape()[0];
    for (std::size_t k = 0; k < n; ++k) {
        const std::size_t* const row = confusion.data() + (k * n);
        const std::size_t count = std::accumulate(row, row + n, std::size_t{0});
        out += text(k == 0 ? "    recall:          " : ", ", cited(classes[k]), " ",
                    count > 0 ? percent(static_cast<double>(row[k]) / static_cast<double>(count)) : "untested");
    }
    return out.empty() ? out : out + "\n";
}

NEURITE_COLD inline std::string importance_line(std::vector<input_share> ranked) {
    constexpr std::size_t most_listed = 10;
    tables::sort_by(ranked, [](const input_share& each) { return -each.share; });
    if (ranked.empty() || ranked.front().share == 0) {
        return "";
    }
    std::string out;
    for (std::size_t k = 0; k < std::min<std::size_t>(ranked.size(), most_listed); ++k) {
        out += text(k == 0 ? "Importance: " : ", ", cited(ranked[k].name), " ", percent(ranked[k].share));
    }
    return out + "\n";
}

NEURITE_COLD inline std::string cost_line(const graph_definition& function) {
    const std::vector<std::size_t> widths = function.widths();
    std::size_t products = 0;
    std::size_t activations = 0;
    for (std::size_t k = 0; k < function.operations.size(); ++k) {
        const operation& step = function.operations[k];
        if (const auto* const pieces = step.as<op::piecewise_linear>()) {
            products += 2 * pieces->knots.size() * pieces->units;
        }
        products += step.layer() != nullptr ? step.layer()->weights.size() : 0;
        activations += step.as<op::activation>() != nullptr ? widths[k + 1] : 0;
    }
    return text("One prediction takes ", counted(products, "multiply-add"), " and ", counted(activations, "activation"),
                ".\n");
}

inline std::string type_line(const graph_definition& function) {
    const auto layers = graphs::layout_of(function);
    return layers ? text("Its static type: nn::model<", graphs::type_name(*layers), ">\n")
                  : "It is a mix, with no static type. For one small network, fit with .units = N (--units N).\n";
}

NEURITE_COLD inline std::string summarise(const graph_definition& function, const fit_record& record) {
    constexpr std::size_t most_inputs = 100;
    const head& targets = *function.head;
    std::vector<std::string> names;
    for (const input_column& each : function.columns) {
        names.push_back(each.name);
    }
    std::string out =
        text("A model of ", listed(targets.names), targets.classifies() ? text(" (", listed(targets.classes), ")") : "",
             record.rows > 0 ? ", fitted to " + counted(record.rows, "row") : "",
             ".\nIts inputs, in order: ", listed(names, most_inputs), "\n");
    for (const std::string& note : record.notes) {
        out += text("- ", shortened(note, longest_note), ".\n");
    }
    for (std::size_t k = 0; k < record.outlier_places.size(); ++k) {
        out += text(k == 0 ? "- Outliers, whose errors are too large to be chance, were kept: " : "",
                    shortened(record.outlier_places[k], longest_note),
                    k + 1 < record.outlier_places.size() ? ", " : ".\n");
    }
    if (record.errors.empty()) {
        out += "No rows were held out, so there is no estimate of its error.\n";
    } else {
        out += text("On rows that it did not train on (", shortened(record.method, longest_note), "):\n",
                    error_lines(record.errors, targets.classifies()), recall_line(targets.classes, record.confusion));
    }
    if (!record.other_errors.empty()) {
        out += text("On other such rows (", shortened(record.other_method, longest_note), "):\n",
                    error_lines(record.other_errors, targets.classifies()));
    }
    return text(out, importance_line(record.importance), cost_line(function), type_line(function));
}

} // namespace neurite::detail::fitting
