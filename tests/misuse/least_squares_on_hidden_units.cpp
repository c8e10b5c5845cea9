// least_squares solves one linear dense layer

#include "../support.hpp"

void misuse(test::curve<double>& net, const test::rows& x) { nn::least_squares(net, x, x); }
