#pragma once

// Two layers of sign units, and the rules that train them without a gradient. Both disturb the weights as little as
// they can: they turn first the units whose sums are nearest to zero.
//
// Widrow and Lehr (1990), "30 years of adaptive neural networks: perceptron, Madaline, and backpropagation".

#include <neurite/base/error.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/target.hpp>
#include <neurite/network/network.hpp>
#include <neurite/train/schedules.hpp>
#include <neurite/train/trainer.hpp>
#include <neurite/train/trainers/perceptron_rule.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace neurite {

/// Its targets are -1 and 1.
template <scalar T, std::size_t Inputs, std::size_t Units, std::size_t Outputs = 1>
using madaline = network<T, input<Inputs>, dense<Units, act::sign>, dense<Outputs, act::sign>>;

/// Any `madaline`.
template <class N>
concept madaline_network =
    any_network<N> && N::depth == 2 &&
    std::same_as<N,
                 madaline<typename N::value_type, N::static_inputs, N::architecture::declared[1], N::static_outputs>>;

namespace detail::inline NEURITE_TARGET {

/// A layer of sign units in someone else's parameters, and what it made of the last sample.
template <scalar T>
class adalines {
public:
    adalines(T* w, std::size_t inputs, std::size_t units, bool held)
        : m_w{w}, m_held{held}, m_x(inputs + 1, 1), m_sums(units), m_signs(units), m_order{indices(units)} {}

    template <class Number>
    void read(const Number* x) {
        std::transform(x, x + m_x.size() - 1, m_x.begin(), [](const Number& v) { return static_cast<double>(v); });
        for (std::size_t j = 0; j < m_sums.size(); ++j) {
            m_sums[j] = 0;
            for (std::size_t i = 0; i < m_x.size(); ++i) {
                m_sums[j] += static_cast<double>(weight(j, i)) * m_x[i];
            }
            m_signs[j] = act::sign::value(m_sums[j]);
        }
    }

    [[nodiscard]] std::span<double> signs() { return m_signs; }
    T& weight(std::size_t unit, std::size_t input) { return m_w[(input * m_sums.size()) + unit]; }

    std::span<const std::size_t> least_sure_first() {
        std::ranges::sort(m_order, {}, [&](std::size_t j) { return std::pair{std::abs(m_sums[j]), j}; });
        return m_order;
    }

    /// A step of normalised LMS towards a sum of -1 or 1.
    void teach(std::size_t unit, double target, double rate) {
        if (m_held) {
            return;
        }
        const double step = rate * (target - m_sums[unit]) / kernel::dot(m_x, m_x);
        for (std::size_t i = 0; i < m_x.size(); ++i) {
            weight(unit, i) = weight(unit, i) + static_cast<T>(step * m_x[i]);
        }
    }

private:
    T* m_w;
    bool m_held;
    std::vector<double> m_x; // With a 1 for the bias.
    std::vector<double> m_sums;
    std::vector<double> m_signs;
    std::vector<std::size_t> m_order;
};

/// An epoch shows each row to the two layers, and has the rule correct those that come out wrong.
template <objective_function F, class Rule>
class madaline_run {
public:
    using T = typename F::value_type;

    adalines<T> hidden;
    adalines<T> top;

    madaline_run(const Rule& rule, F& f, std::span<T> w, seed start)
        : hidden{w.data(), f.shape().inputs(), f.shape().widths()[1], f.start().held().contains(0)},
          top{w.data() + f.shape().template offset<1>(), f.shape().widths()[1], f.shape().outputs(),
              f.start().held().contains(1)},
          m_rule{rule}, m_f{&f}, m_random{start}, m_order{indices(f.by_rows().first.count)} {
        together(f.executor(), [&] {
            require_positive(rule.rate, "the rate");
            require_non_negative(rule.schedule(1.0, 1), "the scheduled rate");
            require(f.weight_decay() == 0, "weight decay does not apply to Madaline");
            require(m_order.size() == f.rows(), "Madaline goes row by row, so all its rows must be in one process");
            perceptron_rule<>::require_targets<typename F::network_type>(f.by_rows().second);
        });
    }

    /// How many outputs differ from the targets, given the hidden units' signs.
    std::size_t wrong(const T* targets) {
        top.read(hidden.signs().data());
        std::size_t count = 0;
        for (const double sign : top.signs()) {
            count += sign == static_cast<double>(*targets++) ? 0U : 1U;
        }
        return count;
    }

