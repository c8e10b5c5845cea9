#pragma once

#include <neurite/base/fields.hpp>
#include <neurite/tensor/tensor.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace neurite {

/// Root mean squared errors on held-out rows, in a target's units.
struct horizon_errors {
    /// How far ahead. 0 stands for all the steps of a long free run.
    std::size_t steps = 0;
    double model = 0;
    double linear = 0;
    /// Of repeating the last value, or the last season if there is one.
    double naive = 0;
    /// Which of the targets, counting from 0.
    std::size_t target = 0;

    /// @private
    static void fields(auto& self, auto visit) {
        visit("steps", self.steps);
        visit("model", self.model);
        visit("linear", self.linear);
        visit("naive", self.naive);
        if (!detail::reads_format_before(visit, 3)) {
            visit("target", self.target);
        }
    }
};

/// What `fit_series` chose, and how that did before it was trained on the held-out rows too.
struct series_record {
    std::size_t rows = 0;
    std::size_t held_out = 0;
    /// The steps in a season, or 0. Of several targets it is the longest.
    std::size_t season = 0;
    /// How many networks were compared with the linear models.
    std::size_t networks = 0;
    /// The member of most weight, in words.
    std::string form;
    std::vector<std::string> notes;
    std::vector<horizon_errors> errors;
    /// A free run over held-out rows. Each row has its step, and then for each target what was measured, the model's
    /// output and the linear one's. It is not saved.
    matrix<double> free_run;

    /// @private
    static void fields(auto& self, auto visit) {
        visit("rows", self.rows);
        visit("held_out", self.held_out);
        visit("season", self.season);
        visit("networks", self.networks);
        visit("form", self.form);
        visit("notes", self.notes);
        visit("errors", self.errors);
        if (detail::reads_format_before(visit, 3)) {
            visit("free_run", self.free_run);
        }
    }
};

} // namespace neurite
