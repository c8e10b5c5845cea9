// this network has no such layer, so count from 0

#include "../support.hpp"

void misuse() {
    test::plane net;
    static_cast<void>(net.weights<1>());
}
