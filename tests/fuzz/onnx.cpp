// Any bytes give an nn::error, or a graph that runs and whose export loads back as it was.

#include <neurite/onnx.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

namespace nn = neurite;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    std::string exported;
    try {
        const nn::graph function = nn::from_onnx({reinterpret_cast<const char*>(bytes), size});
        static_cast<void>(function(std::vector<double>(function.inputs(), 1)));
        exported = nn::to_onnx(function);
    } catch (const nn::error&) {
        return 0;
    }
    if (nn::to_onnx(nn::from_onnx(exported)) != exported) {
        std::abort();
    }
    return 0;
}
