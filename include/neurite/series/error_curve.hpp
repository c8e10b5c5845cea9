#pragma once

#include <neurite/base/error.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <vector>

namespace neurite::detail::series {

/// The standard deviation of a scaled target's error, by the steps since it was last measured.
struct error_curve {
    /// They rise from 1.
    std::vector<double> steps{};
    /// One at each of those. The variance is linear between them, and goes on past the last as it came to it.
    std::vector<double> spreads{};

    static void fields(auto& self, auto visit) {
        visit("steps", self.steps);
        visit("spreads", self.spreads);
    }

    void check() const {
        require(steps.size() >= 2 && steps.size() == spreads.size() && steps.front() == 1 &&
                    std::ranges::adjacent_find(steps, std::greater_equal{}) == steps.end(),
                "the steps of the errors' spreads must rise from 1");
        require((std::ranges::min)(spreads) >= 0 && spreads.back() >= spreads[spreads.size() - 2],
                "the errors' spreads must not be negative, nor end by falling");
    }

    [[nodiscard]] double variance(std::size_t ahead) const {
        const auto at = static_cast<double>(ahead);
        const auto next =
            static_cast<std::size_t>(std::lower_bound(steps.begin() + 1, steps.end() - 1, at) - steps.begin());
        const double share = (at - steps[next - 1]) / (steps[next] - steps[next - 1]);
        return std::lerp(spreads[next - 1] * spreads[next - 1], spreads[next] * spreads[next], share);
    }
};

} // namespace neurite::detail::series
