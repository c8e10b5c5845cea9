#include "../fit/tables.hpp"

#include <neurite/classic.hpp>
#include <neurite/io.hpp>

#include <csignal>
#include <cstring>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

using wide_net = test::any_shallow<double>;

template <nn::storable S>
S reopened(const char* name) {
    const auto path = std::filesystem::path{TESTS "/io/version_1"} / name;
    auto value = nn::load<S>(path);
    CHECK(nn::to_json(value) == test::bytes_of(path));
    return value;
}

/// Saves in a process whose files may not pass 1,000 bytes, and which is killed at that point or else meets an error.
int save_on_a_small_disk(const std::filesystem::path& path, bool killed) {
    const pid_t child = fork();
    if (child == 0) {
        const rlimit most{1000, 1000};
        setrlimit(RLIMIT_FSIZE, &most);
        static_cast<void>(std::signal(SIGXFSZ, killed ? +[](int) { _exit(9); } : SIG_IGN));
        try {
            nn::save(wide_net{nn::widths{30, 30, 1}}, path);
        } catch (const nn::error&) {
            _exit(1);
        }
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return WEXITSTATUS(status);
}

} // namespace

TEST_CASE("a round trip keeps every bit, in any locale") {
    nn::network<double, nn::input<3>, nn::dense<1, act::gain<act::sigmoid, 0.3>>> net;
    net.parameters() = {0.1, 1.0 / 3, -0.0, 5e-324};
    const std::string bytes = nn::to_json(net);
    const test::comma_locale foreign;
    const auto back = nn::from_json<decltype(net)>(bytes);
    CHECK(test::flat(back) == test::flat(net));
    CHECK(std::signbit(back.data()[2]));
    CHECK(nn::to_json(back) == bytes);
}

TEST_CASE("floats of any bits come back") {
    nn::shallow_network<> net{nn::widths{40, 40, 2}};
    nn::generator random;
    std::generate_n(net.data(), net.size(),
                    [&] { return std::bit_cast<float>(static_cast<std::uint32_t>(random.bits() & 0xfeff'ffffU)); });
    net.data()[0] = 7.038531e-26F; // Its short digits lead, through a double, to its neighbour.
    net.data()[1] = std::numeric_limits<float>::max();
    CHECK(test::flat(nn::from_json<decltype(net)>(nn::to_json(net))) == test::flat(net));
}

TEST_CASE("dynamic widths load into the matching static type, and into no other") {
    const wide_net net{nn::widths{1, 5, 1}};
    CHECK(test::flat(nn::from_json<test::curve<double>>(nn::to_json(net))) == test::flat(net));
    const std::string other = nn::to_json(wide_net{nn::widths{2, 3, 1}});
    CHECK_REFUSED(nn::from_json<test::curve<double>>(other),
                  "expected a network of 1-5-1 (double: dense tanh, dense linear), but found 2-3-1");
    CHECK_REFUSED(nn::from_json<wide_net>(nn::detail::replaced(other, "tanh", "sigmoid")),
                  "found 2-3-1 (double: dense sigmoid");
    CHECK_REFUSED(nn::from_json<nn::shallow_network<>>(other), "found 2-3-1 (double");
    CHECK_REFUSED(nn::from_json<nn::model<>>(other), "expected a model, but the file holds a 'network'");
}

TEST_CASE("a damaged, newer or oversized file is refused") {
    const std::string good = nn::to_json(wide_net{nn::widths{2, 3, 1}});
    for (std::size_t size = 0; size + 1 < good.size(); size += 7) {
        CHECK_REFUSED(nn::from_json<wide_net>(good.substr(0, size)), "cut short");
    }
    const auto changed = [&](const char* old, const char* with) {
        return nn::from_json<wide_net>(nn::detail::replaced(good, old, with));
    };
    CHECK_REFUSED(changed("\"version\": 1", "\"version\": 2"), "newer");
    CHECK_REFUSED(changed("\"inputs\": 2", "\"inputs\": 1000000000"), "do not fit");
    CHECK_REFUSED(changed("\"inputs\": 2", "\"inputs\": -2"), "/network/inputs must be a count");
    CHECK_REFUSED(changed("\"biases\"", "\"b\""), "/network/layers/0/biases must be present");
    CHECK_REFUSED(nn::from_json<wide_net>("[1]"), "not a file that neurite saved");
    CHECK_REFUSED(nn::from_json<wide_net>(std::string(100'000, '[')), "deeper than the limit");
    CHECK_REFUSED(nn::from_json<wide_net>(std::string(101, ':')), "more members than the limit");
}

TEST_CASE("a save that fails, is killed or meets a full disk leaves the old file whole") {
    const test::scratch folder;
    const auto path = folder.with("net.json", "old");
    wide_net broken{nn::widths{1, 1, 1}};
    broken.data()[0] = test::nan;
    CHECK_REFUSED(nn::save(broken, path), "NaN");
    CHECK(save_on_a_small_disk(path, false) == 1);
    CHECK(folder.files() == 1);
    CHECK(save_on_a_small_disk(path, true) == 9);
    CHECK(test::bytes_of(path) == "old");
}

TEST_CASE("a model comes back whole") {
    const auto& model = test::colour_model();
    const auto back = nn::from_json<nn::model<>>(nn::to_json(model));
    CHECK(back.summary() == model.summary());
    CHECK(test::flat(back.predict(test::colours(20, 3))) == test::flat(model.predict(test::colours(20, 3))));
}

TEST_CASE("files of version 1 open whole, and answer as their numbers say") {
    CHECK(reopened<wide_net>("network.json")({1, 2})[0] == test::near((2 * std::tanh(0.5 - 0.5 + 0.25)) + 1));
    CHECK(reopened<nn::rbf_network<>>("rbf.json")({3})[0] == test::near((4 * 0.5) + 1));
    const double tamed = (std::asinh((5.0 - 1) / 2) - 1) / 0.5;
    CHECK(reopened<nn::model<>>("model.json")({5, 1})[0] ==
          test::near(100 + (10 * 2 * std::tanh((0.5 * tamed) - 0.25 - 0.5)), 1e-6));
    CHECK(reopened<nn::model<>>("classifier.json")({test::nan})[1] ==
          test::near(1 / (1 + std::exp(-2 * std::tanh(0.5))), 1e-6));
    CHECK(reopened<nn::scaling>("scaling.json").apply(test::down({3}))(0, 0) == test::near(0.5));
    CHECK(reopened<nn::grnn<>>("grnn.json")({0})[0] == test::near(20.0 / 1.5));
    CHECK(reopened<nn::pnn<>>("pnn.json").predict(test::down({0}))(0, 0) == test::near(1 / 1.5));
    CHECK(reopened<nn::hopfield<>>("hopfield.json").energy({1, -1}) == test::near(-1));
    CHECK(reopened<nn::continuous_hopfield<>>("continuous_hopfield.json").settle().potentials(0) ==
          test::near(1, 1e-6));
    CHECK(reopened<nn::kohonen_map<>>("kohonen_map.json").best_unit({3.9F}) == nn::map_cell{1, 1});
    CHECK(reopened<nn::lvq<>>("lvq.json")({0.9F}) == 1);
    CHECK_REFUSED((nn::load<nn::kohonen_map<float, 2>>(TESTS "/io/version_1/kohonen_map.json")),
                  "the type has 2 inputs, but 1");
    CHECK_REFUSED((nn::load<nn::kohonen_map<float, 1, nn::hexagonal>>(TESTS "/io/version_1/kohonen_map.json")),
                  "expected a hexagonal map");
}
