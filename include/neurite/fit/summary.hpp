#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/fit/record.hpp>
#include <neurite/fit/targets.hpp>
#include <neurite/graph/encoding.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

namespace neurite::detail {

inline std::string percent(double share) { return digits(100 * share, 3) + "%"; }

inline std::string error_line(const error_size& size, bool classifies) {
    if (classifies) {
        return text(percent(size.wrong), " misclassified; typical error in probability (root Brier score) ",
                    digits(size.typical, 3), ", largest ", digits(size.largest, 3));
    }
    return text("typical error (RMSE) ", digits(size.typical), ", largest ", digits(size.largest));
}

inline std::string summarise(const encoding& inputs, const target_columns& targets, const fit_record& record,
                             const std::string& type) {
    std::vector<std::string> names(inputs.size());
    std::ranges::transform(inputs, names.begin(), &input_column::name);
    std::string out =
        text("A model of ", listed(targets.names), targets.classifies() ? text(" (", listed(targets.classes), ")") : "",
             ", fitted to ", counted(record.rows, "row"), ".\nIts inputs, in order: ", listed(names, 100), "\n");
    for (const std::string& note : record.notes) {
        out += text("- ", shortened(note, 2000), ".\n");
    }
    out += record.errors.empty() ? "The rows are too few to estimate the error.\n"
                                 : text("On rows that it did not train on (", shortened(record.method, 2000), "):\n");
    for (const auto& [target, network, linear] : record.errors) {
        out +=
            text("  ", cited(target), linear.typical < network.typical ? ", on which a linear model does better" : "",
                 "\n    network:      ", error_line(network, targets.classifies()),
                 "\n    linear model: ", error_line(linear, targets.classifies()), "\n");
    }
    auto ranked = record.importance;
    std::ranges::stable_sort(ranked, std::greater{}, &input_share::share);
    for (std::size_t k = 0; k < ranked.size() && k < 10; ++k) {
        out += text(k == 0 ? "Importance: " : ", ", cited(ranked[k].name), " ", percent(ranked[k].share));
    }
    return text(out, ranked.empty() ? "" : "\n", "Its static type: nn::model<", type, ">\n");
}

} // namespace neurite::detail
