#include "outside.hpp"

#include <neurite/fit.hpp>
#include <neurite/io/npy.hpp>
#include <neurite/onnx.hpp>

#include <cstddef>
#include <filesystem>
#include <string>

namespace {

/// The largest difference from what ONNX Runtime gave for a file.
template <class Function>
double gap_from_runtime(const Function& f, const std::filesystem::path& file) {
    const auto beside = [&](const char* end) {
        return nn::load_npy(file.parent_path() / (file.stem().string() + end));
    };
    return test::gap(test::flat(f.predict(beside(".x.npy"))), test::flat(beside(".y.npy")));
}

TEST_CASE("the files of real exporters match ONNX Runtime, and have a static type") {
    std::size_t count = 0;
    for (const auto& each : std::filesystem::directory_iterator{test::outside("onnx")}) {
        if (each.path().extension() == ".onnx") {
            CAPTURE(each.path());
            const nn::graph imported = nn::load_onnx(each.path());
            CHECK(gap_from_runtime(imported, each.path()) < 1e-5);
            CHECK_NOTHROW(static_cast<void>(nn::static_type(imported)));
            ++count;
        }
    }
    CHECK(count >= 14);
}

TEST_CASE("imported networks convert to the types that their authors wrote") {
    using residual =
        nn::network<float, nn::input<4>, nn::dense<17, act::relu>, nn::skip<nn::dense<17, act::tanh>>, nn::dense<2>>;
    const auto file = test::outside("onnx/torchscript_residual.onnx");
    CHECK(gap_from_runtime(residual{nn::load_onnx(file)}, file) < 1e-5);

    using classifier =
        nn::network<float, nn::input<4>, nn::dense<17, act::relu>, nn::dense<6, act::relu>, nn::dense<2>>;
    const auto pipeline = test::outside("onnx/sklearn_two_classes.onnx");
    CHECK(gap_from_runtime(nn::model<classifier>{nn::load_onnx(pipeline)}, pipeline) < 1e-5);
    CHECK_REFUSED(classifier{nn::load_onnx(pipeline)}, "nn::model<");
}

TEST_CASE("a true convolution is refused by name") {
    CHECK_REFUSED(nn::load_onnx(test::outside("onnx/refused/convolution.onnx")),
                  "operator 'Conv' in node 'keras_conv_7x7_relu/conv2d/Conv2D'");
}

} // namespace
