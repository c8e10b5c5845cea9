#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/target.hpp>
#include <neurite/tensor/plain.hpp>
#include <neurite/tensor/rows.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace neurite::inline NEURITE_TARGET {

/// Which products `with_products` makes.
struct product_terms {
    /// The most factors in a term.
    std::size_t degree = 2;
    /// Whether an input may be a factor more than once, as in x₁².
    bool powers = false;

    static constexpr std::size_t max_columns = 100'000;
};

/// The inputs and then their products, by degree and in lexical order: x₁, x₂, x₃, x₁x₂, x₁x₃, x₂x₃.
/// @throws error if the degree is 0, or there would be more than `max_columns`.
template <rows_argument E, detail::result_family Results = NEURITE_RESULTS(E)>
auto with_products(const E& inputs, product_terms terms = {}) {
    const detail::rows<detail::real_of<E>> x{inputs, "the inputs"};
    detail::require(terms.degree > 0, "the degree must be at least 1");
    struct term { // An earlier column times an input.
        std::size_t column;
        std::size_t input;
    };
    std::vector<term> all;
    while (all.size() < x.columns) {
        all.push_back({0, all.size()});
    }
    for (std::size_t degree = 1, column = 0; degree < terms.degree; ++degree) {
        if (column == all.size()) { // The last degree added nothing, and nor would any other.
            break;
        }
        for (const std::size_t end = all.size(); column < end; ++column) {
            for (std::size_t input = all[column].input + (terms.powers ? 0 : 1); input < x.columns; ++input) {
                all.push_back({column, input});
            }
            detail::require(all.size() <= product_terms::max_columns, "these products need more than ",
                            product_terms::max_columns, " columns: lower the degree");
        }
    }
    auto out = Results::template make_matrix<detail::real_of<E>>(x.count, all.size());
    for (std::size_t row = 0; row < x.count; ++row) {
        for (std::size_t k = 0; k < all.size(); ++k) {
            out(row, k) = k < x.columns ? x[row][k] : out(row, all[k].column) * x[row][all[k].input];
        }
    }
    return out;
}

} // namespace neurite::inline NEURITE_TARGET
