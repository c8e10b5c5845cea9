#include "../support.hpp"
#include "allocations.hpp"

#include <neurite/series/simulator.hpp>

#include <cstddef>

TEST_CASE("a simulator steps with no allocation") {
    nn::simulator run{nn::state_space{test::any_shallow<double>{nn::widths{3, 2000, 3}}, {.states = 2}}};
    const std::size_t before = test::allocations();
    run.observe({0.5}, {1.0});
    run.step({0.5});
    run.reset();
    CHECK(test::allocations() == before);
}
