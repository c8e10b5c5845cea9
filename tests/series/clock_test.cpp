#include "../support.hpp"

#include <neurite/series/clock.hpp>
#include <neurite/series/column_roles.hpp>

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

namespace {

double day_number(int year, unsigned month, unsigned day) {
    namespace chrono = std::chrono;
    const chrono::sys_days date = chrono::year{year} / chrono::month{month} / chrono::day{day};
    return static_cast<double>(date.time_since_epoch().count());
}

struct timed_table {
    nn::table rows;
    nn::detail::series_clock clock{.name = "t"};

    explicit timed_table(const std::vector<double>& times, nn::column_type type = nn::column_type::number) {
        rows.add({"t", type, times});
        clock.measure(rows);
    }

    [[nodiscard]] std::vector<std::size_t> steps() const { return clock.steps_of(rows); }
};

} // namespace

TEST_CASE("a clock allows jitter and gaps, and refuses other steps with their row") {
    CHECK(timed_table{{0, 0.51, 1, 1.49, 3, 3.5}}.steps() == std::vector<std::size_t>{0, 1, 2, 3, 6, 7});
    CHECK_REFUSED((timed_table{{0, 1, 2, 3.5, 4.5, 5.5}}.steps()),
                  "row 3 (counting from 0): the time steps are uneven");
    CHECK_REFUSED((timed_table{{0, 1, 2, 2, 3}}.steps()), "row 3 (counting from 0): 't' repeats");
    CHECK_REFUSED((timed_table{{0, 1, 2, 1, 2}}.steps()), "goes back");
    CHECK_REFUSED((timed_table{{0, 1, test::nan, 3}}.steps()), "row 2 (counting from 0): there is no time");
}

TEST_CASE("months and working days are even steps") {
    const timed_table months{{day_number(2023, 10, 31), day_number(2023, 11, 30), day_number(2023, 12, 31),
                              day_number(2024, 1, 31), day_number(2024, 4, 30)},
                             nn::column_type::date};
    CHECK(months.steps() == std::vector<std::size_t>{0, 1, 2, 3, 6});
    CHECK(months.clock.calendar_season() == 12);
    CHECK(months.clock.after(months.clock.last, 10) == day_number(2025, 2, 28));

    std::vector<double> days;
    for (const unsigned day : {1U, 2U, 3U, 4U, 5U, 8U, 9U, 11U, 12U, 15U, 16U}) { // The 1st was a Monday.
        days.push_back(day_number(2024, 1, day));
    }
    const timed_table working{days, nn::column_type::date};
    CHECK(working.steps() == std::vector<std::size_t>{0, 1, 2, 3, 4, 5, 6, 8, 9, 10, 11});
    CHECK(working.clock.calendar_season() == 5);
    CHECK(working.clock.after(working.clock.last, 4) == day_number(2024, 1, 22));
}

TEST_CASE("the inputs are the other columns of numbers, clocks aside") {
    nn::table rows;
    rows.add_numbers("rownames", {1, 2, 3, 4, 5}).add_numbers("time", {0, 2, 4, 6, 8});
    rows.add_numbers("T", {20, 25, 21, 19, 22}).add_numbers("unit", {1, 1, 1, 1, 1});
    rows.add_texts("remark", {"a", "b", "c", "d", "e"}).add_numbers("y", {3, 1, 4, 1, 5});
    std::vector<std::string> notes;
    const auto chosen = nn::detail::choose_series_columns(rows, "y", {}, notes);
    REQUIRE(chosen.inputs.size() == 1);
    CHECK(chosen.inputs[0].name == "T");
    CHECK(chosen.clock.name == "time");
    CHECK(notes.size() == 2);
}
