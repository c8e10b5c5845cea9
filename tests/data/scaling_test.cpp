#include "../support.hpp"

#include <array>

using test::down;
using test::flat;
using test::gap;

TEST_CASE("min-max scaling reaches any range, and comes back") {
    const test::rows x{{1, 10}, {2, 30}, {5, 20}};
    CHECK(flat(nn::scaling::min_max(x).apply(x)) == std::vector<double>{-1, -1, -0.5, 1, 1, 0});
    const auto unit = nn::scaling::min_max(x, 0, 1);
    CHECK(flat(unit.apply(x)) == std::vector<double>{0, 0, 0.25, 1, 1, 0.5});
    CHECK(flat(unit.invert(unit.apply(x))) == flat(x));

    std::array<float, 2> sample{9, 0};
    unit.apply_in_place(sample);
    CHECK(sample == std::array{2.0F, -0.5F});
    unit.invert_in_place(sample);
    CHECK(sample == std::array{9.0F, 0.0F});
}

TEST_CASE("a constant column scales to 0 and back") {
    for (const test::rows& x : {test::rows{{5, 1}, {5, 2}, {5, 3}}, test::rows{{5, 1}}}) {
        for (const auto& scaling : {nn::scaling::min_max(x), nn::scaling::standard(x)}) {
            CHECK(scaling.apply(x)(0, 0) == 0);
            CHECK(gap(flat(scaling.invert(scaling.apply(x))), flat(x)) < 1e-15);
        }
    }
}

TEST_CASE("being constant is not a matter of size") {
    auto tenths = nn::detail::make_matrix<double>(1000, 1);
    tenths.fill(0.1);
    CHECK(flat(nn::scaling::standard(tenths).apply(tenths)) == std::vector<double>(1000, 0));
    for (const double size : {1e-20, 1e-300, 1e300}) {
        const test::rows x = down({size, 2 * size, 3 * size});
        CHECK(gap(flat(nn::scaling::standard(x).apply(x)), {-std::sqrt(1.5), 0, std::sqrt(1.5)}) < 1e-14);
    }
}

TEST_CASE("scaling refuses what it cannot do") {
    const test::rows x{{1, 2}, {3, 4}};
    CHECK_REFUSED(nn::scaling::standard(down({1, test::nan})), "row 1");
    CHECK_REFUSED(nn::scaling::standard(down({})), "no rows");
    CHECK_REFUSED(nn::scaling::min_max(x, 1, 1), "must be finite and rise");
    CHECK_REFUSED(nn::scaling::min_max(x).apply(down({1})), "has 2 columns, but the data have 1");
}

TEST_CASE("a split keeps every row once, beside its target") {
    const test::rows x = down({0, 1, 2, 3, 4, 5, 6, 7});
    const test::rows t = x * 10.0;
    const auto parts = nn::split(x, t, 0.25, nn::seed{3});
    CHECK(parts.held_inputs.shape()[0] == 2);
    CHECK(flat(parts.targets) == flat(parts.inputs * 10.0));
    CHECK(flat(parts.held_targets) == flat(parts.held_inputs * 10.0));
    auto all = flat(parts.inputs);
    all.insert(all.end(), parts.held_inputs.begin(), parts.held_inputs.end());
    CHECK(all != flat(x));
    CHECK(std::ranges::is_permutation(all, flat(x)));
    CHECK(flat(nn::split(x, t, 0.25, nn::seed{3}).inputs) == flat(parts.inputs));
    CHECK(flat(nn::split(x, t, 0.25, nn::seed{4}).inputs) != flat(parts.inputs));
    CHECK(flat(nn::split_in_order(x, t, 0.25).held_inputs) == std::vector<double>{6, 7});
    CHECK_REFUSED(nn::split(x, t, 0.01), "leaves one part empty");
    CHECK_REFUSED(nn::split(x, down({1}), 0.5), "8 rows of inputs, but 1 of targets");
}
