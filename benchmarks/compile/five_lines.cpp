// The README's five lines.

#include <neurite/fit.hpp>
#include <neurite/io.hpp>

#include <iostream>

int main() {
    auto table = neurite::read_csv("concrete.csv");
    auto model = neurite::fit(table, "compressive_strength");
    std::cout << model.summary() << model({540, 0, 0, 162, 2.5, 1040, 676, 28})[0] << " MPa\n";
    neurite::save(model, "strength.json");
    neurite::export_header(model, "strength.h");
}
