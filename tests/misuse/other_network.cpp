// convert only between networks with the same layers

#include "../support.hpp"

void misuse() { const test::plane net{test::line{}}; }
