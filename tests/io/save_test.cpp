#include "../files.hpp"
#include "c_program.hpp"
#include "definitions.hpp"

#include <neurite/classic.hpp>
#include <neurite/fit/model.hpp>
#include <neurite/io/json/save.hpp>
#include <neurite/io/npy.hpp>

#include <csignal>
#include <cstring>
#include <optional>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

using wide_net = test::any_shallow<double>;

/// The value of a file of version 1. It is saved as the same files of versions 2 and 3 are, which is the same again.
template <nn::storable S>
S reopened(const char* name) {
    const std::filesystem::path folder{TESTS "/io"};
    auto value = nn::load<S>(folder / "version_1" / name);
    const std::string saved = nn::to_json(value);
    CHECK(nn::to_json(nn::load<S>(folder / "version_2" / name)) == saved);
    CHECK(nn::to_json(nn::load<S>(folder / "version_3" / name)) == saved);
    CHECK(nn::to_json(nn::from_json<S>(saved)) == saved);
    return value;
}

struct open_part {
    std::size_t count = 3;
    std::optional<nn::column_type> type{};
    int offset = 0;

    static constexpr bool open_fields = true;
    static void fields(auto& self, auto visit) {
        visit("count", self.count);
        visit("type", self.type);
        visit("offset", self.offset);
    }
};

struct closed_whole {
    std::vector<open_part> parts{};
    std::string note{};

