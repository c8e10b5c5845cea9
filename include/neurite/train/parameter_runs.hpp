#pragma once

// Which of an objective's parameters Levenberg-Marquardt moves, draws to zero, or keeps from crossing zero. A run is
// given by its first parameter and its count, among the *free* parameters: those that are not held.

#include <neurite/base/extent.hpp>
#include <neurite/network/layer.hpp>
#include <neurite/network/layer_set.hpp>
#include <neurite/train/objective.hpp>
#include <neurite/train/trainer.hpp>

#include <cstddef>
#include <span>

namespace neurite::detail {

/// A function of a user's own has one run.
template <objective_function F>
class parameter_runs {
public:
    parameter_runs(const F& /*f*/, std::size_t all) : m_all{all} {}

    [[nodiscard]] std::size_t free_count() const { return m_all; }

    /// Calls `visit(first among all, first among the free, count)` for each run of free parameters.
    template <class Visit>
    void for_each_free(Visit visit) const {
        visit(0, 0, m_all);
    }

    /// Calls `visit(first, count)` for each run that Bayesian training draws to the anchor.
    template <class Visit>
    void for_each_in_prior(Visit visit) const {
        visit(0, m_all);
    }

    /// The same for each run whose magnitudes are the weights.
    template <class Visit>
    static void for_each_of_magnitudes(Visit /*visit*/) {}

    /// The anchor of all the parameters. It is empty for zeros.
    static std::span<const typename F::value_type> anchor() { return {}; }

    /// Replaces some numbers by those of the first process.
    template <class Number>
    static void share(std::span<Number> /*numbers*/) {}

private:
    std::size_t m_all;
};

template <objective_function F>
    requires layered_objective<F>
class parameter_runs<F> {
    using architecture = typename F::network_type::architecture;

public:
    parameter_runs(const F& f, std::size_t all) : m_f{&f}, m_beyond{all - f.shape().size()} {}

    [[nodiscard]] std::size_t free_count() const {
        return m_f->shape().template free_offset<architecture::depth>(held()) + m_beyond;
    }

    template <class Visit>
    void for_each_free(Visit visit) const {
        std::size_t next = 0;
        m_f->shape().for_each_block(
            [&](std::size_t first, std::size_t count, bool /*decays*/) {
                visit(first, next, count);
                next += count;
            },
            held());
        visit(m_f->shape().size(), next, m_beyond);
    }

    /// What weight decay acts on.
    template <class Visit>
    void for_each_decayed(Visit visit) const {
        std::size_t next = 0;
        m_f->shape().for_each_block(
            [&](std::size_t /*first*/, std::size_t count, bool decays) {
                if (decays) {
                    visit(next, count);
                }
                next += count;
            },
            held());
    }

    /// Those, and the biases of those hidden layers, which on noisy rows lowers the error further.
    template <class Visit>
    void for_each_in_prior(Visit visit) const {
        for_each_decayed(visit);
        const architecture& shape = m_f->shape();
        for_each_index<architecture::depth>([&](auto i) {
            constexpr decaying_blocks decays = decay_of<typename architecture::template layer_at<i>>;
            if (architecture::template is_hidden<i> && decays.weights && !decays.biases && !held().contains(i)) {
                visit(shape.template free_offset<i>(held()) + shape.template weight_count<i>(),
                      shape.template bias_count<i>());
            }
        });
    }

    template <class Visit>
    void for_each_of_magnitudes([[maybe_unused]] Visit visit) const {
        for_each_index<architecture::depth>([&](auto i) {
            if constexpr (increasing_layer<typename architecture::template layer_at<i>>) {
                visit(m_f->shape().template free_offset<i>(held()),
                      held().contains(i) ? 0 : m_f->shape().template weight_count<i>());
            }
        });
    }

    [[nodiscard]] std::span<const typename F::value_type> anchor() const { return m_f->start().anchor(); }

    template <class Number>
    void share(std::span<Number> numbers) const {
        m_f->executor().share(numbers);
    }

private:
    [[nodiscard]] layer_set held() const { return m_f->start().held(); }

    const F* m_f;
    std::size_t m_beyond;
};

} // namespace neurite::detail
