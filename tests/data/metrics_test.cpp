#include "../support.hpp"

using test::down;
using test::flat;
using test::near;

TEST_CASE("RMSE and R² follow their formulas") {
    const test::rows y = down({2.5, 0, 2, 8});
    const test::column t{3, -0.5, 2, 7};
    CHECK(nn::rmse(y, t) == near(std::sqrt(1.5 / 4)));
    CHECK(nn::r_squared(y, t) == near(1 - (1.5 / 29.1875)));
    CHECK(nn::r_squared(down({0.1, 0.1, 0.1}), down({0.1, 0.1, 0.1})) == 1);
    CHECK(nn::r_squared(down({0.1, 0.2, 0.1}), down({0.1, 0.1, 0.1})) == 0);
}

TEST_CASE("metrics broadcast nothing") {
    CHECK(nn::rmse(down({1, 2, 3}), test::column{1, 2, 3}) == 0);
    CHECK_REFUSED(nn::rmse(down({1, 2, 3}), down({1})), "3 × 1, but the targets are 1 × 1");
    CHECK_REFUSED(nn::rmse(down({test::nan}), down({1})), "NaN");
}

TEST_CASE("the confusion matrix has a row for each true class") {
    const test::rows y{{3, 1, 0}, {0, 2, 1}, {5, 1, 2}, {0, 0, 1}};
    const test::rows t = nn::one_hot(test::column{0, 1, 2, 2}, 3);
    CHECK(flat(nn::confusion_matrix(y, t)) == std::vector<double>{1, 0, 0, 0, 1, 0, 1, 0, 1});
    CHECK(nn::accuracy(y, t) == 0.75);
    CHECK_REFUSED(nn::one_hot(test::column{0, 3}, 3), "label 1 is 3");
}

TEST_CASE("one column is cut midway between its two targets, or where it is told") {
    const test::rows y = down({0.2, 0.7, -0.3});
    CHECK(flat(nn::confusion_matrix(y, down({1, 1, 0}))) == std::vector<double>{1, 0, 1, 1});
    CHECK(nn::accuracy(y, down({1, 1, -1})) == 1);
    CHECK(nn::accuracy(y, down({1, 1, 0}), 0.0) == 1);
    CHECK_REFUSED(nn::accuracy(y, down({0, 1, 2})), "nn::one_hot");
}

TEST_CASE("logits become probabilities without overflow") {
    const test::rows logits{{0, std::log(3.0)}, {1000, -1000}};
    CHECK(test::gap(flat(nn::softmax(logits)), {0.25, 0.75, 1, 0}) < 1e-15);
    CHECK(test::gap(flat(nn::sigmoid(logits)), {0.5, 0.75, 1, 0}) < 1e-15);
}

TEST_CASE("rows that mark several classes or none have no accuracy") {
    const test::rows y{{0.9, 0.1, 0.1}};
    CHECK_REFUSED(nn::accuracy(y, test::rows{{1, 1, 0}}), "row 0 (counting from 0) marks several or none");
    CHECK_REFUSED(nn::accuracy(y, test::rows{{0.9, 0.1, 0.8}}), "several or none");
    CHECK_REFUSED(nn::confusion_matrix(y, test::rows{{0, 0, 0}}), "several or none");
    CHECK(nn::accuracy(y, test::rows{{1, -1, -1}}) == 1);
    CHECK(nn::accuracy(y, test::rows{{0.3, 0.4, 0.3}}) == 0);
}
