#include "../files.hpp"

#include <neurite/table/clock_choice.hpp>
#include <neurite/table/csv/read.hpp>
#include <neurite/table/csv/write.hpp>
#include <neurite/table/timeline.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace {

/// A table of times alone, with a line for each part of a text between bars.
struct timed_table {
    nn::table rows;
    nn::detail::tables::timeline time;
    nn::detail::tables::timed_rows record;

    explicit timed_table(const std::string& lines) {
        const test::scratch folder;
        rows = nn::read_csv(folder.with("times.csv", nn::detail::replaced(lines, "|", "\n")),
                            {.header = true, .separator = ','});
        const auto records = nn::detail::tables::rows_by_group(rows, "");
        const nn::detail::tables::clock_choice found{rows, std::vector<bool>(rows.columns().size()), records};
        time = nn::detail::tables::timeline::of(rows, found.clock(), records);
        record = time.arranged(rows, records).front();
    }

    /// The next times, in the same form.
    [[nodiscard]] std::string next(std::size_t count) const {
        std::vector<double> times;
        for (std::size_t step = 1; step <= count; ++step) {
            times.push_back(time.calendar.after(record.times.back(), step));
        }
        const double offset = rows.columns().front().source.utc_offset(record.rows.back());
        const std::string csv = nn::to_csv(nn::table{time.clock.columns(times, std::vector<double>(count, offset))});
        return nn::detail::replaced(csv.substr(csv.find('\n') + 1), "\n", "|");
    }
};

using whole_numbers = std::vector<std::size_t>;

} // namespace

TEST_CASE("a clock allows jitter, gaps and any order, and refuses other steps with their line") {
    CHECK(timed_table{"t|0|0.51|1|1.49|3|3.5"}.record.steps == whole_numbers{0, 1, 2, 3, 6, 7});
    CHECK(timed_table{"time|3|1|4|0|2"}.record.rows == whole_numbers{3, 1, 4, 0, 2});
    CHECK_REFUSED(timed_table{"t|0|1|2|3.5|4.5|5.5"}, "line 5: the time steps are uneven");
    CHECK_REFUSED(timed_table{"t|0|1|2|2|3"}, "line 5: 't' repeats the time of line 4");
    CHECK_REFUSED(timed_table{"t|0|1|2|3|0|1|2|3"}, "--groups");
    CHECK_REFUSED(timed_table{"t|0|1|NA|3"}, "line 4: there is no time");
}

TEST_CASE("future times follow the record's own calendar, in its own spelling") {
    CHECK(timed_table{"date|2023-09-30|2023-10-31|2023-11-30|2023-12-31"}.next(2) == "2024-01-31|2024-02-29|");
    CHECK(timed_table{"date|2022-11-28|2022-12-28|2023-01-28|2023-02-28"}.next(1) == "2023-03-28|");
    CHECK(timed_table{"month|201909|201910|201911|201912"}.next(2) == "202001|202002|");
    CHECK(timed_table{"quarter|20183|20184|20191|20192|20193|20194"}.next(1) == "20201|");
    CHECK(timed_table{"week|202050|202051|202052"}.next(2) == "202053|202101|");
    CHECK(timed_table{"day|20240226|20240227|20240228"}.next(2) == "20240229|20240301|");
    CHECK(timed_table{"period|Dec-19|Nov-19|Oct-19|Sep-19"}.next(1) == "Jan-20|");
    CHECK(timed_table{"year,month|2018,11|2018,12|2019,1|2019,2|2019,3"}.next(1) == "2019,4|");
    CHECK(timed_table{"year,month,day,hour|2019,12,31,21|2019,12,31,22|2019,12,31,23"}.next(1) == "2020,1,1,0|");
    CHECK(timed_table{"date,time|2022-01-04,01:00|2022-01-04,00:00|2022-01-03,23:00|2022-01-03,22:00"}.next(1) ==
          "2022-01-04,02:00:00|");
    CHECK(
        timed_table{"date|2023-03-24T00:00+01:00|2023-03-25T00:00+01:00|2023-03-26T00:00+01:00|2023-03-27T00:00+02:00"}
            .next(1) == "2023-03-28T00:00:00+02:00|");
}

TEST_CASE("times that never have a row take no step") {
    std::string days = "date";
    for (const char* day : {"01", "02", "03", "04", "05", "08", "09", "11", "12", "15", "16", "17"}) { // From a Monday.
        days += std::string{"|2024-01-"} + day;
    }
    const timed_table working{days};
    CHECK(working.record.steps == whole_numbers{0, 1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12});
    CHECK(working.time.calendar.season() == 5);
    CHECK(working.next(3) == "2024-01-18|2024-01-19|2024-01-22|");
    std::string hours = "time";
    for (const char* day : {"01", "02", "03"}) {
        hours += nn::detail::text("|2024-01-", day, " 09:00|2024-01-", day, " 10:00|2024-01-", day, " 11:00");
    }
    CHECK(timed_table{hours}.next(1) == "2024-01-04T09:00:00|");
}

TEST_CASE("the hour that repeats in autumn shares its steps, and no other does") {
    CHECK(timed_table{"time|2023-10-29 01:00|2023-10-29 02:00|2023-10-29 02:00|2023-10-29 03:00"}.record.steps ==
          whole_numbers{0, 1, 1, 2});
    CHECK(
        timed_table{"time|2023-10-29T01:00+02:00|2023-10-29T02:00+02:00|2023-10-29T02:00+01:00|2023-10-29T03:00+01:00"}
            .record.steps == whole_numbers{0, 1, 2, 3});
    CHECK_REFUSED(timed_table{"time|2023-10-29 11:00|2023-10-29 12:00|2023-10-29 12:00|2023-10-29 13:00"}, "repeats");
}

TEST_CASE("a column that looks like a clock and is not understood is refused") {
    CHECK_REFUSED(timed_table{"period|FY20 H2|FY20 H1|FY19 H2|FY19 H1"}, "'period' looks like the clock");
    CHECK_REFUSED(timed_table{"when|Jan-13|Jan-14|Jan-15|Jan-16"}, "'when' looks like the clock");
    CHECK(timed_table{"T,ramp|20,1|25,2|21,3|19,4|22.5,5"}.time.clock.parts.empty());
}
