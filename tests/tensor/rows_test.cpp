#include "../support.hpp"

#include <array>
#include <list>

namespace {

/// What the library asks of an Eigen matrix: here the columns (1, 3, 5) and (2, 4, 6), column by column.
struct column_major {
    using Scalar = double;
    std::array<double, 6> stored{1, 3, 5, 2, 4, 6};

    static std::ptrdiff_t rows() { return 3; }
    static std::ptrdiff_t cols() { return 2; }
    static std::ptrdiff_t rowStride() { return 1; } // NOLINT(readability-identifier-naming)
    static std::ptrdiff_t colStride() { return 3; } // NOLINT(readability-identifier-naming)
    [[nodiscard]] const double* data() const { return stored.data(); }
    [[nodiscard]] const column_major& eval() const { return *this; }
    double operator()(std::ptrdiff_t row, std::ptrdiff_t column) const { return data()[(3 * column) + row]; }
};

} // namespace

static_assert(!nn::rows_like<std::string> && !nn::rows_like<std::vector<std::string>> && !nn::rows_like<double> &&
              !nn::rows_like<const double*> && !nn::rows_like<std::vector<std::vector<std::vector<double>>>>);

TEST_CASE("rows are read from the containers that people have") {
    const auto check = [](const auto& given, std::size_t columns) {
        const nn::detail::rows<double> read{given, "the rows"};
        CHECK(read.columns == columns);
        CHECK(std::vector(read.data, read.data + read.size()) == std::vector<double>{1, 2, 3, 4, 5, 6});
    };
    const double built_in[3][2]{{1, 2}, {3, 4}, {5, 6}};
    check(built_in, 2);
    check(std::vector<std::vector<float>>{{1, 2}, {3, 4}, {5, 6}}, 2);
    check(std::vector<std::array<int, 3>>{{1, 2, 3}, {4, 5, 6}}, 3);
    check(std::vector<double>{1, 2, 3, 4, 5, 6}, 1);
    check(std::list<int>{1, 2, 3, 4, 5, 6}, 1);
    check(column_major{}, 2);
}

TEST_CASE("ragged rows are an error that names the row") {
    const std::vector<std::vector<double>> ragged{{1, 2, 3}, {4}, {5, 6}};
    CHECK_REFUSED(nn::detail::to_matrix<double>(ragged, "the inputs"), "row 0 has 3 values, but row 1 has 1");
}

TEST_CASE("plain vectors go through least squares, the metrics and softmax") {
    const std::vector<double> x{1, 2, 3};
    const std::vector<double> t{2.0, 4.1, 5.9};
    test::line net;
    nn::least_squares(net, x, t);
    CHECK(test::gap(test::flat(net), {1.95, 0.1}) < 1e-12);
    CHECK(nn::rmse(x, std::array{2, 3, 4}) == 1);
    CHECK(nn::softmax(std::vector{0.0, std::log(3.0)})(1) == test::near(0.75));
    CHECK(nn::softmax(std::vector<std::vector<double>>{{0, 0}, {0, std::log(3.0)}})(1, 1) == test::near(0.75));
}
