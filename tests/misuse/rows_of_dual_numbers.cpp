// converting these numbers would drop what they carry

#include "../network/dual.hpp"
#include "../support.hpp"

auto misuse(const test::line& net, const std::vector<test::convertible_dual>& rows) { return net.predict(rows); }
