#include "../files.hpp"
#include "definitions.hpp"
#include "onnx_graphs.hpp"

#include <neurite/fit.hpp>
#include <neurite/io/json/save.hpp>
#include <neurite/io/npy.hpp>
#include <neurite/io/onnx/wire.hpp>
#include <neurite/io/onnx/write_operations.hpp>
#include <neurite/io/onnx/writer.hpp>
#include <neurite/onnx.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace {

namespace onnx = nn::detail::onnx;

/// The file of what has been written, from two inputs named x to this output.
std::string onnx_file(const onnx::writer& out, const std::string& y) {
    return out.file({onnx::port_message("x", onnx::data_type::float32, {0, 2})},
                    {onnx::port_message(y, onnx::data_type::float32, {})});
}

/// x times a tensor W of 2 × 1, whose message is ended by the caller.
std::string onnx_file_with(onnx::message_writer<onnx::tensor_field> weights, std::int64_t rows = 2,
                           onnx::data_type type = onnx::data_type::float32) {
    using field = onnx::tensor_field;
    weights.integer(field::dims, rows).integer(field::dims, 1).integer(field::data_type, type).bytes(field::name, "W");
    onnx::writer out;
    const std::string y = out.node("MatMul", {"x", "W"});
    const std::string file = onnx_file(out, y);
    std::string graph{onnx::single(file, onnx::model_field::graph)};
    graph += onnx::message_writer<onnx::graph_field>{}.bytes(onnx::graph_field::initializer, weights.done()).done();
    return file + onnx::message_writer<onnx::model_field>{}.bytes(onnx::model_field::graph, graph).done();
}

std::string onnx_file_with_data_in(const std::string& location, const std::string& offset = "4") {
    using field = onnx::tensor_field;
    return onnx_file_with(onnx::message_writer<field>{}
                              .integer(field::data_location, 1)
                              .each(field::external_data, {onnx::entry_message("location", location),
                                                           onnx::entry_message("offset", offset)}));
}

/// Without the outline, so that only the nodes are read.
std::string onnx_without_metadata(const nn::graph& function) {
    return nn::detail::replaced(nn::to_onnx(function), "neurite", "another");
}

TEST_CASE("an exported graph loads back with every bit") {
    for (const auto& each : test::graphs_of_every_kind()) {
        CAPTURE(each.first);
        const nn::graph function{each.second};
        CHECK(nn::to_json(nn::from_onnx(nn::to_onnx(function))) == nn::to_json(function));
    }
}

TEST_CASE("a model that was exported earlier still loads back") {
    const nn::graph function{test::graphs_of_every_kind().at("numbers_float")};
    const test::rows x{{1.7e9 + 1, 0, 2.25, 19876, 1, 5}, {1.7e9 + 2, test::nan, -9999, 12000, 0, 5}};
    const nn::graph earlier = nn::load_onnx(TESTS "/io/ensemble.onnx");
    CHECK(test::gap(test::flat(earlier.predict(x)), test::flat(function.predict(x))) < 1e-4);
}

TEST_CASE("the nodes of an exported network are recognised as its activation") {
    for (const auto scalar : {nn::scalar_type::float32, nn::scalar_type::float64}) {
        for (const nn::op::activation& f : test::dense_activations()) {
            CAPTURE(f.name);
            const nn::graph function{test::network_with(f, scalar)};
            const nn::graph back = nn::from_onnx(onnx_without_metadata(function));
            const auto rows = test::rows_for(function.definition());
            CHECK(test::gap(test::flat(back.predict(rows)), test::flat(function.predict(rows))) < 1e-4);
            CHECK(nn::static_type(back) ==
                  nn::static_type(nn::graph{test::network_with({f.name, 1, f.alpha}, scalar)}));
        }
    }
}

