#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/extent.hpp>
#include <neurite/equations/arguments.hpp>
#include <neurite/equations/channels.hpp>
#include <neurite/equations/term.hpp>
#include <neurite/kernel/dual.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/network/network.hpp>
#include <neurite/tensor/plain.hpp>
#include <neurite/tensor/rows.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

namespace neurite {
namespace detail {

template <rows_argument E>
std::shared_ptr<const plain_matrix<double>> shared_rows(const E& rows) {
    return std::make_shared<const plain_matrix<double>>(
        copy_of_rows<plain_results, double>(rows, "an equation's rows"));
}

inline namespace NEURITE_TARGET {

/// Calls a residual on dual numbers whose variables are all that it is given, for a network of so many outputs.
template <std::size_t Outputs, class Residual, equation_argument... Arguments>
class residual_caller {
    template <class A>
    static constexpr std::size_t unknowns_in = [] {
        if constexpr (names_derivative<A>) {
            return std::size_t{0};
        } else {
            return A::count;
        }
    }();

public:
    static constexpr std::size_t derivatives = Outputs * (std::size_t{names_derivative<Arguments>} + ...);
    static constexpr std::size_t unknowns = (unknowns_in<Arguments> + ...);

private:
    using number = dual<double, derivatives + unknowns>;
    template <class A>
    using argument = equation_values<number, names_derivative<A> ? Outputs : unknowns_in<A>>;
    static_assert(std::invocable<const Residual&, equation_row, argument<Arguments>...>,
                  "neurite: write a residual as a const function of auto arguments: the row, and then one for each "
                  "name in the equation's list");

    template <class Each, std::size_t Count>
    NEURITE_INLINE static std::array<Each, Count> as_array(const std::array<Each, Count>& all) {
        return all;
    }
    NEURITE_INLINE static std::array<number, 1> as_array(const number& one) { return {one}; }

    using result = std::invoke_result_t<const Residual&, equation_row, argument<Arguments>...>;
    static_assert(
        requires(result given) { as_array(given); },
        "neurite: return a residual as one number, or several as a std::array");

public:
    static constexpr std::size_t residuals = std::tuple_size_v<decltype(as_array(std::declval<result>()))>;

    explicit residual_caller(Residual residual) : m_residual{std::move(residual)} {}

    template <machine_float T>
    NEURITE_FLAT void operator()(const residual_tile<T>& tile) const {
        constexpr std::size_t variables = derivatives + unknowns;
        for (std::size_t row = 0; row < tile.rows.size(); ++row) {
            std::size_t next = 0;
            const std::tuple given{equation_row{{tile.rows[row], tile.columns}}, read<Arguments>(tile, row, next)...};
            const auto found = as_array(std::apply(m_residual, given));
            for (std::size_t k = 0; k < residuals; ++k) {
                const number residual = found[k];
                tile.residuals[(k * kernel::tile_rows) + row] = residual.value;
                for (std::size_t v = 0; v < variables; ++v) {
                    tile.partials[(((k * variables) + v) * kernel::tile_rows) + row] = residual.slopes[v];
                }
            }
        }
    }

private:
    /// `next` counts the derivatives that have been read.
    template <class A, machine_float T>
    NEURITE_INLINE static argument<A> read(const residual_tile<T>& tile, [[maybe_unused]] std::size_t row,
                                           [[maybe_unused]] std::size_t& next) {
        argument<A> all;
        NEURITE_UNROLL
        for (std::size_t k = 0; k < std::tuple_size_v<argument<A>>; ++k) {
            if constexpr (names_derivative<A>) {
                all.data()[k] = number::variable(tile.derivatives[next][row], next);
                ++next;
            } else {
                all.data()[k] = number::variable(tile.unknowns[k], derivatives + k);
            }
        }
        return all;
    }

    Residual m_residual;
};

} // namespace NEURITE_TARGET
} // namespace detail

/// Rows, and a residual that is to be zero at each. `equation` makes one. Its copies share their rows.
template <std::copy_constructible Residual, equation_argument... Arguments>
class residual_equation {
    static constexpr std::size_t derivatives = (std::size_t{detail::names_derivative<Arguments>} + ... + 0);
    static_assert(derivatives > 0 && sizeof...(Arguments) <= derivatives + 1,
                  "neurite: name what the residual reads, as in nn::equation<d<>, d<0>>(rows, residual), with at least "
                  "one derivative and nn::unknowns at most once");

public:
    /// @private
    template <rows_argument E>
    residual_equation(const E& rows, Residual residual, equation_options options)
        : m_rows{detail::shared_rows(rows)}, m_residual{std::move(residual)}, m_options{std::move(options)} {}

