#pragma once

// Which cycles a column of dates has the rows to show.

#include <neurite/base/compiler.hpp>
#include <neurite/table/column_profile.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <set>
#include <string>
#include <vector>

namespace neurite::detail::tables {

struct date_cycles {
    /// In days.
    std::vector<double> periods;
    /// As in "the trend, the weekday".
    std::string meaning = "the trend";

    NEURITE_COLD explicit date_cycles(const std::vector<double>& days) {
        constexpr double year = 365.2425;
        const auto moments = distinct_values(days);
        if (moments.size() < 2) {
            return;
        }
        const double span = moments.back().value - moments.front().value;
        const bool clock_only = moments.front().value >= 0 && moments.back().value <= 1;
        std::set<long long> hours;
        std::set<long long> weekdays;
        std::set<long long> months;
        std::set<double> dates;
        std::size_t rows = 0;
        for (const auto& [moment, count] : moments) {
            const auto phase = [at = moment](double period, double parts) {
                return std::llround(std::floor(parts * ((at / period) - std::floor(at / period)) + 1e-6));
            };
            hours.insert(phase(1, 24));
            weekdays.insert(phase(7, 7));
            months.insert(phase(year, 12));
            dates.insert(std::floor(moment));
            rows += count;
        }
        // A cycle must come round more than once, or it cannot be told from the trend. Its harmonics sharpen its shape:
        // three of the week's give each day a value of its own.
        const auto add = [&](const char* name, double period, std::size_t phases, std::size_t most) {
            constexpr std::size_t rows_each = 12;
            const auto harmonics = std::min<std::size_t>({most, phases / 2, rows / rows_each});
            for (std::size_t k = 1; k <= harmonics; ++k) {
                periods.push_back(period / static_cast<double>(k));
            }
            meaning += harmonics > 0 ? std::string{", "} + name : "";
        };
        if (clock_only || (span >= 2 && hours.size() > 2)) { // Midnight in summer time and in winter makes two.
            add("the hour", 1, hours.size(), 3);
        }
        const bool within_weeks = span < 6 * static_cast<double>(dates.size()); // Monthly rows have no weekday.
        if (span >= 13 && within_weeks) {
            add("the weekday", 7, weekdays.size() > 1 ? weekdays.size() + 1 : 0, 3);
        }
        if (span >= 1.5 * year && months.size() > 2) { // New Year's Day wavers between two.
            add("the season", year, months.size(), 2);
        }
    }
};

} // namespace neurite::detail::tables