TEST_CASE("a network and a model go through an ONNX file and back to their types") {
    const test::scratch folder;
    const test::curve<double> net{nn::seed{3}};
    nn::export_onnx(net, folder / "net.onnx");
    CHECK(test::flat(test::curve<double>{nn::load_onnx(folder / "net.onnx")}) == test::flat(net));

    const test::rows x{{-300}, {20}, {1000}};
    const nn::model model{net, nn::scaling::min_max(x), nn::scaling::min_max(test::rows{{5}, {9}})};
    nn::export_onnx(model, folder / "model.onnx");
    const nn::model<test::curve<double>> back{nn::load_onnx(folder / "model.onnx")};
    CHECK(test::flat(back.predict(x)) == test::flat(model.predict(x)));
}

TEST_CASE("nodes that another tool has changed count for more than the outline") {
    const nn::graph function{test::network_with({"tanh"}, nn::scalar_type::float32)};
    const nn::graph edited = nn::from_onnx(nn::detail::replaced(nn::to_onnx(function), "Tanh", "Relu"));
    CHECK(nn::to_json(edited) == nn::to_json(nn::graph{test::network_with({"relu"}, nn::scalar_type::float32)}));
}

TEST_CASE("what ONNX cannot hold is refused, and the old file stays") {
    const test::scratch folder;
    const auto path = folder.with("net.onnx", "old");
    test::line net;
    net.data()[0] = test::nan;
    CHECK_THROWS_AS(nn::export_onnx(net, path), nn::error);
    CHECK(test::bytes_of(path) == "old");

    onnx::writer out;
    CHECK_REFUSED(onnx::write_activation(out, {"wave"}, "x"), "your own activation 'wave'");
    CHECK_REFUSED(onnx::write_activation(out, {.name = "sigmoid", .origin = nn::op::origin::own}, "x"), "your own");
}

TEST_CASE("every built-in layer goes through an ONNX file") {
    const test::every_layer net{nn::seed{1}};
    CHECK(test::flat(test::every_layer{nn::from_onnx(nn::to_onnx(net))}) == test::flat(net));
}

TEST_CASE("branches, slices, layer_norm and increasing layers go through an ONNX file, and its nodes alone") {
    using net_t = nn::network<double, nn::input<3>, nn::dense<4, act::sine>, nn::skip<nn::layer_norm>,
                              nn::branches<nn::slice<1, 2>, nn::increasing<2, act::tanh>>>;
    net_t net{nn::init::zeros{}};
    const std::vector<double> numbers = test::scattered(net_t::size());
    std::ranges::transform(numbers, net.data(), [](double x) { return std::abs(x); });
    const nn::graph back = nn::from_onnx(nn::to_onnx(net));
    CHECK(nn::static_type(back) == nn::static_type(net));
    CHECK(test::flat(net_t{back}) == test::flat(net));
    CHECK(test::flat(net_t{nn::from_onnx(onnx_without_metadata(back))}) == test::flat(net));
}

TEST_CASE("heads with one activation also convert to one layer") {
    onnx::writer out;
    const auto head = [&](const char* name, double weight) {
        return out.node("MatMul", {"x", out.tensor(name, out.type, {2, 1}, {weight, 1})});
    };
    const std::string y = out.node("Concat", {head("a", 2), head("b", 3)}, {onnx::integer_attribute("axis", 1)});
    const nn::graph function = nn::from_onnx(onnx_file(out, y));
    CHECK(test::has(nn::static_type(function), "nn::branches<nn::dense<1"));
    CHECK(test::flat(nn::network<float, nn::input<2>, nn::dense<2>>{function}) ==
          std::vector<double>{2, 3, 1, 1, 0, 0});
}

TEST_CASE("masks, far limits, far logits and unused NaNs give ONNX Runtime's outputs") {
    for (const std::string name : {"action_mask", "clip_far", "log_softmax_far", "nan_in_unused_column"}) {
        CAPTURE(name);
        const std::string path = TESTS "/cases/onnx/" + name;
        const nn::graph function = nn::load_onnx(path + ".onnx");
        test::rows x = nn::load_npy(path + ".x.npy");
        std::replace(x.data(), x.data() + x.size(), test::stands_for_nan, test::nan);
        const test::rows expected = nn::load_npy(path + ".y.npy");
        const test::rows all = function.predict(x);
        for (std::size_t row = 0; row < x.shape()[0]; ++row) {
            const auto y = function(std::span{&x(row, 0), function.inputs()});
            for (std::size_t j = 0; j < y.size(); ++j) {
                const auto right = test::within(expected(row, j), 1e-6 * (1 + std::abs(expected(row, j))));
                CHECK(y[j] == right);
                CHECK(all(row, j) == right);
            }
        }
    }
}

