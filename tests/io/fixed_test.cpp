#include "c_program.hpp"
#include "definitions.hpp"

#include <neurite/io/c/accuracy.hpp>
#include <neurite/io/c/export.hpp>

namespace {

/// What the folder's m.h gives for raw rows, by way of its integers.
std::vector<double> through_integers(const test::scratch& folder, const test::rows& rows) {
    return test::for_rows_in_c(folder, rows, "double", R"(int16_t q[m_inputs], r[m_outputs];
        double y[m_outputs];
        if (!m_quantise(x, q) || !m_in_range(q) || !m_predict(q, r)) return 1;
        m_dequantise(r, y);
        for (k = 0; k < m_outputs; ++k) show(y[k]);)");
}

} // namespace

TEST_CASE("integers hold every operation, column and head, and the C is what export measured") {
    const test::rows rows = test::rows_for_every_column(200);
    for (const nn::head& head : {test::every_target(), test::three_classes()}) {
        const test::scratch folder;
        const nn::graph f{test::every_operation(head)};
        nn::export_report report;
        const auto code = nn::detail::c::in_integers(f.definition(), 0.002, report);
        CHECK(nn::export_header(f, folder / "m.h", {.precision = nn::precision::fixed}).summary() == report.summary());
        CHECK(test::has(report.summary(), "On 4096 rows"));
        const std::vector<double> found = through_integers(folder, rows);
        const test::rows expected = f.predict(rows);
        for (std::size_t row = 0; row < rows.shape()[0]; ++row) {
            const std::vector<double> simulated =
                nn::detail::graphs::fixed_point::run(code, f.definition().columns, &rows(row, 0));
            for (std::size_t j = 0; j < f.outputs(); ++j) {
                REQUIRE(found.at((row * f.outputs()) + j) == simulated[j]);
                REQUIRE(std::abs(simulated[j] - expected(row, j)) < 1.5 * report.errors[j].largest);
            }
        }
        CHECK(test::relative_gap(found, expected) < 0.002);

        // Any integers at all: an overflow would trap.
        CHECK(test::run_in_c(folder, R"(int16_t x[m_inputs], y[m_outputs];
            uint32_t random = 1;
            int n, k, known = 0;
            for (n = 0; n < 5000; ++n) {
                for (k = 0; k < m_inputs; ++k) {
                    random = random * 1664525u + 1013904223u;
                    x[k] = (int16_t)(k == 2 || k == 3 ? n >> k & 1 : n % 2 ? (int32_t)(random >> 17) * 2 - 32767 : random >> 31 ? 32767 : -32767);
                }
                known += m_predict(x, y);
            }
            show(known);)") == std::vector<std::string>{"5000"});
    }
}

TEST_CASE("integers hold every activation") {
    const test::scratch folder;
    const test::rows rows = test::random_rows(200, 2, 1);
    for (const auto& activations : {test::sloped_activations(), {{"step"}, {"sign"}}}) {
        const nn::graph f{test::side_by_side(activations)};
        nn::export_header(f, folder / "m.h", {.precision = nn::precision::fixed, .ranges = {{-1, 1}}});
        CHECK(test::relative_gap(through_integers(folder, rows), f.predict(rows)) < 0.002);
    }
}

TEST_CASE("a tail that is too long for even steps comes transformed, and the header says so") {
    const test::scratch folder;
    nn::graph_definition f{.columns = {{.name = "debt", .high = 1e7, .typical = 5, .bend = 2.5, .scale = {5, 4}}},
                           .inputs = 1};
    f.add(nn::op::activation{"tanh"});
    nn::export_header(nn::graph{f}, folder / "m.h", {.precision = nn::precision::fixed});
    CHECK(test::has(test::bytes_of(folder / "m.h"), "\"debt\" = 0 + 2.5 * sinh("));
    const test::rows rows = test::down({0, 0.3, 2, 7, 40, 900, 1e5, 1e7});
    CHECK(test::relative_gap(through_integers(folder, rows), nn::graph{f}.predict(rows)) < 0.002);
}

TEST_CASE("no integers can overflow a sum, however many and heavy its weights") {
    namespace fixed_point = nn::detail::graphs::fixed_point;
    nn::generator random{1};
    for (int trial = 0; trial < 200; ++trial) {
        const double size = std::exp(random.uniform(-20, 20));
        const std::vector units{
            fixed_point::linear_form{test::drawn(1 + random.below(trial % 2 == 0 ? 16 : 2000), size, random),
                                     std::exp(random.uniform(-20, 40))}};
        fixed_point::need result{{{}}};
        result.make_room_for(units);
        const fixed_point::sums all = fixed_point::rounded(units, result.scales);
        fixed_point::integer sum = all.biases[0];
        for (const fixed_point::integer weight : all.weights) {
            REQUIRE(std::abs(weight) <= INT16_MAX);
            sum += (weight * (weight < 0 ? INT16_MIN : INT16_MAX)) >> all.guard;
        }
        REQUIRE(sum <= INT32_MAX);
    }
}

TEST_CASE("the header states its scales, saturates, and does not guess") {
    const test::scratch folder;
    nn::graph_definition f{.inputs = 1};
    f.add(nn::op::dense{{1, {2}, {1}}});
    nn::export_header(nn::graph{f}, folder / "m.h", {.precision = nn::precision::fixed, .ranges = {{0, 1000}}});
    CHECK(test::has(test::bytes_of(folder / "m.h"), "\"x1\" = 512 + 0.03125 * x[0], for 0 to 1000"));
    CHECK(test::run_in_c(folder, R"(double x = 750, y; int16_t q, r;
        show(m_quantise(&x, &q)); show(q); m_predict(&q, &r); m_dequantise(&r, &y); show(y);
        x = 1100; m_quantise(&x, &q); show(m_in_range(&q));
        x = 1e9; show(m_quantise(&x, &q)); show(q);
        x = (double)NAN; show(m_quantise(&x, &q)); show(m_predict(&q, &r)); m_dequantise(&r, &y); show(y);)") ==
          std::vector<std::string>{"1", "7616", "1501", "0", "0", "32767", "0", "0", "nan"});
}

TEST_CASE("a model that 16 bits cannot hold is refused, and the old file stays") {
    const test::scratch folder;
    const auto path = folder.with("m.h", "old");
    nn::graph_definition f{.scalar = nn::scalar_type::float64, .inputs = 1};
    f.add(nn::op::dense{{2, {1, 1.001}, {0, 0}}});
    f.add(nn::op::activation{"tanh"});
    f.add(nn::op::dense{{1, {-1000, 1000}}}); // The output is the small difference of two large terms.
    const nn::graph cancelling{f};
    CHECK_REFUSED(nn::export_header(cancelling, path, {.precision = nn::precision::fixed, .ranges = {{-1, 1}}}),
                  "16 bits cannot hold");
    CHECK_REFUSED(nn::export_header(cancelling, path, {.precision = nn::precision::fixed}), "give them by .ranges");
    CHECK_REFUSED(nn::export_header(cancelling, path, {.jacobian = true, .precision = nn::precision::fixed}),
                  "Jacobian");
    CHECK_REFUSED(nn::export_header(cancelling, path, {.precision = nn::precision::fixed, .ranges = {{1, 0}}}), "rise");
    CHECK(test::bytes_of(path) == "old");
    const auto report =
        nn::export_header(cancelling, path, {.precision = nn::precision::fixed, .tolerance = 0.9, .ranges = {{-1, 1}}});
    CHECK(report.errors.at(0).largest > 0.002 * report.errors[0].range);
}
