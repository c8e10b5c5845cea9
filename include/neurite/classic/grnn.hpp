#pragma once

// Networks that keep their training rows, and answer by a vote of those nearby (Specht 1990, 1991).

#include <neurite/base/fields.hpp>
#include <neurite/base/target.hpp>
#include <neurite/classic/codebook.hpp>
#include <neurite/classic/spread.hpp>
#include <neurite/data/labels.hpp>
#include <neurite/kernel/vector.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

namespace neurite {

/// The mean of the targets, each weighted by 2^(-(distance / spread)²). Far from all rows it gives the nearest's.
template <machine_float T = double, std::size_t Inputs = dynamic>
class grnn {
public:
    /// With no spread, it takes the one that best predicts rows from the others.
    /// @throws error if the rows are not finite or differ in number, or the spread is not positive.
    template <rows_argument X, rows_argument Y>
    NEURITE_TAGGED grnn(const X& inputs, const Y& targets, std::optional<double> spread = {}, seed start = {}) {
        const detail::rows<T> x{inputs, "the inputs"};
        const detail::rows<T> t{targets, "the targets"};
        detail::require_examples(x, Inputs == dynamic ? x.columns : Inputs, t, t.columns);
        detail::require_measurable(x);
        detail::require_positive(spread.value_or(1), "the spread");
        m_rows = {x, detail::indices(x.count)};
        m_targets = detail::transposed(t);
        const auto [gap, extent] = detail::spacing_of(m_rows);
        m_reach = extent / std::sqrt(static_cast<double>(std::numeric_limits<T>::epsilon()));
        m_spread = spread.value_or(1);
        if (!spread && x.count > 1) {
            const auto tried =
                detail::some_rows(x.count, std::clamp(distances_a_trial / x.count, fewest_tried, most_tried), start);
            m_spread =
                detail::best_spread(gap / 4, extent, [&](double trial) { return left_out_error(x, t, tried, trial); });
        }
    }

    explicit grnn(unloaded /*tag*/) {}

    /// The length of a sample.
    [[nodiscard]] std::size_t inputs() const { return m_rows.inputs(); }
    /// The number of targets.
    [[nodiscard]] std::size_t outputs() const { return m_targets.shape()[0]; }
    /// The distance at which a row has half a vote, as given or as chosen.
    [[nodiscard]] double spread() const { return m_spread; }

    /// The outputs for each row.
    /// @throws error if the rows have the wrong width or are not finite.
    template <rows_argument E>
    [[nodiscard]] NEURITE_TAGGED matrix<T> predict(const E& samples) const {
        auto x = detail::to_matrix<T>(samples, "the inputs");
        m_rows.require_fits(detail::rows_of(x));
        auto y = detail::make_matrix<T>(x.shape()[0], outputs());
        std::vector<T> votes(m_rows.count());
        for (std::size_t row = 0; row < x.shape()[0]; ++row) {
            bring_within_reach({&x(row, 0), inputs()});
            m_rows.distances(&x(row, 0), votes.data());
            average(votes, m_spread, &y(row, 0));
        }
        return y;
    }

    /// The outputs for one sample.
    template <sample S>
    [[nodiscard]] NEURITE_TAGGED xt::xtensor<T, 1> operator()(const S& x) const {
        static_cast<void>(detail::fits<S, Inputs>::value);
        std::vector<T> spare(inputs());
        const detail::rows_view<T> row{detail::read_sample(x, inputs(), spare.data(), "a sample"), 1, inputs()};
        auto y = detail::make_tensor<xt::xtensor<T, 1>>(outputs());
        std::copy_n(predict(row).data(), outputs(), y.data());
        return y;
    }
    template <std::size_t N>
    [[nodiscard]] NEURITE_TAGGED xt::xtensor<T, 1> operator()(const T (&x)[N]) const {
        return (*this)(std::span{x});
    }
    /// A list with a dual number in it is ambiguous, and so is not converted in silence.
    template <std::size_t N>
    void operator()(const detail::either_number<T> (&x)[N]) const = delete;

    static constexpr const char* kind = "grnn";

    static void fields(auto& self, auto visit) {
        visit("spread", self.m_spread);
        visit("reach", self.m_reach);
        visit("rows", self.m_rows);
        visit("by_output", self.m_targets);
    }

