// A model holds no individual, though each has several rows and no column says whose they are.

#include "../table/cases.hpp"
#include "tables.hpp"

#include <neurite/fit/members/deep.hpp>
#include <neurite/fit/members/kernel.hpp>
#include <neurite/io.hpp>
#if __has_include(<protozero/pbf_reader.hpp>)
#include <neurite/onnx.hpp>
#endif

#include <cstring>

namespace {

constexpr std::array measures{"age", "height", "weight", "income", "chol"};
constexpr std::size_t patients = 30;
constexpr std::size_t visits = 6;

/// The first rows are one of each patient. The last row has a slip of 7654321 for a dose.
nn::table clinic(nn::seed start) {
    nn::generator random{start};
    nn::table made;
    for (const char* name : measures) {
        const auto own = test::list_of(patients, [&](std::size_t) { return 5000 + (500 * random.normal()); });
        made.add_numbers(name, test::list_of(patients * visits, [&](std::size_t row) { return own[row % patients]; }));
    }
    auto doses = test::noise(made.rows(), random.bits());
    made.add_numbers("y", test::list_of(made.rows(), [&](std::size_t row) {
                         return std::sin(made["age"].numbers[row] / 300) + doses[row] + (row == 3 ? 9 : 0);
                     }));
    doses.back() = 7'654'321;
    return made.add_numbers("dose", doses);
}

template <class Kind>
nn::model<> model_of_kind(const nn::table& rows) {
    nn::detail::fitting::fit_request asked =
        nn::detail::fitting::request_for<nn::shallow_network<>>({.callback = test::stages(5)});
    asked.kinds.ends_in_linear_model = false;
    asked.kinds.members = [](const nn::detail::fitting::member_context& context) {
        std::vector<std::unique_ptr<nn::detail::fitting::member_kind>> one;
        one.push_back(std::make_unique<Kind>(context));
        return one;
    };
    return nn::model<>{nn::detail::fitting::fit_columns(rows, "y", asked)};
}

/// Every number that some bytes could be read as: in digits, or as a float or a double at any place. They are sorted.
std::vector<double> numbers_in(const std::string& bytes, bool binary) {
    std::vector<double> all;
    for (std::size_t at = 0; at + sizeof(double) <= bytes.size(); ++at) {
        if (binary) {
            float single = 0;
            std::memcpy(&single, &bytes[at], sizeof single);
            all.push_back(single);
            std::memcpy(&all.emplace_back(), &bytes[at], sizeof(double));
        } else if (nn::detail::is_digit(bytes[at])) {
            char* end = nullptr;
            all.push_back(std::strtod(&bytes[at], &end));
            at = static_cast<std::size_t>(end - bytes.data());
        }
    }
    std::erase_if(all, nn::detail::is_nan);
    std::ranges::transform(all, all.begin(), [](double x) { return std::abs(x); });
    std::ranges::sort(all);
    return all;
}

bool holds(const std::vector<double>& sorted, double x) {
    const auto next = std::ranges::lower_bound(sorted, std::abs(x) * (1 - 2e-7));
    return next != sorted.end() && *next <= std::abs(x) * (1 + 2e-7);
}

/// The median over some patients of the squared distance from the nearest centre of a function's radial layer.
double distance_from_centres(const nn::model<>& model, const nn::graph_definition& function, const nn::table& rows) {
    const auto layer = std::ranges::find_if(
        function.operations, [](const auto& step) { return step.template as<nn::op::rbf>() != nullptr; });
    const nn::graph squares{
        nn::detail::graphs::up_to(function, static_cast<std::size_t>(layer - function.operations.begin()) + 1)};
    const auto samples = model.samples(rows.take_rows(nn::detail::indices(patients * (visits - 1))));
    const auto all =
        squares.predict(nn::detail::graphs::encode_rows<double>(model.columns(), nn::detail::rows_of(samples)));
    const auto by_row = nn::detail::rows_of(all);
    return test::median(
        test::list_of(by_row.count, [&](std::size_t row) { return *std::min_element(by_row[row], by_row[row + 1]); }));
}

} // namespace

TEST_CASE("no measurement of a patient is in a saved model, a header, an ONNX file or a report") {
    const nn::table rows = clinic(1);
    const test::scratch folder;
    for (const nn::model<>& model : {model_of_kind<nn::detail::fitting::kernel_members>(rows),
                                     model_of_kind<nn::detail::fitting::deep_members>(rows)}) {
        nn::export_header(model, folder / "m.h");
        nn::save_report(model, folder / "m.html");
        std::vector files{numbers_in(nn::to_json(model), false), numbers_in(test::bytes_of(folder / "m.h"), false),
                          numbers_in(test::bytes_of(folder / "m.html"), false)};
#if __has_include(<protozero/pbf_reader.hpp>)
        files.push_back(numbers_in(nn::to_onnx(model), true));
#endif
        REQUIRE(holds(files[0], model.columns()[0].scale.origin)); // The search finds what is there.
        for (const std::vector<double>& file : files) {
            std::size_t raw = 0;
            std::size_t scaled = 0;
            for (std::size_t k = 0; k < measures.size() * patients; ++k) {
                const double x = rows.columns()[k / patients].numbers[k % patients];
                raw += holds(file, x) ? 1U : 0U;
                scaled += holds(file, model.columns()[k / patients].scale.apply(x)) ? 1U : 0U;
            }
            CHECK(raw == 0);
            CHECK(scaled <= 5); // Of 150. Among so many weights a few agree by chance.
            CHECK_FALSE(holds(file, 7'654'321));
        }
        CHECK(test::has(model.summary(), "were kept: row 3 "));
        CHECK_FALSE(test::has(test::bytes_of(folder / "m.html"), "were kept"));
    }
}

TEST_CASE("a radial unit is no nearer to the patients that it learned from than to others") {
    const nn::table rows = clinic(1);
    const auto model = model_of_kind<nn::detail::fitting::kernel_members>(rows);
    const nn::graph_definition& function = model.as_graph().definition();
    CHECK(distance_from_centres(model, function, rows) > 0.5 * distance_from_centres(model, function, clinic(2)));
}

TEST_CASE("the clusters by which unusual rows are known are on a coarse grid") {
    const auto model = nn::fit(test::case_table("visits"), "y", {.callback = test::stages(1)});
    const double step = std::sqrt(6.0) / 3;
    for (const double coordinate : model.uncertainty()->novelty->distances.operations.back().layer()->weights) {
        CHECK(std::abs(std::remainder(coordinate, step)) < 1e-5);
    }
}