TEST_CASE("an import that leaves a column out still has a static type") {
    using net_t = nn::network<float, nn::input<3>, nn::dense<4>>;
    const nn::graph function = nn::load_onnx(TESTS "/cases/onnx/nan_in_unused_column.onnx");
    CHECK(test::gap(test::flat(net_t{function}({9, 2, 3})), test::flat(function({test::nan, 2, 3}))) < 1e-6);
}

TEST_CASE("what a graph would compute otherwise than the file is refused") {
    const auto loaded = [](const std::string& name) { return nn::load_onnx(TESTS "/cases/onnx/" + name + ".onnx"); };
    CHECK_REFUSED(loaded("nan_to_zero_or_refuse"), "operator 'Where'");
    CHECK_REFUSED(loaded("pooling_over_open_axis"), "more than one length open");
    CHECK_REFUSED(loaded("across_rows"), "across the rows");
    CHECK_REFUSED(loaded("integer_for_alpha"), "its attribute 'alpha' must be a float");
}

TEST_CASE("integers are computed as integers, or refused") {
    using enum onnx::data_type;
    const auto with = [](const char* op, double a, double b, onnx::data_type to = float32) {
        onnx::writer out;
        const std::string whole = out.node(op, {out.tensor("a", int64, {}, {a}), out.tensor("b", int64, {}, {b})});
        return nn::from_onnx(onnx_file(out, out.node("Mul", {"x", out.cast(out.cast(whole, to), float32)})))({1, 1})[0];
    };
    CHECK(with("Div", -7, 2) == -3);
    CHECK(with("Sub", 0x1p40 + 1, 0x1p40) == 1);
    CHECK_REFUSED(with("Div", 7, 0), "53 bits");
    CHECK_REFUSED(with("Sub", 0x1p60, 0x1p60), "53 bits");
    CHECK_REFUSED(with("Add", 100, 100, int8), "does not fit its type");

    onnx::writer out;
    const std::string y = out.cast(out.node("Div", {"x", out.indices({2})}), float32);
    CHECK_REFUSED(
        nn::from_onnx(out.file({onnx::port_message("x", int64, {0, 2})}, {onnx::port_message(y, float32, {})})),
        "integers that depend on the input");
}

TEST_CASE("two probabilities from one sigmoid become a head of classes") {
    onnx::writer out;
    const std::string p = out.node("Sigmoid", {out.node("MatMul", {"x", out.tensor("W", out.type, {2, 1}, {1, -2})})});
    const std::string y =
        out.node("Concat", {out.node("Sub", {out.number(1), p}), p}, {onnx::integer_attribute("axis", 1)});
    const nn::graph function = nn::from_onnx(onnx_file(out, y));
    CHECK(function.definition().head->classes == std::vector<std::string>{"0", "1"});
    CHECK(function({3, 1})[1] == test::near(1 / (1 + std::exp(-1.0)), 1e-6));
}

TEST_CASE("an operator that we lack is named with its node") {
    for (const std::string op : {"LSTM", "Exp"}) {
        onnx::writer out;
        const std::string y = out.node("Relu", {out.node(op, {out.node("Tanh", {"x"})})});
        const std::string words = nn::detail::text("operator '", op, "' in node '", op, "_1'");
        CHECK_REFUSED(nn::from_onnx(onnx_file(out, y)), words.c_str());
    }
}

TEST_CASE("a damaged ONNX file is an error") {
    const std::string whole = onnx_without_metadata(nn::graph{test::network_with({"gelu"}, nn::scalar_type::float32)});
    const std::size_t metadata = onnx::single(whole, onnx::model_field::metadata).size();
    for (std::size_t size = 0; size + metadata + 3 < whole.size(); size += 7) {
        CHECK_THROWS_AS(static_cast<void>(nn::from_onnx(whole.substr(0, size))), nn::error);
    }
    CHECK_REFUSED(nn::from_onnx("{\"format\": \"neurite\"}"), "not an ONNX file");

    onnx::writer loop;
    loop.node("Relu", {"y"}, {}, "y");
    CHECK_REFUSED(nn::from_onnx(onnx_file(loop, "y")), "nothing before it makes the tensor 'y'");
}