    NEURITE_TAGGED void check() const {
        detail::require(m_spread > 0 && m_reach > 0 && m_targets.shape()[1] == m_rows.count(),
                        "a GRNN needs a positive spread and reach, and targets for each row");
    }

private:
    /// A spread is judged on as many rows as keep it to about this many distances, within the bounds below.
    static constexpr std::size_t distances_a_trial = 2'000'000;
    static constexpr std::size_t fewest_tried = 200;
    static constexpr std::size_t most_tried = 1000;

    /// From further than `m_reach`, rounding would make all rows equally near, so a sample comes in along its
    /// direction.
    NEURITE_TAGGED void bring_within_reach(std::span<T> x) const {
        double furthest = 0;
        for (std::size_t i = 0; i < x.size(); ++i) {
            furthest = std::max<double>(furthest, std::abs(static_cast<double>(x[i]) - m_rows(0, i)));
        }
        if (furthest <= m_reach) {
            return;
        }
        for (std::size_t i = 0; i < x.size(); ++i) {
            x[i] = static_cast<T>(m_rows(0, i) + ((static_cast<double>(x[i]) - m_rows(0, i)) / furthest * m_reach));
        }
    }

    /// Measured from the nearest row, whose vote is then 1, the votes never all vanish.
    NEURITE_TAGGED void average(std::vector<T>& squares, double spread, T* y) const {
        const double sharpness = std::min<double>(1 / spread, (std::numeric_limits<T>::max)());
        kernel::to_responses(squares.data(), squares.size(), *std::ranges::min_element(squares), sharpness);
        const double total = std::reduce(squares.begin(), squares.end(), 0.0, std::plus<double>{});
        for (std::size_t j = 0; j < outputs(); ++j) {
            y[j] = static_cast<T>(kernel::dot(squares.data(), &m_targets(j, 0), squares.size()) / total);
        }
    }

    [[nodiscard]] NEURITE_TAGGED double left_out_error(const detail::rows_view<T>& x, const detail::rows_view<T>& t,
                                                       const std::vector<std::size_t>& rows, double spread) const {
        std::vector<T> votes(x.count);
        std::vector<T> y(outputs());
        double sum = 0;
        for (const std::size_t row : rows) {
            m_rows.distances(x[row], votes.data());
            votes[row] = (std::numeric_limits<T>::max)();
            average(votes, spread, y.data());
            kernel::add(y, y, -1, std::span{t[row], y.size()});
            sum += kernel::dot(y, y);
        }
        return sum;
    }

    detail::codebook<T, Inputs> m_rows;
    matrix<T> m_targets;
    double m_spread = 1;
    double m_reach = 1;
};

/// A probabilistic network: each class's share of those votes. Labels are whole numbers from 0.
template <machine_float T = double, std::size_t Inputs = dynamic>
class pnn {
public:
    /// @throws error as `grnn` does, or unless the labels are whole numbers from 0 to 999.
    template <rows_argument X, rows_argument Y>
    NEURITE_TAGGED pnn(const X& inputs, const Y& labels, std::optional<double> spread = {}, seed start = {})
        : m_votes{inputs, detail::one_hot_of_all<T>(labels), spread, start} {}

    explicit pnn(unloaded tag) : m_votes{tag} {}

    /// One more than the greatest label.
    [[nodiscard]] std::size_t classes() const { return m_votes.outputs(); }
    /// The distance at which a row has half a vote, as given or as chosen.
    [[nodiscard]] double spread() const { return m_votes.spread(); }

    /// The probabilities of the classes, for each row.
    template <rows_argument E>
    [[nodiscard]] NEURITE_TAGGED matrix<T> predict(const E& samples) const {
        return m_votes.predict(samples);
    }

    /// The likeliest class of each row.
    template <rows_argument E>
    [[nodiscard]] NEURITE_TAGGED xt::xtensor<std::size_t, 1> classify(const E& samples) const {
        return detail::likeliest(predict(samples));
    }

    static constexpr const char* kind = "pnn";
    static void fields(auto& self, auto visit) { visit("votes", self.m_votes); }

private:
    grnn<T, Inputs> m_votes;
};

} // namespace neurite
