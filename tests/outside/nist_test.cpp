// NIST's Statistical Reference Datasets.

#include "outside.hpp"

#include <neurite/fit/linear_model.hpp>

#include <fstream>
#include <iterator>
#include <sstream>

namespace {

struct dataset {
    test::problem data;
    /// The numbers on the line of each parameter.
    std::vector<std::vector<double>> parameters;
    double residual = 0;
};

std::vector<double> numbers_in(std::istream& text) { return {std::istream_iterator<double>{text}, {}}; }

dataset read_dataset(const std::string& name, std::size_t inputs = 1) {
    std::ifstream file{test::outside("nist/" + name + ".dat")};
    REQUIRE(file.is_open());
    dataset set;
    std::string line;
    for (int number = 1; number <= 60 && std::getline(file, line); ++number) {
        std::ranges::replace(line, '=', ' ');
        std::istringstream words{line};
        if (std::string first; line.starts_with("Residual Sum of Squares:")) {
            set.residual = std::stod(line.substr(line.find(':') + 1));
        } else if (number > 30 && words >> first && first.size() <= 3 && (first[0] == 'B' || first[0] == 'b')) {
            set.parameters.push_back(numbers_in(words));
        }
    }
    const auto cells = numbers_in(file);
    const test::rows all = xt::adapt(cells, std::array{cells.size() / (inputs + 1), inputs + 1});
    set.data = {xt::view(all, xt::all(), xt::range(1, inputs + 1)), xt::view(all, xt::all(), xt::range(0, 1))};
    return set;
}

/// The fewest correct digits in any coefficient.
double correct_digits(const std::string& name, std::size_t inputs, std::size_t degree) {
    const dataset set = read_dataset(name, inputs);
    nn::network<double, nn::input<nn::dynamic>, nn::dense<1>> net{nn::widths{inputs * degree, 1}};
    nn::least_squares(net, nn::with_products(set.data.x, {degree, true}), set.data.t);
    REQUIRE(set.parameters.size() == net.size());
    double worst = 1e-16;
    for (std::size_t k = 0; k < net.size(); ++k) { // NIST lists the bias first.
        worst = std::max(worst, std::abs((net.data()[k] / set.parameters[(k + 1) % net.size()][0]) - 1));
    }
    return -std::log10(worst);
}

/// The same for `linear_model`, in its estimates and then in their standard errors.
std::array<double, 2> linear_model_digits(const std::string& name, std::size_t inputs, std::size_t degree) {
    const dataset set = read_dataset(name, inputs);
    const test::rows x = nn::detail::transposed(nn::detail::rows_of(nn::with_products(set.data.x, {degree, true})));
    nn::table table;
    nn::linear_options options;
    for (std::size_t k = 0; k < x.shape()[0]; ++k) {
        options.keep.push_back(nn::detail::text("x", k));
        table.add_numbers(options.keep.back(), {nn::detail::rows_of(x)[k], nn::detail::rows_of(x)[k + 1]});
    }
    const nn::linear_model model{table.add_numbers("y", test::flat(set.data.t)), "y", options};
    REQUIRE(model.coefficients().size() == set.parameters.size());
    std::array worst{1e-16, 1e-16};
    for (std::size_t k = 0; k < set.parameters.size(); ++k) {
        const nn::coefficient& found = model.coefficients()[k];
        const double error = set.parameters[k][1]; // That of an exact fit is 0.
        worst[0] = std::max(worst[0], std::abs((found.estimate / set.parameters[k][0]) - 1));
        worst[1] = std::max(worst[1], std::abs(found.standard_error - error) / (error > 0 ? error : 1));
    }
    return {-std::log10(worst[0]), -std::log10(worst[1])};
}

template <nn::activation A, class Start>
void check_one_unit(const std::string& name, Start weights_from) {
    const dataset set = read_dataset(name);
    for (const std::size_t start : {0U, 1U}) {
        nn::network<double, nn::input<1>, nn::dense<1, A>, nn::dense<1, act::linear, nn::no_bias>> net;
        const auto& b = set.parameters;
        net.parameters() = weights_from(b.at(0)[start], b.at(1)[start], b.at(2)[start]);
        const auto report = nn::train(net, set.data.x, set.data.t, nn::levenberg_marquardt{});
        INFO(name, " from start ", start + 1);
        CHECK(report.loss * static_cast<double>(set.data.t.size()) / set.residual == test::near(1));
    }
}

} // namespace

TEST_CASE("least squares and the linear model reach the digits of an SVD on scaled columns") {
    const auto check = [](const std::string& name, std::size_t inputs, std::size_t degree, double digits) {
        INFO(name);
        CHECK(correct_digits(name, inputs, degree) >= digits);
        CHECK(linear_model_digits(name, inputs, degree)[0] >= digits);
        CHECK(linear_model_digits(name, inputs, degree)[1] >= digits);
    };
    check("Norris", 1, 1, 12);
    check("Pontius", 1, 2, 12);
    check("Longley", 6, 1, 10);
    check("Wampler1", 1, 5, 8);
    check("Wampler2", 1, 5, 10);
    check("Wampler3", 1, 5, 8);
    check("Wampler4", 1, 5, 7);
    check("Wampler5", 1, 5, 5);
    check("Filip", 1, 10, 7);
}

TEST_CASE("least squares with no bias gives the certified slopes") {
    for (const char* const name : {"NoInt1", "NoInt2"}) {
        const dataset set = read_dataset(name);
        nn::network<double, nn::input<1>, nn::dense<1, act::linear, nn::no_bias>> net;
        nn::least_squares(net, set.data.x, set.data.t);
        CHECK(net.data()[0] == test::near(set.parameters.at(0)[0], 1e-14));
    }
}

TEST_CASE("Levenberg-Marquardt reaches the certified residuals from both starts") {
    check_one_unit<act::sigmoid>("Rat42", [](double b1, double b2, double b3) { return test::column{b3, -b2, b1}; });
    check_one_unit<act::gaussian>("Eckerle4", [](double b1, double b2, double b3) {
        const double width = std::numbers::sqrt2 * b2;
        return test::column{1 / width, -b3 / width, b1 / b2};
    });
}