TEST_CASE("the sizes in an ONNX file are checked before they are allocated") {
    using field = onnx::tensor_field;
    const auto raw = [](const std::string& bytes) {
        return onnx::message_writer<field>{}.bytes(field::raw_data, bytes);
    };
    CHECK(nn::from_onnx(onnx_file_with(raw({0, 0x3e, 0, '\xc0'}), 2, onnx::data_type::float16))({1, 10})[0] ==
          1.5 - 20);
    CHECK_REFUSED(nn::from_onnx(onnx_file_with(raw("1234"))), "needs 8 bytes, but it has 4");
    CHECK_REFUSED(nn::from_onnx(onnx_file_with(raw("1234"), std::int64_t{1} << 62U)), "larger than the limit");
    CHECK_REFUSED(nn::from_onnx(onnx_file_with(raw("1234"), -1)), "a dimension of -1");
    CHECK_REFUSED(nn::from_onnx(onnx_file_with(raw(std::string(8, '\xff')))), "not a number");

    onnx::writer out;
    const std::string y = out.node("Expand", {"x", out.indices({5'000'000, 2})});
    CHECK_REFUSED(nn::from_onnx(onnx_file(out, y)), "far more numbers than the file holds");
}

TEST_CASE("external data is read only from the file's own folder") {
    namespace fs = std::filesystem;
    const test::scratch folder;
    fs::create_directory(folder / "model");
    const std::string data = onnx::raw_data({9, 2, 3}, onnx::data_type::float32);
    const fs::path outside = folder.with("model.data", data);
    const fs::path inside = folder.with("model/w.data", data);
    fs::create_symlink(outside, folder / "model/out.data");
    fs::create_symlink(inside, folder / "model/in.data");
    fs::create_directory_symlink(outside.parent_path(), folder / "model/up");
    const auto loaded = [&](const std::string& location, const std::string& offset = "4") {
        return nn::load_onnx(folder.with("model/m.onnx", onnx_file_with_data_in(location, offset)));
    };
    CHECK(loaded("w.data")({1, 10})[0] == 32);
    CHECK(loaded("in.data")({1, 10})[0] == 32);
    for (const std::string& location :
         std::vector<std::string>{"../model.data", outside.string(), "out.data", "up/model.data"}) {
        CHECK_REFUSED(loaded(location), "must lie in the file's own folder");
    }
    CHECK_REFUSED(loaded("absent.data"), "'absent.data' is missing");
    CHECK_REFUSED(loaded("."), "not a plain file");
    CHECK_REFUSED(loaded("w.data", "8"), "too short");
    CHECK_REFUSED(loaded("w.data", "18446744073709551615"), "too short");
    CHECK_REFUSED(loaded("w.data", "-4"), "not a count of bytes");
    CHECK_REFUSED(nn::from_onnx(onnx_file_with_data_in("w.data")), "no folder");
}

TEST_CASE("the external data of a link lies beside the link") {
    namespace fs = std::filesystem;
    const test::scratch folder;
    fs::create_directory(folder / "cache");
    fs::create_directory(folder / "named");
    fs::create_symlink(folder.with("cache/1", onnx_file_with_data_in("w.data")), folder / "named/m.onnx");
    const fs::path other = folder.with("cache/w.data", onnx::raw_data({9, 5, 7}, onnx::data_type::float32));
    const fs::path beside = folder.with("named/w.data", onnx::raw_data({9, 2, 3}, onnx::data_type::float32));
    CHECK(nn::load_onnx(folder / "named/m.onnx")({1, 10})[0] == 32);
    fs::remove(beside);
    CHECK_REFUSED(nn::load_onnx(folder / "named/m.onnx"), "is missing");
    fs::create_symlink(other, beside);
    CHECK(nn::load_onnx(folder / "named/m.onnx")({1, 10})[0] == 75);
}

} // namespace
