#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>
#include <neurite/train/report.hpp>

#include <cstddef>
#include <cstdio>
#include <string>

#if defined(__unix__) || defined(__APPLE__)
#include <unistd.h>
#elif defined(_WIN32)
#include <io.h>
#endif

namespace neurite {
namespace detail {

inline bool is_terminal([[maybe_unused]] std::FILE* stream) {
#if defined(__unix__) || defined(__APPLE__)
    return isatty(fileno(stream)) != 0;
#elif defined(_WIN32)
    return _isatty(_fileno(stream)) != 0;
#else
    return false;
#endif
}

} // namespace detail

inline namespace NEURITE_TARGET {

/// A callback that redraws a bar on a terminal, and elsewhere prints a line for every `every` epochs and for the last.
struct progress_bar {
    std::size_t every = 100;
    std::FILE* stream = stderr;
    /// When the bar was last drawn, in seconds from the start of the run.
    double drawn_at = 0;

    void operator()(const progress& now) {
        detail::require(every > 0 && stream != nullptr, "a progress bar needs a stream, and `every` of at least 1");
        constexpr double seconds_between_frames = 0.05;
        const bool recent = now.epoch > 1 && now.seconds - drawn_at < seconds_between_frames;
        const bool line_due = now.reason || now.epoch % every == 0;
        if (recent && !line_due) {
            return;
        }
        drawn_at = now.seconds;
        if (detail::is_terminal(stream)) {
            constexpr std::size_t width = 20;
            const std::size_t done = now.epoch * width / now.epoch_limit;
            write(detail::text("\r[", std::string(done, '#'), std::string(width - done, ' '), "] ", describe(now),
                               "\x1b[K", now.reason ? "\n" : ""));
        } else if (line_due) {
            write(describe(now) + '\n');
        }
    }

private:
    static std::string describe(const progress& now) {
        std::string line = detail::text("epoch ", now.epoch, "/", now.epoch_limit, "  loss ", detail::digits(now.loss));
        if (now.validation_loss) {
            line += "  validation " + detail::digits(*now.validation_loss);
        }
        return now.reason ? detail::text(line, "  stopped: ", to_string(*now.reason)) : line;
    }

    /// A closed pipe or a full disk is no reason to stop training.
    void write(const std::string& line) const {
        static_cast<void>(std::fputs(line.c_str(), stream));
        static_cast<void>(std::fflush(stream));
    }
};

} // namespace NEURITE_TARGET
} // namespace neurite
