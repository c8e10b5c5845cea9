#include "c_program.hpp"
#include "operation_table.hpp"

#include <neurite/graph/evaluation.hpp>
#include <neurite/graph/graph.hpp>
#include <neurite/io/c/export.hpp>
#include <neurite/io/json/save.hpp>

#include <set>

namespace {

/// Checks each back end of one graph against its formula. tests/onnx/compare.py does so for ONNX.
class back_ends {
public:
    back_ends(const test::operation_case& known, const nn::graph_definition& function) : m_graph{function} {
        constexpr double step = 1e-6;
        for (std::size_t row = 0; row < count; ++row) {
            for (std::size_t j = 0; j < m_graph.outputs(); ++j) {
                m_values.push_back(known.formula(&m_rows(row, 0), j));
                for (std::size_t k = 0; k < 3; ++k) {
                    std::vector x(&m_rows(row, 0), &m_rows(row, 0) + 3);
                    x[k] += step;
                    const double above = known.formula(x.data(), j);
                    x[k] -= 2 * step;
                    m_slopes.push_back((above - known.formula(x.data(), j)) / (2 * step));
                }
            }
        }
        const auto* const f = known.step.as<nn::op::activation>();
        m_jumps = f != nullptr && nn::detail::graphs::builtin(*f)->jumps();
    }

    void check_library(double tolerance) const {
        std::vector<double> values;
        std::vector<double> slopes;
        for (std::size_t row = 0; row < count; ++row) {
            const std::span x{&m_rows(row, 0), 3};
            std::ranges::copy(test::flat(m_graph(x)), std::back_inserter(values));
            std::ranges::copy(m_jumps ? std::vector(3 * m_graph.outputs(), 0.0) : test::flat(m_graph.jacobian(x)),
                              std::back_inserter(slopes));
        }
        CHECK(test::gap(values, m_values) < tolerance);
        CHECK(test::gap(slopes, m_slopes) < 1e-8 + (10 * tolerance));
        CHECK(test::gap(test::flat(m_graph.predict(m_rows)), m_values) < tolerance);
        CHECK(test::flat(nn::from_json<nn::graph>(nn::to_json(m_graph)).predict(m_rows)) ==
              test::flat(m_graph.predict(m_rows)));
        const auto plain = nn::detail::graphs::all_values<nn::detail::graphs::library_functions>(
            m_graph.definition(), nn::detail::graphs::value_rows<double>{3, test::flat(m_rows)});
        CHECK(test::gap(plain.back().numbers, m_values) < 1e-14);
    }

    /// Writes its headers, and returns statements that print their outputs and slopes at `rows`.
    [[nodiscard]] std::string exported(const test::scratch& folder, const std::string& name) const {
        using enum nn::precision;
        nn::export_header(m_graph, folder / (name + "_d.h"), {.jacobian = !m_jumps});
        nn::export_header(m_graph, folder / (name + "_f.h"), {.jacobian = !m_jumps, .precision = single});
        nn::export_header(m_graph, folder / (name + "_q.h"), {.precision = fixed, .ranges = {{-1, 1}}});
        nn::detail::c::c_source file{name};
        return nn::detail::replaced(file.filled(R"(for (x = rows; x < rows + {size}; x += 3) {
            const float near[] = {(float)x[0], (float)x[1], (float)x[2]};
            double y[3 * @_d_outputs];
            float z[3 * @_d_outputs];
            int16_t q[3], r[@_d_outputs];
            @_d_predict(x, y), @_f_predict(near, z);
            for (k = 0; k < @_d_outputs; ++k) show(y[k]), show(z[k]);
            @_q_quantise(x, q), @_q_predict(q, r), @_q_dequantise(r, y);
            for (k = 0; k < @_d_outputs; ++k) show(y[k]);
?slopes             @_d_jacobian(x, y), @_f_jacobian(near, z);
?slopes             for (k = 0; k < 3 * @_d_outputs; ++k) show(y[k]), show(z[k]);
            }
)",
                                                {{"size", m_rows.size()}, {"slopes", !m_jumps}}),
                                    "@", name);
    }

    /// Reads what those statements printed.
    void check_printed(const std::string*& line) const {
        const auto [low, high] = std::ranges::minmax(m_values);
        const auto check_next = [&](double expected, double distance) {
            CHECK(std::strtod((line++)->c_str(), nullptr) == test::within(expected, distance));
        };
        const std::size_t outputs = m_graph.outputs();
        for (std::size_t first = 0; first < m_values.size(); first += outputs) {
            for (const double value : std::span{&m_values[first], outputs}) {
                check_next(value, 1e-14);
                check_next(value, 2e-6);
            }
            for (const double value : std::span{&m_values[first], outputs}) {
                check_next(value, 0.002 * (high - low));
            }
            for (const double slope : std::span{&m_slopes[3 * first], m_jumps ? 0 : 3 * outputs}) {
                check_next(slope, 1e-8);
                check_next(slope, 2e-5);
            }
        }
    }

    static constexpr std::size_t count = 20;

