// Other ways to the kernels than those of speed/, each beside what it is to be judged by.

#include "routes.hpp"

#include <neurite/equations.hpp>

#include <array>
#include <experimental/simd>
#include <memory>
#include <utility>

namespace {

using routes::draw, routes::one_sample, routes::rows, routes::tanh32, routes::time_pass;
namespace nn = neurite;

/// The times are for one lane.
template <nn::any_network Net>
void time_lanes(const std::string& shape) {
    using lanes = std::experimental::native_simd<float>;
    const auto net = nn::freeze(Net{});
    std::vector<std::array<lanes, Net::static_inputs>> x(rows / lanes::size());
    const std::vector<float> numbers = draw(rows * Net::static_inputs);
    const float* next = numbers.data();
    for (auto& sample : x) {
        for (lanes& input : sample) {
            input.copy_from(std::exchange(next, next + lanes::size()), std::experimental::element_aligned);
        }
    }
    time_pass(shape + "/lanes/frozen on std::experimental::simd", [net, x] {
        for (const auto& sample : x) {
            auto y = net(sample);
            benchmark::DoNotOptimize(y);
        }
    });
    time_pass(shape + "/lanes/one sample", one_sample(Net{}));
}

/// Each task on all of these networks in turn.
template <nn::any_network... Nets>
void time_tasks(const std::string& shape, const std::string& entry) {
    const auto x = std::make_shared<const std::vector<float>>(draw(rows * 16));
    const nn::matrix_view<float> inputs{x->data(), rows, 16};
    const auto batch = [=]<class Net>(Net net) {
        return [=, y = std::vector<float>(rows * Net::outputs())]() mutable { net.predict(inputs, y); };
    };
    const auto gradient = [=]<class Net>(Net net) {
        const nn::matrix_view<float> targets{x->data(), rows, Net::outputs()};
        return [net, f = std::make_shared<nn::objective<Net>>(net, inputs, targets), g = draw(Net::size())]() mutable {
            f->gradient({net.data(), net.size()}, g);
        };
    };
    const auto row_by_row = [=]<class Net>(Net net) {
        return [x, learner = nn::learner{std::move(net), nn::backprop{.rate = 1e-5}}]() mutable {
            for (std::size_t row = 0; row < rows; ++row) {
                learner.update(std::span{&(*x)[row * 16], 16}, std::span{&(*x)[row], Net::outputs()});
            }
        };
    };
    const auto in_turn = [](auto... passes) { return [=]() mutable { (passes(), ...); }; };
    time_pass(shape + "/one sample/" + entry, in_turn(one_sample(Nets{})...));
    time_pass(shape + "/batch/" + entry, in_turn(batch(Nets{})...));
    time_pass(shape + "/gradient/" + entry, in_turn(gradient(Nets{})...));
    time_pass(shape + "/row by row/" + entry, in_turn(row_by_row(Nets{})...));
}

/// Poisson's equation has five channels, and so is set beside five gradients of the same network on examples.
void time_equation() {
    using net_t = nn::network<float, nn::input<2>, tanh32, tanh32, nn::dense<1>>;
    using nn::d;
    constexpr int channels = 5;
    const net_t net;
    const std::vector<float> numbers = draw(rows * 3);
    const auto poisson =
        nn::equation<d<0, 0>, d<1, 1>>(nn::matrix_view<float>{numbers.data(), rows, 3},
                                       [](auto row, auto u_xx, auto u_yy) { return u_xx[0] + u_yy[0] - row[2]; });
    const auto f = std::make_shared<nn::detail::equation_objective<net_t, nn::serial>>(
        net, std::span{net.data(), net.size()}, nn::detail::terms_of(net, poisson), nn::options{}, nn::serial{});
    const auto plain = std::make_shared<nn::objective<net_t>>(net, nn::matrix_view<float>{numbers.data(), rows, 2},
                                                              nn::matrix_view<float>{numbers.data(), rows, 1});
    time_pass("2-32-32-1/gradient/Poisson's equation",
              [=, g = draw(net.size())]() mutable { f->gradient({net.data(), net.size()}, g); });
    time_pass("2-32-32-1/gradient/examples, five times", [=, g = draw(net.size())]() mutable {
        for (int k = 0; k < channels; ++k) {
            plain->gradient({net.data(), net.size()}, g);
        }
    });
}

} // namespace

int main(int count, char** arguments) {
    benchmark::Initialize(&count, arguments);
    routes::time_unoptimised();
    time_lanes<routes::small>("8-5-1");
    time_lanes<routes::medium>("16-32-32-4");

    using actor = nn::sequence<tanh32, nn::dense<3>>;
    using critic = nn::sequence<tanh32, nn::dense<1>>;
    time_tasks<nn::network<float, nn::input<16>, nn::branches<actor, critic>>>("16-(32-3, 32-1)", "branches");
    time_tasks<nn::network<float, nn::input<16>, actor>, nn::network<float, nn::input<16>, critic>>("16-(32-3, 32-1)",
                                                                                                    "two networks");
    time_equation();
    benchmark::RunSpecifiedBenchmarks();
}
