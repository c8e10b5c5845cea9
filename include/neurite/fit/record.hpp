#pragma once

// What `fit` did and found, which a model carries with it.

#include <neurite/base/error.hpp>
#include <neurite/tensor/tensor.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace neurite {

/// Errors on rows that were not trained on, in a target's own units. For classes they are those of the probabilities,
/// and so the typical one is the root of the Brier score.
struct error_size {
    double typical = 0; ///< the root of the mean square
    double largest = 0;
    double wrong = 0; ///< the share of rows that were given another class

    static void fields(auto& self, auto visit) {
        visit("typical", self.typical);
        visit("largest", self.largest);
        visit("wrong", self.wrong);
    }
};

struct error_estimate {
    std::string target;
    error_size network{};
    error_size linear{};

    static void fields(auto& self, auto visit) {
        visit("target", self.target);
        visit("network", self.network);
        visit("linear", self.linear);
    }
};

/// How much of a model's skill is lost when a column is shuffled. The shares sum to 1, unless none matters.
struct input_share {
    std::string name;
    double share = 0;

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

    static void fields(auto& self, auto visit) {
        visit("units", self.units);
        visit("loss", self.loss);
        visit("standard_error", self.standard_error);
    }
};

struct fit_record {
    std::size_t rows = 0;
    /// A sentence for each thing that was done.
    std::vector<std::string> notes{};
    /// How rows were held out, and the errors on them. There are none if the rows were too few.
    std::string method{};
    std::vector<error_estimate> errors{};
    /// For classes, a row for each true one.
    matrix<std::size_t> confusion = detail::make_matrix<std::size_t>(0, 0);
    std::vector<input_share> importance{};
    std::vector<pruning_step> pruning{};
    /// The training loss of one network at each epoch.
    std::vector<double> history{};

    // These tell of single rows, so they stay out of files.

    /// The rows that were held out, counted from 0 in what `fit` was given, with their targets and predictions.
    std::vector<std::size_t> held_rows{};
    matrix<double> observed = detail::make_matrix<double>(0, 0);
    matrix<double> predicted = detail::make_matrix<double>(0, 0);
    /// Those of them whose errors are too large to be chance. They were trained on all the same.
    std::vector<std::size_t> outliers{};

    static void fields(auto& self, auto visit) {
        visit("rows", self.rows);
        visit("notes", self.notes);
        visit("method", self.method);
        visit("errors", self.errors);
        visit("confusion", self.confusion);
        visit("importance", self.importance);
        visit("pruning", self.pruning);
        visit("history", self.history);
    }
};

} // namespace neurite
