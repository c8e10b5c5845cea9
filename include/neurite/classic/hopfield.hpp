#pragma once

// The discrete network of Hopfield (1982). A unit takes the sign of its field, W s - θ, and keeps its state if that is
// 0.

#include <neurite/base/fields.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/target.hpp>
#include <neurite/classic/couplings.hpp>
#include <neurite/tensor/blas.hpp>
#include <neurite/tensor/linear_solve.hpp>
#include <neurite/train/options.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace neurite {

/// W = Σ t tᵀ. It holds about 0.138 random patterns a unit, and far fewer that resemble each other.
struct hebbian {
    /// The units × units weights, from rows of patterns.
    NEURITE_TAGGED static detail::buffer<double> weights(const detail::rows_view<double>& patterns) {
        const std::size_t n = patterns.columns;
        const auto columns = detail::transposed(patterns);
        detail::buffer<double> w{n * n};
        blas::add_gram(w.data(), n, columns.data(), patterns.count, patterns.count);
        return w;
    }
};

/// W projects onto the patterns' span (Personnaz, Guyon and Dreyfus 1985), so each is a fixed point however alike they
/// are.
struct projection {
    /// The shortest W that takes each pattern to itself.
    NEURITE_TAGGED static detail::buffer<double> weights(const detail::rows_view<double>& patterns) {
        const matrix<double> w = detail::solve_linear(patterns, patterns, {.biased = false});
        return detail::buffer<double>{std::span{w.data(), w.size()}};
    }
};

/// Gives the lower triangle of the weights, column by column.
template <class R>
concept storage_rule = requires(const detail::rows_view<double>& patterns) {
    { R::weights(patterns) } -> std::same_as<detail::buffer<double>>;
};

/// One unit at a time, each seeing the last. With symmetric weights the energy never rises.
struct asynchronous {
    /// Takes the units in a new random order in each sweep.
    bool shuffle = false;
    neurite::seed seed{};
};

/// All units at once, which may end in a cycle.
struct synchronous {};

/// How a recall goes through the units.
template <class U>
concept update_order = std::same_as<U, asynchronous> || std::same_as<U, synchronous>;

/// Why a recall ended.
enum class recall_end : unsigned char { fixed_point, cycle, sweeps, callback };

/// The limits of a recall.
struct recall_options {
    std::size_t sweeps = 1000;
    /// Is told of each sweep as of an epoch, with the energy for the loss.
    epoch_callback callback{};
};

/// Where a recall ended, and how it came there.
template <machine_float T>
struct recollection {
    xt::xtensor<T, 1> state;
    recall_end end = recall_end::sweeps;
    std::size_t sweeps = 0;
    /// The sweeps after which the state comes round again: 1 at a fixed point, and 0 if it has not.
    std::size_t period = 0;
    /// At the start, and after each sweep.
    std::vector<double> energies{};
};

/// States and patterns are of +1 and -1.
template <machine_float T = double, std::size_t Units = dynamic>
class hopfield {
public:
    /// Its weights and thresholds are zero.
    /// @throws error unless there are from 1 to 20,000 units.
    explicit hopfield(std::size_t units = Units) : m_couplings{units} {}
    explicit hopfield(unloaded /*tag*/) {}

    /// The number of units.
    [[nodiscard]] std::size_t units() const { return m_couplings.units(); }

    /// An assignable view of W. Weight (i, j) leads from unit j to unit i.
    [[nodiscard]] auto weights() & { return m_couplings.weights_view(m_couplings); }
    [[nodiscard]] auto weights() const& { return m_couplings.weights_view(m_couplings); }
    void weights() && = delete;
    /// An assignable view of θ.
    [[nodiscard]] auto thresholds() & { return m_couplings.offsets_view(m_couplings); }
    [[nodiscard]] auto thresholds() const& { return m_couplings.offsets_view(m_couplings); }
    void thresholds() && = delete;

    /// Replaces the weights by those that hold these rows. No unit feeds itself. One column is one pattern.
    /// @throws error unless each pattern has a +1 or a -1 for each unit.
    template <rows_argument E, storage_rule Rule = projection>
    NEURITE_TAGGED void store(const E& patterns, Rule /*rule*/ = {}) {
        const detail::rows<double> given{patterns, "the patterns"};
        const bool one = given.columns == 1 && units() > 1;
        const detail::rows_view<double> t{given.data, one ? 1 : given.count, one ? given.count : given.columns};
        t.require_columns(units(), "the patterns");
        t.require_usable("the patterns");
        require_signs(std::span{t.data, t.size()});
        const blas::one_thread single_threaded;
        const detail::buffer<double> w = Rule::weights(t);
        constexpr double rounding = 1e-12; // Left in, it would decide a unit that has no field.
        for (std::size_t i = 0; i < units(); ++i) {
            for (std::size_t j = i; j < units(); ++j) {
                const double weight = w[(i * units()) + j];
                m_couplings.from(i)[j] = m_couplings.from(j)[i] =
                    i == j || std::abs(weight) < rounding ? 0 : static_cast<T>(weight);
            }
        }
    }

