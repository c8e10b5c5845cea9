// list one nn::input and then one or more layers

#include "../support.hpp"

void misuse() { const nn::network<float, nn::dense<2>, nn::dense<1>> net; }
