#include "c_program.hpp"
#include "definitions.hpp"

#include <neurite/fit/model.hpp>
#include <neurite/io/c/export.hpp>
#include <neurite/io/c/math.hpp>
#include <neurite/io/json/save.hpp>

#include <tuple>
#include <utility>

namespace {

/// The outputs and the Jacobians at some rows agree with the library's. It returns the header.
std::string check_export(const nn::graph& f, const test::rows& rows, nn::precision precision, const std::string& real,
                         double tolerance) {
    const test::scratch folder;
    nn::export_header(f, folder / "m.h", {.jacobian = true, .precision = precision});
    const std::vector<double> printed =
        test::for_rows_in_c(folder, rows, real, real + R"( y[m_outputs], s[m_outputs * m_inputs];
        m_predict(x, y), m_jacobian(x, s);
        for (k = 0; k < m_outputs; ++k) show(y[k]);
        for (k = 0; k < m_outputs * m_inputs; ++k) show(s[k]);)");
    const std::size_t each_row = f.outputs() * (1 + f.inputs());
    REQUIRE(printed.size() == rows.shape()[0] * each_row);
    std::vector<double> outputs;
    for (std::size_t row = 0; row < rows.shape()[0]; ++row) {
        const double* const first = &printed[row * each_row];
        outputs.insert(outputs.end(), first, first + f.outputs());
        const auto slopes = f.jacobian(std::span{&rows(row, 0), f.inputs()});
        CHECK(test::gap({first + f.outputs(), first + each_row}, test::flat(slopes)) < 10 * tolerance);
    }
    CHECK(test::relative_gap(outputs, f.predict(rows)) < tolerance);
    return test::bytes_of(folder / "m.h");
}

nn::graph old_model(const char* name) {
    return nn::load<nn::graph>(std::filesystem::path{TESTS "/io/version_1"} / name);
}

/// A layer of squares and an activation, as a user's types would give them.
nn::graph_definition with_users_parts() {
    nn::graph_definition f{.inputs = 2};
    f.add(nn::op::custom_layer{{2, {1, 2, 3, 4}, {0.5, -0.5}},
                               "squares",
                               "for (i = 0; i < inputs; ++i) { const REAL u = in[i]; z += w[i * units] * u * u; }",
                               "for (i = 0; i < inputs; ++i) dz += 2 * w[i * units] * in[i] * d_in[i];"});
    f.add(nn::op::activation{.name = "arctangent", .gain = 2, .c_value = "atan$(x)", .c_slope = "1 / (1 + x * x)"});
    return f;
}

} // namespace

TEST_CASE("exported C gives the library's outputs and Jacobian, for every operation, column and head") {
    const test::rows rows = test::rows_for_every_column(40);
    for (const nn::head& head : {test::every_target(), test::three_classes()}) {
        const nn::graph in_double{test::every_operation(head, nn::scalar_type::float64)};
        check_export(in_double, rows, nn::precision::full, "double", 1e-12);
        const std::string header = check_export(in_double, rows, nn::precision::single, "float", 1e-5);
        CHECK(!test::has(header, "double"));
        CHECK(!test::has(header, "math.h"));
    }
    check_export(nn::graph{test::every_operation(test::every_target())}, rows, nn::precision::full, "double", 1e-5);
}

TEST_CASE("exported C clamps a column, and scales a probability") {
    nn::graph_definition f = test::every_operation(test::every_target(), nn::scalar_type::float64);
    f.columns[0].high = 50;
    f.columns[1].high = 19600;
    f.columns[0].clamped = f.columns[1].clamped = true;
    f.head->scales[3] = {1, 4};
    const test::rows rows = test::rows_for_every_column(40);
    check_export(nn::graph{f}, rows, nn::precision::full, "double", 1e-12);
    check_export(nn::graph{f}, rows, nn::precision::single, "float", 1e-5);
    const test::scratch folder;
    nn::export_header(nn::graph{f}, folder / "m.h", {.precision = nn::precision::fixed});
    const test::rows beyond{{55, 19650, 0, 0, 1000020, 5}, {3, 19100, 1, 1, 1000030, 5}};
    const auto found = test::for_rows_in_c(folder, beyond, "double", R"(int16_t q[m_inputs], r[m_outputs];
        double y[m_outputs];
        m_quantise(x, q), m_predict(q, r), m_dequantise(r, y);
        for (k = 0; k < m_outputs; ++k) show(y[k]);)");
    CHECK(test::gap(found, test::flat(nn::graph{f}.predict(beyond))) < 0.02);
}

