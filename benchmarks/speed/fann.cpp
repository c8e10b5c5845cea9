// FANN clips its derivatives, so its outputs and loss are checked but not its gradient.

#include CONTEST_FANN_HEADER

#include "contest.hpp"
#include "fann_network.hpp"

contest::entries<contest::real> contest::fann(const problem<real>& task) {
    entry<real> made{"FANN"};
    const auto net = make_fann(task.widths, task.weights.data());
    enter_one_sample(made, task, [=](const real* x, real* y) {
        std::copy_n(fann_run(net.get(), const_cast<real*>(x)), net->num_output, y);
    });
    made.batch = made.one_sample;

    fann_set_training_algorithm(net.get(), FANN_TRAIN_BATCH);
    fann_set_learning_rate(net.get(), 0);
    made.gradient = [net, data = make_fann_data(task.inputs, task.targets, rows)] {
        return fann_train_epoch(net.get(), data.get());
    };

    const auto learning = make_fann(task.widths, task.weights.data());
    fann_set_learning_rate(learning.get(), static_cast<float>(rate));
    fann_set_learning_momentum(learning.get(), static_cast<float>(momentum));
    enter_row_by_row(made, task, [=](const real* x, const real* t) {
        fann_train(learning.get(), const_cast<real*>(x), const_cast<real*>(t));
    });
    return {made};
}
