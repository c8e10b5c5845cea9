#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/equations/term.hpp>
#include <neurite/equations/term_pass.hpp>
#include <neurite/kernel/tile.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/network/network.hpp>
#include <neurite/tensor/blas.hpp>
#include <neurite/train/gauss_newton.hpp>
#include <neurite/train/objective.hpp>
#include <neurite/train/options.hpp>
#include <neurite/train/parameter_runs.hpp>
#include <neurite/train/starting_point.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace neurite::detail::inline NEURITE_TARGET {

/// Σ weight · mean square over some terms, plus the weight decay's penalty, as a function of a network's parameters and
/// then some unknowns. Where a residual is not finite, neither is the value, so that a trainer can shorten its step.
/// Each process of a distributed executor has its own rows.
template <any_network Net, executor Executor>
class equation_objective {
    using architecture = typename Net::architecture;
    using T = typename Net::value_type;
    static constexpr std::size_t tile_rows = kernel::tile_rows;

public:
    using value_type = T;
    using network_type = Net;
    using pass_type = term_pass<architecture>;
    static constexpr bool has_cheap_value = true;

    /// It starts from w, and reads the options on the weights.
    /// @throws error if a term does not suit the network.
    NEURITE_COLD equation_objective(const Net& net, std::span<const T> w, std::vector<term<T>> terms,
                                    const options& limits, Executor executor)
        : m_shape{net.shape()}, m_size{w.size()}, m_executor{std::move(executor)}, m_decay{limits.weight_decay},
          m_totals(terms.size()), m_squares(terms.size()) {
        std::vector<double> own{static_cast<double>(m_size), m_decay};
        for (const term<T>& each : terms) {
            own.push_back(each.options.weight);
            own.push_back(each.options.redraw ? static_cast<double>(each.options.redraw_every) : 0);
        }
        std::vector<double> first_process = own;
        m_executor.share(std::span<double>{first_process});
        together(m_executor, [&] {
            static_cast<void>(instruction_set()); // It throws for a wrong NEURITE_ISA.
            for (term<T>& each : terms) {
                each.check(m_terms.size(), m_shape.inputs(), unknowns());
                m_terms.emplace_back(std::move(each));
            }
            require(first_process == own, "every process must have the same widths, weight decay and equations");
        });
        agree_on_instructions(m_executor);
        m_start = {w, limits.held_layers, limits.decay_to_start, m_executor};
        count_rows();
    }

    [[nodiscard]] const architecture& shape() const { return m_shape; }
    [[nodiscard]] const starting_point<architecture>& start() const { return m_start; }
    [[nodiscard]] const Executor& executor() const { return m_executor; }
    [[nodiscard]] double weight_decay() const { return m_decay; }
    [[nodiscard]] static double scale() { return 1; }
    [[nodiscard]] std::span<const planned_term<T>> terms() const { return m_terms; }
    [[nodiscard]] std::size_t unknowns() const { return m_size - m_shape.size(); }

    /// Of a term, in all processes.
    [[nodiscard]] std::size_t rows_of(std::size_t e) const { return static_cast<std::size_t>(m_totals[e]); }
    /// Of the term that has most.
    [[nodiscard]] std::size_t rows() const {
        return static_cast<std::size_t>(*std::max_element(m_totals.begin(), m_totals.end()));
    }
    /// The number of all residuals.
    [[nodiscard]] std::size_t errors() const {
        std::size_t sum = 0;
        for (std::size_t e = 0; e < m_terms.size(); ++e) {
            sum += rows_of(e) * m_terms[e].residuals;
        }
        return sum;
    }

    double value(std::span<const T> w) { return evaluate(w, {}); }
    double gradient(std::span<const T> w, std::span<T> g) { return evaluate(w, g); }

    [[nodiscard]] double penalty(std::span<const T> w) const {
        double squares = 0;
        m_shape.for_each_weight_run(
            [&](std::size_t first, std::size_t count) {
                squares += m_decay == 0 ? 0 : squared_deviation(w, m_start.anchor(), first, count);
            },
            m_start.held());
        return m_decay * squares;
    }

    /// The mean square of each term, without its weight.
    std::vector<double> losses(std::span<const T> w) {
        value(w);
        std::vector<double> each(m_terms.size());
        for (std::size_t e = 0; e < each.size(); ++e) {
            each[e] = m_squares[e] / (m_totals[e] * static_cast<double>(m_terms[e].residuals));
        }
        return each;
    }