TEST_CASE("exported C finds a category wherever the library does") {
    nn::graph_definition f;
    for (const bool exact_case : {false, true}) {
        f.columns.push_back({.name = exact_case ? "exact" : "loose",
                             .type = nn::column_type::text,
                             .high = 8,
                             .categories = {"Écully", "Straße", "ΣΟΦΌΣ", "서울", "1.50", "007", "07", "Kelvin"},
                             .pooled = true,
                             .shares = std::vector(9, 0.1),
                             .exact_case = exact_case});
    }
    f.inputs = 18;
    f.add(nn::op::softmax{});
    const nn::model<> model{nn::graph{f}};
    const test::scratch folder;
    nn::export_header(model, folder / "m.h");
    std::string statements;
    std::vector<std::string> expected;
    for (const char* label : {"Écully",
                              "écully",
                              "ÉCULLY",
                              "E\u0301cully",
                              "e\u0301cully",
                              "Ecully",
                              "Écull",
                              "Écullyé",
                              "STRASSE",
                              "straße",
                              "σοφός",
                              "서울",
                              "\u1109\u1165\u110b\u116e\u11af",
                              "1.5",
                              "01.500",
                              "1.",
                              "007",
                              "07",
                              "7",
                              ".",
                              "\u212aelvin",
                              "KELVIN",
                              "Zürich",
                              "\xff"}) {
        for (std::size_t k = 0; k < 2; ++k) {
            statements += nn::detail::text("show(m_code(", k, ", ", nn::detail::c::c_string(label), "));");
            expected.push_back(nn::detail::text(model.code(f.columns[k].name, label)));
        }
    }
    CHECK(test::run_in_c(folder, statements) == expected);
    CHECK(expected[2] == "0");

    f.columns[0].categories[0] = "Việt"; // Its two accents may come in either order, which C does not sort.
    nn::export_header(nn::graph{f}, folder / "m.h");
    const std::string both = nn::detail::text("show(m_code(0, ", nn::detail::c::c_string("VIỆT"), ")); show(m_code(0, ",
                                              nn::detail::c::c_string("Vie\u0302\u0323t"), "));");
    CHECK(test::run_in_c(folder, both) == std::vector<std::string>{"0", "nan"});
}

TEST_CASE("every activation is exported, with and without libm") {
    const test::rows rows = test::random_rows(40, 2, 1);
    const nn::graph sloped{test::side_by_side(test::sloped_activations())};
    check_export(sloped, rows, nn::precision::full, "double", 1e-12);
    CHECK(!test::has(check_export(sloped, rows, nn::precision::single, "float", 2e-6), "math.h"));
    check_export(old_model("rbf.json"), test::random_rows(9, 1, 1), nn::precision::single, "float", 2e-6);

    const test::scratch folder;
    const nn::graph jumping{test::side_by_side({{"step"}, {"sign"}})};
    CHECK_REFUSED(nn::export_header(jumping, folder / "m.h", {.jacobian = true}), "no Jacobian");
    nn::export_header(jumping, folder / "m.h", {.precision = nn::precision::single});
    const auto found =
        test::for_rows_in_c(folder, rows, "float", "float y[2]; m_predict(x, y); for (k = 0; k < 2; ++k) show(y[k]);");
    CHECK(test::relative_gap(found, jumping.predict(rows)) < 1e-6);
}

TEST_CASE("the functions that stand in for libm agree with it, far and near") {
    const test::scratch folder;
    nn::detail::c::c_source file{"m"};
    std::string statements = "double x; float f;";
    std::size_t count = 0;
    for (const auto& [name, low, high] : {std::tuple{"exp", -200, 3},
                                          {"exp2", -200, 3},
                                          {"expm1", -200, 3},
                                          {"tanh", -200, 200},
                                          {"log1p", 0, 1000},
                                          {"sqrt", 0, 1000000},
                                          {"asinh", -2000000000, 2000000000},
                                          {"erfc", -30, 30},
                                          {"sin", -7, 7},
                                          {"cos", -7, 7}}) {
        nn::detail::c::with_own_math(file, name + std::string{"$(x)"});
        statements += file.filled(R"({ double worst = 0; for (x = -25; x < 25; x += 0.001) {
            f = (float)(sinh(x) / 8);
            if (f >= (float){low} && f <= (float){high}) {
                const double right = {name}((double)f), gap = fabs((double)m_{name}(f) - right) / fmax(1, fabs(right));
                worst = gap <= worst ? worst : gap;
            } } show(worst); })",
                                  {{"name", name}, {"low", low}, {"high", high}});
        ++count;
    }
    static_cast<void>(folder.with("m.h", file.finish("")));
    const auto printed = test::run_in_c(folder, statements);
    CHECK(printed.size() == count);
    for (const std::string& line : printed) {
        CHECK(std::stod(line) < 1e-6);
    }
}

