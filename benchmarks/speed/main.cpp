// Checks that all the entries agree, and then times them. Each timing is named SHAPE/TASK/ENTRY.

#include "contest.hpp"

#include <neurite/base/random.hpp>
#include <neurite/kernel/simd.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <list>
#include <numeric>
#include <stdexcept>

namespace {

using contest::real;
using problem = contest::problem<real>;
using entry = contest::entry<real>;

/// Each hidden sum has a standard deviation of about 1.5, and so spreads over about ±3.
problem make_problem(const std::vector<std::size_t>& widths) {
    neurite::generator random;
    const auto draw = [&](std::vector<real>& into, std::size_t count, double bound) {
        std::generate_n(std::back_inserter(into), count,
                        [&] { return static_cast<real>(random.uniform(-bound, bound)); });
    };
    problem made{widths, {}, {}, {}};
    for (std::size_t l = 1; l < widths.size(); ++l) {
        const double power = (static_cast<double>(widths[l - 1]) * (l == 1 ? 1.0 / 3 : 0.54)) + 1;
        draw(made.weights, (widths[l - 1] + 1) * widths[l], 1.5 * std::sqrt(3 / power));
    }
    draw(made.inputs, contest::rows * widths.front(), 1);
    draw(made.targets, contest::rows * widths.back(), 1);
    return made;
}

void require_close(std::span<const real> got, std::span<const real> expected, const std::string& what) {
    if (!std::ranges::equal(got, expected, [](real a, real b) { return std::abs(a - b) <= real(1e-4); })) {
        throw std::runtime_error{what + " differ from neurite's"};
    }
}

void check(const contest::entries<real>& all) {
    const entry& ours = all.front();
    const auto outputs = ours.batch();
    const std::vector<real> expected{outputs.begin(), outputs.end()};
    const auto loss = static_cast<real>(ours.gradient());
    for (const entry& each : all) {
        for (const auto& predict : {&each.one_sample, &each.latency, &each.batch}) {
            if (*predict) {
                require_close((*predict)(), expected, each.name + "'s outputs");
            }
        }
        if (each.gradient) {
            require_close(std::array{static_cast<real>(each.gradient()) / loss}, std::array{real{1}},
                          each.name + "'s losses");
        }
        if (each.read_gradient) {
            require_close(each.read_gradient(), ours.read_gradient(), each.name + "'s gradients");
        }
        if (each.read_weights) {
            each.row_by_row();
            require_close(each.read_weights(), ours.read_weights(), each.name + "'s trained weights");
        }
    }
}

template <class Result>
void time(const std::string& name, const std::function<Result()>& pass) {
    if (pass) {
        benchmark::RegisterBenchmark(name.c_str(), [&pass](benchmark::State& state) {
            while (state.KeepRunningBatch(contest::rows)) {
                pass();
            }
        });
    }
}

/// Each iteration is one floating-point operation, in multiply-adds that wait for nothing.
void peak(benchmark::State& state) {
    using V = neurite::simd::widest<real>;
    constexpr int steps = 4096;
    constexpr std::size_t chains = 12;
    volatile real half = 0.5;
    while (state.KeepRunningBatch(2 * V::size * chains * steps)) {
        const V factor(half);
        std::array<V, chains> sums{};
        std::ranges::generate(sums, [&] { return V(half); });
        for (int step = 0; step < steps; ++step) {
            neurite::detail::for_each_index<chains>(
                [&](auto k) { sums[k] = neurite::simd::fma(sums[k], factor, factor); });
        }
        half = neurite::simd::sum(std::accumulate(sums.begin(), sums.end(), V(0))) / (2 * V::size * chains);
    }
}

} // namespace

int main(int count, char** arguments) try {
    benchmark::Initialize(&count, arguments);
    const std::vector<std::vector<std::size_t>> shapes{{8, 5, 1}, {16, 32, 32, 4}, {64, 128, 128, 10}, {784, 128, 10}};
    std::list<problem> problems;
    std::list<contest::entries<real>> contests;
    for (const auto& widths : shapes) {
        const problem& task = problems.emplace_back(make_problem(widths));
        auto& all = contests.emplace_back();
        for (const auto enter : {contest::neurite_static, contest::neurite_dynamic, contest::eigen, contest::fann}) {
            std::ranges::move(enter(task), std::back_inserter(all));
        }
#ifdef CONTEST_ONNX_RUNTIME
        std::ranges::move(contest::onnx_runtime(task), std::back_inserter(all));
#endif
        check(all);
        std::string shape;
        for (const std::size_t width : widths) {
            shape.append(shape.empty() ? 0 : 1, '-').append(std::to_string(width));
        }
        for (const entry& each : all) {
            time(shape + "/one sample/" + each.name, each.one_sample);
            time(shape + "/latency/" + each.name, each.latency);
            time(shape + "/batch/" + each.name, each.batch);
            time(shape + "/gradient/" + each.name, each.gradient);
            time(shape + "/row by row/" + each.name, each.row_by_row);
        }
    }
#ifdef CONTEST_MODELS
    contest::time_models();
#endif
    benchmark::RegisterBenchmark("core/peak/flop", peak);
    benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
