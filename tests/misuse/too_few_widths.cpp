// give nn::widths the number of inputs and then one width per layer

#include "../support.hpp"

void misuse() { const test::any_shallow<float> net{nn::widths{8, 1}}; }
