#include "agreement.hpp"

TEST_CASE_TEMPLATE("the kernels match the reference at dynamic widths", T, float, double) { test::check_dynamic<T>(); }
