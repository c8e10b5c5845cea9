#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/fit/dataset.hpp>
#include <neurite/fit/fit.hpp>
#include <neurite/fit/fitter.hpp>
#include <neurite/tensor/blas.hpp>

#include <algorithm>
#include <cstddef>
#include <new>
#include <optional>
#include <string>
#include <utility>

namespace neurite::detail::fitting {

NEURITE_COLD inline void require_suitable(const dataset& data, const fit_request& asked) {
    constexpr std::size_t most_listed = 50;
    const auto& [options, kinds, runner] = asked;
    const std::size_t width = graphs::width_of(data.inputs);
    std::string parts;
    for (std::size_t k = 0; k < std::min<std::size_t>(data.inputs.size(), most_listed); ++k) {
        parts += text(k == 0 ? "" : ", ", data.inputs[k].width(), " for ", cited(data.inputs[k].name));
    }
    require(kinds.inputs == dynamic || kinds.inputs == width, "the network has ", kinds.inputs,
            " inputs, but the columns encode to ", width, " (", parts, "): use nn::input<", width, ">");
    require(kinds.outputs == dynamic || kinds.outputs == data.targets.width(), "the network has ", kinds.outputs,
            " outputs, but there are ", data.targets.width(), data.targets.classifies() ? " classes" : " targets",
            ": end it with nn::dense<", data.targets.width(), ">");
    require(kinds.only_squares.empty() || !data.targets.classifies(), kinds.only_squares,
            " cannot train on classes: leave the trainer to fit, or use nn::lbfgs");
    require(kinds.student || !(options.prune || options.units),
            "pruning and .units need one hidden layer of nn::dynamic width");
    require(options.units.value_or(1) >= 1 && options.units.value_or(1) <= fit_options::max_units,
            "the units must be from 1 to ", fit_options::max_units, ", but they are ", options.units.value_or(1));
    require_non_negative(options.time_limit ? options.time_limit->count() : 0, "time_limit");
}

inline namespace NEURITE_TARGET {

NEURITE_COLD inline model_data fit_dataset(const dataset& data, const table& source, const fit_request& asked) {
    constexpr double bytes_per_cell =
        24; // The rows and the held-out rows in double, and two copies of a fold in float.
    require_suitable(data, asked);
    const blas::one_thread single_threaded;
    try {
        const fold_plans plans = plan_folds(data, source, asked.options);
        const deadline limit{asked.options.time_limit};
        std::optional<fitter> first{std::in_place, data, source, asked, plans, limit};
        if (const std::optional<dataset> simpler = first->without_wobble()) {
            first.reset();
            return fitter{*simpler, source, asked, plans, limit}.finish();
        }
        return std::move(*first).finish();
    } catch (const std::bad_alloc&) {
        const std::size_t width = graphs::width_of(data.inputs) + data.targets.width();
        fail("memory ran out: ", data.rows.size(), " rows of ", width, " encoded inputs and outputs need at least ",
             digits(bytes_per_cell * static_cast<double>(data.rows.size() * width) / 1e6, 5),
             " MB, so use fewer rows, columns or threads");
    }
}

} // namespace NEURITE_TARGET

NEURITE_TAGGED_API model_data fit_columns(const table& data, const name_list& targets, const fit_request& asked) {
    return fit_dataset(dataset_from(data, targets, asked.options), data, asked);
}

NEURITE_TAGGED_API model<> fit_by_default(const table& data, const name_list& targets, const fit_options& options) {
    return model<>{fit_columns(data, targets, request_for<shallow_network<>>(options)), std::true_type{}};
}

NEURITE_TAGGED_API model_data fit_rows(matrix<double> inputs, const matrix<double>& targets, const fit_request& asked) {
    return fit_dataset(dataset_from(std::move(inputs), targets, asked.options), table{}, asked);
}

} // namespace neurite::detail::fitting
