// A Kohonen map of 1,030 mixes of concrete, on which strength falls into regions though the map never saw it.

#include <neurite/classic/kohonen_rules.hpp>
#include <neurite/io.hpp>
#include <neurite/neurite.hpp>
#include <neurite/table/csv/read.hpp>

#include <cstdio>

namespace nn = neurite;

int main() {
    const auto table = nn::read_csv(EXAMPLE_DATA "/concrete.csv").numbers();
    const nn::matrix<double> raw = xt::view(table, xt::all(), xt::range(0, 8));
    const auto mixes = nn::scaling::standard(raw).apply(raw); // Otherwise the largest units would decide all distances.

    nn::kohonen_map<float, 8, nn::hexagonal> map{9, 12};
    nn::train(map, mixes, nn::batch_map{.last_radius = 0.8});
    std::printf("Quantisation error %.3f, topographic error %.3f. The mean strength at each unit, in MPa:\n",
                map.quantisation_error(mixes), map.topographic_error(mixes));

    const auto units = map.best_units(mixes);
    const auto hits = map.hits(mixes);
    std::vector<double> sums(map.units());
    for (std::size_t row = 0; row < units.size(); ++row) {
        sums[units(row)] += table(row, 8);
    }
    for (std::size_t unit = 0; unit < map.units(); ++unit) {
        const auto [row, column] = map.cell(unit);
        const auto count = static_cast<double>(hits(row, column));
        std::printf("%s", column == 0 && row % 2 == 1 ? "  " : "");
        count > 0 ? std::printf("%4.0f", sums[unit] / count) : std::printf("   .");
        std::printf("%s", column + 1 == map.columns() ? "\n" : "");
    }
    nn::save(nn::plot_u_matrix(map), "map.svg");
    std::puts("Wrote map.svg.");
}
