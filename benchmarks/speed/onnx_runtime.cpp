// ONNX Runtime's C++ API, on one thread and with all its graph optimisations. It does not train.

#include "contest.hpp"

#include <onnxruntime_cxx_api.h>
#include <protozero/pbf_writer.hpp>

#include <array>
#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace contest {
namespace {

// The numbers of the fields are those of onnx.proto.

constexpr int element_type = std::same_as<real, float> ? 1 : 11;

void add_tensor(protozero::pbf_writer& graph, const std::string& name, const std::vector<std::size_t>& shape,
                std::span<const real> values) {
    protozero::pbf_writer tensor{graph, 5};
    for (const std::size_t extent : shape) {
        tensor.add_uint64(1, extent);
    }
    tensor.add_int32(2, element_type);
    tensor.add_string(8, name);
    tensor.add_bytes(9, reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

void add_node(protozero::pbf_writer& graph, const char* type, const std::vector<std::string>& inputs,
              const std::string& output) {
    protozero::pbf_writer node{graph, 1};
    for (const std::string& each : inputs) {
        node.add_string(1, each);
    }
    node.add_string(2, output);
    node.add_string(4, type);
}

void add_value(protozero::pbf_writer& graph, protozero::pbf_tag_type field, const char* name,
               const std::vector<std::size_t>& extents) {
    protozero::pbf_writer value{graph, field};
    value.add_string(1, name);
    protozero::pbf_writer type{value, 2};
    protozero::pbf_writer tensor{type, 1};
    tensor.add_int32(1, element_type);
    protozero::pbf_writer shape{tensor, 2};
    for (const std::size_t extent : extents) {
        protozero::pbf_writer{shape, 1}.add_uint64(1, extent);
    }
}

/// Gemm and Tanh, as PyTorch would export them, for a fixed number of rows. It is written here so that the peer's speed
/// owes nothing to neurite's own exporter.
std::string model_bytes(const problem<real>& task, std::size_t count) {
    std::string bytes;
    protozero::pbf_writer model{bytes};
    model.add_int64(1, 8);
    protozero::pbf_writer{model, 8}.add_int64(2, 17);
    {
        protozero::pbf_writer graph{model, 7};
        graph.add_string(2, "contest");
        std::span<const real> left{task.weights};
        std::string level = "x";
        for (std::size_t l = 1; l < task.widths.size(); ++l) {
            const std::size_t inputs = task.widths[l - 1];
            const std::size_t units = task.widths[l];
            const std::string n = std::to_string(l);
            const bool last = l + 1 == task.widths.size();
            add_tensor(graph, "w" + n, {inputs, units}, left.first(inputs * units));
            add_tensor(graph, "b" + n, {units}, left.subspan(inputs * units, units));
            left = left.subspan((inputs + 1) * units);
            add_node(graph, "Gemm", {level, "w" + n, "b" + n}, last ? "y" : "z" + n);
            if (!last) {
                level = "h" + n;
                add_node(graph, "Tanh", {"z" + n}, level);
            }
        }
        add_value(graph, 11, "x", {count, task.widths.front()});
        add_value(graph, 12, "y", {count, task.widths.back()});
    }
    return bytes;
}

/// A session that takes `count` rows at a time, straight from and to the caller's arrays.
class session {
public:
    session(const problem<real>& task, std::size_t count)
        : m_session{open(model_bytes(task, count))},
          m_in{static_cast<std::int64_t>(count), static_cast<std::int64_t>(task.widths.front())},
          m_out{static_cast<std::int64_t>(count), static_cast<std::int64_t>(task.widths.back())} {}

    void operator()(const real* x, real* y) {
        const char* const input_name = "x";
        const char* const output_name = "y";
        const Ort::Value input = wrap(const_cast<real*>(x), m_in);
        Ort::Value output = wrap(y, m_out);
        m_session.Run(m_options, &input_name, &input, 1, &output_name, &output, 1);
    }

private:
    using shape = std::array<std::int64_t, 2>;

    static Ort::Session open(const std::string& bytes) {
        static const Ort::Env environment{ORT_LOGGING_LEVEL_ERROR, "contest"};
        Ort::SessionOptions options;
        options.SetIntraOpNumThreads(1).SetInterOpNumThreads(1).SetGraphOptimizationLevel(ORT_ENABLE_ALL);
        return {environment, bytes.data(), bytes.size(), options};
    }

    Ort::Value wrap(real* first, const shape& extents) const {
        return Ort::Value::CreateTensor(m_memory, first, static_cast<std::size_t>(extents[0] * extents[1]),
                                        extents.data(), extents.size());
    }

    Ort::Session m_session;
    Ort::RunOptions m_options;
    Ort::MemoryInfo m_memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
    shape m_in;
    shape m_out;
};

} // namespace

entries<real> onnx_runtime(const problem<real>& task) {
    entries<real> all{{"ONNX Runtime"}};
    enter_one_sample(all.back(), task,
                     [one = std::make_shared<session>(task, 1)](const real* x, real* y) { (*one)(x, y); });
    for (const std::size_t tile : {std::size_t{256}, rows}) {
        all.push_back({"ONNX Runtime " + std::to_string(tile)});
        all.back().batch = [&task, tile, many = std::make_shared<session>(task, tile),
                            y = std::vector<real>(task.targets.size())]() mutable {
            for (std::size_t first = 0; first < rows; first += tile) {
                (*many)(&task.inputs[first * task.widths.front()], &y[first * task.widths.back()]);
            }
            return std::span<const real>{y};
        };
    }
    return all;
}

} // namespace contest
