#pragma once

// Two axes with round ticks, and data drawn between them. However many the points, a pixel is drawn about once.

#include <neurite/base/scalar.hpp>
#include <neurite/io/plot/canvas.hpp>
#include <neurite/table/csv/dates.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail::svg {

enum class spacing : unsigned char { plain, whole, logarithmic, dates };

/// A range that holds some values and ends on ticks.
class axis {
public:
    struct tick {
        double value;
        std::string label;
    };

    std::string title;

    axis(std::string name, std::span<const double> values, spacing kind = spacing::plain)
        : title{std::move(name)}, m_kind{kind} {
        bool any = false;
        for (const double value : values) {
            if (is_finite(value) && (kind != spacing::logarithmic || value > 0)) {
                m_low = any ? std::min<double>(m_low, along(value)) : along(value);
                m_high = any ? std::max<double>(m_high, along(value)) : along(value);
                any = true;
            }
        }
        if (const double size = std::max<double>(std::abs(m_low), std::abs(m_high));
            m_high - m_low <= std::max<double>(1e-9 * size, 1e-290)) {
            const double margin = size > 1e-280 && kind == spacing::plain ? size / 10 : 1;
            m_low -= kind == spacing::whole && m_low == 0 ? 0 : margin;
            m_high += margin;
        }
    }

    /// Widens the range to the finest ticks whose labels have room along so many pixels.
    std::vector<tick> ticks(double pixels, bool level) {
        const double first = std::pow(10, std::floor(std::log10((m_high - m_low) / 10)));
        for (int k = 0;; ++k) {
            const double step = first * std::pow(10, k / 3) * std::array{1, 2, 5}.at(static_cast<std::size_t>(k % 3));
            if (m_kind != spacing::plain && step < 1) {
                continue;
            }
            const double low = std::floor((m_low / step) + 1e-9);
            const double count = std::max<double>(std::ceil((m_high / step) - 1e-9) - low, 1);
            std::vector<tick> made;
            double widest = 0;
            for (int n = 0; n <= static_cast<int>(count) && count <= 12; ++n) {
                made.push_back(tick_at((low + n) * step, step));
                widest = std::max<double>(widest, level ? width_of(made.back().label) + 16 : 36);
            }
            if (!made.empty() && (count <= 2 || count * widest <= pixels)) {
                m_low = low * step;
                m_high = (low + count) * step;
                return made;
            }
        }
    }

    /// From 0 at one end to 1 at the other.
    [[nodiscard]] double share(double value) const {
        return std::clamp((along(value) - m_low) / (m_high - m_low), 0.0, 1.0);
    }
    /// The reverse, for an axis that is not logarithmic.
    [[nodiscard]] double value_at(double share) const { return std::lerp(m_low, m_high, share); }

private:
    [[nodiscard]] double along(double value) const {
        return m_kind == spacing::logarithmic ? std::log10(std::clamp(value, 1e-290, 1e290))
                                              : std::clamp(value, -1e300, 1e300);
    }

    [[nodiscard]] tick tick_at(double place, double step) const {
        if (m_kind == spacing::logarithmic) {
            return {std::pow(10, place), digits(std::pow(10, place))};
        }
        const auto needed = static_cast<int>(std::log10(std::max<double>(std::abs(place), step) / step)) + 2;
        return {place, m_kind == spacing::dates ? tables::date_text(place)
                                                : digits(place == 0 ? 0 : place, std::max<int>(needed, 7))};
    }

    spacing m_kind;
    double m_low = 0;
    double m_high = 1;
};

struct legend_entry {
    std::string label;
    const char* colour;
    bool dashed = false;
};

class chart {
public:
    canvas page;

