#pragma once

// Backpropagation, Adam and the other trainers that step after each batch take windows in place of rows.

#include <neurite/base/error.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/base/random.hpp>
#include <neurite/series/simulation_error.hpp>
#include <neurite/train/batch_source.hpp>
#include <neurite/train/rule.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail {

template <recurrent_network Net, executor Executor>
class batch_source<simulation_error<Net, Executor>> {
    using F = simulation_error<Net, Executor>;
    using T = typename F::value_type;

public:
    static constexpr bool goes_row_by_row = false;

    batch_source(F& f, const rule_plan& plan, batching /*way*/, seed /*masks*/)
        : m_f{&f}, m_order{indices(f.own_windows())} {
        require(plan.dropout == 0 && !plan.normalised, "a dynamic model takes no dropout or normalised step");
    }

    [[nodiscard]] std::size_t count() const { return m_order.size(); }

    void shuffle(generator& random) { random.shuffle(m_order); }

    /// The number of parameters stands for the power of standardised regressors.
    [[nodiscard]] rate_evidence evidence(std::size_t /*batch*/, double /*decay*/) const {
        const auto size = static_cast<double>(m_f->size());
        return {size, size, size, 1, 1};
    }

    double sum(const T* w, std::size_t first, std::size_t size, T* g) {
        return m_f->sum_over({w, m_f->size()}, std::span{m_order}.subspan(first, size), {g, m_f->size()});
    }

private:
    F* m_f;
    std::vector<std::size_t> m_order;
};

} // namespace neurite::detail
