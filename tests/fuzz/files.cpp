// Any bytes give an nn::error, or a value that can be used and saved again.

#include <neurite/classic.hpp>
#include <neurite/io.hpp>

#include <cstdint>
#include <cstdlib>

namespace nn = neurite;

namespace {

template <nn::storable S, class Use>
void open_as(std::string_view text, Use use) {
    if (text.substr(0, 70).find(nn::detail::kind_of<S>()) == std::string_view::npos) {
        return;
    }
    try {
        const S value = nn::from_json<S>(text);
        const std::string saved = nn::to_json(value);
        if (nn::to_json(nn::from_json<S>(saved)) != saved) {
            std::abort();
        }
        use(value);
    } catch (const nn::error&) {
        return;
    }
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    const std::string_view text{reinterpret_cast<const char*>(bytes), size};
    const auto ones = [](std::size_t count) { return std::vector<double>(count, 1); };
    open_as<nn::model<>>(text, [&](const auto& model) {
        std::string shown = model.summary() + nn::detail::c_model_tables(model.columns(), model.target_columns(), "m");
        for (const auto& curve : nn::response_curves(model, 3)) {
            shown += nn::plot_response(curve).svg;
        }
        shown += nn::detail::held_out_plots(model.record(), model.target_columns()) +
                 nn::plot_importance(model.record().importance).svg + nn::plot_pruning(model.record().pruning, 1).svg;
        static_cast<void>(model.jacobian(ones(model.inputs())));
    });
    open_as<nn::rbf_network<>>(text, [&](const auto& net) { static_cast<void>(net(ones(net.inputs()))); });
    open_as<nn::grnn<>>(text, [&](const auto& net) { static_cast<void>(net(ones(net.inputs()))); });
    open_as<nn::hopfield<>>(text, [&](const auto& net) { static_cast<void>(net.recall(ones(net.units()))); });
    open_as<nn::continuous_hopfield<>>(text, [](const auto& net) { static_cast<void>(net.settle({.epochs = 5})); });
    open_as<nn::kohonen_map<>>(text, [](const auto& map) { static_cast<void>(nn::plot_u_matrix(map)); });
    open_as<nn::lvq<>>(text, [&](const auto& net) { static_cast<void>(net(ones(1))); });
    return 0;
}