    chart(std::string_view title, axis x, axis y, const std::vector<legend_entry>& legend = {}, point size = {520, 360})
        : page{size[0], size[1] + legend_height(legend), title}, m_x{std::move(x)}, m_y{std::move(y)},
          m_bottom{size[1] - 46} {
        const auto up = m_y.ticks(m_bottom - m_top, false);
        for (const auto& each : up) {
            m_left = std::max<double>(m_left, width_of(each.label) + 34);
        }
        const auto across = m_x.ticks(size[0] - m_left - 60, true);
        m_left = std::max<double>(m_left, (width_of(across.front().label) / 2) + 4);
        m_right = size[0] - std::max<double>(18, (width_of(across.back().label) / 2) + 4);
        for (const auto& [value, label] : up) {
            const double at = place({0, value})[1];
            page.line({m_left, at}, {m_right, at}, faint);
            page.write({m_left - 6, at}, label, {.anchor = "end"});
        }
        for (const auto& [value, label] : across) {
            const double at = place({value, 0})[0];
            page.line({at, m_top}, {at, m_bottom}, faint);
            page.write({at, m_bottom + 15}, label);
        }
        page.line(std::array<point, 3>{{{m_left, m_top}, {m_left, m_bottom}, {m_right, m_bottom}}}, grey);
        page.write({(m_left + m_right) / 2, m_bottom + 34}, m_x.title, {.room = m_right - m_left});
        page.write({13, (m_top + m_bottom) / 2}, m_y.title, {.room = m_bottom - m_top, .upright = true});
        for (std::size_t k = 0; k < legend.size(); ++k) {
            const double room = (size[0] - 30) / 2;
            const point at{20 + (room * static_cast<double>(k % 2)),
                           size[1] + 8 + (9 * static_cast<double>(k - (k % 2)))};
            page.line(at, {at[0] + 20, at[1]}, legend[k].colour, 3, legend[k].dashed);
            page.write({at[0] + 26, at[1]}, legend[k].label, {.anchor = "start", .room = room - 34});
        }
    }

    [[nodiscard]] const axis& x() const { return m_x; }
    [[nodiscard]] const axis& y() const { return m_y; }
    [[nodiscard]] point place(point data) const { return at_shares({m_x.share(data[0]), m_y.share(data[1])}); }
    [[nodiscard]] point at_shares(point shares) const {
        return {std::lerp(m_left, m_right, shares[0]), std::lerp(m_bottom, m_top, shares[1])};
    }

    /// Of each run of points in one column of pixels, it keeps the lowest and the highest.
    void curve(std::span<const double> xs, std::span<const double> ys, const char* stroke, bool dashed = false) {
        std::vector<point> all = placed(xs, ys);
        all.erase(std::unique(all.begin(), all.end()), all.end());
        std::vector<point> kept;
        for (auto first = all.begin(); first != all.end();) {
            const auto end =
                std::find_if(first, all.end(), [&](point p) { return std::floor(p[0]) != std::floor((*first)[0]); });
            const auto [a, b] = std::ranges::minmax_element(first, end, {}, [](point p) { return p[1]; });
            kept.push_back(a < b ? *a : *b);
            kept.insert(kept.end(), a == b ? 0 : 1, a < b ? *b : *a);
            first = end;
        }
        all.size() == 1 ? page.dots(all, stroke, 6) : page.line(kept, stroke, dashed ? 1.3 : 2, dashed);
    }

    /// The region between two curves, in a pale colour.
    void band(std::span<const double> xs, std::span<const double> lows, std::span<const double> highs,
              const char* fill) {
        constexpr double opacity = 0.18;
        std::vector<point> outline = placed(xs, highs);
        const std::vector<point> below = placed(xs, lows);
        outline.insert(outline.end(), below.rbegin(), below.rend());
        page.polygon(outline, fill, opacity);
    }

    /// Of the points in one small square, it keeps the first. The squares grow until at most `most` are left.
    void scatter(std::span<const double> xs, std::span<const double> ys, const char* fill, bool square = false,
                 std::size_t most = 4000) {
        std::vector<point> kept = placed(xs, ys);
        const bool crowded = kept.size() > 300;
        for (int side = 1; side == 1 || kept.size() > most; ++side) {
            std::set<point> taken;
            std::erase_if(kept, [&](point p) {
                return !taken.insert({std::floor(p[0] / side), std::floor(p[1] / side)}).second;
            });
        }
        page.dots(kept, fill, crowded ? 4 : 6, crowded ? 0.6 : 0.85, square);
    }

    plot finish() && { return std::move(page).finish(); }

private:
    static double legend_height(const std::vector<legend_entry>& legend) {
        return legend.empty() ? 0 : 4 + (9 * static_cast<double>(legend.size() + (legend.size() % 2)));
    }

    [[nodiscard]] std::vector<point> placed(std::span<const double> xs, std::span<const double> ys) const {
        require(xs.size() == ys.size(), "a plot needs as many values up as across, but they are ", ys.size(), " and ",
                xs.size());
        std::vector<point> all;
        for (std::size_t k = 0; k < xs.size(); ++k) {
            if (is_finite(xs[k]) && is_finite(ys[k])) {
                all.push_back(place({xs[k], ys[k]}));
            }
        }
        return all;
    }

    axis m_x;
    axis m_y;
    double m_top = 36;
    double m_bottom;
    double m_left = 0;
    double m_right = 0;
};

inline std::vector<double> joined(std::vector<double> a, std::span<const double> b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
}

} // namespace neurite::detail::svg
