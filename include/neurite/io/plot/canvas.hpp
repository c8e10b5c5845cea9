#pragma once

// The drawing layer: shapes and text as SVG, in pixels from the top left.

#include <neurite/base/error.hpp>
#include <neurite/base/text.hpp>
#include <neurite/io/plot/picture.hpp>
#include <neurite/table/text.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace neurite::detail::svg {

using point = std::array<double, 2>;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
inline constexpr std::array<const char*, 8> palette{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                    "#e69f00", "#56b4e9", "#000000", "#f0e442"};
inline constexpr const char* ink = "#222";
inline constexpr const char* grey = "#777";
inline constexpr const char* faint = "#e4e4e4";

inline const char* colour(std::size_t k) { return palette.at(k % palette.size()); }

/// From white at 0 to dark blue at 1. Lightness alone carries the value.
inline std::string shade(double share) {
    const auto mix = [=](double dark) { return std::lround(std::lerp(250, dark, std::clamp(share, 0.0, 1.0))); };
    return text("rgb(", mix(8), ",", mix(69), ",", mix(130), ")");
}

/// Users' words as the text of an element, on one line. What follows a byte that is not UTF-8 is dropped.
inline std::string escaped(std::string_view words, std::size_t most = 200) {
    std::string plain = shortened(words, most);
    plain.resize(tables::utf8_length(plain));
    plain = replaced(replaced(plain, "\xef\xbf\xbe", " "), "\xef\xbf\xbf", " "); // XML forbids these two.
    return replaced(replaced(replaced(plain, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

/// A little more than the width at 12 pixels in common sans-serif fonts, which only the reader's browser knows.
inline double width_of(std::string_view words) {
    double width = 0;
    for (const char c : words) {
        const auto among = [=](std::string_view letters) { return letters.find(c) != std::string_view::npos; };
        if (static_cast<unsigned char>(c) >= 0x80) {
            width += continues_character(c) ? 0 : (static_cast<unsigned char>(c) >= 0xe0 ? 13 : 9);
        } else if (among("mwMW@%<>=+&#~^")) {
            width += 12;
        } else {
            width += among("fijlrt I.,:;'()/-") ? 5 : (c >= 'A' && c <= 'Z' ? 9.5 : 7.7);
        }
    }
    return width;
}

inline std::string fitted(std::string_view words, double room) {
    std::size_t most = std::min<std::size_t>(words.size(), 200);
    while (most > 0 && width_of(shortened(words, most)) > room) {
        --most;
    }
    return shortened(words, most);
}

struct text_style {
    const char* anchor = "middle";
    /// Longer words are cut, and shown in full to a pointer.
    double room = 600;
    const char* fill = ink;
    bool upright = false;
    bool bold = false;
};

class canvas {
public:
    canvas(double width, double height, std::string_view title) {
        m_out = text(
            R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" font-family="sans-serif" font-size="12" width=")",
            px(width), R"(" height=")", px(height), R"(" viewBox="0 0 )", px(width), " ", px(height), "\">\n<title>",
            escaped(title), "</title>\n");
        box({0, 0}, {width, height}, "#fff");
        write({width / 2, 16}, title, {.room = (width - 16) / 1.15, .bold = true});
    }

    void box(point corner, point size, std::string_view fill, double opacity = 1) {
        m_out += text("<rect x=\"", px(corner[0]), "\" y=\"", px(corner[1]), "\" width=\"", px(size[0]), "\" height=\"",
                      px(size[1]), "\" fill=\"", fill, opacity < 1 ? text("\" opacity=\"", opacity) : "",
                      "\" shape-rendering=\"crispEdges\"/>\n");
    }

    void line(std::span<const point> points, std::string_view stroke, double width = 1, bool dashed = false) {
        m_out += text("<polyline points=\"", listed(points), R"(" fill="none" stroke=")", stroke, "\" stroke-width=\"",
                      px(width), dashed ? "\" stroke-dasharray=\"5 4" : "", "\"/>\n");
    }
    void line(point from, point to, std::string_view stroke, double width = 1, bool dashed = false) {
        line(std::array{from, to}, stroke, width, dashed);
    }

    void polygon(std::span<const point> corners, std::string_view fill, double opacity = 1) {
        m_out += text("<polygon points=\"", listed(corners), "\" fill=\"", fill,
                      opacity < 1 ? text("\" opacity=\"", opacity) : "", "\"/>\n");
    }

    /// Round or square marks of a diameter, as one element.
    void dots(std::span<const point> centres, std::string_view fill, double size, double opacity = 1,
              bool square = false) {
        m_out += "<path d=\"";
        for (const auto& [x, y] : centres) {
            m_out += text("M", px(x), " ", px(y), "h.01");
        }
        m_out += text("\" stroke=\"", fill, "\" stroke-width=\"", size, "\" stroke-linecap=\"",
                      square ? "square" : "round", "\" opacity=\"", opacity, "\"/>\n");
    }

    /// `at` is level with the middle of the letters.
    void write(point at, std::string_view words, const text_style& style = {}) {
        const std::string shown = fitted(words, style.room);
        m_out += text("<text transform=\"translate(", px(at[0]), " ", px(at[1]), style.upright ? ") rotate(-90" : "",
                      R"x()" y="4" text-anchor=")x", style.anchor, "\" fill=\"", style.fill,
                      style.bold ? "\" font-weight=\"bold\">" : "\">", escaped(shown),
                      shown == words ? "" : text("<title>", escaped(words), "</title>"), "</text>\n");
    }

    plot finish() && { return {std::move(m_out) + "</svg>\n"}; }

private:
    static std::string px(double length) { return text(std::round(std::clamp(length, -1e4, 1e5) * 10) / 10); }

    static std::string listed(std::span<const point> points) {
        std::string out;
        for (const auto& [x, y] : points) {
            out += text(out.empty() ? "" : " ", px(x), ",", px(y));
        }
        return out;
    }

    std::string m_out;
};

} // namespace neurite::detail::svg
