// a skip adds its input to its output

#include "../support.hpp"

void misuse() { static_cast<void>(nn::network<double, nn::input<2>, nn::skip<nn::dense<3>>>{}); }