    /// Adds `errors()` times half the Gauss-Newton Hessian by the free parameters to a, which is zero. J is made a tile
    /// and a residual at a time, so the memory does not grow with the rows.
    void add_gram(std::span<const T> w, std::span<T> /*spare*/, std::span<T> a) {
        const std::size_t size = parameter_runs<equation_objective>{*this, m_size}.free_count();
        for (worker& each : m_workers) {
            if (each.j.size() == 0) {
                each.j = buffer<T>{size * tile_rows};
                each.gram = buffer<T>{size * size};
            }
        }
        for_each_tile([](worker& here) { kernel::clear(here.gram); },
                      [&](worker& here, std::size_t e) {
                          here.pass.forward(w);
                          const double root = std::sqrt(static_cast<double>(errors()) * share_of(e));
                          for (std::size_t k = 0; k < m_terms[e].residuals; ++k) {
                              here.pass.row_gradients(w, m_start.held(), k, root, here.j.data());
                              blas::add_gram(here.gram.data(), size, here.j.data(), here.pass.count(), tile_rows);
                          }
                      },
                      [&](worker& here) { kernel::add(a, a, 1, here.gram); });
        m_executor.sum(a);
        add_decay(*this, m_size, static_cast<double>(errors()), a);
    }

    /// Sets g to what the gradient at w would be, without the penalty's, if the residuals were their own second
    /// differences from `behind` to `ahead`.
    void gradient_of_curving(std::span<const T> w, std::span<const T> ahead, std::span<const T> behind,
                             std::span<T> g) {
        kernel::clear(g);
        for_each_tile([](worker& here) { here.pass.clear_gradient(); },
                      [&](worker& here, std::size_t e) {
                          here.pass.forward_differences(w, ahead, behind);
                          here.pass.add_gradient(w, m_start.held(), share_of(e));
                      },
                      [&](worker& here) {
                          here.pass.read_gradient(w, here.gradient);
                          kernel::add(g, g, 1, here.gradient);
                      });
        m_executor.sum(g);
    }

    /// Draws the rows that are due after so many epochs, and returns whether there were any.
    /// @throws error if they do not suit their term, or a residual is not finite at one.
    bool renew(std::span<const T> w, std::size_t epochs) {
        const auto is_due = [&](const term<T>& each) {
            return each.options.redraw && epochs > 0 && epochs % each.options.redraw_every == 0;
        };
        if (std::none_of(m_terms.begin(), m_terms.end(), is_due)) {
            return false;
        }
        together(m_executor, [&] {
            for (std::size_t e = 0; e < m_terms.size(); ++e) {
                if (is_due(m_terms[e])) {
                    auto drawn = std::make_shared<const plain_matrix<double>>(m_terms[e].options.redraw());
                    require(drawn->size() == 0 || m_terms[e].count() == 0 || drawn->shape()[1] == m_terms[e].columns(),
                            "the rows that are drawn for ", m_terms[e].title(e), " must keep their ",
                            m_terms[e].columns(), " columns, but they have ", drawn->shape()[1]);
                    m_terms[e].rows = std::move(drawn);
                    m_terms[e].check(e, m_shape.inputs(), unknowns());
                }
            }
        });
        count_rows();
        value(w);
        require_finite();
        return true;
    }

    /// @throws error if a residual was not finite in the last evaluation.
    void require_finite() const {
        together(m_executor, [&] {
            if (m_fault) {
                refuse(m_fault->term, m_fault->row);
            }
        });
    }

    [[noreturn]] void refuse(std::size_t e, std::size_t row) const {
        fail("the residual of ", m_terms[e].title(e), ", or its derivative, is a NaN or an infinity at row ", row,
             " (counting from 0)");
    }

private:
    /// A tile costs several times a plain network's, so fewer make a chunk.
    static constexpr std::size_t least_tiles = 8;

    struct place {
        std::size_t term;
        std::size_t row;
    };

    struct alignas(alignment) worker {
        pass_type pass;
        buffer<T> gradient;
        buffer<double> squares;
        buffer<T> j{};
        buffer<T> gram{};
        std::optional<place> fault{};
        std::exception_ptr thrown{};
    };

    /// What a term's sum of squares is multiplied by.
    [[nodiscard]] double share_of(std::size_t e) const {
        return m_terms[e].options.weight / (m_totals[e] * static_cast<double>(m_terms[e].residuals));
    }

