#pragma once

#include <neurite/base/random.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace neurite {

/// What `fit_series` need not be told.
struct series_options {
    /// The columns that drive the target. If there are none, every other column of numbers but the clocks.
    std::vector<std::string> inputs{};
    /// Columns to use neither as inputs nor as the clock.
    std::vector<std::string> ignore{};
    /// Predicts the target from its own past alone, whatever other columns there are.
    bool autonomous = false;
    /// The steps in a season, or 0 for none. If it is absent, it is found from the dates and the values.
    std::optional<std::size_t> season{};
    /// With no inputs, the steps ahead by which models are compared. If it is absent, 12 or a season of up to 48.
    std::optional<std::size_t> horizon{};
    /// Multiplies the work that is spent on networks. At 0 only linear models are tried.
    double effort = 1;
    neurite::seed seed{};
};

} // namespace neurite
