#pragma once

#include "../files.hpp"

#include <neurite/io/c/export.hpp>
#include <neurite/io/c/source.hpp>

#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

namespace test {

/// Runs the compiler in a folder, strictly. With -ftrapv, a signed sum that overflows stops the program.
inline bool compiles(const scratch& folder, const std::string& arguments) {
    const std::string command = "cd '" + (folder / "").string() +
                                "' && '" COMPILER "' -pedantic -Wall -Wextra -Wconversion -Wshadow -Wdouble-promotion "
                                "-Werror -Wno-unknown-warning-option -Wno-nan-infinity-disabled -ftrapv " +
                                arguments;
    return std::system(command.c_str()) == 0; // NOLINT(cert-env33-c, concurrency-mt-unsafe)
}

/// Compiles some statements beside the folder's m.h, as both C99 and C++, and returns what they print.
inline std::vector<std::string> run_in_c(const scratch& folder, const std::string& statements,
                                         const std::string& flags = "") {
    static_cast<void>(folder.with("main.c", "#include \"m.h\"\n#include <math.h>\n#include <stdio.h>\n"
                                            "#define show(x) printf(\"%.17g\\n\", (double)(x))\nint main(void) {\n" +
                                                statements + "\nreturn 0; }\n"));
    REQUIRE(compiles(folder, "-x c++ -std=c++11 -fsyntax-only main.c"));
    REQUIRE(compiles(folder, flags + " -x c -std=c99 main.c -o main -lm && ./main > out"));
    std::istringstream lines{bytes_of(folder / "out")};
    std::vector<std::string> printed;
    for (std::string each; std::getline(lines, each);) {
        printed.push_back(each);
    }
    return printed;
}

/// The numbers that some statements print for each row, which they find in `x`.
inline std::vector<double> for_rows_in_c(const scratch& folder, const rows& all, const std::string& type,
                                         const std::string& statements, const std::string& flags = "") {
    std::vector<std::string> items;
    for (const double x : flat(all)) {
        items.push_back("(" + type + ")" + (nn::detail::is_nan(x) ? "NAN" : nn::detail::c::c_number(x)));
    }
    std::vector<double> numbers;
    for (const std::string& each :
         run_in_c(folder,
                  nn::detail::text("static const ", type, " rows[] = ", nn::detail::c::c_list(items), ";\nconst ", type,
                                   "* x;\nint k;\nfor (x = rows; x < rows + ", all.size(), "; x += m_inputs) {\n",
                                   statements, "\n}"),
                  flags)) {
        numbers.push_back(std::strtod(each.c_str(), nullptr));
    }
    return numbers;
}

/// Rows of floats for `every_column`, with gaps of both kinds.
inline rows rows_for_every_column(std::size_t count) {
    nn::generator random{5};
    auto made = nn::detail::make_matrix<double>(count, 6);
    for (std::size_t row = 0; row < count; ++row) {
        const auto whole = [&](std::size_t end) { return static_cast<double>(random.below(end)); };
        const double gap = row % 2 == 0 ? nan : 99;
        made(row, 0) = row % 5 == 0 ? gap : static_cast<float>(std::exp(random.uniform(-0.6, 5.7)));
        made(row, 1) = 19000 + whole(900);
        made(row, 2) = row % 7 == 0 ? nan : whole(3);
        made(row, 3) = whole(2);
        made(row, 4) = static_cast<float>(random.uniform(1000001, 1000040));
        made(row, 5) = 5;
    }
    return made;
}

/// The largest difference in any column, as a share of the range of what is expected there.
inline double relative_gap(const std::vector<double>& found, const rows& expected) {
    REQUIRE(found.size() == expected.size());
    double worst = 0;
    for (std::size_t j = 0, width = expected.shape()[1]; j < width; ++j) {
        std::vector<double> ours;
        std::vector<double> theirs;
        for (std::size_t at = j; at < found.size(); at += width) {
            ours.push_back(found[at]);
            theirs.push_back(expected.data()[at]);
        }
        const auto [low, high] = std::minmax_element(theirs.begin(), theirs.end());
        worst = std::max<double>(worst, gap(ours, theirs) / (*high - *low));
    }
    return worst;
}

} // namespace test
