#pragma once

// neurite's entry, through its public API alone.

#include "contest.hpp"

#include <neurite/neurite.hpp>

#include <algorithm>
#include <array>
#include <memory>

namespace contest {

namespace nn = neurite;

template <std::size_t... Widths>
struct network_of;
template <std::size_t In, std::size_t Hidden, std::size_t Out>
struct network_of<In, Hidden, Out> {
    using type = nn::network<real, nn::input<In>, nn::dense<Hidden, nn::act::tanh>, nn::dense<Out>>;
};
template <std::size_t In, std::size_t First, std::size_t Second, std::size_t Out>
struct network_of<In, First, Second, Out> {
    using type = nn::network<real, nn::input<In>, nn::dense<First, nn::act::tanh>, nn::dense<Second, nn::act::tanh>,
                             nn::dense<Out>>;
};

template <nn::any_network Net>
entry<real> enter_neurite(const char* name, Net blank, const problem<real>& task) {
    std::ranges::copy(task.weights, blank.data());
    const auto net = std::make_shared<const Net>(blank);
    const auto table = [](const std::vector<real>& all) {
        return xt::adapt(all.data(), all.size(), xt::no_ownership{}, std::array{rows, all.size() / rows});
    };
    entry<real> made{name};

    enter_one_sample(made, task, [net](const real* x, real* y) {
        (*net)(std::span{x, net->inputs()}, std::span{y, net->outputs()});
    });

    made.batch = [net, x = table(task.inputs), y = nn::matrix<real>{}]() mutable {
        y = net->predict(x);
        return std::span<const real>{y.data(), y.size()};
    };

    const auto f = std::make_shared<nn::objective<Net>>(*net, table(task.inputs), table(task.targets));
    const auto g = std::make_shared<std::vector<real>>(net->size());
    made.gradient = [=] { return f->gradient({net->data(), net->size()}, *g); };
    made.read_gradient = [=] { return *g; };

    const auto learning = std::make_shared<Net>(blank);
    const auto online = std::make_shared<nn::learner<Net, nn::backprop<>>>(*learning, nn::backprop{rate, momentum});
    enter_row_by_row(made, task, [=](const real* x, const real* t) {
        online->update(std::span{x, learning->inputs()}, std::span{t, learning->outputs()});
    });
    made.read_weights = [=] { return std::vector<real>(learning->data(), learning->data() + learning->size()); };
    return made;
}

} // namespace contest