    NEURITE_COLD void count_rows() {
        m_tiles = 0;
        std::size_t products = 0;
        for (std::size_t e = 0; e < m_terms.size(); ++e) {
            m_totals[e] = static_cast<double>(m_terms[e].count());
            m_tiles += kernel::tiles_in(m_terms[e].count());
            products += m_terms[e].count() * m_terms[e].channels.size() * m_size;
        }
        m_executor.sum(std::span<double>{m_totals});
        for (std::size_t e = 0; e < m_terms.size(); ++e) {
            require(m_totals[e] > 0, m_terms[e].title(e), " has no rows");
        }
        together(m_executor, [&] {
            const std::size_t count = m_executor.workers(chunking{m_tiles, least_tiles}.count(), products);
            while (m_workers.size() < count) {
                m_workers.push_back(
                    {{m_shape, m_terms, unknowns()}, buffer<T>{m_size}, buffer<double>{m_terms.size()}});
            }
        });
    }

    /// The tiles of the terms follow each other.
    [[nodiscard]] place start_of(std::size_t tile) const {
        std::size_t e = 0;
        for (; tile >= kernel::tiles_in(m_terms[e].count()); ++e) {
            tile -= kernel::tiles_in(m_terms[e].count());
        }
        return {e, tile * tile_rows};
    }

    /// For each chunk of tiles, calls `begin(worker)`, then `visit(worker, term)` with each selected,
    /// and then `collect(worker)`, in the chunks' order. What a residual throws is kept until the threads have ended.
    template <class Begin, class Visit, class Collect>
    void for_each_tile(Begin begin, Visit visit, Collect collect) {
        const chunking chunks{m_tiles, least_tiles};
        const auto compute = [&](std::size_t k, std::size_t chunk) {
            worker& here = m_workers[k];
            begin(here);
            try {
                for (std::size_t tile = chunks.first(chunk); tile < chunks.first(chunk + 1) && !here.fault; ++tile) {
                    const place first = start_of(tile);
                    const planned_term<T>& at = m_terms[first.term];
                    const std::size_t count = std::min<std::size_t>(tile_rows, at.count() - first.row);
                    here.pass.select(at, count, [&](std::size_t n) { return first.row + n; });
                    visit(here, first.term);
                }
            } catch (...) {
                here.thrown = std::current_exception();
            }
        };
        std::exception_ptr thrown;
        m_fault.reset();
        m_executor.run(m_workers.size(), chunks.count(), compute, [&](std::size_t k) {
            worker& here = m_workers[k];
            collect(here);
            m_fault = m_fault ? m_fault : here.fault;
            thrown = thrown ? thrown : here.thrown;
            here.fault.reset();
            here.thrown = nullptr;
        });
        together(m_executor, [&] {
            if (thrown) {
                std::rethrow_exception(thrown);
            }
        });
    }

    /// With an empty g, the value alone.
    double evaluate(std::span<const T> w, std::span<T> g) {
        kernel::clear(g);
        kernel::clear(m_squares);
        for_each_tile(
            [&](worker& here) {
                kernel::clear(here.squares);
                if (!g.empty()) {
                    here.pass.clear_gradient();
                }
            },
            [&](worker& here, std::size_t e) {
                if (const auto bad = here.pass.forward(w)) {
                    here.fault = place{e, *bad};
                }
                here.squares[e] += here.fault ? not_a_number() : here.pass.squares();
                if (!g.empty()) {
                    here.pass.add_gradient(w, m_start.held(), share_of(e));
                }
            },
            [&](worker& here) {
                kernel::add(m_squares, m_squares, 1, here.squares);
                if (!g.empty()) {
                    here.pass.read_gradient(w, here.gradient);
                    kernel::add(g, g, 1, here.gradient);
                }
            });
        m_executor.sum(std::span<double>{m_squares});
        if (!g.empty()) {
            m_executor.sum(g);
            m_shape.for_each_weight_run(
                [&](std::size_t first, std::size_t count) {
                    add_deviation(g, 2 * m_decay, w, m_start.anchor(), first, count);
                },
                m_start.held());
        }
        double sum = penalty(w);
        for (std::size_t e = 0; e < m_terms.size(); ++e) {
            sum += share_of(e) * m_squares[e];
        }
        return sum;
    }

    architecture m_shape;
    std::size_t m_size;
    Executor m_executor;
    double m_decay;
    starting_point<architecture> m_start;
    std::vector<planned_term<T>> m_terms;
    std::vector<double> m_totals;
    std::vector<double> m_squares;
    std::size_t m_tiles = 0;
    std::vector<worker> m_workers;
    std::optional<place> m_fault;
};

} // namespace neurite::detail::inline NEURITE_TARGET
