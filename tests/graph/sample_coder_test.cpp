#include "../support.hpp"

#include <neurite/graph/sample_coder.hpp>

TEST_CASE("the short way of encoding gives what the columns do, and fails where they do") {
    nn::graph_definition function{.inputs = 7};
    function.columns = {{.name = "plain", .scale = {3, 2, -1, 0.5}},
                        {.name = "date", .type = nn::column_type::date, .scale = {1e15, 10}},
                        {.name = "constant", .scale = {5, 0, 0.25}},
                        {.name = "skewed", .pivot = 2, .bend = 0.01, .scale = {1, 3}},
                        {.name = "gaps", .optional = true, .typical = 4},
                        {.name = "skewed, with gaps", .optional = true, .typical = 7, .bend = 5},
                        {.name = "last"}};
    SUBCASE("with numbers alone") {}
    SUBCASE("with other columns among them") {
        function.columns[0].missing_codes = {-17.5};
        function.columns[5].clamped = true;
        function.columns[4] = {.name = "shop", .type = nn::column_type::text, .categories = {"a"}, .shares = {0.5}};
    }
    const nn::detail::graphs::sample_coder coder{function};
    for (std::size_t column = 0; column < 7; ++column) {
        for (const double value : {0.0, -17.5, 2.0001, 1e35, -1e200, test::infinity, test::nan}) {
            CAPTURE(column);
            CAPTURE(value);
            std::array raw{1.0, 1e15 + 3, 5.0, 9.0, 0.0, -3.0, 0.5};
            raw.at(column) = value;
            std::array<double, 7> expected{};
            std::array<double, 7> encoded{};
            const bool accepted = nn::detail::graphs::encode_row(function.columns, raw.data(), expected.data());
            REQUIRE(coder.encode(raw.data(), std::size_t{7}, encoded.data()) == accepted);
            for (std::size_t k = 0; k < (accepted ? 7 : 0); ++k) {
                CHECK(encoded.at(k) == test::near(expected.at(k), 1e-14));
            }
        }
    }
}

TEST_CASE("the short way of decoding gives what the head does") {
    using enum nn::target_kind;
    for (const nn::target_kind kind : {number, non_negative, fraction, probability}) {
        const nn::graph_definition function{.head = nn::head{{"y"}, {}, {{0.5, 3, 1, 2}}, {kind}}};
        for (double y : {-4.0, 1.1, 6.0}) {
            double expected = y;
            function.head->decode(&expected);
            nn::detail::graphs::sample_coder{function}.decode(&y);
            CHECK(y == test::near(expected, 1e-15));
        }
    }
}

TEST_CASE("a clamped column stops at its range, and its cycles go on") {
    const nn::input_column day{.name = "day", .low = 0, .high = 10, .scale = {0, 5}, .cycles = {8}, .clamped = true};
    std::vector<double> encoded(3);
    day.encode(18, encoded.data());
    CHECK(test::gap(encoded, {2, 1, 0}) < 1e-15);
    const std::array by_number{1.0, 0.0, 0.0};
    CHECK(day.chain(18, by_number.data()) == 0);
    CHECK(day.chain(9, by_number.data()) == test::near(0.2));
}

TEST_CASE("a probability goes through its scale") {
    const nn::head two_values{{"y"}, {}, {{1, 4}}, {nn::target_kind::probability}};
    double y = std::log(3.0);
    two_values.decode(&y);
    CHECK(y == test::near(1 + (4 * 0.75)));
    double change = 1;
    two_values.chain(&y, &change);
    CHECK(change == test::near(4 * 0.75 * 0.25));
    CHECK(two_values.bounded(0, 9) == 5);
    CHECK(two_values.bounded(0, 0) == 1);
}
