#pragma once

#include <neurite/base/fields.hpp>
#include <neurite/base/target.hpp>
#include <neurite/classic/codebook.hpp>
#include <neurite/classic/epochs.hpp>
#include <neurite/classic/k_means.hpp>
#include <neurite/data/labels.hpp>
#include <neurite/data/split.hpp>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <limits>
#include <span>
#include <vector>

namespace neurite {

/// Learning vector quantisation: a sample has the class of the nearest prototype. Labels are whole numbers from 0.
template <machine_float T = float, std::size_t Inputs = dynamic>
class lvq {
public:
    /// Starts each class's prototypes at its k-means.
    /// @throws error if the rows are not finite, or the labels are not one whole number from 0 to 999 for each.
    template <rows_argument X, rows_argument Y>
    NEURITE_TAGGED lvq(const X& inputs, const Y& labels, std::size_t per_class = 2, seed start = {}) {
        const detail::rows<T> x{inputs, "the inputs"};
        const auto classes = detail::likeliest(detail::one_hot_of_all<float>(labels));
        detail::require_same_rows(x.count, classes.size());
        detail::require_measurable(x);
        detail::require(per_class >= 1, "each class needs at least one prototype");
        generator random{start};
        std::vector<T> points;
        for (std::size_t label = 0, last = *std::ranges::max_element(classes); label <= last; ++label) {
            auto rows = detail::indices(x.count);
            std::erase_if(rows, [&](std::size_t row) { return classes(row) != label; });
            if (!rows.empty()) {
                const auto means = detail::k_means_of(detail::rows_of(detail::take_rows(x, rows)),
                                                      std::min<std::size_t>(per_class, rows.size()), random);
                for (std::size_t j = 0; j < means.count(); ++j) {
                    std::ranges::copy(means.point(j), std::back_inserter(points));
                    m_labels.push_back(label);
                }
            }
        }
        m_prototypes = {{points.data(), m_labels.size(), x.columns}, detail::indices(m_labels.size())};
    }

    explicit lvq(unloaded /*tag*/) {}

    /// An assignable view, prototypes × inputs.
    [[nodiscard]] auto weights() & { return m_prototypes.view(); }
    [[nodiscard]] auto weights() const& { return m_prototypes.view(); }
    void weights() && = delete;

    /// Each prototype's class.
    [[nodiscard]] const std::vector<std::size_t>& labels() const { return m_labels; }
    /// @private
    [[nodiscard]] detail::codebook<T, Inputs>& codebook() { return m_prototypes; }

    /// The class of one sample. With static inputs it does not allocate.
    /// @throws error if it has the wrong length or is not finite.
    template <sample S>
    [[nodiscard]] NEURITE_TAGGED std::size_t operator()(const S& x) const {
        return m_labels[m_prototypes.nearest_to(x)];
    }
    template <std::size_t N>
    [[nodiscard]] NEURITE_TAGGED std::size_t operator()(const T (&x)[N]) const {
        return (*this)(std::span{x});
    }

    /// The class of each row.
    /// @throws error if the rows have the wrong width or are not finite.
    template <rows_argument E>
    [[nodiscard]] NEURITE_TAGGED xt::xtensor<std::size_t, 1> classify(const E& samples) const {
        const detail::rows<T> x{samples, "the inputs"};
        m_prototypes.require_fits(x);
        auto found = detail::make_tensor<xt::xtensor<std::size_t, 1>>(x.count);
        for (std::size_t row = 0; row < x.count; ++row) {
            found(row) = m_labels[m_prototypes.nearest(x[row]).index];
        }
        return found;
    }

    static constexpr const char* kind = "lvq";

    static void fields(auto& self, auto visit) {
        visit("labels", self.m_labels);
        visit("prototypes", self.m_prototypes);
    }

    void check() const { detail::require(m_labels.size() == m_prototypes.count(), "each prototype needs a label"); }

private:
    std::vector<std::size_t> m_labels;
    detail::codebook<T, Inputs> m_prototypes;
};

/// LVQ1 (Kohonen 1990): the nearest prototype moves towards a row of its class, and away from any other. The rate falls
/// in a straight line over the epochs.
struct lvq1 {
    double rate = 0.05;
    bool shuffle = true;
};

inline namespace NEURITE_TARGET {

/// The loss is the share of rows that are given another class. It keeps the best prototypes that were reached, since
/// those of overlapping classes push each other away without end.
/// @throws error if the rows do not fit, a class has no prototype, or a setting is out of its range or does not apply.
template <machine_float T, std::size_t Inputs, rows_argument X, rows_argument Y>
report train(lvq<T, Inputs>& net, const X& inputs, const Y& labels, const lvq1& rule = {},
             const options& limits = {.epochs = 50}) {
    const detail::rows<T> x{inputs, "the inputs"};
    const auto classes = detail::likeliest(detail::one_hot_of_all<float>(labels));
    auto& points = net.codebook();
    points.require_fits(x);
    detail::require_same_rows(x.count, classes.size());
    limits.check_for("LVQ", {"weights"});
    detail::require_fraction(rule.rate, "the rate");
    for (const std::size_t label : classes) {
        detail::require(std::ranges::count(net.labels(), label) > 0, "class ", label, " has no prototype");
    }
    const double total_weight = limits.weights.positive_sum(x.count);
    const auto wrong = [&] {
        const auto found = net.classify(x);
        double sum = 0;
        for (std::size_t row = 0; row < x.count; ++row) {
            sum += found(row) == classes(row) ? 0 : limits.weights[row];
        }
        return sum / total_weight;
    };
    auto order = detail::indices(x.count);
    generator random{limits.seed};
    detail::best_weights<T> best{points.all()};
    const auto step = [&](std::size_t epoch) {
        constexpr T out_of_reach =
            (std::numeric_limits<T>::max)() / 10'000; // Pushed further, a prototype would overflow.
        if (rule.shuffle) {
            random.shuffle(order);
        }
        const double left = 1 - (static_cast<double>(epoch) / static_cast<double>(limits.epochs));
        const double rate = rule.rate * left / detail::heaviest(limits.weights);
        for (const std::size_t row : order) {
            const auto [j, square] = kernel::nearest(points.all().data(), points.count(), points.inputs(), x[row]);
            if (square >= out_of_reach) {
                continue;
            }
            const auto pull = static_cast<T>((net.labels()[j] == classes(row) ? rate : -rate) * limits.weights[row]);
            for (std::size_t i = 0; i < x.columns; ++i) {
                points(j, i) += pull * (x[row][i] - points(j, i));
            }
        }
        return step_result{.value = wrong()};
    };
    return detail::run_epochs(limits, wrong(), step, [&] { best.keep(); });
}

} // namespace NEURITE_TARGET
} // namespace neurite
