// What an export reports is what its header does, on rows that the export did not see.

#include "c_program.hpp"
#include "definitions.hpp"

#include <neurite/fit.hpp>
#include <neurite/io/c/export.hpp>

namespace {

/// The header's outputs for raw rows of doubles.
std::vector<double> header_outputs(const test::scratch& folder, const test::rows& rows, nn::precision precision,
                                   const std::string& flags = "") {
    return test::for_rows_in_c(folder, rows, "double",
                               precision == nn::precision::fixed ? R"(
        int16_t q[m_inputs], r[m_outputs];
        double y[m_outputs];
        m_quantise(x, q), m_predict(q, r), m_dequantise(r, y);
        for (k = 0; k < m_outputs; ++k) show(y[k]);)"
                                                                 : R"(
        float near[m_inputs], y[m_outputs];
        for (k = 0; k < m_inputs; ++k) near[k] = (float)x[k];
        m_predict(near, y);
        for (k = 0; k < m_outputs; ++k) show(y[k]);)",
                               flags);
}

/// A model with columns of every kind, near and far from 0, a few operations of any kind, and any head.
class drawn_model {
public:
    explicit drawn_model(nn::seed start) : m_random{start} {
        for (std::size_t k = 1 + m_random.below(3); k > 0; --k) {
            function.columns.push_back(column(nn::detail::text("x", k)));
        }
        function.inputs = nn::detail::graphs::width_of(function.columns);
        function.add(test::drawn_dense(function.inputs, width, m_random));
        for (std::size_t k = 0; k < 2; ++k) {
            add_operation();
        }
        function.head = m_random.below(3) == 0 ? test::three_classes() : test::every_target();
        if (!function.head->classifies()) {
            function.head->scales[0].origin = size();
            function.head->scales[3] = {static_cast<double>(m_random.below(2)), 1};
        }
        function.add(test::drawn_dense(width, function.head->width(), m_random));
    }

    nn::graph_definition function;

    test::rows rows(std::size_t count) {
        auto made = nn::detail::make_matrix<double>(count, function.columns.size());
        for (std::size_t at = 0; at < made.size(); ++at) {
            const nn::input_column& each = function.columns[at % function.columns.size()];
            const double x = m_random.uniform(each.low, each.high);
            made.data()[at] = each.whole || each.categorical() ? std::round(x) : x;
            made.data()[at] = each.optional && m_random.below(10) == 0 ? test::nan : made.data()[at];
        }
        return made;
    }

private:
    static constexpr std::size_t width = 5;

    double size() { return std::pow(10, m_random.uniform(-2, 9)); }

    nn::input_column column(const std::string& name) {
        const std::size_t kind = m_random.below(5);
        const bool gaps = m_random.below(3) == 0;
        if (kind == 0) {
            return {.name = name,
                    .type = nn::column_type::text,
                    .optional = gaps,
                    .high = 1,
                    .categories = {"a", "b"},
                    .shares = {0.3, 0.7}};
        }
        const double range = kind == 1 ? std::pow(10, m_random.uniform(-1, 3)) : std::pow(10, m_random.uniform(0, 4));
        const double low = kind == 1 ? 19000 : size();
        nn::input_column made{.name = name,
                              .optional = gaps,
                              .low = low,
                              .high = low + range,
                              .typical = low + (range / 3),
                              .scale = {low + (range / 2), range / 3},
                              .indicator = gaps,
                              .clamped = m_random.below(3) == 0};
        if (kind == 1) {
            made.type = nn::column_type::date;
            made.whole = range > 100;
            made.high = made.whole ? std::round(made.high) : made.high;
            made.cycles = {made.whole ? 7 : range / 2};
        } else if (kind == 2) {
            made.pivot = low;
            made.bend = range / 20;
            made.scale = {2, 1};
        }
        return made;
    }

    void add_operation() {
        namespace op = nn::op;
        const std::size_t before = function.last();
        const std::vector<op::activation> activations = test::sloped_activations();
        switch (m_random.below(8)) {
        case 0:
            function.add(op::rbf{{width, test::drawn(width * width, 1, m_random), std::vector(width, 0.4)}});
            function.add(op::activation{"halving"});
            break;
        case 1:
            function.add(
                op::ramps{{width, test::drawn(4 * width * width, 0.3, m_random), test::drawn(width, 1, m_random)}, 4});
            break;
        case 2: function.add(op::layer_norm{0.1}); break;
        case 3: function.add(op::product{}, {before, function.add(op::activation{"sigmoid"})}); break;
        case 4:
            function.add(op::maximum{{std::vector(width, -0.5)}}, {before, function.add(op::gather{{4, 0, 1, 2, 3}})});
            break;
        case 5: function.add(op::sum{{1, 1}}, {before, function.add(op::softmax{})}); break;
        default: function.add(activations[m_random.below(activations.size())]);
        }
    }

    nn::generator m_random;
};

/// No row is much further off than the report's worst, and the RMS error is about the report's.
void check_report(const nn::export_report& report, const std::vector<double>& found, const test::rows& expected) {
    REQUIRE(found.size() == expected.size());
    const std::size_t width = report.errors.size();
    for (std::size_t j = 0; j < width; ++j) {
        double largest = 0;
        double squares = 0;
        for (std::size_t at = j; at < found.size(); at += width) {
            largest = std::max<double>(largest, std::abs(found[at] - expected.data()[at]));
            squares += std::pow(found[at] - expected.data()[at], 2);
        }
        const nn::export_error& claimed = report.errors[j];
        const double last_digit = 1e-7 * claimed.range; // A compiler may fuse or reorder what export did not.
        CHECK(largest <= (1.5 * claimed.largest) + last_digit);
        CHECK(std::sqrt(squares / static_cast<double>(expected.shape()[0])) <= (2 * claimed.rms) + last_digit);
    }
}

} // namespace

