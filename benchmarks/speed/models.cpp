// What one sample costs through a model or a graph, beside its bare network. Each timing is named models/SHAPE/ENTRY.

#include "contest.hpp"

#include <neurite/base/random.hpp>
#include <neurite/fit/model.hpp>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

namespace contest {
namespace {

namespace nn = neurite;

constexpr std::size_t inputs = 8;

/// Times a function that takes its sample, and gives its one output, as T.
template <class T, class Function>
void time_function(const std::string& name, const Function& function) {
    nn::generator random;
    std::vector<T> x(rows * inputs);
    std::ranges::generate(x, [&] { return static_cast<T>(random.uniform(0, 4)); });
    benchmark::RegisterBenchmark(name.c_str(), [function, x](benchmark::State& state) {
        std::vector<T> y(rows);
        while (state.KeepRunningBatch(rows)) {
            for (std::size_t row = 0; row < rows; ++row) {
                function(std::span{&x[row * inputs], inputs}, std::span{&y[row], 1});
                benchmark::ClobberMemory();
            }
        }
    });
}

/// As a model of the concrete table is: eight numbers, of which some may be skewed, and a target that is not negative.
template <nn::any_network Net>
nn::model_data as_model(const Net& net, std::size_t skewed) {
    nn::graph_definition function = nn::detail::graphs::definition_of(net);
    for (std::size_t k = 0; k < inputs; ++k) {
        function.columns.push_back(
            {.name = std::to_string(k), .high = 4, .bend = k < skewed ? 0.5 : 0, .scale = {2, 1.2}});
    }
    function.head = nn::head{{"y"}, {}, {{35, 16}}, {nn::target_kind::non_negative}};
    return {function};
}

template <std::size_t Units>
void time_shape() {
    using net_t = nn::network<real, nn::input<inputs>, nn::dense<Units, nn::act::tanh>, nn::dense<1>>;
    const net_t net;
    const std::string group = "models/8-" + std::to_string(Units) + "-1/";
    time_function<real>(group + "static network", net);
    time_function<real>(group + "dynamic network", nn::shallow_network<real>{net});
    time_function<double>(group + "graph", nn::graph{net});
    time_function<double>(group + "static model", nn::model<net_t>{as_model(net, 0)});
    time_function<double>(group + "static model, one skewed column", nn::model<net_t>{as_model(net, 1)});
    time_function<double>(group + "dynamic model, one skewed column", nn::model<>{as_model(net, 1)});
}

} // namespace

void time_models() {
    time_shape<5>();
    time_shape<10>();
}

} // namespace contest
