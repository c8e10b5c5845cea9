#pragma once

#include <neurite/base/error.hpp>
#include <neurite/io/plot/canvas.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace neurite::detail::svg {

inline constexpr const char* page_head = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.45 sans-serif; color: #222; background: #fff; max-width: 1080px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
pre { white-space: pre-wrap; background: #f5f5f5; padding: 1em }
svg { max-width: 100%; height: auto; vertical-align: top; margin: 0 8px 16px 0 }
</style>
)";

/// One HTML page that needs no other file and runs no script: a summary, and then sections of plots.
class html_page {
public:
    /// Of a very long summary it keeps the start and the last line.
    html_page(std::string_view title, std::string_view summary) {
        constexpr std::size_t longest_title = 300;
        constexpr std::size_t longest_line = 8000;
        constexpr std::size_t longest_summary = 100'000;
        const std::string heading = escaped(title, longest_title);
        m_out = text(page_head, "<title>", heading, "</title>\n<h1>", heading, "</h1>\n<pre>");
        while (!summary.empty()) {
            const std::string_view line = summary.substr(0, summary.find('\n'));
            summary.remove_prefix(std::min<std::size_t>(line.size() + 1, summary.size()));
            if (m_out.size() < longest_summary || summary.empty()) {
                m_out += escaped(line, longest_line) + '\n';
            }
        }
        m_out += "</pre>\n";
    }

    /// A section with no plots is left out.
    void add(const char* heading, const std::string& plots) {
        m_out += plots.empty() ? "" : text("<h2>", heading, "</h2>\n", plots);
    }

    std::string finish() && { return std::move(m_out) + "</html>\n"; }

private:
    std::string m_out;
};

} // namespace neurite::detail::svg
