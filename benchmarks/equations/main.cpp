// Solves each problem from five seeds, and leaves in this folder what peers.py and the report read: for each seed the
// starting weights, the points, and the error over CPU time.

#include "basket.hpp"
#include "problems.hpp"

#include <neurite/io/npy.hpp>

#include <ctime>
#include <string>

namespace {

namespace nn = neurite;

constexpr unsigned seeds = 5;

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

template <nn::rows_like Rows>
void write(const std::string& name, const Rows& rows) {
    nn::save_npy(nn::detail::to_matrix<double>(rows, name), name + ".npy");
}

/// The least seconds in which the residuals' Jacobian is made, and in which its JᵀJ is.
template <class Net, class Equation>
std::array<double, 2> jacobian_and_gram(const Net& net, const Equation& inside) {
    constexpr std::size_t tile = nn::kernel::tile_rows;
    const nn::detail::planned_term<double> term{inside.term_for(net)};
    nn::detail::term_pass<typename Net::architecture> pass{net.shape(), {&term, 1}, 0};
    nn::detail::buffer<double> j{net.size() * tile};
    nn::detail::buffer<double> gram{net.size() * net.size()};
    const std::span w{net.data(), net.size()};
    const auto least_time = [&](auto each_tile) {
        double least = 1e9;
        for (int run = 0; run < 20; ++run) {
            const double began = cpu_seconds();
            for (std::size_t first = 0; first + tile <= term.count(); first += tile) {
                each_tile(first);
            }
            least = std::min<double>(least, cpu_seconds() - began);
        }
        return least;
    };
    return {
        least_time([&](std::size_t first) {
            pass.select(term, tile, [&](std::size_t k) { return first + k; });
            pass.forward(w);
            pass.row_gradients(w, {}, 0, 1, j.data());
        }),
        least_time([&](std::size_t /*first*/) { nn::blas::add_gram(gram.data(), net.size(), j.data(), tile, tile); })};
}

template <class Problem>
void solve() {
    constexpr std::size_t timed_epochs = 30; // As many as peers.py times.
    const problems::error_meter<Problem> error_of;
    const std::string name = Problem::name;
    const auto edge = problems::on_edge(Problem::edge(), Problem::edge_weight);
    write(name + "_edge", Problem::edge());
    write(name + "_grid", error_of.points());
    write(name + "_exact", error_of.exact());
    for (unsigned seed = 1; seed <= seeds; ++seed) {
        const std::string run = name + "_" + std::to_string(seed);
        nn::generator random{nn::seed{seed}};
        const auto points = Problem::domain.draw(Problem::points, random);
        typename Problem::net_type net{nn::seed{seed}};
        write(run + "_points", points);
        write(run + "_start", std::vector<double>(net.data(), net.data() + net.size()));
        if (seed == 1) {
            auto copy = net;
            const double began = cpu_seconds();
            const nn::report done = nn::train(copy, nn::equations{Problem::inside(points), edge},
                                              nn::levenberg_marquardt{}, {.epochs = timed_epochs});
            const double epoch = (cpu_seconds() - began) / timed_epochs;
            const auto [jacobian, gram] = jacobian_and_gram(net, Problem::inside(points));
            write(name + "_costs", std::vector{epoch, done.loss, jacobian, gram, Problem::edge_weight});
        }

        nn::equation_options drawn;
        if constexpr (requires { Problem::redraw_every; }) {
            drawn = {.redraw = [&] { return problems::draw_by_residuals<Problem>(net, random); },
                     .redraw_every = Problem::redraw_every};
        }
        std::vector<std::array<double, 2>> trace;
        double began = cpu_seconds();
        const auto note = [&](const nn::progress& now) {
            const double paused = cpu_seconds();
            if (now.epoch < 100 || now.epoch % 20 == 0) {
                trace.push_back({paused - began, error_of(net)});
            }
            began += cpu_seconds() - paused;
        };
        nn::train(net, nn::equations{Problem::inside(points, drawn), edge}, nn::levenberg_marquardt{},
                  {.epochs = Problem::epochs, .callback = note});
        trace.push_back({cpu_seconds() - began, error_of(net)});
        write(run + "_trace", trace);
    }
}

void price_basket() {
    std::vector<std::array<double, 3>> errors;
    for (unsigned seed = 1; seed <= seeds; ++seed) {
        const auto [with_slopes, without, least_without] = basket::compare(seed);
        errors.push_back({with_slopes, without, least_without});
    }
    write("basket", errors);
}

} // namespace

/// With names, it runs only those problems.
int main(int argc, char** argv) {
    const std::vector<std::string> names(argv + 1, argv + argc);
    const auto run = [&](const char* name, void (*job)()) {
        if (names.empty() || std::find(names.begin(), names.end(), name) != names.end()) {
            job();
        }
    };
    run(problems::poisson::name, solve<problems::poisson>);
    run(problems::helmholtz::name, solve<problems::helmholtz>);
    run(problems::burgers::name, solve<problems::burgers>);
    run("basket", price_basket);
}
