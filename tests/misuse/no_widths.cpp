// a network with nn::dynamic widths needs them all

#include "../support.hpp"

void misuse() { const test::any_shallow<float> net; }
