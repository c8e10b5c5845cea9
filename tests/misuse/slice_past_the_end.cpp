// this slice ends beyond the values that it reads

#include "../support.hpp"

void misuse() { static_cast<void>(nn::network<double, nn::input<2>, nn::slice<1, 2>, nn::dense<1>>{}); }
