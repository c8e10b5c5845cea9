// Any bytes give an nn::error, or a value that can be saved and loaded again, and then used.

#include <neurite/classic.hpp>
#include <neurite/fit.hpp>
#include <neurite/io.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nn = neurite;

namespace {

/// Only the first parse may throw. An error in saving or loading again is not caught, and so is a crash.
template <nn::storable S>
std::optional<S> round_trip(std::string_view text) {
    std::optional<S> value;
    try {
        value.emplace(nn::from_json<S>(text));
    } catch (const nn::error&) {
        return std::nullopt;
    }
    const std::string saved = nn::to_json(*value);
    if (nn::to_json(nn::from_json<S>(saved)) != saved) {
        std::abort();
    }
    return value;
}

/// Using a value may be refused, since its numbers can be too large for anything, but it must not crash.
template <nn::storable S, class Use>
void open_as(std::string_view text, std::string_view kind, Use use) {
    constexpr std::size_t preamble = 70;
    if (text.substr(0, preamble).find(kind) == std::string_view::npos) {
        return;
    }
    if (const std::optional<S> value = round_trip<S>(text)) {
        try {
            use(*value);
        } catch (const nn::error&) {
            return;
        }
    }
}

std::vector<double> ones(std::size_t count) {
    std::vector<double> all(count, 1);
    return all;
}

void use_graph(const nn::graph& function) {
    static_cast<void>(function(ones(function.inputs())));
    for (const nn::precision precision : {nn::precision::full, nn::precision::single}) {
        nn::export_header(function, "fuzzed.h", {.precision = precision});
    }
    static_cast<void>(function.jacobian(ones(function.inputs())));
    nn::export_header(function, "fuzzed.h", {.precision = nn::precision::fixed});
}

void use_model(const nn::model<>& model) {
    std::string shown = model.summary() + nn::plot_importance(model.record().importance).svg +
                        nn::plot_pruning(model.record().pruning, 1).svg;
    for (const auto& curve : nn::response_curves(model, 3)) {
        shown += nn::plot_response(curve).svg;
    }
    use_graph(model.as_graph());
    static_cast<void>(model.intervals(std::vector<std::vector<double>>{ones(model.inputs())}, 0.9));
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    const std::string_view text{reinterpret_cast<const char*>(bytes), size};
    const auto predict = [](const auto& net) { static_cast<void>(net(ones(net.inputs()))); };
    open_as<nn::model<>>(text, "model", use_model);
    open_as<nn::graph>(text, "graph", use_graph);
    open_as<nn::graph>(text, "network", [](const nn::graph& function) {
        constexpr std::size_t most_inputs = 1000; // With no layer, nothing in the file bounds them.
        if (function.inputs() <= most_inputs) {
            use_graph(function);
        }
    });
    open_as<nn::rbf_network<>>(text, "network", predict);
    open_as<nn::grnn<>>(text, "grnn", predict);
    open_as<nn::hopfield<>>(text, "hopfield",
                            [](const auto& net) { static_cast<void>(net.recall(ones(net.units()))); });
    open_as<nn::continuous_hopfield<>>(text, "continuous_hopfield",
                                       [](const auto& net) { static_cast<void>(net.settle({.epochs = 5})); });
    open_as<nn::kohonen_map<>>(text, "kohonen_map", [](const auto& map) { static_cast<void>(nn::plot_u_matrix(map)); });
    open_as<nn::lvq<>>(text, "lvq", [](const auto& net) { static_cast<void>(net(ones(1))); });
    return 0;
}
