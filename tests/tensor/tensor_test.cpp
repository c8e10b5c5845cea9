#include "../support.hpp"

#include <memory>

using test::flat;

namespace {

test::plane one_and_ten() {
    test::plane net{nn::init::zeros{}};
    net.weights<0>() = {{1, 10}};
    return net;
}

} // namespace

TEST_CASE("rows are read in the order of their view") {
    const test::plane net = one_and_ten();
    const std::vector<double> expected{21, 43, 65};
    const test::rows plain{{1, 2}, {3, 4}, {5, 6}};
    const xt::xtensor<double, 2, xt::layout_type::column_major> by_columns{{1, 2}, {3, 4}, {5, 6}};
    const test::rows sideways{{1, 3, 5}, {2, 4, 6}};
    const test::rows wide{{0, 1, 2}, {0, 3, 4}, {0, 5, 6}};
    const xt::xarray<int> whole{{1, 2}, {3, 4}, {5, 6}};
    CHECK(flat(net.predict(plain)) == expected);
    CHECK(flat(net.predict(by_columns)) == expected);
    CHECK(flat(net.predict(xt::transpose(sideways))) == expected);
    CHECK(flat(net.predict(xt::view(wide, xt::all(), xt::range(1, 3)))) == expected);
    CHECK(flat(net.predict(plain + 0.0)) == expected);
    CHECK(flat(net.predict(whole)) == expected);
    CHECK(flat(net.predict(xt::view(plain, xt::range(2, xt::placeholders::_, -1)))) == std::vector<double>{65, 43, 21});
    CHECK(flat(net.predict(xt::view(plain, xt::range(1, 3)))) == std::vector<double>{43, 65});
    CHECK(net(xt::view(sideways, xt::all(), 1))[0] == 43);
}

TEST_CASE("predictions outlive their network and their inputs") {
    auto net = std::make_unique<test::plane>(one_and_ten());
    const auto kept = net->predict(test::rows{{1, 2}});
    net.reset();
    CHECK(kept(0, 0) == 21);
}

TEST_CASE("a lazy input is read once") {
    int reads = 0;
    const test::rows base = test::down({0, 0, 0});
    const auto lazy = xt::make_lambda_xfunction([&](double x) { return x + ++reads; }, base);
    test::line net;
    nn::train(net, lazy, base, nn::lms{}, {.epochs = 5});
    CHECK(reads == 3);
}

TEST_CASE("inputs of the wrong size are refused with both sizes") {
    const test::plane net;
    CHECK_REFUSED(net.predict(test::rows{{1, 2, 3}}), "must have 2 columns, but they have 3");
    CHECK_REFUSED(net(std::vector<double>{1}), "must have 2 values, but it has 1");
    CHECK_REFUSED(net(test::rows{{1, 2}}), "one dimension");
    CHECK_REFUSED(net.predict(xt::xtensor<double, 3>{{{1, 2}}}), "one or two dimensions");
    CHECK(net.predict(nn::detail::make_matrix<double>(0, 2)).shape()[0] == 0);
}

TEST_CASE("assigning to a view of parameters copies values of exactly its shape") {
    using net_t = test::any_shallow<double>;
    net_t a{nn::widths{3, 2, 1}, nn::seed{1}};
    net_t b{nn::widths{3, 2, 1}, nn::seed{2}};
    a.weights<0>() = b.weights<0>();
    const auto copied = flat(b.weights<0>());
    b.weights<0>() = 0.0;
    CHECK(flat(a.weights<0>()) == copied);

    a.weights<0>() = {{1, 2, 3}, {4, 5, 6}};
    a.biases<0>() = {7, 8};
    a.weights<1>() = {{9, 10}};
    a.biases<1>() = 11;
    const std::vector<double> all{1, 4, 2, 5, 3, 6, 7, 8, 9, 10, 11};
    CHECK(flat(a.parameters()) == all);
    CHECK(a.weights<0>()(1, 2) == 6);
    CHECK_REFUSED((a.weights<0>() = test::rows{{1, 2}, {3, 4}, {5, 6}}), "are 2 × 3, but 3 × 2");
    CHECK_REFUSED((a.biases<0>() = {1}), "are 2 × 1");
    CHECK(flat(a) == all);
}
