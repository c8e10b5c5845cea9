#pragma once

#include <neurite/base/error.hpp>
#include <neurite/fit/assessment.hpp>
#include <neurite/fit/dataset.hpp>
#include <neurite/fit/folds.hpp>
#include <neurite/fit/importance.hpp>
#include <neurite/fit/model.hpp>
#include <neurite/fit/search.hpp>
#include <neurite/table/table.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace neurite {
namespace detail {

template <any_network Net>
void require_widths(const dataset& data) {
    const std::size_t width = width_of(data.inputs);
    std::string parts;
    for (std::size_t k = 0; k < data.inputs.size() && k < 50; ++k) {
        parts += text(k == 0 ? "" : ", ", data.inputs[k].width(), " for ", cited(data.inputs[k].name));
    }
    require(Net::static_inputs == dynamic || Net::static_inputs == width, "the network has ", Net::static_inputs,
            " inputs, but the columns encode to ", width, " (", parts, "): use nn::input<", width, ">");
    require(Net::static_outputs == dynamic || Net::static_outputs == data.targets.width(), "the network has ",
            Net::static_outputs, " outputs, but there are ", data.targets.width(),
            data.targets.classifies() ? " classes" : " targets", ": end it with nn::dense<", data.targets.width(), ">");
}

/// Least squares, or softmax regression, on a fold's held-out rows. A ridge steadies it where the rows are few.
template <scalar T>
matrix<double> linear_predictions(const dataset& data, const fold& rows) {
    const encoded_split<T> split{data, rows.training, rows.held, false};
    network<T, input<dynamic>, dense<dynamic>> net{widths{split.x.shape()[1], split.t.shape()[1]}, init::zeros{}};
    const bool steadied = data.targets.classifies() || rows.training.size() < 2 * net.inputs();
    train_decayed(net, split.x, split.t, data.targets.classifies(), automatic{}, {steadied ? 0.5 : 0, 300});
    return split.targets.decode(net.predict(split.held_x));
}

/// Records how each fold did on its held-out rows, at the stage that `stage_for(fold)` names.
template <any_network Net, trainer Trainer, std::invocable<std::size_t> Choose>
void record_folds(fit_record& record, const dataset& data, const fold_plan& plan,
                  const recipe_search<Net, Trainer>& search, Choose stage_for, seed start) {
    using T = typename Net::value_type;
    std::vector<std::size_t> held;
    for (const fold& each : plan.folds) {
        held.insert(held.end(), each.held.begin(), each.held.end());
    }
    record.method = plan.method;
    record.observed = take_rows(rows_of(data.t), held);
    record.predicted = record.observed;
    matrix<double> linear = record.observed;
    std::vector<double> rises(data.inputs.size());
    generator random{start};
    for (std::size_t k = 0, at = 0; k < plan.folds.size(); ++k) {
        const encoded_split<T>& split = search.splits[k];
        const Net net = search.joined(search.stages[stage_for(k)].folds[k]);
        const matrix<double> y = split.targets.decode(net.predict(split.held_x));
        std::copy_n(y.data(), y.size(), record.predicted.data() + at);
        std::copy_n(linear_predictions<T>(data, plan.folds[k]).data(), y.size(), linear.data() + at);
        at += y.size();

        auto some = indices(plan.folds[k].held.size()); // Wide tables would take the square of their width.
        random.shuffle(some);
        some.resize(std::min<std::size_t>(
            some.size(), std::clamp<std::size_t>(2'000'000'000 / (net.size() * rises.size()), 8, 5000)));
        const matrix<T> t = take_rows(rows_of(split.held_t), some);
        add_rises(rises, split.inputs, take_rows(rows_of(split.held_x), some), rises.size() > 100 ? 1 : 3, random,
                  [&](const matrix<T>& x) { return squared_errors(split.targets, net.predict(x), t); });
    }
    std::ranges::transform(held, std::back_inserter(record.held_rows), [&](std::size_t row) { return data.rows[row]; });
    record.importance = shares_from(data.inputs, rises);
    assess(record, data, linear);
}

inline void note_findings(fit_record& record, const encoding& inputs, const table& source) {
    std::vector<std::string> tamed;
    for (const input_column& each : inputs) {
        if (each.bend > 0) {
            tamed.push_back(each.name);
        }
    }
    record.notes.push_back(
        text("Numbers are standardised", tamed.empty() ? "" : ", after drawing in the long tails of ", listed(tamed)));
    std::string places;
    for (std::size_t k = 0; k < record.outliers.size() && k <= 10; ++k) {
        places += text(k == 0 ? "" : ", ", k < 10 ? source.place(record.outliers[k]) : "…");
    }
    if (!places.empty()) {
        record.notes.push_back(text("Outliers, whose errors are too large to be chance, were kept: ", places));
    }
}

template <any_network Net, trainer Trainer>
model<Net> fit_dataset(const dataset& data, const table& source, const fit_options& options, const Trainer& trainer) {
    static_assert(
        feeds<typename Net::architecture, softmax_cross_entropy> && machine_float<typename Net::value_type>,
        "neurite: fit scales the targets itself, so give it a network of float or double whose last layer is linear");
    using search_type = recipe_search<Net, Trainer>;
    require_widths<Net>(data);
    require(!options.prune || resizable_network<Net>, "pruning needs one hidden layer of nn::dynamic width");
    const auto series = find_series(data, source, options.series);
    const fold_plan plan = series ? later_folds(*series) : shuffled_folds(data, options.seed);
    fit_record record{.rows = data.rows.size(), .notes = data.notes};
    std::optional<search_type> search;
    std::optional<std::size_t> chosen;
    const auto run = [&](const fold_plan& folds) {
        search.emplace(data, folds, trainer, options).relax();
        chosen = folds.folds.empty() ? std::nullopt : std::optional{search->best()};
        if constexpr (resizable_network<Net>) {
            if (options.prune && chosen) {
                record.pruning = search->shrink();
                chosen = smallest_good(record.pruning);
            }
        }
    };
    run(plan);
    if (chosen) { // No fold has a say in the decay that it is judged at.
        record_folds(
            record, data, plan, *search, [&](std::size_t k) { return options.prune ? *chosen : search->best(k); },
            options.seed);
    }
    if (series && data.inputs.size() == 1 && data.inputs[0].name == series->column) {
        run(shuffled_folds(data, options.seed));
        record.notes.emplace_back(
            "Time is the only input, so the curve is chosen to fit between the rows, and is no forecast");
    }
    search->splits.clear();
    const encoded_split<typename Net::value_type> all{data, indices(data.rows.size()), {}, search_type::tames};
    const auto* const stage = chosen ? &search->stages[*chosen] : nullptr;
    const auto members = search->finish(all, stage);
    Net net = search_type::joined(members, !options.prune);
    record.history = members.front().history;
    note_findings(record, all.inputs, source);
    const bool second_order = std::same_as<Trainer, automatic> && !linear_network<Net> && !data.targets.classifies() &&
                              search_type::regimen_of(stage).is_second_order(members.front().net.size(), all.t.size());
    record.notes.push_back(text(
        "Trained ", counted(members.size(), "network"), " of ", widths_text(members.front().net.widths().values),
        " by ", Trainer::name, second_order ? " and Levenberg-Marquardt" : "",
        stage != nullptr
            ? text(" under a weight decay of ", digits(stage->how.decay / static_cast<double>(data.rows.size()), 2))
            : "",
        net.size() > members.front().net.size() ? ", and averaged them into one"
                                                : (members.size() > 1 ? ", and kept the best" : "")));
    if (!record.pruning.empty()) {
        record.notes.push_back(text("Pruning went from ", record.pruning.front().units,
                                    " hidden units down to 1, and chose ", net.widths()[1]));
    }
    return {std::move(net), all.inputs, all.targets, std::move(record)};
}

} // namespace detail

/// A model of some columns of a table from the others, with the choices of a careful practitioner.
template <any_network Net = shallow_network<>, trainer Trainer = automatic>
model<Net> fit(const table& data, const name_list& targets, const fit_options& options = {},
               const Trainer& trainer = {}) {
    return detail::fit_dataset<Net>(detail::dataset_from(data, targets, options), data, options, trainer);
}

/// The same from tensors in raw units, all of whose columns are used. A NaN is a missing value.
template <any_network Net = shallow_network<>, tensor X, tensor Y, trainer Trainer = automatic>
model<Net> fit(const X& inputs, const Y& targets, const fit_options& options = {}, const Trainer& trainer = {}) {
    return detail::fit_dataset<Net>(detail::dataset_from(detail::to_matrix<double>(inputs, "the inputs"),
                                                         detail::to_matrix<double>(targets, "the targets"), options),
                                    table{}, options, trainer);
}

template <any_network Net = shallow_network<>, trainer Trainer>
model<Net> fit(const table& data, const name_list& targets, const Trainer& trainer) {
    return fit<Net>(data, targets, {}, trainer);
}

template <any_network Net = shallow_network<>, tensor X, tensor Y, trainer Trainer>
model<Net> fit(const X& inputs, const Y& targets, const Trainer& trainer) {
    return fit<Net>(inputs, targets, {}, trainer);
}

} // namespace neurite
