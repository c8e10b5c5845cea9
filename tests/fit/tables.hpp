#pragma once

#include "../files.hpp"

#include <neurite/fit.hpp>

namespace test {

template <std::invocable<std::size_t> F>
auto list_of(std::size_t count, const F& f) {
    std::vector<std::invoke_result_t<F, std::size_t>> all(count);
    std::ranges::transform(nn::detail::indices(count), all.begin(), f);
    return all;
}

inline std::vector<double> noise(std::size_t count, nn::seed start) { return flat(random_rows(count, 1, start)); }

/// y = sin 2a + (1 for red) + noise of 0.05, beside an idle input, a counter and an identifier.
inline nn::table colours(std::size_t count, std::uint64_t start) {
    const auto a = noise(count, start);
    nn::generator random{start + 100};
    nn::table made;
    made.add_numbers("row", list_of(count, [](std::size_t k) { return static_cast<double>(k + 1); }));
    made.add_texts("tag", list_of(count, [](std::size_t k) { return nn::detail::text("T", k * 7); }));
    made.add_numbers("a", a).add_numbers("idle", noise(count, start + 50));
    made.add_texts("colour", list_of(count, [](std::size_t k) {
                       return std::string{std::array{"red", "Blue", "RED", "blue", "red"}.at(k % 5)};
                   }));
    return made.add_numbers("y", list_of(count, [&](std::size_t k) {
                                return std::sin(2 * a[k]) + (k % 5 % 2 == 0 ? 1 : 0) + (0.05 * random.normal());
                            }));
}

/// Ends a search after so many stages.
inline nn::epoch_callback stages(std::size_t count) {
    return [count](const nn::progress& now) { return now.epoch < count; };
}

/// Fitted once, for all the tests that only read it.
inline const nn::model<>& colour_model() {
    static const auto fitted = nn::fit(colours(120, 1), "y");
    return fitted;
}

} // namespace test
