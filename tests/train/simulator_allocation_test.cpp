#include "../series/tables.hpp"
#include "allocations.hpp"

#include <neurite/series/model_stepper.hpp>
#include <neurite/series/simulator.hpp>

#include <cstddef>

TEST_CASE("a simulator steps and linearises with no allocation") {
    nn::simulator run{nn::state_space{test::any_shallow<double>{nn::widths{3, 2000, 3}}, {.states = 2}}};
    nn::linearisation<double> slopes;
    run.linearise({0.5}, slopes);
    const std::size_t before = test::allocations();
    run.observe({0.5}, {1.0});
    run.step({0.5});
    run.linearise({0.5}, slopes);
    run.reset();
    CHECK(test::allocations() == before);
}

TEST_CASE("so does that of a fitted model, with its filter") {
    nn::simulator run{test::coupled_model()};
    nn::linearisation<double> slopes;
    run.linearise({0.5, 0.5}, slopes);
    const std::vector<double> state(run.state().size(), 1);
    const std::size_t before = test::allocations();
    run.observe({0.5, 0.5}, {100.0, 5.0});
    run.step({0.5, 0.5});
    run.set_state(state);
    run.linearise({0.5, 0.5}, slopes);
    run.resume();
    CHECK(test::allocations() == before);
}
