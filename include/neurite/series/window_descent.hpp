#pragma once

// Backpropagation, Adam and the other trainers that step after each batch, with windows in place of rows.

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/train/rule.hpp>
#include <neurite/train/trainer.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace neurite::detail::series {

/// As on rows, a rate that it chose itself is kept safe: an epoch that doubles the least loss so far is undone, and the
/// rate is halved.
template <online_trainer Trainer>
struct window_descent {
    Trainer settings;

    static constexpr const char* name = Trainer::name;

    template <objective_function F>
    class run {
        using T = typename F::value_type;

    public:
        run(const Trainer& trainer, F& f, std::span<T> w, seed order)
            : m_trainer{trainer}, m_f{f}, m_w{w}, m_before{std::span<const T>{w}}, m_gradient{w.size()},
              m_decays(w.size()), m_order{indices(f.window_count())}, m_random{order},
              m_rule{trainer.template rule<T>(), w.size()}, m_value{f.value(w)}, m_least{m_value} {
            together(f.executor(), [&] {
                m_plan = checked_plan(trainer, false);
                require(m_plan.dropout == 0 && !m_plan.normalised,
                        "a dynamic model takes no dropout or normalised step");
                require(!f.is_spread() || m_plan.batch == all_rows,
                        "records that are spread over processes can be trained on only with .batch = nn::all_rows");
            });
            f.for_each_weight([&](std::size_t k) { m_decays[k] = true; });
            const auto size = static_cast<double>(w.size()); // It stands for the power of standardised regressors.
            m_rate = m_plan.rate.value_or(trainer.safe_rate({size, size, size, 1, 1}));
        }

        step_result step() {
            const auto rate = static_cast<T>(m_trainer.schedule(m_rate, ++m_epoch));
            kernel::copy(m_before, m_w);
            if (m_plan.batch >= m_order.size()) {
                m_f.gradient(m_w, m_gradient);
                move(rate);
            } else {
                if (m_plan.shuffle) {
                    m_random.shuffle(m_order);
                }
                for (std::size_t first = 0; first < m_order.size(); first += m_plan.batch) {
                    const std::size_t count = std::min<std::size_t>(m_plan.batch, m_order.size() - first);
                    m_f.batch_gradient(m_w, std::span{m_order}.subspan(first, count), m_gradient);
                    move(rate);
                }
            }
            const double value = m_f.value(m_w);
            if (!m_plan.rate && (!is_finite(value) || value > 2 * m_least)) {
                kernel::copy(m_w, m_before);
                m_rule.reset();
                m_rate /= 2;
            } else {
                m_value = value;
                m_least = std::min<double>(m_least, value);
            }
            return {.value = m_value};
        }

    private:
        /// The rules descend half the squared error, as the textbooks do.
        void move(T rate) {
            const auto apply = m_rule.begin(m_w.data(), rate);
            for (std::size_t k = 0; k < m_w.size(); ++k) {
                apply(k, m_gradient[k] / 2, static_cast<bool>(m_decays[k]));
            }
        }

        Trainer m_trainer;
        F& m_f;
        std::span<T> m_w;
        buffer<T> m_before;
        buffer<T> m_gradient;
        std::vector<bool> m_decays;
        std::vector<std::size_t> m_order;
        generator m_random;
        rule_state_of<T, Trainer> m_rule;
        rule_plan m_plan;
        std::size_t m_epoch = 0;
        double m_rate = 0;
        double m_value;
        double m_least;
    };

    template <objective_function F>
    run<F> start(F& f, weights_of<F> w, seed order) const {
        return {settings, f, w, order};
    }
};

/// A trainer as it runs on windows. One that takes the whole gradient needs no change.
template <trainer Trainer>
auto on_windows(const Trainer& trainer) {
    if constexpr (online_trainer<Trainer>) {
        return window_descent<Trainer>{trainer};
    } else {
        return trainer;
    }
}

} // namespace neurite::detail::series
