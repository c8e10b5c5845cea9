// NIST's Statistical Reference Datasets.

#include "outside.hpp"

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

TEST_CASE("least squares reaches the digits of an SVD on scaled columns") {
    CHECK(correct_digits("Norris", 1, 1) >= 12);
    CHECK(correct_digits("Pontius", 1, 2) >= 12);
    CHECK(correct_digits("Longley", 6, 1) >= 10);
    CHECK(correct_digits("Wampler1", 1, 5) >= 8);
    CHECK(correct_digits("Wampler4", 1, 5) >= 7);
    CHECK(correct_digits("Filip", 1, 10) >= 7);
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
