#pragma once

// The small made-up tables of tests/cases. Each is of a kind that is easily got wrong.

#include "../files.hpp"

#include <neurite/table/csv/read.hpp>

#include <string>
#include <vector>

namespace test {

inline nn::table case_table(const std::string& name, const nn::csv_options& options = {}) {
    return nn::read_csv(std::string{TESTS} + "/cases/" + name + (has(name, ".") ? "" : ".csv"), options);
}

inline std::string joined(const std::vector<std::string>& lines) {
    std::string all;
    for (const std::string& each : lines) {
        all += each + "\n";
    }
    return all;
}

} // namespace test
