#pragma once

#include <neurite/base/random.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace neurite {

/// What `fit_series` need not be told.
struct series_options {
    /// The columns that drive the targets. If there are none, every other column that `fit` would use, clocks aside.
    std::vector<std::string> inputs{};
    /// Columns to use neither as inputs nor as the clock.
    std::vector<std::string> ignore{};
    /// Predicts the targets from their own past alone, whatever other columns there are.
    bool autonomous = false;
    /// The steps in a season, or 0 for none. If it is absent, it is found from the dates and the values.
    std::optional<std::size_t> season{};
    /// With no inputs, the steps ahead by which models are compared. If it is absent, 12 or a season of up to 48.
    std::optional<std::size_t> horizon{};
    /// Multiplies the work that is spent on networks. At 0 only linear models are tried.
    double effort = 1;
    neurite::seed seed{};
    /// A column whose values tell several experiments or series apart. Each is a record of its own, of one system.
    std::string groups{};
    /// The most models that are averaged for a target. 1 is the smallest and the quickest to run.
    std::size_t members = 12;
};

} // namespace neurite