    static constexpr const char* kind = "whole";
    static void fields(auto& self, auto visit) {
        visit("parts", self.parts);
        visit("note", self.note);
    }
};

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
    CHECK_REFUSED(nn::from_json<test::curve<double>>(other), "but found 2-3-1, nn::network<double");
    CHECK_REFUSED(nn::from_json<wide_net>(nn::detail::replaced(other, "tanh", "sigmoid")),
                  "nn::dense<3, nn::act::sigmoid>");
    CHECK_REFUSED(nn::from_json<nn::shallow_network<>>(other), "found 2-3-1, nn::network<double");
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
    CHECK_REFUSED(changed("\"version\": 3", "\"version\": 4"), "newer");
    CHECK_REFUSED(changed("\"inputs\": 2", "\"inputs\": 1000000000"), "do not fit");
    CHECK_REFUSED(changed("\"inputs\": 2", "\"inputs\": -2"), "/network/inputs must be a count");
    CHECK_REFUSED(changed("\"gain\": 1.0,", ""), "/network/operations/1/gain must be present");
    CHECK_REFUSED(changed("\"biases\"", "\"b\""), "/network/operations/0 has the unknown member 'b'");
    CHECK_REFUSED(changed("\"from\": [1]", "\"from\": [3]"), "made later");
    CHECK_REFUSED(changed("\"dense\"", "\"sparse\""), "/network/operations/0/op must be one of the known operations");
    CHECK_REFUSED(nn::from_json<wide_net>("[1]"), "not a file that neurite saved");
    CHECK_REFUSED(nn::from_json<wide_net>(std::string(100'000, '[')), "deeper than the limit");
    nn::graph_definition weightless{.inputs = 7};
    weightless.add(nn::op::softmax{});
    CHECK_REFUSED(nn::from_json<nn::graph>(nn::detail::replaced(nn::to_json(nn::graph{weightless}), "7", "4000000000")),
                  "widths add up to more than the limit");
    std::string crowded = "{";
    for (int k = 0; k < 101; ++k) {
        crowded += nn::detail::text("\"", k, "\": 0, ");
    }
    CHECK_REFUSED(nn::from_json<wide_net>(crowded), "more members than the limit");
}

TEST_CASE("a file that contradicts itself is refused, in either version") {
    for (const char* path : {TESTS "/io/version_1/model.json", TESTS "/io/version_2/model.json"}) {
        const auto changed = [good = test::bytes_of(path)](const char* old, const char* with) {
            return nn::from_json<nn::model<>>(nn::detail::replaced(good, old, with));
        };
        CHECK_REFUSED(changed("\"spread\": 0.5", "\"spread\": -0.5"), "spread must not be negative");
        CHECK_REFUSED(changed("\"spread\": 10.0", "\"spread\": -10.0"), "spread must not be negative");
        CHECK_REFUSED(changed(R"("mass */ \"??/ @ $ REAL")", "\"shop\""), "two columns are named 'shop'");
        CHECK_REFUSED(changed("\"bend\": 2.0", R"("bend": 2.0, "b\u0065nd": 3.0)"), "the member 'bend' twice");
        CHECK_REFUSED(changed("\"low\": 1.0", "\"low\": 10.0"), "impossible ranges");
        CHECK_REFUSED(changed("\"b\"", R"("Größe\\")"), "a category twice");
    }
}

TEST_CASE("open fields may be absent or unknown, and others may not") {
    const closed_whole whole{{{1, nn::column_type::date, -2}, {}}, std::string{"a\"\\\n\0é", 7}};
    const std::string good = nn::to_json(whole);
    const auto changed = [&](const char* old, const char* with) {
        return nn::from_json<closed_whole>(nn::detail::replaced(good, old, with));
    };
    const closed_whole back = changed("\"count\"", "\"later\"");
    CHECK(back.note == whole.note);
    CHECK(back.parts.at(0).count == 3);
    CHECK(back.parts.at(0).type == nn::column_type::date);
    CHECK(back.parts.at(0).offset == -2);
    CHECK(!back.parts.at(1).type);
    CHECK_REFUSED(changed("\"note\"", "\"later\""), "/whole/note must be present");
    CHECK_REFUSED(changed("\"note\"", "\"later\": 1, \"note\""), "unknown member 'later'");
    CHECK_REFUSED(changed("date", "time"), "/whole/parts/0/type must be one of its known values");
    CHECK_REFUSED(changed("-2", "-3000000000"), "/whole/parts/0/offset must be a whole number");
    CHECK_REFUSED(nn::to_json(closed_whole{.note = "\xff"}), "not UTF-8");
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

TEST_CASE("a graph of every operation and column comes back whole, and so does its model") {
    const test::rows rows = test::rows_for_every_column(10);
    nn::graph_definition function = test::every_operation(test::every_target());
    for (const double weight : {0.5, 0.1}) { // The second is no float.
        std::get<nn::op::dense>(function.operations[0].what).weights[0] = weight;
        const nn::graph f{function};
        const auto back = nn::from_json<nn::graph>(nn::to_json(f));
        CHECK(back.definition().operations[0].layer()->weights == function.operations[0].layer()->weights);
        CHECK(test::flat(back.predict(rows)) == test::flat(f.predict(rows)));
        CHECK(nn::to_json(back) == nn::to_json(f));
    }
    const nn::model<> model{nn::model_data{function, {.rows = 12, .notes = {"a note"}}}};
    CHECK(nn::from_json<nn::model<>>(nn::to_json(model)).summary() == model.summary());
    CHECK(nn::to_json(nn::from_json<nn::graph>(nn::to_json(model))) == nn::to_json(model.as_graph()));
    CHECK_REFUSED(nn::from_json<wide_net>(nn::to_json(model.as_graph())), "the file holds a 'graph'");
}

TEST_CASE("files of versions 2 and 3 with every operation, and with every part of a model, open whole") {
    for (const std::filesystem::path folder : {TESTS "/io/version_2", TESTS "/io/version_3"}) {
        CHECK(nn::to_json(nn::load<nn::graph>(folder / "graph.json")) ==
              nn::to_json(nn::graph{test::every_operation(test::every_target())}));
        const auto model = nn::load<nn::model<>>(folder / "fitted.json");
        CHECK(model.record().rows == 201);
        CHECK(model({20644})[0] == test::near(500, 1e-3)); // Microvolts and degrees, from NIST's table for type K.
        const auto bounds = model.intervals(test::down({20644}), 0.9);
        CHECK(bounds.low(0, 0) < bounds.high(0, 0));
        CHECK(nn::to_json(nn::from_json<nn::model<>>(nn::to_json(model))) == nn::to_json(model));
    }
}

TEST_CASE("a file with the operations and the members that version 3 added answers as its numbers say") {
    const auto f = nn::load<nn::graph>(TESTS "/io/version_3/added.json");
    const auto formula = [](double x, double clamped) {
        const double half_gap = (x - ((2 * x) + (0.5 * clamped) + 1)) / 2;
        const double normal = half_gap / std::sqrt((half_gap * half_gap) + 0.25);
        const double ramp = 3 * std::clamp(std::sin(normal), 0.0, 0.5) * std::sin(normal);
        return 1 + (4 / (1 + std::exp(-std::clamp(ramp, 0.0, 1.0))));
    };
    CHECK(f({-1.75, 1})[0] == test::near(formula(-1.75, 1)));
    CHECK(f({-2.25, 9})[0] == test::near(formula(-2.25, 2)));
    CHECK(f.definition().columns.at(0).direction == nn::column_direction::increasing);
    CHECK(f.definition().operations.at(0).as<nn::op::dense>()->increasing);
}

// Release 0.1.0 fitted each model to examples/data/cps1985.csv, and wrote its predictions for the first rows.
TEST_CASE("models that were fitted and saved in version 1 predict as they did") {
    for (const std::string name : {"wage", "occupation"}) {
        const auto model = nn::load<nn::model<>>(TESTS "/io/released/" + name + ".json");
        const auto rows = nn::load_npy(TESTS "/io/released/" + name + ".x.npy");
        const auto then = nn::load_npy(TESTS "/io/released/" + name + ".y.npy");
        CHECK(test::gap(test::flat(model.predict(rows)), test::flat(then)) < 1e-5);
        CHECK(model.record().rows == 534);
    }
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

namespace {

/// Its member was called "old" before version 3.
struct renamed_part {
    int count = 0;

    static constexpr const char* kind = "part";
    static void fields(auto& self, auto visit) {
        visit(nn::detail::reads_format_before(visit, 3) ? "old" : "new", self.count);
    }
};

} // namespace

TEST_CASE("a list of fields can tell which version is being read") {
    const std::string now = nn::to_json(renamed_part{7});
    const std::string earlier = nn::detail::replaced(now, "\"version\": 3", "\"version\": 2");
    CHECK(nn::from_json<renamed_part>(now).count == 7);
    CHECK(nn::from_json<renamed_part>(nn::detail::replaced(earlier, "new", "old")).count == 7);
    CHECK_REFUSED(nn::from_json<renamed_part>(earlier), "/part/old must be present");
}