    /// @private
    template <any_network Net>
    [[nodiscard]] NEURITE_TAGGED detail::term<typename Net::value_type> term_for(const Net& /*net*/) const {
        static_assert(Net::static_outputs != dynamic,
                      "neurite: a residual's numbers have their size in their type, so give the network's last layers "
                      "static widths");
        constexpr std::size_t outputs = Net::static_outputs == dynamic ? 1 : Net::static_outputs;
        using caller = detail::residual_caller<outputs, Residual, Arguments...>;
        detail::term<typename Net::value_type> made{m_rows,           m_options,         {},
                                                    caller::unknowns, caller::residuals, caller{m_residual}};
        const auto add = [&]<class A>(std::type_identity<A>) {
            if constexpr (detail::names_derivative<A>) {
                if constexpr (A::named.j != detail::derivative::none) {
                    detail::require_second_derivative<typename Net::architecture>();
                }
                for (std::size_t output = 0; output < outputs; ++output) {
                    made.derivatives.push_back({A::named, output});
                }
            }
        };
        (add(std::type_identity<Arguments>{}), ...);
        return made;
    }

private:
    std::shared_ptr<const plain_matrix<double>> m_rows;
    Residual m_residual;
    equation_options m_options;
};

/// An equation at some rows, which it copies. `residual(row, arguments...)` gets an `equation_row`, and an
/// `equation_values` for each name in the list. It returns one number or a std::array of them. It may be called from
/// several threads at once.
template <equation_argument... Arguments, rows_argument E, std::copy_constructible Residual>
residual_equation<Residual, Arguments...> equation(const E& rows, Residual residual, equation_options options = {}) {
    return {rows, std::move(residual), std::move(options)};
}

/// The outputs, or their derivatives by every input, less some targets. `match_values` and `match_slopes` make one.
class matching_equation {
public:
    /// @private
    template <rows_argument X, rows_argument Y>
    matching_equation(const X& inputs, const Y& targets, bool of_slopes, equation_options options)
        : m_options{std::move(options)}, m_of_slopes{of_slopes} {
        const detail::rows<double> x{inputs, "the inputs"};
        const detail::rows<double> t{targets, "the targets"};
        detail::require_same_rows(x.count, t.count);
        plain_matrix<double> both(x.count, x.columns + t.columns);
        double* next = both.data();
        for (std::size_t row = 0; row < x.count; ++row) {
            next = std::copy_n(t[row], t.columns, std::copy_n(x[row], x.columns, next));
        }
        m_inputs = x.count == 0 ? dynamic : x.columns;
        m_rows = std::make_shared<const plain_matrix<double>>(std::move(both));
    }

    /// @private
    template <any_network Net>
    [[nodiscard]] detail::term<typename Net::value_type> term_for(const Net& net) const {
        detail::require(detail::may_match(m_inputs, net.inputs()), "the inputs to match at must have ", net.inputs(),
                        " columns, but they have ", m_inputs);
        detail::term<typename Net::value_type> made{m_rows, m_options, {}};
        for (std::size_t output = 0; output < net.outputs(); ++output) {
            for (std::size_t i = 0; i < (m_of_slopes ? net.inputs() : 1); ++i) {
                made.derivatives.push_back({{m_of_slopes ? i : detail::derivative::none}, output});
            }
        }
        made.residuals = made.derivatives.size();
        return made;
    }

private:
    std::shared_ptr<const plain_matrix<double>> m_rows;
    equation_options m_options;
    std::size_t m_inputs = dynamic;
    bool m_of_slopes;
};

/// The outputs are to be these targets. Its loss is the mean squared error.
/// @throws error unless there are as many rows of each.
template <rows_argument X, rows_argument Y>
matching_equation match_values(const X& inputs, const Y& targets, equation_options options = {}) {
    return {inputs, targets, false, std::move(options)};
}

/// The derivatives are to be these: in each row, those of the first output by every input, and then the next output's.
/// @throws error unless there are as many rows of each.
template <rows_argument X, rows_argument Y>
matching_equation match_slopes(const X& inputs, const Y& slopes, equation_options options = {}) {
    return {inputs, slopes, true, std::move(options)};
}

namespace detail {

template <class E>
inline constexpr bool is_equation = std::same_as<E, matching_equation>;
template <class Residual, class... Arguments>
inline constexpr bool is_equation<residual_equation<Residual, Arguments...>> = true;

} // namespace detail

/// What `equation`, `match_values` or `match_slopes` returns.
template <class E>
concept any_equation = detail::is_equation<E>;

/// Equations to be solved together. Their loss is the sum of each one's weight times the mean of its squared residuals.
template <any_equation First, any_equation... Others>
struct equations {
    /// @private
    std::tuple<First, Others...> all;

    /// They are numbered from 0 in this order.
    explicit equations(First first, Others... others) : all{std::move(first), std::move(others)...} {}
};

} // namespace neurite
