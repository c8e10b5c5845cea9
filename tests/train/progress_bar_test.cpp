#include "../support.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>

#include <fcntl.h>
#include <unistd.h>

namespace {

void show_five_epochs(std::FILE* stream) {
    nn::progress_bar bar{.every = 2, .stream = stream};
    for (std::size_t epoch = 1; epoch <= 5; ++epoch) {
        const auto count = static_cast<double>(epoch);
        bar({epoch, 10, 1 / count, {}, count, epoch == 5 ? std::optional{nn::stop::goal} : std::nullopt});
    }
}

/// Reads until the line that says why training stopped is whole.
std::string read_all(int from) {
    std::string text;
    std::array<char, 256> part{};
    while (text.find('\n', text.find("stopped")) == std::string::npos) {
        const auto count = read(from, part.data(), part.size());
        REQUIRE(count > 0);
        text.append(part.data(), static_cast<std::size_t>(count));
    }
    return text;
}

} // namespace

TEST_CASE("away from a terminal, progress is a line every so many epochs") {
    std::FILE* const file = std::tmpfile();
    REQUIRE(file != nullptr);
    show_five_epochs(file);
    REQUIRE(lseek(fileno(file), 0, SEEK_SET) == 0);
    CHECK(read_all(fileno(file)) ==
          "epoch 2/10  loss 0.5\nepoch 4/10  loss 0.25\nepoch 5/10  loss 0.2  stopped: goal\n");
    CHECK(std::fclose(file) == 0);
}

TEST_CASE("on a terminal, progress is a bar that redraws itself") {
    const int screen = posix_openpt(O_RDWR | O_NOCTTY);
    REQUIRE((screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0));
    std::FILE* const terminal = fdopen(open(ptsname(screen), O_WRONLY | O_NOCTTY), "w");
    REQUIRE(terminal != nullptr);
    show_five_epochs(terminal);
    const std::string shown = read_all(screen);
    CHECK(shown.starts_with("\r[##                  ] epoch 1/10"));
    CHECK(shown.find("\r[##########          ] epoch 5/10") != std::string::npos);
    CHECK(std::ranges::count(shown, '\n') == 1);
    CHECK(std::fclose(terminal) == 0);
    close(screen);
}
