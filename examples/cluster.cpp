// Training across MPI processes, each with rows of its own.

#include <neurite/mpi.hpp>

#include <cmath>
#include <cstdio>

namespace nn = neurite;

int main(int count, char** arguments) {
    MPI_Init(&count, &arguments);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    // The shares need not be equal. A real program would read each from the process's own disk.
    const auto rows = static_cast<std::size_t>(rank + 1) * 10000;
    nn::generator random{static_cast<std::uint64_t>(rank)};
    auto inputs = nn::matrix<float>::from_shape({rows, 2});
    auto targets = nn::matrix<float>::from_shape({rows, 1});
    for (std::size_t row = 0; row < rows; ++row) {
        inputs(row, 0) = static_cast<float>(random.uniform(-1, 1));
        inputs(row, 1) = static_cast<float>(random.uniform(-1, 1));
        targets(row, 0) = std::sin(2 * inputs(row, 0)) * inputs(row, 1);
    }

    // Every process makes the same call, and ends with the same weights.
    nn::network<float, nn::input<2>, nn::dense<12, nn::act::tanh>, nn::dense<1>> net;
    const auto report = nn::train(net, inputs, targets, nn::scaled_conjugate_gradient{}, {.goal = 1e-4}, nn::mpi{});
    std::printf("Rank %d, with %zu rows: loss %.6g after %zu epochs, and f(0.5, 0.5) = %.7f\n", rank, rows, report.loss,
                report.epochs, net({0.5F, 0.5F})[0]);
    MPI_Finalize();
}
