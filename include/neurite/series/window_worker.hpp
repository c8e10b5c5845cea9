#pragma once

// One thread's sums over some windows: of the squared errors, of their gradient, and of JᵀJ.

#include <neurite/base/buffer.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/series/lane_pass.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/series/recurrent.hpp>
#include <neurite/series/window_pass.hpp>
#include <neurite/tensor/blas.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace neurite::detail::series {

/// Windows, in the pieces that are simulated at once. They go side by side in groups, unless they are too few to gain
/// by it, or too long or too overlapping for the memory.
template <recurrent_network Net>
struct window_pieces : windowed_records {
    using T = typename Net::value_type;

    std::vector<window_group<T>> groups;

    window_pieces(const recurrent<Net>& model, std::span<const recording> records, const windows& cut,
                  const row_weights& weights)
        : windowed_records{records, model.wiring(), cut, weights} {
        constexpr std::size_t least_windows = 3;
        constexpr std::size_t most_kept_packs = 1'000'000;
        constexpr std::size_t most_overlap = 8;
        constexpr std::size_t few_rows = 100'000;
        const wiring wires = model.wiring();
        const std::size_t steps = longest + wires.reach(wires.channels());
        const bool fits =
            steps * lane_step<Net, T>::kept_size(model.net().shape(), wires.taps.size()) <= most_kept_packs &&
            all.size() * steps <= few_rows + (most_overlap * root_weights.size());
        if (is_dense_chain<Net> && all.size() >= least_windows && fits) {
            for (std::size_t first = 0; first < all.size(); first += most_lanes<T>) {
                const std::size_t size = std::min<std::size_t>(most_lanes<T>, all.size() - first);
                groups.emplace_back(*this, std::span{all}.subspan(first, size), wires);
            }
        }
    }

    [[nodiscard]] std::size_t count() const { return groups.empty() ? all.size() : groups.size(); }
};

template <recurrent_network Net>
class alignas(alignment) window_worker {
    using T = typename Net::value_type;

public:
    double squares = 0;
    /// Of half the squares, by all parameters.
    buffer<T> gradient;
    /// The lower triangle of JᵀJ, by the parameters that are trained.
    buffer<T> gram;

    /// It takes what a `window_pass` does.
    window_worker(const recurrent<Net>& model, model_parts parts, const window_pieces<Net>& data, double carried)
        : gradient{model.net().size() + model.bypass().size() + padding}, m_pass{model, parts, data.longest, carried} {
        if (!data.groups.empty()) {
            m_lanes.emplace(model, parts, data.longest, carried);
        }
    }

    void clear() {
        squares = 0;
        kernel::clear(gradient);
    }

    void add_window(const T* w, const windowed_records& data, std::size_t k, bool with_gradient) {
        squares += m_pass.simulate(w, data, data.all[k]);
        if (with_gradient) {
            m_pass.add_gradient(w, data, data.all[k], gradient.data());
        }
    }

    void add_pieces(const T* w, const window_pieces<Net>& data, stretch pieces, bool with_gradient) {
        for (std::size_t k = pieces.first; k < pieces.end; ++k) {
            if (!m_lanes) {
                add_window(w, data, k, with_gradient);
            } else if constexpr (is_dense_chain<Net>) {
                squares += m_lanes->add_gradient(w, data.groups[k], with_gradient ? gradient.data() : nullptr);
            }
        }
    }

    /// Makes room for `sum_gram`.
    void prepare_gram(std::size_t trained) {
        if (gram.size() == 0) {
            gram = buffer<T>{trained * trained};
            m_jacobian = buffer<T>{trained * block_stride};
            m_lanes ? m_lanes->prepare_sensitivities() : m_pass.prepare_sensitivities();
        }
    }

    /// `places` are those of the trained parameters among all.
    void sum_gram(const T* w, const window_pieces<Net>& data, stretch pieces, const std::vector<std::size_t>& places) {
        kernel::clear(gram);
        std::size_t filled = 0;
        const auto flush = [&] {
            blas::add_gram(gram.data(), places.size(), m_jacobian.data(), std::exchange(filled, 0), block_stride);
        };
        const auto next_rows = [&](std::size_t count) {
            if (filled + count > block_rows) {
                flush();
            }
            return m_jacobian.data() + std::exchange(filled, filled + count);
        };
        for (std::size_t k = pieces.first; k < pieces.end; ++k) {
            if (!m_lanes) {
                m_pass.simulate(w, data, data.all[k]);
                m_pass.for_each_error(w, data, data.all[k], [&](std::span<const T> slopes, T root_weight) {
                    T* const row = next_rows(1);
                    for (std::size_t j = 0; j < places.size(); ++j) {
                        row[j * block_stride] = root_weight * slopes[places[j]];
                    }
                });
            } else if constexpr (is_dense_chain<Net>) {
                const auto add_rows = [&](const T* slopes, std::size_t lanes, std::size_t count) {
                    T* const rows = next_rows(count);
                    for (std::size_t j = 0; j < places.size(); ++j) {
                        std::copy_n(slopes + (places[j] * lanes), count, rows + (j * block_stride));
                    }
                };
                m_lanes->for_each_error(w, data.groups[k], std::cref(add_rows));
            }
        }
        flush();
    }

private:
    // J is made so many rows at a time. Columns a power of two apart would share their lines of the cache.
    static constexpr std::size_t block_rows = 128;
    static constexpr std::size_t block_stride = block_rows + 8;

    window_pass<Net> m_pass;
    std::optional<lane_pass<Net>> m_lanes;
    buffer<T> m_jacobian;
};

} // namespace neurite::detail::series
