#include "../support.hpp"

#include <neurite/graph/graph.hpp>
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
            std::array<float, 7> in_float{};
            REQUIRE(coder.encode(raw.data(), std::size_t{7}, in_float.data()) == accepted);
            for (std::size_t k = 0; k < (accepted ? 7 : 0); ++k) {
                CHECK(in_float.at(k) == test::within(expected.at(k), 1e-7 * (0.1 + std::abs(expected.at(k)))));
                CHECK(encoded.at(k) == test::near(expected.at(k), 1e-14));
            }
        }
    }
}

TEST_CASE("the table of asinh is within its bound, never falls, and knows its end") {
    const auto& table = nn::detail::graphs::quick_asinh::shared();
    double worst = 0;
    double before = -test::infinity;
    for (int k = -110'000; k <= 110'000; ++k) {
        const double exact = k * 1.07e-4;
        double u = std::sinh(exact);
        const bool held = table.apply(u);
        worst = held && u > before ? std::max(worst, std::abs(u - exact)) : 1;
        before = u;
    }
    CHECK(worst < 7e-9);
    for (double u : {65535.0, -1e300, test::infinity, test::nan}) {
        CHECK(!table.apply(u));
    }
}

TEST_CASE("one sample through a small model of any widths is its row among many") {
    for (const std::size_t inputs : {1U, 3U, 4U, 7U, 32U}) {
        for (const std::size_t units : {1U, 8U, 9U, 16U}) {
            const auto drawn = [](std::size_t count) { return test::flat(test::random_rows(count, 1, count)); };
            nn::graph_definition function{.inputs = inputs};
            function.add(nn::op::dense{{units, drawn(inputs * units), drawn(units)}});
            function.add(nn::op::activation{"tanh"});
            function.add(nn::op::dense{{1, drawn(units), {0.25}}});
            nn::graph_definition model = nn::detail::graphs::in_units(function);
            model.columns.back().bend = 0.1;
            model.head->kinds = {nn::target_kind::fraction};
            test::rows x = test::random_rows(5, inputs, 1);
            x(4, 0) = 1e20;
            for (const auto scalar : {nn::scalar_type::float32, nn::scalar_type::float64}) {
                function.scalar = model.scalar = scalar;
                for (const nn::graph& f : {nn::graph{function}, nn::graph{model}}) {
                    std::vector<double> one_by_one;
                    for (std::size_t row = 0; row < 5; ++row) {
                        one_by_one.push_back(f(std::span{&x(row, 0), inputs})[0]);
                    }
                    CHECK(test::gap(one_by_one, test::flat(f.predict(x))) <
                          (scalar == nn::scalar_type::float32 ? 3e-6 : 1e-13));
                }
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
            const double output = y;
            nn::detail::graphs::sample_coder{function}.decode(&output, std::size_t{1}, &y);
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
