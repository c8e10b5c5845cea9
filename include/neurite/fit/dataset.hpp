#pragma once

// The rows to fit, as raw numbers, and what their columns are.

#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/text.hpp>
#include <neurite/fit/options.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/table/categories.hpp>
#include <neurite/table/column_choice.hpp>
#include <neurite/table/raw_rows.hpp>
#include <neurite/table/reading.hpp>
#include <neurite/table/table.hpp>
#include <neurite/tensor/tensor.hpp>
#include <neurite/train/options.hpp>

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace neurite {

namespace detail {

struct dataset {
    encoding inputs;
    /// Its names, and its classes or kinds. The scales are learned later.
    head targets;
    matrix<double> x;
    /// NaN is a gap, and classes are one-hot. Every row has a target.
    matrix<double> t;
    /// Positive, or none.
    std::vector<double> weights;
    table_reading reading;
    /// Where each row was in what the user gave.
    std::vector<std::size_t> rows;
    std::vector<std::string> notes;

    void require_within_limits() const {
        const std::size_t width = width_of(inputs);
        require(width <= fit_options::max_inputs, "these columns encode to ", width, " inputs, but the limit is ",
                fit_options::max_inputs, ": ignore some");
        require(rows.size() * (width + targets.width()) <= fit_options::max_cells, rows.size(), " rows of ",
                width + targets.width(), " encoded inputs and outputs pass the limit of ", fit_options::max_cells,
                " cells: use fewer rows or columns");
    }
};

inline std::vector<std::string> classes_of(const column& target) {
    const auto all = categories_of(target);
    require(all.size() > 1, "the target ", cited(target.name), " has only one class");
    require(all.size() <= fit_options::max_classes && (all.size() < 20 || 2 * all.size() <= target.size()),
            "the target ", cited(target.name), " has ", all.size(), " classes in ", target.size(),
            " rows, but classes need two rows each on average, and number at most ", fit_options::max_classes);
    std::vector<std::string> labels(all.size());
    std::ranges::transform(all, labels.begin(), &category::label);
    return labels;
}

inline std::vector<std::size_t> places_of(const table& data, const std::vector<std::string>& names) {
    std::vector<std::size_t> places(names.size());
    std::ranges::transform(names, places.begin(), [&](const std::string& name) { return data.index(name); });
    return places;
}

/// The rows that have all these columns.
inline std::vector<std::size_t> rows_with(const table& data, const std::vector<std::size_t>& places) {
    auto rows = indices(data.rows());
    std::erase_if(rows, [&](std::size_t row) {
        return std::ranges::any_of(places, [&](std::size_t k) { return data.columns()[k].missing(row); });
    });
    return rows;
}

inline dataset dataset_from(const table& all, const name_list& wanted, const fit_options& options) {
    const auto targets = places_of(all, wanted.names);
    const auto ignored = places_of(all, options.ignore);
    const auto kept = places_of(all, options.keep);
    require(!targets.empty(), "name at least one target");
    dataset made;
    made.rows = rows_with(all, targets);
    require(!made.rows.empty(), "no row has a value for ", listed(wanted.names));
    const bool complete = made.rows.size() == all.rows();
    const table fewer = complete ? table{} : all.take_rows(made.rows);
    const table& data = complete ? all : fewer;
    if (!complete) {
        made.notes.push_back(text("Left out for having no target: ", counted(all.rows() - data.rows(), "row")));
    }
    std::vector<std::size_t> candidates;
    for (std::size_t k = 0; k < data.columns().size(); ++k) {
        const auto times = [=](const std::vector<std::size_t>& places) { return std::ranges::count(places, k); };
        const std::string& name = data.columns()[k].name;
        require(times(targets) + (times(ignored) > 0 ? 1 : 0) + (times(kept) > 0 ? 1 : 0) <= 1, "column ", cited(name),
                " is named more than once among the targets and the columns to ignore and to keep");
        if (times(ignored) > 0) {
            made.notes.push_back(text(cited(name), " is left out, as asked"));
        } else if (times(targets) == 0) {
            candidates.push_back(k);
        }
    }
    for (const std::size_t k : targets) {
        const column& target = data.columns()[k];
        made.targets.names.push_back(target.name);
        if (options.classify || target.type == column_type::text) {
            require(targets.size() == 1, "a target of classes must be the only one, so fit ", cited(target.name),
                    " by itself");
            made.targets.classes = classes_of(target);
        } else {
            made.targets.kinds.push_back(target_kind::number);
        }
    }
    made.inputs = choose_inputs(data, candidates, kept, made.notes);
    made.require_within_limits();
    made.x = raw_rows(made.inputs, data);
    made.t = raw_targets(made.targets, data);
    return made;
}

/// Tensors' columns are all used, and are named x1, x2 and y1, y2.
inline dataset dataset_from(matrix<double> x, const matrix<double>& t, const fit_options& options) {
    require(options.ignore.empty() && options.keep.empty(), "columns can be ignored or kept only in a table");
    require_same_rows(x.shape()[0], t.shape()[0]);
    require(x.size() > 0 && t.size() > 0, "the inputs and the targets must each have a row and a column");
    table named;
    fit_options keep_all{.classify = options.classify};
    std::vector<std::string> targets;
    const auto add = [&](const matrix<double>& from, const char* letter, std::vector<std::string>& names) {
        for (std::size_t k = 0; k < from.shape()[1]; ++k) {
            const auto values = xt::view(from, xt::all(), k);
            names.push_back(text(letter, k + 1));
            named.add_numbers(names.back(), {values.begin(), values.end()});
        }
    };
    add(x, "x", keep_all.keep);
    add(t, "y", targets);
    const std::size_t columns = std::exchange(x, matrix<double>{}).shape()[1];
    dataset made = dataset_from(named, targets, keep_all);
    require(made.inputs.size() == columns, "a column of the inputs holds nothing but NaN");
    return made;
}

} // namespace detail
} // namespace neurite