    step_result step() {
        const auto [x, t] = m_f->by_rows();
        const double rate = m_rule.schedule(m_rule.rate, ++m_epoch);
        const auto weights = m_f->row_weights();
        // The heaviest row takes the full step, so that none overshoots.
        const auto heaviest = weights.empty() ? T(1.0) : *std::max_element(weights.begin(), weights.end());
        std::optional end{stop::converged};
        m_random.shuffle(m_order);
        for (const std::size_t row : m_order) {
            hidden.read(x[row]);
            if (wrong(t[row]) > 0) {
                Rule::correct(*this, t[row],
                              weights.empty() ? rate : rate * static_cast<double>(weights[row] / heaviest));
                end.reset();
            }
        }
        return {.end = end};
    }

private:
    Rule m_rule;
    F* m_f;
    generator m_random;
    std::vector<std::size_t> m_order;
    std::size_t m_epoch = 0;
};

template <any_network Net, loss_function Loss>
inline constexpr bool madaline_accepts = madaline_network<Net> && std::same_as<Loss, squared_error>;

} // namespace detail::inline NEURITE_TARGET

/// How many hidden units must say 1 for the output to. A tie in a majority gives 1.
enum class vote : unsigned char { majority, all, any };

/// Rule I: the output is a fixed vote. On an error, just enough of the wrong units to turn it are moved by LMS.
template <rate_schedule Schedule = constant>
struct madaline_1 {
    double rate = 0.7;
    neurite::vote vote = vote::majority;
    Schedule schedule{};

    static constexpr const char* name = "Madaline rule I";

    template <any_network Net, loss_function Loss>
    static constexpr bool accepts = detail::madaline_accepts<Net, Loss> && Net::static_outputs == 1;

    template <any_network Net, loss_function Loss>
    static constexpr void refuse() {
        static_assert(accepts<Net, Loss>, "neurite: Madaline rule I trains an nn::madaline with one output, so use "
                                          "nn::madaline_2 for more outputs or nn::backprop for other units");
    }

    template <objective_function F>
    static void correct(detail::madaline_run<F, madaline_1>& net, const typename F::value_type* t, double rate) {
        const auto target = static_cast<double>(*t);
        for (const std::size_t j : net.hidden.least_sure_first()) {
            if (net.hidden.signs()[j] != target && net.wrong(t) > 0) {
                net.hidden.signs()[j] = target;
                net.hidden.teach(j, target, rate);
            }
        }
    }

    template <objective_function F>
    auto start(F& f, weights_of<F> w, seed order) const {
        using T = typename F::value_type;
        detail::madaline_run run{*this, f, w, order};
        const std::size_t units = run.hidden.signs().size();
        const auto lean = static_cast<double>(vote == vote::majority ? 0 : units - 1);
        std::fill_n(&run.top.weight(0, 0), units, T(1.0));
        run.top.weight(0, units) = static_cast<T>(vote == vote::all ? -lean : lean);
        return run;
    }
};

/// Rule II: hidden units are flipped on trial, singly and then in pairs, and a flip that lowers the count of wrong
/// outputs is taught to them. Outputs that are still wrong are then moved themselves. It does not always converge.
template <rate_schedule Schedule = constant>
struct madaline_2 {
    double rate = 0.7;
    Schedule schedule{};

    static constexpr const char* name = "Madaline rule II";

    template <any_network Net, loss_function Loss>
    static constexpr bool accepts = detail::madaline_accepts<Net, Loss>;

    template <any_network Net, loss_function Loss>
    static constexpr void refuse() {
        static_assert(accepts<Net, Loss>,
                      "neurite: Madaline rule II trains an nn::madaline, so use nn::backprop for other units");
    }

    template <objective_function F>
    static void correct(detail::madaline_run<F, madaline_2>& net, const typename F::value_type* t, double rate) {
        const auto order = net.hidden.least_sure_first();
        const auto signs = net.hidden.signs();
        std::size_t errors = net.wrong(t);
        const auto trial = [&](std::initializer_list<std::size_t> units) {
            const auto flip = [&] {
                for (const std::size_t unit : units) {
                    signs[unit] = -signs[unit];
                }
            };
            if (errors == 0) {
                return;
            }
            flip();
            const std::size_t now = net.wrong(t);
            if (now >= errors) {
                flip();
                return;
            }
            errors = now;
            for (const std::size_t unit : units) {
                net.hidden.teach(unit, signs[unit], rate);
            }
        };
        const std::size_t unsure = (order.size() + 1) / 2; // Turning the surer half would undo too much.
        for (std::size_t a = 0; a < unsure; ++a) {
            trial({order[a]});
        }
        for (std::size_t a = 1; a < unsure; ++a) {
            for (std::size_t b = 0; b < a; ++b) {
                trial({order[b], order[a]});
            }
        }
        if (net.wrong(t) == 0) {
            return;
        }
        for (std::size_t k = 0; k < net.top.signs().size(); ++k) {
            if (const auto target = static_cast<double>(t[k]); net.top.signs()[k] != target) {
                net.top.teach(k, target, rate);
            }
        }
    }

    template <objective_function F>
    auto start(F& f, weights_of<F> w, seed order) const {
        return detail::madaline_run{*this, f, w, order};
    }
};

} // namespace neurite
