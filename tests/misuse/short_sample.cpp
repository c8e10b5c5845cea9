// give a sample exactly one value for each of the network

#include "../support.hpp"

void misuse() { static_cast<void>(test::plane{}({1})); }
