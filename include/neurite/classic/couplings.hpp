#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/target.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/tensor/tensor.hpp>
#include <neurite/tensor/view.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail {

/// The weights between all units of a Hopfield network, and a number more for each unit.
template <machine_float T, std::size_t Units>
class couplings {
public:
    static constexpr std::size_t max_units = 20'000;

    couplings() = default;

    NEURITE_TAGGED explicit couplings(std::size_t count) {
        require(count != dynamic, "with nn::dynamic units, their number must be given");
        require(count >= 1 && count <= max_units, "a Hopfield network may have from 1 to ", max_units, " units, but ",
                count, " were asked for");
        m_from = make_matrix<T>(count, count);
        m_from.fill(0);
        m_offsets.resize(count);
        check();
    }

    [[nodiscard]] std::size_t units() const { return m_offsets.size(); }
    /// What one unit sends to each.
    [[nodiscard]] std::span<T> from(std::size_t unit) { return {&m_from(unit, 0), units()}; }
    [[nodiscard]] std::span<const T> from(std::size_t unit) const { return {&m_from(unit, 0), units()}; }
    [[nodiscard]] const std::vector<T>& offsets() const { return m_offsets; }

    static auto weights_view(auto& self) { return view_of(self.m_from.data(), self.units(), self.units()); }
    static auto offsets_view(auto& self) { return view_of(self.m_offsets.data(), self.units()); }

    template <sample S>
    [[nodiscard]] NEURITE_TAGGED std::vector<T> read(const S& state) const {
        static_cast<void>(fits<S, Units>::value);
        require(units() > 0, "this network has been moved from");
        std::vector<T> spare(units());
        const T* const first = read_sample(state, units(), spare.data(), "a state");
        require(first_non_finite(first, units()) == units(), "the state holds a NaN or an infinity");
        return {first, first + units()};
    }

    NEURITE_TAGGED void require_finite() const {
        rows_of(m_from).require_finite("the weights");
        require(first_non_finite(m_offsets.data(), units()) == units(),
                "the thresholds or biases hold a NaN or an infinity");
    }

    static void fields(auto& self, auto visit) {
        visit("from_each_unit", self.m_from);
        visit("offsets", self.m_offsets);
    }

    NEURITE_TAGGED void check() const {
        require(Units == dynamic || Units == units(), "the type has ", Units, " units, but ", units(), " were given");
        require(units() > 0 && m_from.shape()[0] == units() && m_from.shape()[1] == units(),
                "the weights must be units × units");
    }

private:
    matrix<T> m_from;
    std::vector<T> m_offsets;
};

} // namespace neurite::detail
