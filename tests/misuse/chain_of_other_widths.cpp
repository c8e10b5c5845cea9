// in a chain, the second network must have as many inputs as the first has outputs

#include "../support.hpp"

void misuse() { static_cast<void>(nn::chain(test::line{}, test::plane{})); }
