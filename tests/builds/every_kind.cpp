// Uses each part of the library, so that the functions in its object file can be inspected. It is not run.

#include <neurite/classic.hpp>

#include <iostream>
#include <vector>

namespace nn = neurite;

namespace {

using rows = nn::matrix<double>;

void prepare(const rows& x, const rows& t) {
    std::vector<double> sample{1, 2};
    const nn::scaling scale = nn::scaling::standard(x);
    scale.apply_in_place(sample);
    nn::delay_line<double> line{2};
    line.push(nn::generator{}.normal());
    std::cout << nn::scaling::min_max(x).invert(scale.apply(x)) << nn::split(x, t, 0.5).inputs << nn::with_products(x)
              << nn::lagged(t, 2).inputs << nn::softmax(x) << nn::sigmoid(x) << nn::one_hot(t, 2) << nn::rmse(x, x)
              << nn::r_squared(x, x) << nn::accuracy(t, t) << nn::confusion_matrix(t, t, sample)
              << nn::stable_rates(x).by_trace;
}

void feed_forward(const rows& x, const rows& t) {
    nn::network<double, nn::input<2>, nn::dense<3, nn::act::tanh>, nn::dense<1>> net;
    net.biases<0>() = 1;
    const nn::options limits{.validation = {x, t}, .callback = nn::progress_bar{}, .weights = t};
    std::cout << nn::train(net, x, t, nn::levenberg_marquardt{}, limits, nn::huber{}) << net << net.jacobian({1, 2})
              << nn::train(net, x, t, nn::lbfgs{}) << nn::train(net, x, t, nn::rprop{})
              << nn::train(net, x, t, nn::scaled_conjugate_gradient{})
              << nn::train(net, x, t, nn::adam{.schedule = nn::cosine{}})
              << nn::train(net, x, t, nn::backprop{.schedule = nn::decay{}}) << nn::check_gradient(net, x, t).error;
    nn::learner{net, nn::adam{}}.update({1, 2}, 3);
    nn::batch_pass pass{net, 4};
    pass.backward(net, pass.forward(net, x));
    nn::optimiser{net, nn::adam{}}.step(net, pass.gradient());
    nn::network<double, nn::input<2>, nn::dense<1>> line;
    nn::least_squares(line, x, t);
    std::cout << nn::train(line, x, t, nn::lms{}) << nn::forecast(line, t, 1);
}

void classical(const rows& x, const rows& t) {
    nn::madaline<double, 2, 3> voters;
    std::cout << nn::train(voters, x, t, nn::madaline_1{}) << nn::train(voters, x, t, nn::madaline_2{})
              << nn::fit_rbf(x, t).spread << nn::fit_rbf(x, t, nn::k_means{}).spread
              << nn::fit_rbf(x, t, nn::exact_interpolation{}).spread << nn::grnn<>{x, t}({1, 2})
              << nn::pnn<>{x, t}.classify(x);
    nn::hopfield<> memory{2};
    memory.store(x);
    memory.store(x, nn::hebbian{});
    std::cout << memory.recall({1, 1}).state << memory.energy({1, 1}) << nn::continuous_hopfield<>{2}.settle().outputs;
    nn::kohonen_map<double, 2, nn::hexagonal> map{2, 2};
    nn::lvq<double> prototypes{x, t};
    std::cout << nn::train(map, x) << nn::train(map, x, nn::online_map{}) << map.best_unit({1, 2}).row
              << map.best_units(x) << map.quantisation_error(x) << map.topographic_error(x) << map.hits(x)
              << map.u_matrix() << nn::train(prototypes, x, t) << prototypes({1, 2});
}

} // namespace

void use_every_kind(const rows& x, const rows& t) {
    prepare(x, t);
    feed_forward(x, t);
    classical(x, t);
}
