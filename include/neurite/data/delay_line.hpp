#pragma once

// From a series in time to samples, which hold its latest values with the newest first.

#include <neurite/base/error.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/base/target.hpp>
#include <neurite/tensor/plain.hpp>
#include <neurite/tensor/rows.hpp>
#include <neurite/tensor/sample.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

namespace neurite {

/// A tapped delay line, which is itself a sample. It starts as zeros, and a push takes constant time and no allocation.
template <scalar T, std::size_t Taps = dynamic>
class delay_line {
    static_assert(Taps > 0, "neurite: give the delay line at least one tap, or nn::dynamic");

public:
    delay_line()
        requires(Taps != dynamic)
    = default;

    /// @throws error unless there are from 1 to 2³⁰ taps.
    NEURITE_TAGGED explicit delay_line(std::size_t taps)
        requires(Taps == dynamic)
    {
        detail::require(taps > 0 && taps <= max_taps, "a delay line has from 1 to ", max_taps, " taps, not ", taps);
        m_twice.resize(2 * taps);
    }

    /// Makes a value the newest, and forgets the oldest.
    NEURITE_TAGGED void push(const T& value) {
        detail::require(size() > 0, "this delay line has been moved from");
        m_newest = (m_newest == 0 ? size() : m_newest) - 1;
        m_twice[m_newest] = m_twice[m_newest + size()] = value;
        m_pushed = std::min<std::size_t>(m_pushed + 1, size());
    }

    /// Whether every tap holds a value that was pushed.
    [[nodiscard]] bool full() const { return m_pushed == size(); }
    /// The number of taps.
    [[nodiscard]] std::size_t size() const { return m_twice.size() / 2; }
    /// The newest value.
    [[nodiscard]] const T* begin() const { return m_twice.data() + m_newest; }
    /// Just past the oldest value.
    [[nodiscard]] const T* end() const { return begin() + size(); }
    /// The value of k pushes ago.
    const T& operator[](std::size_t k) const { return begin()[k]; }

private:
    static constexpr std::size_t max_taps = std::size_t{1} << 30U;

    // Each value is kept twice, so that the taps always lie side by side.
    std::conditional_t<Taps == dynamic, std::vector<T>, std::array<T, Taps == dynamic ? 1 : 2 * Taps>> m_twice{};
    std::size_t m_newest = 0;
    std::size_t m_pushed = 0;
};

namespace detail {

template <scalar T, std::size_t Taps>
inline constexpr std::size_t static_length<delay_line<T, Taps>> = Taps;

/// Pushes a row of several channels, so that the first ends up in front.
template <scalar T>
void push_row(delay_line<T>& line, const T* row, std::size_t channels) {
    for (std::size_t left = channels; left > 0; --left) {
        line.push(row[left - 1]);
    }
}

} // namespace detail

/// What `lagged` gives.
template <scalar T, detail::result_family Results = NEURITE_RESULTS(T)>
struct lagged_rows {
    typename Results::template matrix<T> inputs;
    typename Results::template matrix<T> targets;
};

inline namespace NEURITE_TARGET {

/// A row for each time: the last `taps` values of a series, and as its target the value `ahead` steps after the newest.
/// A series with a column for each of several channels gives all of them at each tap.
/// @throws error if the series is too short for one row.
template <rows_argument E, detail::result_family Results = NEURITE_RESULTS(E)>
lagged_rows<detail::real_of<E>, Results> lagged(const E& series, std::size_t taps, std::size_t ahead = 1) {
    using T = detail::real_of<E>;
    const detail::rows<T> s{series, "the series"};
    detail::require(taps > 0 && ahead > 0, "the taps and the steps ahead must each be at least 1");
    detail::require(taps < s.count && ahead <= s.count - taps, "a series of ", s.count, " values is too short for ",
                    taps, " taps and ", ahead, " steps ahead");
    const std::size_t count = s.count - taps - ahead + 1;
    lagged_rows<T, Results> made{Results::template make_matrix<T>(count, taps * s.columns),
                                 Results::template make_matrix<T>(count, s.columns)};
    for (std::size_t row = 0; row < count; ++row) {
        for (std::size_t tap = 0; tap < taps; ++tap) {
            std::copy_n(s[row + taps - 1 - tap], s.columns, &made.inputs(row, tap * s.columns));
        }
    }
    std::copy_n(s[taps + ahead - 1], made.targets.size(), made.targets.data());
    return made;
}

/// A network, a model, or anything else that gives outputs for a sample.
template <class P>
concept predictor = requires(const P& f, std::span<const double> x) {
    { f.inputs() } -> std::convertible_to<std::size_t>;
    { f.outputs() } -> std::convertible_to<std::size_t>;
    f(x)[0];
};

/// The next `steps` rows of a series, from a predictor of one step that was trained on `lagged` rows. Each prediction
/// is fed back as the newest value.
/// @throws error if the series does not fit the predictor, is too short, or ends in a number that is not finite.
template <predictor P, rows_argument E, detail::result_family Results = NEURITE_RESULTS(E)>
auto forecast(const P& next, const E& series, std::size_t steps) {
    const detail::rows<double> s{series, "the series"};
    detail::require(s.columns == next.outputs() && next.inputs() % s.columns == 0, "a series of ", s.columns,
                    " columns cannot be forecast with ", next.inputs(), " inputs and ", next.outputs(), " outputs");
    const std::size_t taps = next.inputs() / s.columns;
    detail::require(s.count >= taps, "a forecast starts from ", taps, " values, but the series has ", s.count);
    detail::rows_view<double>{s[s.count - taps], taps, s.columns}.require_finite("the last values of the series");
    delay_line<double> line{next.inputs()};
    for (std::size_t row = s.count - taps; row < s.count; ++row) {
        detail::push_row(line, s[row], s.columns);
    }
    auto ahead = Results::template make_matrix<double>(steps, s.columns);
    for (std::size_t step = 0; step < steps; ++step) {
        std::copy_n(next(line).data(), s.columns, &ahead(step, 0));
        detail::push_row(line, &ahead(step, 0), s.columns);
    }
    return ahead;
}

} // namespace NEURITE_TARGET
} // namespace neurite
