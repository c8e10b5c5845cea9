#pragma once

// Plots, and the report page.

#include <neurite/base/api.hpp>
#include <neurite/classic/kohonen_map.hpp>
#include <neurite/fit/any_model.hpp>
#include <neurite/fit/importance.hpp>
#include <neurite/fit/record.hpp>
#include <neurite/graph/graph.hpp>
#include <neurite/io/plot/picture.hpp>
#include <neurite/train/report.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace neurite {

/// How `plot_boundary` reads and names its classes.
struct boundary_options {
    /// Where a single output turns from class 0 to class 1: 0.5 for targets of 0 and 1, and 0 for logits or signs.
    double cut = 0.5;
    std::vector<std::string> classes{};
    std::string across = "x₁";
    std::string up = "x₂";
    std::string title = "Decision boundary";
};

/// Whatever has a `predict` of rows: a network, a model, a GRNN or a PNN.
template <class P>
concept batch_predictor = requires(const P& p, const matrix<double>& x) {
    { p.predict(x) } -> tensor;
};

/// A curve, or points, for `plot_curves`.
struct plot_series {
    std::string name;
    std::vector<double> x;
    std::vector<double> y;
    bool points = false;

    /// From one column each.
    template <rows_argument X, rows_argument Y>
    plot_series(std::string label, const X& across, const Y& up, bool as_points = false)
        : name{std::move(label)}, x{detail::svg::column_of(across)}, y{detail::svg::column_of(up)}, points{as_points} {}
};

namespace detail::svg {

using rows_function = std::function<matrix<double>(const matrix<double>&)>;

NEURITE_API plot draw_predictions(const std::vector<double>& y, const std::vector<double>& t, const std::string& name);
NEURITE_API plot draw_residuals(const std::vector<double>& y, std::vector<double> errors, const std::string& name);
NEURITE_API plot draw_calibration(const matrix<double>& p, const matrix<double>& t);
NEURITE_API plot draw_boundary(const rows_function& predict, const matrix<double>& x, const matrix<double>& t,
                               const boundary_options& options);
NEURITE_API plot draw_network(const graph_definition& function, const std::vector<std::string>& inputs,
                              const std::vector<std::string>& outputs);
NEURITE_API plot relief(const std::vector<std::array<double, 2>>& places, const matrix<double>& heights, bool hexagons);

} // namespace detail::svg

/// The loss at each epoch, on a logarithmic scale unless it goes below zero, as an energy does.
NEURITE_API plot plot_training(const report& run, std::optional<double> goal = {});

/// Predicted against observed values. A good model's points lie on the diagonal.
/// @throws error unless both are one column of the same length.
template <rows_argument P, rows_argument O>
plot plot_predictions(const P& predicted, const O& observed, const std::string& name = "value") {
    return detail::svg::draw_predictions(detail::svg::column_of(predicted), detail::svg::column_of(observed), name);
}

/// The errors against the predictions. A good model's show no shape.
/// @throws error unless both are one column of the same length.
template <rows_argument P, rows_argument O>
plot plot_residuals(const P& predicted, const O& observed, const std::string& name = "value") {
    return detail::svg::draw_residuals(detail::svg::column_of(predicted), detail::svg::column_of(observed), name);
}

/// A row for each true class, shaded by shares of that row. Of more than 20 classes it shows the commonest.
/// @throws error unless the counts are square, with a name for each class or none.
NEURITE_API plot plot_confusion(const matrix<std::size_t>& counts, const std::vector<std::string>& classes = {});

/// How often a class was the true one, against the probability that it was given, in ten bins. Targets are one-hot.
/// @throws error unless both have one shape, and every probability is from 0 to 1.
template <rows_argument P, rows_argument O>
plot plot_calibration(const P& probabilities, const O& targets) {
    return detail::svg::draw_calibration(detail::to_matrix<double>(probabilities, "the probabilities"),
                                         detail::to_matrix<double>(targets, "the targets"));
}

/// The class that is given to each place in the plane of two inputs, under the rows. Targets are one-hot, or one
/// column.
/// @throws error unless there are two inputs, all finite, and at most eight classes.
template <batch_predictor Predictor, rows_argument X, rows_argument Y>
plot plot_boundary(const Predictor& fitted, const X& inputs, const Y& targets, const boundary_options& options = {}) {
    const auto predict = [&](const matrix<double>& x) {
        return detail::to_matrix<double>(fitted.predict(x), "the outputs");
    };
    return detail::svg::draw_boundary(predict, detail::to_matrix<double>(inputs, "the inputs"),
                                      detail::to_matrix<double>(targets, "the targets"), options);
}

/// A bar for each of the 25 most important columns.
NEURITE_API plot plot_importance(std::vector<input_share> shares);

/// One output of a response curve, with its band if it has one. Curves that are given one `scale` can be compared.
/// @throws error if the curve has no such output.
NEURITE_API plot plot_response(const response_curve& curve, const std::string& name = "output", std::size_t output = 0,
                               std::optional<column_range> scale = {});

/// The validation loss at each size, with its standard error, and the size that was chosen.
NEURITE_API plot plot_pruning(const std::vector<pruning_step>& path, std::size_t chosen);

/// The units and their weights, showing the first 20 of each layer.
/// @throws error unless it is one chain of layers, with one finite weight for each of their inputs.
inline plot plot_network(const graph& function, const std::vector<std::string>& inputs = {},
                         const std::vector<std::string>& outputs = {}) {
    return detail::svg::draw_network(detail::graphs::network_form(function.definition()), inputs, outputs);
}

/// The same for a network.
template <any_network Net>
plot plot_network(const Net& net, const std::vector<std::string>& inputs = {},
                  const std::vector<std::string>& outputs = {}) {
    return detail::svg::draw_network(detail::graphs::definition_of(net), inputs, outputs);
}

/// The mean distance from each unit of a map to its neighbours.
/// @throws error if one is not finite.
template <machine_float T, std::size_t Inputs, map_grid Grid>
plot plot_u_matrix(const kohonen_map<T, Inputs, Grid>& map) {
    std::vector<std::array<double, 2>> places(map.units());
    for (std::size_t unit = 0; unit < map.units(); ++unit) {
        places[unit] = Grid::position(map.cell(unit));
    }
    const matrix<double> heights = map.u_matrix();
    detail::rows_of(heights).require_finite("the map's distances");
    return detail::svg::relief(places, heights, std::same_as<Grid, hexagonal>);
}

/// Curves or points of your own.
/// @throws error if there are more than eight, or one has more values across than up.
NEURITE_API plot plot_curves(const std::string& title, const std::string& across, const std::string& up,
                             const std::vector<plot_series>& all);

/// Writes one HTML page that needs no other file and runs no script: the summary, and the plots that suit the model.
/// @throws error if the file cannot be written.
NEURITE_API void save_report(const any_model& fitted, const std::filesystem::path& path);

} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/io/plot/plot-inl.hpp>
#endif
