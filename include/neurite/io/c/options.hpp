#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/data/scaling.hpp>

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace neurite {

/// The arithmetic of an exported header.
enum class precision : unsigned char {
    full,   ///< the library's own: a model takes and gives doubles, and calls <math.h>
    single, ///< floats alone, with the scaling folded into the weights, and no <math.h>
    fixed,  ///< 16-bit integers, with no floating point and no division
};

/// The names of the values, in order, for command lines and messages.
constexpr std::array<std::string_view, 3> names_of(precision /*any*/) { return {"double", "float", "fixed"}; }

/// How `export_header` writes.
struct export_options {
    /// What every name in the file begins with. If it is empty, it is made from the file's name.
    std::string name{};
    /// Whether to write NAME_jacobian too, which `precision::fixed` cannot.
    bool jacobian = false;
    /// The arithmetic.
    neurite::precision precision = neurite::precision::full;
    /// A precision below the library's refuses a model whose error passes this share of an output's range, or whose RMS
    /// error passes a quarter of it.
    double tolerance = 0.002;
    /// The ranges of the inputs, one for all or one for each, where a network or a graph does not know its own. The
    /// integers of `precision::fixed` are scaled to them, so it needs them. Floats are measured in them, or else from
    /// -1 to 1.
    std::vector<column_range> ranges{};
};

/// How far one exported output was from the library's, in its own units.
struct export_error {
    /// The target or the class.
    std::string name;
    /// The greatest difference.
    double largest = 0;
    /// The root of the mean square difference.
    double rms = 0;
    /// What they are judged against: 1 for a probability, and else an estimate of the target's range.
    double range = 1;
};

/// What `export_header` measured, on rows spread all over the ranges of the inputs.
struct export_report {
    /// It is 0 for `precision::full`, and for layers or activations of your own, where nothing is measured.
    std::size_t rows = 0;
    /// One for each output, if there were rows.
    std::vector<export_error> errors{};
    /// The inputs that were tried at whole numbers only, since training had no others.
    std::vector<std::string> whole_inputs{};
    /// Whether the inputs' ranges were not known, so that the network was tried with inputs from -1 to 1.
    bool ranges_assumed = false;

    /// The rows that were tried, in words.
    [[nodiscard]] std::string conditions() const {
        return detail::text(
            rows, ranges_assumed ? " rows that give the network inputs from -1 to 1" : " rows over the inputs' ranges",
            whole_inputs.empty() ? "" : ", with whole numbers in " + detail::listed(whole_inputs, 3));
    }

    /// A sentence about the worst output, or "" if nothing was measured.
    [[nodiscard]] std::string summary() const {
        if (errors.empty()) {
            return "";
        }
        const export_error* worst = errors.data();
        for (const export_error& each : errors) {
            worst = each.largest / each.range > worst->largest / worst->range ? &each : worst;
        }
        const auto both = [&](double error) {
            return detail::digits(error, 2) + " (" + detail::digits(100 * error / worst->range, 2) + "%";
        };
        return detail::text("On ", conditions(), ", the exported ", detail::cited(worst->name),
                            " differs from the library's by at most ", both(worst->largest), " of its range), and by ",
                            both(worst->rms), ") RMS.\n");
    }
};

} // namespace neurite
