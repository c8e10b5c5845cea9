#include "contest.hpp"
#include "eigen_layers.hpp"

#include <array>
#include <memory>

namespace contest {
namespace {

template <by_hand::style Style, int... Widths>
struct peer {
    using net_t = by_hand::layers<real, Style, Widths...>;
    static constexpr int in = std::array{Widths...}.front();
    static constexpr int out = std::array{Widths...}.back();
    using inputs_view = Eigen::Map<const Eigen::Matrix<real, in, Eigen::Dynamic>>;
    using outputs_t = Eigen::Matrix<real, out, Eigen::Dynamic>;

    static entry<real> by_samples(const std::string& name, const problem<real>& task) {
        using sample = Eigen::Map<const Eigen::Matrix<real, in, 1>>;
        entry<real> made{name};
        const auto net = std::make_shared<net_t>(task.weights.data(), 1);
        enter_one_sample(made, task, [=](const real* x, real* y) { net->predict(sample{x}, y); });
        const auto learning = std::make_shared<net_t>(task.weights.data(), 1);
        enter_row_by_row(made, task, [=](const real* x, const real* t) {
            learning->template learn<true>(sample{x}, t, static_cast<real>(rate), static_cast<real>(momentum));
        });
        made.read_weights = [=] { return learning->read(false); };
        return made;
    }

    static entry<real> by_tiles(const std::string& name, const problem<real>& task, Eigen::Index tile) {
        constexpr Eigen::Index all = rows;
        entry<real> made{name + " " + std::to_string(tile)};
        const auto net = std::make_shared<net_t>(task.weights.data(), tile);
        const inputs_view x{task.inputs.data(), in, all};
        made.batch = [=, y = outputs_t(out, all), turned = by_hand::block<real, Style, in>(in, tile)]() mutable {
            for (Eigen::Index first = 0; first < all; first += tile) {
                if constexpr (Style.lazy) { // The blocked product packs its operands itself.
                    turned = x.middleCols(first, tile);
                    y.middleCols(first, tile) = net->forward(turned);
                } else {
                    y.middleCols(first, tile) = net->forward(x.middleCols(first, tile));
                }
            }
            return std::span<const real>{y.data(), rows * out};
        };

        // Like neurite, it lays out its training rows before the timing.
        std::vector<std::pair<by_hand::block<real, Style, in>, by_hand::block<real, Style, out>>> tiles;
        const Eigen::Map<const outputs_t> t{task.targets.data(), out, all};
        for (Eigen::Index first = 0; first < all; first += tile) {
            tiles.emplace_back(x.middleCols(first, tile), t.middleCols(first, tile));
        }
        made.gradient = [net, tiles = std::move(tiles)] {
            double squares = 0;
            net->scale_gradient(0);
            for (const auto& [inputs, targets] : tiles) {
                squares += net->add_gradient(inputs, targets);
            }
            net->scale_gradient(real{2} / (rows * out));
            return squares / (rows * out);
        };
        made.read_gradient = [=] { return net->read(true); };
        return made;
    }
};

template <int... Widths>
entries<real> every_style(const problem<real>& task) {
    using columns = peer<{Eigen::ColMajor, false}, Widths...>;
    using across = peer<{Eigen::RowMajor, false}, Widths...>;
    entries<real> all{columns::by_samples("Eigen", task)};
    for (const Eigen::Index tile : {256, 4096}) {
        all.push_back(columns::by_tiles("Eigen columns", task, tile));
        all.push_back(across::by_tiles("Eigen rows", task, tile));
    }
    if constexpr (((Widths <= 32) && ...)) {
        using lazy = peer<{Eigen::RowMajor, true}, Widths...>;
        all.push_back(lazy::by_samples("Eigen lazy", task));
        if constexpr (((Widths <= 8) && ...)) { // On tiles of the next shape it is ten times slower than the others.
            all.push_back(lazy::by_tiles("Eigen lazy", task, 256));
        }
    }
    return all;
}

} // namespace

entries<real> eigen(const problem<real>& task) {
    return with_static_widths(task.widths, [&]<std::size_t... Widths>() { return every_style<Widths...>(task); });
}

} // namespace contest