    /// -½ sᵀ W s + θ · s.
    template <sample S>
    [[nodiscard]] NEURITE_TAGGED double energy(const S& state) const {
        const std::vector<T> s = m_couplings.read(state);
        require_signs(std::span{s});
        return energy_of(s, fields_at(s));
    }
    template <std::size_t N>
    [[nodiscard]] NEURITE_TAGGED double energy(const T (&state)[N]) const {
        return energy(std::span{state});
    }

    /// Updates the units from a cue until the state stays or comes round again.
    /// @throws error unless the cue has a +1 or a -1 for each unit, and the weights are finite.
    template <sample S, update_order Order = asynchronous>
    [[nodiscard]] NEURITE_TAGGED recollection<T> recall(const S& cue, const Order& how = {},
                                                        const recall_options& limits = {}) const {
        const auto began = std::chrono::steady_clock::now();
        std::vector<T> s = m_couplings.read(cue);
        require_signs(std::span<const T>{s});
        m_couplings.require_finite();
        const std::vector<T> noise = rounding_of_fields();
        std::vector<T> field = fields_at(s);
        recollection<T> made{.state = {}, .energies = {energy_of(s, field)}};
        std::map<std::vector<T>, std::size_t> seen;
        sweeper<Order> sweep{how, detail::indices(units())};
        while (made.sweeps < limits.sweeps && made.end == recall_end::sweeps) {
            if (sweep.is_random()) { // Then a state that comes again is no cycle.
                seen.clear();
            }
            seen.emplace(s, made.sweeps++);
            sweep(m_couplings, s, field, noise);
            field = fields_at(s);
            made.energies.push_back(energy_of(s, field));
            if (const auto before = seen.find(s); before != seen.end()) {
                made.period = made.sweeps - before->second;
                made.end = made.period == 1 ? recall_end::fixed_point : recall_end::cycle;
            }
            std::optional<stop> reason;
            if (made.period > 0) {
                reason = stop::converged;
            } else if (made.sweeps == limits.sweeps) {
                reason = stop::epochs;
            }
            const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
            if (!limits.callback({made.sweeps, limits.sweeps, made.energies.back(), {}, taken.count(), reason}) &&
                !reason) {
                made.end = recall_end::callback;
            }
        }
        made.state = xt::adapt(s);
        return made;
    }
    template <std::size_t N, update_order Order = asynchronous>
    [[nodiscard]] NEURITE_TAGGED recollection<T> recall(const T (&cue)[N], const Order& how = {},
                                                        const recall_options& limits = {}) const {
        return recall(std::span{cue}, how, limits);
    }

    static constexpr const char* kind = "hopfield";
    static void fields(auto& self, auto visit) { visit("couplings", self.m_couplings); }

private:
    template <update_order Order>
    struct sweeper {
        Order how;
        std::vector<std::size_t> order;
        generator random{};

        [[nodiscard]] bool is_random() const {
            if constexpr (std::same_as<Order, asynchronous>) {
                return how.shuffle;
            }
            return false;
        }

        NEURITE_TAGGED void operator()(const detail::couplings<T, Units>& w, std::vector<T>& s, std::vector<T>& field,
                                       const std::vector<T>& noise) {
            if constexpr (std::same_as<Order, asynchronous>) {
                if (how.shuffle) {
                    generator{how.seed.value ^ random.bits()}.shuffle(order);
                }
            }
            for (const std::size_t i : order) {
                if (field[i] * s[i] < -noise[i]) {
                    s[i] = -s[i];
                    if constexpr (std::same_as<Order, asynchronous>) {
                        kernel::add(field, field, 2 * s[i], w.from(i));
                    }
                }
            }
        }
    };

    template <class Number>
    NEURITE_TAGGED static void require_signs(std::span<const Number> all) {
        for (const Number value : all) {
            detail::require(std::abs(value) == 1, "states and patterns must be of +1 and -1, but one holds ", value,
                            "; for 0 and 1, use 2x - 1");
        }
    }

    [[nodiscard]] NEURITE_TAGGED std::vector<T> fields_at(const std::vector<T>& s) const {
        std::vector<T> field(units());
        kernel::scale(field, -1, m_couplings.offsets());
        for (std::size_t j = 0; j < units(); ++j) {
            kernel::add(field, field, s[j], m_couplings.from(j));
        }
        return field;
    }

    /// A field no larger than this is zero.
    [[nodiscard]] NEURITE_TAGGED std::vector<T> rounding_of_fields() const {
        std::vector<T> sizes(units());
        for (std::size_t j = 0; j < units(); ++j) {
            std::ranges::transform(sizes, m_couplings.from(j), sizes.begin(), [](T sum, T w) {
                return sum + (2 * std::numeric_limits<T>::epsilon() * std::abs(w));
            });
        }
        return sizes;
    }

    [[nodiscard]] NEURITE_TAGGED double energy_of(const std::vector<T>& s, const std::vector<T>& field) const {
        return (kernel::dot(s, m_couplings.offsets()) - kernel::dot(s, field)) / 2;
    }

    detail::couplings<T, Units> m_couplings;
};

} // namespace neurite