TEST_CASE("the header of a drawn model keeps to its report, or is refused") {
    constexpr std::size_t draws = 16;
    for (const nn::precision precision : {nn::precision::single, nn::precision::fixed}) {
        std::size_t written = 0;
        for (std::size_t seed = 0; seed < draws; ++seed) {
            CAPTURE(seed);
            drawn_model drawn{seed};
            const nn::graph f{drawn.function};
            const test::scratch folder;
            nn::export_report report;
            try {
                report = nn::export_header(f, folder / "m.h", {.precision = precision});
            } catch (const nn::error& refusal) {
                CHECK(test::has(refusal.what(), "cannot hold this model"));
                continue;
            }
            ++written;
            const test::rows rows = drawn.rows(200);
            const char* const flags = seed % 2 == 0 ? "" : "-O2 -ffast-math";
            check_report(report, header_outputs(folder, rows, precision, flags), f.predict(rows));
        }
        CHECK(written >= (precision == nn::precision::fixed ? draws * 3 / 4 : draws / 3));
        CHECK((precision == nn::precision::fixed || written < draws));
    }
}

TEST_CASE("seconds of a date and centimetres of a northing are refused in floats, and held by integers") {
    for (const std::string name : {"stamp", "northing"}) {
        CAPTURE(name);
        const nn::table data = nn::read_csv(TESTS "/cases/" + name + ".csv");
        const auto model = nn::fit(data, "y", {.units = 4});
        const test::scratch folder;
        const auto path = folder.with("m.h", "old");
        CHECK_REFUSED(nn::export_header(model, path, {.precision = nn::precision::single}), "Export it in integers");
        CHECK(test::bytes_of(path) == "old");
        for (const auto& [precision, tolerance] :
             {std::pair{nn::precision::single, 10.0}, {nn::precision::fixed, 0.002}}) {
            const auto report = nn::export_header(model, path, {.precision = precision, .tolerance = tolerance});
            check_report(report, header_outputs(folder, model.samples(data), precision), model.predict(data));
        }
    }
}

TEST_CASE("a report says what it assumed of the inputs") {
    const test::scratch folder;
    nn::graph_definition f{.inputs = 1};
    f.add(nn::op::activation{"tanh"});
    const auto summary = [&] {
        return nn::export_header(nn::graph{f}, folder / "m.h", {.precision = nn::precision::single}).summary();
    };
    CHECK(test::has(summary(), "inputs from -1 to 1"));
    f.columns = {{.name = "day */", .high = 100, .scale = {50, 30}, .whole = true}};
    CHECK(test::has(summary(), "with whole numbers in 'day */'"));
    CHECK(test::compiles(folder, "-x c -fsyntax-only -Wno-unused m.h"));
}

TEST_CASE("a float date keeps the digits of its cycles under -ffast-math") {
    nn::graph_definition f{.scalar = nn::scalar_type::float64, .inputs = 3};
    f.columns = {{.name = "day", .low = 19000, .high = 20000, .typical = 19000, .cycles = {29.53}, .whole = true}};
    f.add(nn::op::gather{{1}});
    const test::scratch folder;
    nn::export_header(nn::graph{f}, folder / "m.h", {.precision = nn::precision::single});
    const test::rows rows = test::down({19003, 19250, 19501, 19777, 19999});
    CHECK(test::gap(header_outputs(folder, rows, nn::precision::single, "-O2 -ffast-math"),
                    test::flat(nn::graph{f}.predict(rows))) < 1e-5);
}

TEST_CASE("an error in integers has no offset") {
    nn::generator random{1};
    nn::graph_definition f{.inputs = 4};
    f.add(test::drawn_dense(4, 64, random));
    f.add(nn::op::activation{"softplus"}); // Its chords all lie above it, and these weights add their errors up.
    f.add(nn::op::dense{{1, std::vector(64, 1.0), {0}}});
    const test::scratch folder;
    nn::export_header(nn::graph{f}, folder / "m.h",
                      {.precision = nn::precision::fixed, .tolerance = 0.02, .ranges = {{-1, 1}}});
    const test::rows rows = test::random_rows(500, 4, 2);
    const std::vector<double> found = header_outputs(folder, rows, nn::precision::fixed);
    const test::rows expected = nn::graph{f}.predict(rows);
    double mean = 0;
    double mean_square = 0;
    for (std::size_t row = 0; row < 500; ++row) {
        mean += (found.at(row) - expected(row, 0)) / 500;
        mean_square += std::pow(found[row] - expected(row, 0), 2) / 500;
    }
    CHECK(std::abs(mean) < 0.3 * std::sqrt(mean_square));
}

TEST_CASE("a clip holds in integers, whether it is two limits or a saturating unit") {
    nn::graph_definition limited{.scalar = nn::scalar_type::float64, .inputs = 1};
    limited.add(nn::op::dense{{1, {0.3}, {0.01}}});
    nn::graph_definition saturated = limited;
    limited.add(nn::op::maximum{{{-0.1}}});
    limited.add(nn::op::minimum{{{0.1}}});
    saturated.add(nn::op::activation{"saturating", 10});
    saturated.add(nn::op::dense{{1, {0.1}}});
    for (const nn::graph_definition& f : {limited, saturated}) {
        const test::scratch folder;
        nn::export_header(nn::graph{f}, folder / "m.h", {.precision = nn::precision::fixed, .ranges = {{-1, 1}}});
        const auto [low, high] =
            std::ranges::minmax(header_outputs(folder, test::random_rows(50, 1, 1), nn::precision::fixed));
        CHECK(low >= -0.1);
        CHECK(high <= 0.1);
        CHECK(high - low == test::near(0.2, 1e-3));
    }
}
