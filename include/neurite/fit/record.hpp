#pragma once

// What `fit` did and found, which a model carries with it. A file may lack any of these fields or have others, so a new
// one needs no new version of the format.

#include <neurite/table/reading.hpp>
#include <neurite/tensor/tensor.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace neurite {

/// Errors on rows that were not trained on, in a target's own units. For classes they are those of the probabilities,
/// and so the typical one is the root of the Brier score.
struct error_size {
    double typical = 0; ///< the root of the mean square
    double largest = 0;
    double wrong = 0; ///< the share of rows that were given another class

    /// @private
    static constexpr bool open_fields = true;
    /// @private
    static void fields(auto& self, auto visit) {
        visit("typical", self.typical);
        visit("largest", self.largest);
        visit("wrong", self.wrong);
    }
};

/// The errors in one target, of the model and of what it might be compared with.
struct error_estimate {
    std::string target;
    /// The model's own.
    error_size network{};
    /// Those of a linear model.
    error_size linear{};
    /// Those of doing nothing: of the training rows' mean, or of their shares of the classes.
    std::optional<error_size> constant{};
    /// Those of the full model, if that taught a small one.
    std::optional<error_size> full{};
    /// Whether the model is better than doing nothing by more than chance explains.
    bool useful = true;

    /// @private
    static constexpr bool open_fields = true;
    /// @private
    static void fields(auto& self, auto visit) {
        visit("target", self.target);
        visit("network", self.network);
        visit("linear", self.linear);
        visit("constant", self.constant);
        visit("full", self.full);
        visit("useful", self.useful);
    }
};

/// How much of a model's skill is lost when a column is shuffled. The shares sum to 1, unless none matters.
struct input_share {
    std::string name;
    double share = 0;

    /// @private
    static constexpr bool open_fields = true;
    /// @private
    static void fields(auto& self, auto visit) {
        visit("name", self.name);
        visit("share", self.share);
    }
};

/// The validation loss with so many hidden units.
struct pruning_step {
    std::size_t units = 0;
    double loss = 0;
    double standard_error = 0;

    /// @private
    static constexpr bool open_fields = true;
    /// @private
    static void fields(auto& self, auto visit) {
        visit("units", self.units);
        visit("loss", self.loss);
        visit("standard_error", self.standard_error);
    }
};

/// What `fit` did and found.
struct fit_record {
    std::size_t rows = 0;
    /// A sentence for each thing that was done.
    std::vector<std::string> notes{};
    /// How rows were held out.
    std::string method{};
    /// The cautious errors, for each target. There are none if the rows were too few.
    std::vector<error_estimate> errors{};
    /// Where it is unclear which rows will be predicted, the less cautious way to hold rows out, and its errors.
    std::string other_method{};
    std::vector<error_estimate> other_errors{};
    /// For classes, a row for each true one.
    matrix<std::size_t> confusion = detail::make_matrix<std::size_t>(0, 0);
    std::vector<input_share> importance{};
    std::vector<pruning_step> pruning{};
    /// The training loss of one network at each epoch.
    std::vector<double> history{};
    /// How the training file was read.
    table_reading reading{};
    /// The lines of the first few `outliers`. The summary has them, but not that of a report, whose plots show targets.
    std::vector<std::string> outlier_places{};

    // These tell of single rows, so they stay out of files.

    /// The rows that were held out, counted from 0 in what `fit` was given.
    std::vector<std::size_t> held_rows{};
    /// Their targets.
    matrix<double> observed = detail::make_matrix<double>(0, 0);
    /// Their predictions.
    matrix<double> predicted = detail::make_matrix<double>(0, 0);
    /// Those of them whose errors are too large to be chance. They were trained on all the same.
    std::vector<std::size_t> outliers{};

    /// @private
    static constexpr bool open_fields = true;
    /// @private
    static void fields(auto& self, auto visit) {
        visit("rows", self.rows);
        visit("notes", self.notes);
        visit("method", self.method);
        visit("errors", self.errors);
        visit("other_method", self.other_method);
        visit("other_errors", self.other_errors);
        visit("confusion", self.confusion);
        visit("importance", self.importance);
        visit("pruning", self.pruning);
        visit("history", self.history);
        visit("reading", self.reading);
        visit("outlier_places", self.outlier_places);
    }
};

} // namespace neurite
