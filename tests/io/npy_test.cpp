#include "../files.hpp"

#include <neurite/io/npy.hpp>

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

// NumPy wrote each of these from arange(24).reshape(2, 3, 4) / 4.
TEST_CASE("every version, byte order and layout that NumPy writes is read") {
    const std::filesystem::path folder{TESTS "/io/npy"};
    for (const char* name : {"version_1.npy", "version_2_big_endian.npy", "version_3_fortran.npy"}) {
        const auto array = nn::load_npy(folder / name);
        CHECK(std::ranges::equal(array.shape(), std::vector<std::size_t>{2, 3, 4}));
        for (std::size_t k = 0; k < array.size(); ++k) {
            CHECK(array.data()[k] == static_cast<double>(k) / 4);
        }
    }
    const test::scratch out;
    nn::save_npy(nn::load_npy<float>(folder / "version_3_fortran.npy"), out / "same.npy");
    const std::string good = test::bytes_of(folder / "version_1.npy");
    CHECK(test::bytes_of(out / "same.npy") == good);
    CHECK_REFUSED(nn::load_npy(out.with("bad.npy", nn::detail::replaced(good, "NUMPY\x01", "NUMPY\x04"))), "version 4");
    for (std::size_t size = 0; size < good.size(); size += 5) {
        CHECK_THROWS_AS(nn::load_npy(out.with("bad.npy", good.substr(0, size))), nn::error);
    }
}
