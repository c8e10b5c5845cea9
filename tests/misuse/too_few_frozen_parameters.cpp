// give a frozen network exactly its parameters

#include "../support.hpp"

void misuse() { static_cast<void>(nn::frozen<double, nn::input<2>, nn::dense<1>>{{1, 2}}); }
