#pragma once

#include <neurite/base/error.hpp>
#include <neurite/graph/definition.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

namespace neurite {

/// How far a sample is from the training rows.
struct novelty_model {
    /// From the encoded inputs to the squared Mahalanobis distances of some clusters of training rows.
    graph_definition distances;
    /// Nearly every training row is within this distance of a cluster.
    double usual = 1;

    /// @private
    static void fields(auto& self, auto visit) {
        visit("distances", self.distances);
        visit("usual", self.usual);
    }
    /// @private
    void check() const { detail::require(usual > 0, "the usual distance must be positive"); }
};

/// How large a model's errors are, and where: what its intervals come from. It holds no training row.
struct error_model {
    /// Absent if no input is a number.
    std::optional<novelty_model> novelty{};
    /// From the encoded inputs and then the standardised predictions, to the logarithm of each target's noise. Absent
    /// for classes, and where the noise is the same everywhere.
    std::optional<graph_definition> noise{};
    /// For each target of numbers, evenly spaced quantiles of the held-out errors' sizes over that noise, in raw units.
    std::vector<std::vector<double>> quantiles{};
    /// How many rows were held out.
    std::size_t rows = 0;

    /// @private
    static void fields(auto& self, auto visit) {
        visit("novelty", self.novelty);
        visit("noise", self.noise);
        visit("quantiles", self.quantiles);
        visit("rows", self.rows);
    }
    /// @private
    void check() const {
        for (const std::vector<double>& each : quantiles) {
            detail::require(each.size() >= 2 && each.front() >= 0 && std::is_sorted(each.begin(), each.end()) &&
                                rows > 0,
                            "the quantiles of the errors must rise from 0 or more");
        }
    }
};

/// For each row and output, the ends of an interval.
struct prediction_intervals {
    matrix<double> low;
    matrix<double> high;
};

} // namespace neurite
