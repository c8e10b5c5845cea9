#pragma once

// Which rows to hold out, so that the error on them is the error that new rows will have.

#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/data/scaling.hpp>
#include <neurite/fit/assessment.hpp>
#include <neurite/fit/dataset.hpp>
#include <neurite/fit/fold.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/table/column_choice.hpp>
#include <neurite/table/column_names.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace neurite::detail {

/// Large data need fewer folds for as good an estimate.
inline std::size_t fold_count(std::size_t rows) { return rows <= 10'000 ? 5 : (rows <= 30'000 ? 3 : 2); }

/// For each row, a number that it shares with all rows of the same inputs. Where the inputs take so few values that new
/// rows will repeat them too, as in an experiment of a few doses, the targets must be the same as well.
inline std::vector<std::size_t> duplicate_groups(const dataset& data, bool by_targets = false) {
    std::unordered_map<std::uint64_t, std::size_t> numbers;
    std::vector<std::size_t> groups(data.rows.size());
    for (std::size_t row = 0; row < groups.size(); ++row) {
        std::uint64_t hash = 0;
        for (const matrix<double>* part : {&data.x, &data.t}) {
            for (std::size_t k = 0; k < part->shape()[1] && (by_targets || part == &data.x); ++k) {
                hash = generator{hash ^ std::bit_cast<std::uint64_t>((*part)(row, k) + 0.0)}.bits();
            }
        }
        groups[row] = numbers.emplace(hash, numbers.size()).first->second;
    }
    const bool few = numbers.size() < 20 && 2 * numbers.size() <= groups.size();
    return few && !by_targets ? duplicate_groups(data, true) : groups;
}

/// Deals groups of duplicates out at random, each class in its turn.
inline fold_plan shuffled_folds(const dataset& data, seed start) {
    const auto groups = duplicate_groups(data);
    const std::size_t count = *std::ranges::max_element(groups) + 1;
    std::vector<std::ptrdiff_t> classes(count);
    for (std::size_t row = 0; row < groups.size() && data.targets.classifies(); ++row) {
        const double* const t = &data.t(row, 0);
        classes[groups[row]] = std::max_element(t, t + data.targets.width()) - t;
    }
    auto order = indices(count);
    generator{start}.shuffle(order);
    std::ranges::stable_sort(order, {}, [&](std::size_t group) { return classes[group]; });
    const std::size_t used = count < 3 ? 0 : std::min<std::size_t>(fold_count(groups.size()), count);
    const std::size_t parts = used < fold_count(groups.size()) ? used : std::max<std::size_t>(used, 5);
    std::vector<std::size_t> part_of(count);
    for (std::size_t k = 0; k < count && used > 0; ++k) {
        part_of[order[k]] = k % parts;
    }
    fold_plan plan{std::vector<fold>(used),
                   used == parts ? text(used, "-fold cross-validation") : text(used, " of ", parts, " folds")};
    for (std::size_t k = 0; k < used; ++k) {
        for (std::size_t row = 0; row < groups.size(); ++row) {
            (part_of[groups[row]] == k ? plan.folds[k].held : plan.folds[k].training).push_back(row);
        }
    }
    plan.method +=
        count < groups.size() ? text(", with ", groups.size() - count, " duplicate rows kept beside their twins") : "";
    return plan;
}

/// The rows from the earliest to the latest.
struct time_order {
    std::vector<std::size_t> rows;
    /// Each row's time, if a column gives it.
    std::vector<double> times;
    std::string evidence;
    std::string column{};
};

/// Each fold trains on the past and holds out the tenth that follows. Rows of one time stay together.
inline fold_plan later_folds(const time_order& order) {
    const std::size_t count = order.rows.size();
    const auto cut = [&](std::size_t tenths) {
        std::size_t at = count * tenths / 10;
        while (!order.times.empty() && at > 0 && at < count &&
               order.times[order.rows[at]] == order.times[order.rows[at - 1]]) {
            ++at;
        }
        return order.rows.begin() + static_cast<std::ptrdiff_t>(at);
    };
    fold_plan plan{{}, text("later rows, since they are a series in time: ", order.evidence), true};
    for (std::size_t tenths = 10 - fold_count(count); tenths < 10; ++tenths) {
        if (cut(tenths) != order.rows.begin() && cut(tenths) != cut(tenths + 1)) {
            plan.folds.push_back({{order.rows.begin(), cut(tenths)}, {cut(tenths), cut(tenths + 1)}});
        }
    }
    return plan;
}

