#include <neurite/table/text.hpp>

#include <doctest/doctest.h>

TEST_CASE("accents are equal however they are composed, and letter case is folded in every alphabet") {
    using neurite::detail::tables::composed;
    using neurite::detail::tables::folded;
    CHECK(composed("Ma\u0301laga") == "M\u00e1laga");
    CHECK(folded("MA\u0301LAGA") == "m\u00e1laga");
    CHECK(folded("Άρτα") == folded("άρτα"));
    CHECK(folded("ԵՐԵՎԱՆ") == "երեվան");
    CHECK(folded("caf\xe9") == "caf\xe9");
    CHECK(folded("").empty());
}

TEST_CASE("surrogates, overlong forms and cut characters are not UTF-8") {
    using neurite::detail::tables::utf8_length;
    CHECK(utf8_length("aé€😀") == 10);
    for (const char* bad : {"ab\xed\xa0\x80", "ab\xc0\xaf", "ab\xe2\x82", "ab\xf4\x90\x80\x80", "ab\x80"}) {
        CHECK(utf8_length(bad) == 2);
    }
}