TEST_CASE("a user's layer and activation are exported in their own words") {
    const test::scratch folder;
    nn::graph_definition f = with_users_parts();
    for (const nn::precision precision : {nn::precision::full, nn::precision::single}) {
        CHECK(nn::detail::c::export_definition(f, folder / "m.h", {.jacobian = true, .precision = precision}).rows ==
              0);
        const auto found = test::for_rows_in_c(folder, {{0.5, -1}}, "float", R"(float y[2], s[4];
            m_predict(x, y), m_jacobian(x, s), k = 1; show(y[k]); show(s[2 * k]);)");
        const double sum = 2 * (-0.5 + (2 * 0.25) + 4);
        CHECK(test::gap(found, {std::atan(sum), 2 * (2 * 2 * 0.5) / (1 + (sum * sum))}) < 1e-6);
    }
    CHECK_REFUSED(
        nn::detail::c::export_definition(f, folder / "m.h", {.precision = nn::precision::fixed, .ranges = {{0, 1}}}),
        "of your own");
    std::get<nn::op::activation>(f.operations[1].what).c_value.clear();
    CHECK_REFUSED(nn::detail::c::export_definition(f, folder / "m.h", {}), "'arctangent' needs a static `c_value`");
}

TEST_CASE("exported C does not guess, checks ranges, and keeps names as text") {
    using lines = std::vector<std::string>;
    const test::scratch folder;
    const nn::graph model = old_model("model.json");
    for (const auto& [precision, real] : {std::pair{nn::precision::full, "double"}, {nn::precision::single, "float"}}) {
        nn::export_header(model, folder / "m.h", {.precision = precision});
        CHECK(test::run_in_c(folder, real + std::string{R"( x[] = {5, 1}, y[1];
            puts(m_input_name(0)); puts(m_output_name(0)); show(m_code(1, "B")); show(m_code(1, "c")); show(m_in_range(x));
            x[0] = 10; show(m_in_range(x)); show(m_predict(x, y));
            x[0] = m_code(1, ""); show(m_predict(x, y)); show(y[0]);
            x[0] = 5; x[1] = 2; show(m_predict(x, y));)"}) ==
              lines{model.definition().columns[0].name, "<script>", "1", "nan", "1", "0", "1", "0", "nan", "0"});
    }
    nn::export_header(old_model("classifier.json"), folder / "m.h", {.name = "side"});
    CHECK(test::run_in_c(folder, R"(double x[] = {(double)NAN}; puts(side_output_name(side_classify(x)));
        x[0] = (double)INFINITY; show(side_classify(x));)") == lines{"right", "-1"});
    nn::export_header(nn::graph{test::every_operation(test::three_classes())}, folder / "m.h");
    CHECK(test::run_in_c(folder, R"(show(m_code(3, "MW")); show(m_code(3, "mw")); show(m_code(2, "new"));)") ==
          lines{"1", "nan", "2"});
    CHECK_REFUSED(nn::export_header(model, folder / "m.h", {.name = "a b"}), "not a name in C");
}

TEST_CASE("two headers of one name stop the build, and one header may be included twice") {
    const test::scratch folder;
    nn::export_header(old_model("model.json"), folder / "模型.h");
    nn::export_header(old_model("classifier.json"), folder / "温度.h");
    CHECK(test::compiles(folder, "-x c -fsyntax-only -include 模型.h 模型.h -Wno-unused"));
    CHECK(!test::compiles(folder, "-x c -fsyntax-only -include 模型.h 温度.h 2> out"));
    CHECK(test::has(test::bytes_of(folder / "out"), "Export one of the two under another name"));
}

TEST_CASE("files in C and C++ can share one copy of a header's tables") {
    const test::scratch folder;
    nn::export_header(old_model("network.json"), folder / "m.h");
    static_cast<void>(folder.with("one.c",
                                  "#define m_IMPLEMENTATION\n#include \"m.h\"\n"
                                  "const void* theirs(void);\nconst void* theirs(void) { return m_weights_0; }\n"));
    static_cast<void>(folder.with("two.cpp", "#include \"m.h\"\nextern \"C\" const void* theirs();\n"
                                             "int main() { return theirs() == m_weights_0 ? 0 : 1; }\n"));
    CHECK(test::compiles(folder, "-Dm_SHARED -x c -c one.c"));
    CHECK(test::compiles(folder, "-Dm_SHARED two.cpp one.o -o main && ./main"));
}
