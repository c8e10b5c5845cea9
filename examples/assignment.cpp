// A continuous Hopfield network gives five jobs to five workers at the least cost, checked by brute force.

#include <neurite/classic/continuous_hopfield.hpp>

#include <algorithm>
#include <array>
#include <cstdio>

namespace nn = neurite;

int main() {
    constexpr std::size_t n = 5;
    const nn::matrix<double> hours{{9, 2, 7, 8, 6}, {6, 4, 3, 7, 5}, {5, 8, 1, 8, 9}, {7, 6, 9, 4, 3}, {3, 7, 5, 9, 8}};

    // Unit (worker, job) is on if the one does the other. The energy is ½ (sum - 1)² for each worker and for each job,
    // plus a little of the cost. Multiplied out, that gives these weights and biases.
    nn::continuous_hopfield<double, n * n, nn::act::gain<nn::act::sigmoid, 1000.0>> net;
    for (std::size_t a = 0; a < n * n; ++a) {
        for (std::size_t b = 0; b < n * n; ++b) {
            net.weights()(a, b) = -(a / n == b / n ? 1.0 : 0.0) - (a % n == b % n ? 1.0 : 0.0);
        }
        net.biases()(a) = 2 - (0.03 * hours(a / n, a % n));
    }
    const auto rest = net.settle();
    std::printf("The energy fell from %.3f to %.3f in %zu steps.\n", rest.report.history[0], rest.report.loss,
                rest.report.epochs);

    std::array<std::size_t, n> job{};
    for (std::size_t worker = 0; worker < n; ++worker) {
        const double* const row = &rest.outputs(worker * n);
        job.at(worker) = static_cast<std::size_t>(std::max_element(row, row + n) - row);
        std::printf("Worker %zu takes job %zu (output %.2f).\n", worker, job.at(worker), row[job.at(worker)]);
    }
    const auto cost = [&] {
        double sum = 0;
        for (std::size_t worker = 0; worker < n; ++worker) {
            sum += hours(worker, job.at(worker));
        }
        return sum;
    };
    const double found = cost();
    job = {0, 1, 2, 3, 4};
    double least = cost();
    while (std::ranges::next_permutation(job).found) {
        least = std::min(least, cost());
    }
    std::printf("That takes %g hours. The best of all 120 ways takes %g.\n", found, least);
    return found == least ? 0 : 1;
}
