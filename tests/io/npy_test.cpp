#include "../files.hpp"

#include <neurite/io.hpp>

TEST_CASE("arrays come back from .npy in any locale, and a wrong shape is refused before any allocation") {
    const test::scratch folder;
    const test::comma_locale foreign;
    const nn::matrix<float> values = test::random_rows(1200, 2, 1);
    nn::save_npy(values, folder / "w.npy");
    CHECK(test::flat(nn::load_npy(folder / "w.npy")) == test::flat(values));
    const std::string good = test::bytes_of(folder / "w.npy");
    const auto changed = [&](const char* old, const char* with) {
        return nn::load_npy(folder.with("bad.npy", nn::detail::replaced(good, old, with)));
    };
    CHECK(changed("False", "True ")(1, 0) == values(0, 1));
    CHECK_REFUSED(changed("(1200, 2), }     ", "(1200, 200000), }"), "needs 9.6e+08 bytes, but the file has 9600");
    CHECK_REFUSED(changed("<f4", "<i4"), "float32 or float64");
    CHECK_REFUSED(nn::load_npy(folder.with("bad.npy", good.substr(0, 500))), "bytes");
    CHECK_REFUSED(nn::load_npy(folder.with("bad.npy", "1,2,3\n4,5,6\n")), "not an array");
}
