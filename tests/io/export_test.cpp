#include "../files.hpp"

#include <neurite/classic/fit_rbf.hpp>
#include <neurite/io.hpp>

#include <cstdlib>
#include <sstream>

namespace {

/// Compiles some statements beside the folder's m.h, strictly and as both C99 and C++, and returns what they print.
std::vector<std::string> run_in_c(const test::scratch& folder, const std::string& statements) {
    const auto source = folder.with("main.c", "#include \"m.h\"\n#include <stdio.h>\nstatic void show(double x) { "
                                              "printf(\"%.17g\\n\", x); }\nint main(void) {" +
                                                  statements + "\nreturn 0; }\n");
    std::vector<std::string> printed;
    for (const char* language : {"-x c -std=c99", "-x c++ -std=c++11"}) {
        const std::string command =
            nn::detail::text("cd '", source.parent_path().string(), "' && '" COMPILER "' ", language,
                             " -O1 -pedantic -Wall -Wextra -Wconversion -Wshadow -Wdouble-promotion -Werror main.c -o "
                             "main -lm && ./main > out");
        REQUIRE(std::system(command.c_str()) == 0); // NOLINT(cert-env33-c, concurrency-mt-unsafe)
        std::istringstream lines{test::bytes_of(folder / "out")};
        std::vector<std::string> now;
        for (std::string line; std::getline(lines, line);) {
            now.push_back(line);
        }
        CHECK((printed.empty() || printed == now));
        printed = now;
    }
    return printed;
}

/// The outputs and the Jacobian at a sample agree with the library's.
template <class Exported>
void check_export(const Exported& exported, const std::vector<double>& x, const char* real) {
    const test::scratch folder;
    nn::export_header(exported, folder / "m.h", {.jacobian = true});
    const auto printed = run_in_c(
        folder,
        nn::detail::text(
            "const ", real, " x[] = ", nn::detail::c_list(x, nn::detail::c_number<double>), "; ", real,
            " y[m_outputs], s[m_outputs * m_inputs]; int k;\nm_predict(x, y); m_jacobian(x, s);\nfor (k = 0; k < "
            "m_outputs; ++k) show((double)y[k]);\nfor (k = 0; k < m_outputs * m_inputs; ++k) show((double)s[k]);"));
    std::vector<double> found(printed.size());
    std::ranges::transform(printed, found.begin(), [](const std::string& line) { return std::stod(line); });
    CHECK(test::gap(found, nn::detail::svg::joined(test::flat(exported(x)), test::flat(exported.jacobian(x)))) < 1e-5);
}

nn::model<> fixture(const char* name) {
    return nn::load<nn::model<>>(std::filesystem::path{TESTS "/io/version_1"} / name);
}

} // namespace

TEST_CASE("exported C gives the library's outputs and Jacobian") {
    check_export(fixture("model.json"), {5, 1}, "double");
    check_export(fixture("classifier.json"), {2.5}, "double");
    check_export(nn::rbf_network<>{nn::widths{2, 4, 3}}, {0.25, -0.5}, "double");
    check_export(
        nn::network<float, nn::input<2>, nn::dense<4, act::gain<act::sigmoid, 3.0>>,
                    nn::dense<3, act::gaussian, nn::no_bias>, nn::dense<4, act::relu>, nn::dense<2, act::saturating>>{},
        {0.25, -0.5}, "float");
}

TEST_CASE("exported C does not guess, checks ranges, and keeps names as text") {
    const test::scratch folder;
    const auto model = fixture("model.json");
    nn::export_header(model, folder / "m.h");
    CHECK(run_in_c(folder, R"(double x[] = {5, 1}, y[1];
        puts(m_input_name(0)); puts(m_output_name(0)); show(m_code(1, "B")); show(m_code(1, "c")); show(m_in_range(x));
        x[0] = 10; show(m_in_range(x)); show(m_predict(x, y));
        x[0] = (double)NAN; show(m_predict(x, y)); show(y[0]);
        x[0] = 5; x[1] = 2; show(m_predict(x, y));)") ==
          std::vector<std::string>{model.columns()[0].name, "<script>", "1", "nan", "1", "0", "1", "0", "nan", "0"});
    nn::export_header(fixture("classifier.json"), folder / "m.h", {.name = "side"});
    CHECK(run_in_c(folder,
                   "double x[] = {(double)NAN}; puts(side_output_name(side_classify(x)));\nx[0] = "
                   "(double)INFINITY; show((double)side_classify(x));") == std::vector<std::string>{"right", "-1"});
    CHECK_REFUSED(nn::export_header(model, folder / "m.h", {.name = "a b"}), "not a name in C");
}