private:
    nn::graph m_graph;
    test::rows m_rows = test::random_rows(count, 3, 1);
    std::vector<double> m_values;
    std::vector<double> m_slopes;
    bool m_jumps = false;
};

} // namespace

TEST_CASE("the table of operations has every one that is built in") {
    std::set<std::size_t> kinds{nn::operation::kind{nn::op::custom_layer{}}.index()};
    std::set<std::string> activations;
    for (const auto& [known, function] : test::operation_table(nn::scalar_type::float32)) {
        kinds.insert(known.step.what.index());
        if (const auto* const f = function.operations.back().as<nn::op::activation>()) {
            activations.insert(f->name);
        }
    }
    CHECK(kinds.size() == std::variant_size_v<nn::operation::kind>);
    CHECK(activations.size() == nn::detail::graphs::activation_descriptions.size());
}

TEST_CASE("each operation follows its formula in the interpreter, its derivatives, a file, and C of every precision") {
    for (const auto& each : test::operation_table(nn::scalar_type::float32)) {
        CAPTURE(each.first.name);
        back_ends{each.first, each.second}.check_library(2e-6);
    }
    const test::scratch folder;
    const auto table = test::operation_table(nn::scalar_type::float64);
    std::vector<std::string> items;
    for (const double x : test::flat(test::random_rows(back_ends::count, 3, 1))) {
        items.push_back(nn::detail::c::c_number(x));
    }
    std::string statements =
        "static const double rows[] = " + nn::detail::c::c_list(items) + ";\nconst double* x;\nint k;\n";
    std::string includes;
    for (const auto& each : table) {
        const std::string& name = each.first.name;
        CAPTURE(name);
        const back_ends all{each.first, each.second};
        all.check_library(1e-14);
        statements += all.exported(folder, name);
        includes += nn::detail::replaced("#include \"@_d.h\"\n#include \"@_f.h\"\n#include \"@_q.h\"\n", "@", name);
    }
    static_cast<void>(folder.with("m.h", includes));
    const std::vector<std::string> printed = test::run_in_c(folder, statements);
    const std::string* line = printed.data();
    for (const auto& each : table) {
        CAPTURE(each.first.name);
        back_ends{each.first, each.second}.check_printed(line);
    }
    CHECK(line == printed.data() + printed.size());
}

TEST_CASE("a minimum and a maximum hand on a NaN in either value, and a gather leaves one out") {
    nn::graph_definition function{.inputs = 2};
    const std::size_t first = function.add(nn::op::gather{{0}}, {0});
    const std::size_t second = function.add(nn::op::gather{{1}}, {0});
    const std::size_t least = function.add(nn::op::minimum{{{5}}}, {first, second});
    const std::size_t greatest = function.add(nn::op::maximum{}, {first, second});
    function.add(nn::op::gather{{0, 1, 2}}, {least, greatest, first});
    const nn::graph f{function};
    const test::scratch folder;
    nn::export_header(f, folder / "m.h");
    const test::rows rows{{1, test::nan}, {test::nan, 1}};
    const auto in_c =
        test::for_rows_in_c(folder, rows, "float", "float y[3]; m_predict(x, y); for (k = 0; k < 3; ++k) show(y[k]);");
    for (std::size_t k = 0; k < 6; ++k) {
        CHECK(std::isnan(f(std::span{&rows(k / 3, 0), 2})[k % 3]) == (k != 2));
        CHECK(std::isnan(in_c.at(k)) == (k != 2));
    }
}