/// How alike the targets of neighbouring rows are: about 0 by chance, and 1 at most.
inline double persistence(const matrix<double>& t, const std::vector<std::size_t>& order) {
    const matrix<double> z = scaling::standard(t).apply(t);
    double products = 0;
    for (std::size_t k = 1; k < order.size(); ++k) {
        products += kernel::dot(&z(order[k], 0), &z(order[k - 1], 0), z.shape()[1]);
    }
    return products / static_cast<double>(z.size());
}

/// The order of a column of times, if the rows run in it or their targets follow it.
inline std::optional<time_order> order_by(const column& clock, const dataset& data, bool stated) {
    if (clock.type == column_type::text ||
        (clock.type == column_type::number && !column_name{clock.name}.tells_time()) ||
        std::ranges::count(data.targets.names, clock.name) > 0) {
        return std::nullopt;
    }
    time_order order{indices(data.rows.size()), {}, text("they follow ", cited(clock.name)), clock.name};
    for (const std::size_t row : data.rows) { // A row with no time takes that of the one before.
        order.times.push_back(clock.missing(row) ? (order.times.empty() ? -1e300 : order.times.back())
                                                 : clock.numbers[row]);
    }
    const column_profile has{{clock.name, clock.type, order.times}};
    std::ranges::stable_sort(order.rows, {}, [&](std::size_t row) { return order.times[row]; });
    const bool dated = clock.type == column_type::date;
    const bool runs = has.rising || has.falling || (dated && (stated || persistence(data.t, order.rows) > 0.5));
    return runs && has.distinct >= (dated || stated ? 5U : 20U) ? std::optional{order} : std::nullopt;
}

/// Rows are a series if a column of times says so, or if each target is much like the last and no sorting explains it.
inline std::optional<time_order> find_series(const dataset& data, const table& source, std::optional<bool> stated) {
    if (stated == false || (!stated && data.rows.size() < 20)) {
        return std::nullopt;
    }
    for (const column& each : source.columns()) {
        if (auto order = order_by(each, data, stated.has_value())) {
            return order;
        }
    }
    const auto sorted_by_one_of = [](const matrix<double>& all) {
        for (std::size_t k = 0; k < all.shape()[1]; ++k) {
            const auto values = xt::view(all, xt::all(), k);
            const column_profile has{{"", column_type::number, {values.begin(), values.end()}}};
            if (has.distinct > 1 && (has.rising || has.falling)) {
                return true;
            }
        }
        return false;
    };
    const auto order = indices(data.rows.size());
    if (stated || (persistence(data.t, order) > 0.7 && !sorted_by_one_of(data.t) && !sorted_by_one_of(data.x))) {
        return time_order{order, {}, stated ? "as stated" : "each target is much like the one before"};
    }
    return std::nullopt;
}

/// The folds that choose and train the model.
inline fold_plan choosing_folds(const dataset& data, const table& source, const fit_options& options) {
    const auto series = options.series == true ? find_series(data, source, true) : std::nullopt;
    return series ? later_folds(*series) : shuffled_folds(data, options.seed);
}

/// Other folds, which only estimate the error of what the first chose. Their errors are listed first, unless the first
/// folds were cautious themselves.
inline std::optional<fold_plan> other_folds(const dataset& data, const table& source, const fit_options& options,
                                            const fold_plan& first, const held_out& /*predictions*/) {
    const auto series = first.cautious ? std::nullopt : find_series(data, source, options.series);
    return series ? std::optional{later_folds(*series)} : std::nullopt;
}

} // namespace neurite::detail
