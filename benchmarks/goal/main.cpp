// The milliseconds that each trainer takes to bring a 10-16-1 network down to three losses, on Friedman's function.

#include <floatfann.h>

#include "../friedman.hpp"
#include "../speed/fann_network.hpp"
#include "eigen_lm.hpp"

#include <benchmark/benchmark.h>

#include <chrono>
#include <string>

namespace {

namespace nn = neurite;
using net_t = nn::network<float, nn::input<10>, nn::dense<16, nn::act::tanh>, nn::dense<1>>;

const friedman& data() {
    static const friedman rows{1000};
    return rows;
}

/// Notes when each goal is first met, from the moment it is made.
class stopwatch {
public:
    explicit stopwatch(benchmark::State& state) : m_state{state} {}

    /// Whether to go on.
    bool note(double loss) {
        const double taken = std::chrono::duration<double, std::milli>{clock::now() - m_began}.count();
        for (; m_digits <= 5 && loss <= std::pow(10, -m_digits); ++m_digits) {
            m_state.counters["1e-" + std::to_string(m_digits)] = taken;
        }
        return m_digits <= 5 && taken < 4000;
    }

private:
    using clock = std::chrono::steady_clock;
    benchmark::State& m_state;
    clock::time_point m_began = clock::now();
    int m_digits = 3;
};

/// All start from the same weights, for each of five seeds.
template <std::invocable<net_t&, stopwatch&> Run>
void enter(const std::string& name, Run run, int repetitions) {
    const auto timed = [run](benchmark::State& state) {
        net_t net{nn::seed{static_cast<std::uint64_t>(state.range(0))}};
        while (state.KeepRunning()) {
            stopwatch watch{state};
            run(net, watch);
        }
    };
    benchmark::RegisterBenchmark(name.c_str(), timed)->DenseRange(1, 5)->Iterations(1)->Repetitions(repetitions);
}

template <nn::trainer Trainer>
void enter_ours(const std::string& name, Trainer trainer, int repetitions) {
    const auto run = [trainer](net_t& net, stopwatch& watch) {
        const auto note = [&](const nn::progress& now) { return watch.note(now.loss); };
        nn::train(net, data().inputs, data().targets, trainer, {.epochs = 1'000'000, .callback = note});
    };
    enter("neurite " + name, run, repetitions);
}

void by_eigen(net_t& net, stopwatch& watch) {
    const auto mapped = [](const auto& all) {
        return Eigen::Map<const Eigen::VectorXf>{all.data(), static_cast<Eigen::Index>(all.size())};
    };
    by_hand::levenberg_marquardt run{mapped(data().inputs).reshaped(10, Eigen::AutoSize).transpose(),
                                     mapped(data().targets), mapped(net), 16};
    while (run.step() && watch.note(run.loss())) {
    }
}

void by_fann(net_t& net, stopwatch& watch) {
    const auto peer = contest::make_fann({10, 16, 1}, net.data());
    const auto& [x, t] = data();
    const auto rows = contest::make_fann_data({x.data(), x.size()}, {t.data(), t.size()}, t.size());
    fann_set_training_algorithm(peer.get(), FANN_TRAIN_RPROP);
    while (watch.note(fann_train_epoch(peer.get(), rows.get()))) {
    }
}

} // namespace

int main(int count, char** arguments) {
    benchmark::Initialize(&count, arguments);
    data();
    enter("Eigen Levenberg-Marquardt", by_eigen, 5);
    enter("FANN iRprop-", by_fann, 1);
    enter_ours("levenberg_marquardt", nn::levenberg_marquardt{}, 5);
    enter_ours("levenberg_marquardt, no refinements", nn::levenberg_marquardt{.refinements = 0}, 5);
    enter_ours("lbfgs", nn::lbfgs{}, 5);
    enter_ours("scaled_conjugate_gradient", nn::scaled_conjugate_gradient{}, 5);
    enter_ours("rprop", nn::rprop{}, 1);
    enter_ours("adam", nn::adam{}, 1);
    enter_ours("backprop", nn::backprop{}, 1);
    benchmark::RunSpecifiedBenchmarks();
}
