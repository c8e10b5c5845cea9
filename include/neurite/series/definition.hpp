#pragma once

// All that a series model predicts from.

#include <neurite/base/error.hpp>
#include <neurite/series/blend.hpp>
#include <neurite/series/columns.hpp>
#include <neurite/series/error_curve.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

namespace neurite::detail::series {

/// Where a record that was learned from stopped.
struct record_end {
    /// Its value in the column of groups.
    std::string label{};
    /// As the clock gives it, and the days by which that row was ahead of UTC.
    double time = 0;
    double utc_offset = 0;
    /// The members' states, scaled.
    std::vector<double> state{};

    static void fields(auto& self, auto visit) {
        visit("label", self.label);
        visit("time", self.time);
        visit("utc_offset", self.utc_offset);
        visit("state", self.state);
    }
};

struct series_definition {
    series_columns columns{};
    std::vector<series_member> members{};
    /// For each target.
    std::vector<error_curve> errors{};
    std::vector<record_end> ends{};
    /// Whether it came from a file of version 2, and its feedback of errors was seen to explode.
    bool explodes = false;

    static void fields(auto& self, auto visit) {
        visit("columns", self.columns);
        visit("members", self.members);
        visit("errors", self.errors);
        visit("ends", self.ends);
        visit("explodes", self.explodes);
    }

    /// @throws error unless the members suit the columns, and share each target between them.
    void check_members() const {
        constexpr double rounding = 1e-9;
        std::vector<double> shares(columns.targets.size());
        for (const series_member& each : members) {
            each.system.check();
            require(each.system.inputs() == columns.signals.size() && each.system.outputs() == each.weights.size() &&
                        each.first_target < shares.size() && each.first_target + each.weights.size() <= shares.size(),
                    "each member must have the model's inputs, and a weight for each of some of its targets");
            for (std::size_t k = 0; k < each.weights.size(); ++k) {
                require(each.weights[k] >= 0, "a member's weight must not be negative");
                shares[each.first_target + k] += each.weights[k];
            }
        }
        require(std::ranges::all_of(shares, [](double sum) { return std::abs(sum - 1) < rounding; }),
                "the members' weights must add up to 1 for each target");
    }

    void check() const {
        check_members();
        require(errors.size() == columns.targets.size(), "each target needs the spreads of its errors");
        const std::size_t size = blend_stepper{members}.state().size();
        require(!ends.empty() &&
                    std::ranges::all_of(ends, [&](const record_end& each) { return each.state.size() == size; }),
                "the end of each record needs the state of every member");
    }

    [[nodiscard]] std::size_t least_history() const {
        std::size_t most = 1;
        for (const series_member& each : members) {
            most = std::max<std::size_t>(most, each.least_history());
        }
        return most;
    }

    /// @throws error if it does.
    void require_no_explosion() const {
        require(!explodes, "this model was saved by neurite 0.2, and its feedback explodes, so that its predictions "
                           "would be far from its record: fit it again");
    }
};

} // namespace neurite::detail::series
