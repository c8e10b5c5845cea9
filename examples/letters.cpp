// A Hopfield network restores noisy letters.

#include <neurite/classic/hopfield.hpp>

#include <array>
#include <cstdio>
#include <string_view>
#include <vector>

namespace nn = neurite;

namespace {

constexpr std::size_t side = 7;
constexpr std::size_t letters = 4;
constexpr std::array<std::string_view, side> font{"##...## ####### ####### ##...##", //
                                                  "###..## ##..... ...#... ##...##", //
                                                  "####.## ##..... ...#... ##...##", //
                                                  "##.#### #####.. ...#... ##...##", //
                                                  "##..### ##..... ...#... ##...##", //
                                                  "##...## ##..... ...#... ##...##", //
                                                  "##...## ####### ...#... .#####."};

void show(const char* title, const nn::matrix<double>& patterns) {
    std::printf("%s\n", title);
    for (std::size_t y = 0; y < side; ++y) {
        for (std::size_t k = 0; k < letters * side; ++k) {
            std::printf("%s%c", k % side == 0 ? "   " : "",
                        patterns(k / side, (y * side) + (k % side)) > 0 ? '#' : '.');
        }
        std::printf("\n");
    }
}

} // namespace

int main() {
    auto clean = nn::matrix<double>::from_shape({letters, side * side});
    auto noisy = clean;
    nn::generator random;
    for (std::size_t k = 0; k < letters; ++k) {
        for (std::size_t pixel = 0; pixel < side * side; ++pixel) {
            clean(k, pixel) = font.at(pixel / side)[(k * (side + 1)) + (pixel % side)] == '#' ? 1 : -1;
            noisy(k, pixel) = random.uniform() < 0.15 ? -clean(k, pixel) : clean(k, pixel);
        }
    }
    show("With 15% of the pixels flipped:", noisy);

    const auto restored = [&](nn::storage_rule auto rule) {
        nn::hopfield<double, side * side> memory;
        memory.store(clean, rule);
        auto all = noisy;
        for (std::size_t k = 0; k < letters; ++k) {
            xt::view(all, k) = memory.recall(xt::view(noisy, k)).state;
        }
        return all;
    };
    show("By Hebb's rule, which blends letters that are alike:", restored(nn::hebbian{}));
    show("By the projection rule:", restored(nn::projection{}));
}
