#pragma once

// Which order a column's dates are in.

#include <neurite/base/error.hpp>
#include <neurite/table/csv/dates.hpp>
#include <neurite/table/csv/sighting.hpp>
#include <neurite/table/format.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

namespace neurite::detail::tables {

class date_survey {
public:
    void note(const date_reading& date, std::string_view cell, std::size_t line) {
        m_all.note(cell, line);
        for (const date_order order : date_orders) {
            if (!date.in(order)) {
                m_against.at(static_cast<std::size_t>(order)).note(cell, line);
            }
        }
        m_dashed = m_dashed || date.dashed;
        if (date.day_first != date.month_first || date.time_of_day || date.dashed) {
            m_doubtful.note(cell, line);
        }
        if (date.short_year) {
            m_short_years = true;
            if (*date.short_year >= 40 && *date.short_year < 69) { // These are as likely to be of the 1900s.
                m_open_century.note(cell, line);
            }
        }
    }

    [[nodiscard]] const sighting& all() const { return m_all; }
    [[nodiscard]] bool only_clocks() const { return shown() == date_order::time_of_day; }
    [[nodiscard]] bool has_short_years() const { return m_short_years; }

    /// The order that the cells show, if they need one and show it.
    [[nodiscard]] date_order shown() const {
        const auto orders = possible();
        return m_doubtful && orders.size() == 1 ? orders.front() : date_order::unknown;
    }

    /// The order to read in, which is unknown if any will do. A `stated` order must fit; a `likely` one settles a
    /// doubt.
    [[nodiscard]] date_order order(std::string_view title, date_order stated, date_order likely) const {
        if (shown() == date_order::time_of_day && against(stated)) {
            return date_order::time_of_day;
        }
        if (stated != date_order::unknown && (m_doubtful || m_short_years)) {
            if (against(stated)) {
                against(stated).refuse(title, text("is no date in the stated order, ", name_of(stated)));
            }
            return stated;
        }
        const auto orders = possible();
        if (orders.empty()) {
            const auto [earlier, later] =
                std::minmax(against(date_order::day_first), against(date_order::month_first),
                            [](const sighting& a, const sighting& b) { return a.line < b.line; });
            later.refuse(title, earlier.line == later.line
                                    ? "is not written like the other dates: correct it, or state their order"
                                    : text("has the day and the month in another order than line ", earlier.line));
        }
        const bool settled = std::ranges::count(orders, likely) > 0;
        if (m_doubtful && orders.size() > 1 && !settled) {
            m_doubtful.refuse(title, "may have the day or the month first, or the year: state the order of dates, or "
                                     "write them as 2024-12-31");
        }
        const date_order found = !m_doubtful ? date_order::unknown : (settled ? likely : orders.front());
        if (m_open_century && found != date_order::time_of_day) {
            m_open_century.refuse(title, "has a year of two digits, which may be of either century: write dates as "
                                         "2024-12-31, or state their order to have 00 to 68 read as 2000 to 2068");
        }
        return found;
    }

    static std::string_view name_of(date_order order) { return names_of(order).at(static_cast<std::size_t>(order)); }

private:
    [[nodiscard]] const sighting& against(date_order order) const {
        return m_against.at(static_cast<std::size_t>(order == date_order::unknown ? date_order::day_first : order));
    }

    [[nodiscard]] std::vector<date_order> possible() const {
        std::vector<date_order> orders;
        for (const date_order order : date_orders) {
            // 13.02.24 is a time of day only where some other cell of its column is no date.
            const bool unusual =
                order == date_order::year_first ? !m_dashed : order == date_order::time_of_day && !orders.empty();
            if (!against(order) && !unusual) {
                orders.push_back(order);
            }
        }
        return orders;
    }

    sighting m_all, m_doubtful, m_open_century;
    /// For each order, the cells that cannot be read in it.
    std::array<sighting, date_orders.size() + 1> m_against;
    bool m_dashed = false;
    bool m_short_years = false;
};

} // namespace neurite::detail::tables
