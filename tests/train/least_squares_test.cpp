#include "../support.hpp"

using test::down;

TEST_CASE("least squares gives the outputs of MATLAB's newlind") {
    test::line net;
    nn::least_squares(net, down({1, 2, 3}), down({2.0, 4.1, 5.9}));
    CHECK(test::gap(test::flat(net.predict(down({1, 2, 3}))), {2.05, 4.00, 5.95}) < 1e-12);
}

TEST_CASE_TEMPLATE("least squares takes equal and constant columns, few rows and several outputs", T, float, double) {
    using any_linear = nn::network<T, nn::input<nn::dynamic>, nn::dense<nn::dynamic>>;
    any_linear net{nn::widths{3, 2}};
    nn::least_squares(net, test::rows{{1, 1, 0.1}, {2, 2, 0.1}, {4, 4, 0.1}}, test::rows{{3, -4}, {5, -8}, {9, -16}});
    CHECK(test::gap(test::flat(net), {1, -2, 1, -2, 0, 0, 1, 0}) < 1e-6);

    any_linear wide{nn::widths{9, 2}};
    const test::rows x = test::random_rows(4, 9, 1);
    const test::rows t = test::random_rows(4, 2, 2);
    nn::least_squares(wide, x, t);
    CHECK(test::gap(test::flat(wide.predict(x)), test::flat(t)) < 1e-6);
}

TEST_CASE("least squares refuses bad data and leaves the network alone") {
    test::line net;
    const auto before = test::flat(net);
    CHECK_REFUSED(nn::least_squares(net, down({1, test::nan}), down({1, 2})), "row 1");
    CHECK_REFUSED(nn::least_squares(net, down({1, 2}), down({1})), "2 rows");
    CHECK_REFUSED(nn::least_squares(net, down({}), down({})), "no rows");
    CHECK_REFUSED(nn::least_squares(net, down({0, 1e-300}), down({0, 1e300})), "overflows");
    CHECK(test::flat(net) == before);
}

TEST_CASE("the least-squares boundary lies 0.297 and 0.187 from two clusters") {
    const test::rows raw{{1, 5}, {3, 2}, {2, 6}, {3, 5}, {4, 3}, {12, 8}, {8, 9}, {12, 10}, {9, 6}, {10, 15}};
    const auto x = nn::scaling::min_max(raw, 0, 1).apply(raw);
    test::plane net;
    nn::least_squares(net, x, down({0, 0, 0, 0, 0, 1, 1, 1, 1, 1}));
    const auto distances = test::flat((net.predict(x) - 0.5) / std::hypot(net.data()[0], net.data()[1]));
    CHECK(std::abs(*std::max_element(distances.begin(), distances.begin() + 5) + 0.297) < 5e-4);
    CHECK(std::abs(*std::min_element(distances.begin() + 5, distances.end()) - 0.187) < 5e-4);
}

TEST_CASE("the stable rates are the reference's, and the first is where LMS turns unstable") {
    const test::rows x{{1, 0.1}, {2, 3}, {-4, 10}, {7, 6}};
    const auto bounds = nn::stable_rates(x);
    CHECK(2 / bounds.by_eigenvalue == test::near(37.135983, 1e-7));
    CHECK(bounds.by_trace == test::near(0.036528, 1e-6));
    CHECK(bounds.row_by_row == test::near(2.0 / 117));
    CHECK(0.9999 * bounds.by_eigenvalue / 8 == test::within(0.00673134, 5e-9)); // MATLAB's maxlinlr
    CHECK(nn::stable_rates(down({1, 3}), nn::no_bias{}).by_eigenvalue == test::near(0.4));
    const auto ends = [&](double share) {
        test::plane net;
        return nn::train(net, x, down({1, 2, 3, 4}), nn::lms{share * bounds.by_eigenvalue, nn::all_rows}).reason;
    };
    CHECK(ends(0.99) != nn::stop::diverged);
    CHECK(ends(1.01) == nn::stop::diverged);
    CHECK_REFUSED(nn::stable_rates(down({0}), nn::no_bias{}), "all zero");
}
