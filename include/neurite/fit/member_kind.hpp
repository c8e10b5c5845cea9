#pragma once

// The contract between the search and a kind of member.

#include <neurite/base/random.hpp>
#include <neurite/fit/fold.hpp>
#include <neurite/fit/training_set.hpp>
#include <neurite/graph/graph.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace neurite::detail::fitting {

/// When some work must be done by, if ever.
class deadline {
public:
    using seconds = std::chrono::duration<double>;

    explicit deadline(std::optional<seconds> allowed = {}) : m_allowed{allowed} {}

    [[nodiscard]] seconds elapsed() const { return std::chrono::steady_clock::now() - m_began; }

    [[nodiscard]] std::optional<seconds> remaining() const {
        return m_allowed ? std::optional{std::max<seconds>(*m_allowed - elapsed(), seconds{0})} : std::nullopt;
    }

    [[nodiscard]] bool passed() const { return remaining() == seconds{0}; }

    /// One that allows a share of the time that this has left.
    [[nodiscard]] deadline part(double share) const {
        return deadline{m_allowed ? std::optional{share * *remaining()} : std::nullopt};
    }

private:
    std::chrono::steady_clock::time_point m_began = std::chrono::steady_clock::now();
    std::optional<seconds> m_allowed;
};

/// What a kind of member learns from.
struct member_context {
    const training_set* rows;
    const fold_plan* plan;
    seed start;

    [[nodiscard]] std::size_t folds() const { return plan->folds.size(); }

    /// The training rows of a fold. The fold after the last has all the rows.
    [[nodiscard]] std::vector<std::size_t> training_rows(std::size_t fold) const {
        return fold < folds() ? plan->folds[fold].training : indices(rows->all.count());
    }

    /// A seed that depends on nothing but its arguments, so that tasks may run in any order.
    [[nodiscard]] seed seed_for(std::uint64_t task, std::uint64_t stage = 0) const {
        return generator{generator{generator{start}.bits() ^ task}.bits() ^ stage}.bits();
    }
};

/// What a kind gives in the end: networks that count alike.
struct trained_members {
    std::vector<graph_definition> networks;
    /// What they are and how they were trained, as the summary says it.
    std::string description;
    /// The training loss of one of them at each epoch.
    std::vector<double> history{};
};

/// A way to make and train members. It goes through stages, such as weight decays or epochs, on every fold at once. The
/// search judges each stage on the held-out rows, and the kind then finishes the one that was chosen.
///
/// The tasks of one call of the search may run side by side, and must give the same bits in any order.
class member_kind {
public:
    member_kind() = default;
    member_kind(const member_kind&) = delete;
    member_kind(member_kind&&) = delete;
    member_kind& operator=(const member_kind&) = delete;
    member_kind& operator=(member_kind&&) = delete;
    virtual ~member_kind() = default;

    /// Sets up another stage, given the held-out mean squared errors of those so far, and returns how many tasks it
    /// has. With none, the kind is done.
    virtual std::size_t begin_stage(std::span<const double> held_errors) = 0;
    virtual void train(std::size_t task, const deadline& limit) = 0;

    /// What a fold had learned after a stage, as a function of the encoded inputs.
    [[nodiscard]] virtual graph of_fold(std::size_t stage, std::size_t fold) const = 0;

    /// The factors that its outputs might need, for the search to choose among.
    [[nodiscard]] virtual std::vector<double> output_factors() const { return {1}; }

    /// Its latest mean training loss, which is reported for the first kind.
    [[nodiscard]] virtual double training_loss() const { return 0; }

    /// Sets up the final members from a stage, if there were any folds, and returns how many tasks that has.
    virtual std::size_t begin_finish(std::optional<std::size_t> stage) = 0;
    virtual void finish(std::size_t task, const deadline& limit) = 0;
    [[nodiscard]] virtual trained_members result() const = 0;
};

/// The place of the first of the least.
inline std::size_t place_of_least(std::span<const double> values) {
    return static_cast<std::size_t>(std::min_element(values.begin(), values.end()) - values.begin());
}

} // namespace neurite::detail::fitting
