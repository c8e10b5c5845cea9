#pragma once

// The networks that `fit` trains, and how several become one.

#include <neurite/data/split.hpp>
#include <neurite/fit/dataset.hpp>
#include <neurite/fit/prune.hpp>
#include <neurite/network/network.hpp>
#include <neurite/table/calibration.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace neurite::detail {

/// Some rows, encoded by what they alone show, and others held out beside them.
template <scalar T>
struct encoded_split {
    encoding inputs;
    target_columns targets;
    matrix<T> x, t, held_x, held_t;

    encoded_split(const dataset& data, std::span<const std::size_t> training, std::span<const std::size_t> held,
                  bool tame) {
        const matrix<double> raw_x = take_rows(rows_of(data.x), training);
        const matrix<double> raw_t = take_rows(rows_of(data.t), training);
        inputs = calibrated(data.inputs, rows_of(raw_x), tame);
        targets = data.targets.calibrated(raw_t);
        x = encode_rows<T>(inputs, rows_of(raw_x));
        t = targets.encode<T>(raw_t);
        held_x = encode_rows<T>(inputs, rows_of(take_rows(rows_of(data.x), held)));
        held_t = targets.encode<T>(take_rows(rows_of(data.t), held));
    }
};

/// A network in training. Each input is scaled by its relevance first, which gives its weights a decay of their own.
template <any_network Net>
class member {
    using T = typename Net::value_type;
    static constexpr bool weighs_inputs =
        Net::depth > 1 && dense_layer<typename Net::architecture::template layer_at<0>>;

public:
    Net net;
    std::vector<double> history;

    explicit member(Net start) : net{std::move(start)}, m_relevance(net.inputs(), 1) {}

    /// Calls `train(net, inputs)` in the units of relevance.
    template <class Train>
    void learn(const matrix<T>& x, Train train) {
        matrix<T> scaled = x;
        for (std::size_t first = 0; first < scaled.size(); first += m_relevance.size()) {
            std::transform(m_relevance.begin(), m_relevance.end(), scaled.data() + first, scaled.data() + first,
                           std::multiplies{});
        }
        scale_weights(std::divides{});
        const report done = train(net, scaled);
        scale_weights(std::multiplies{});
        history.insert(history.end(), done.history.begin() + (history.empty() ? 0 : 1), done.history.end());
    }

    /// Inputs whose weights have stayed small will be held nearer to zero.
    void judge_inputs() {
        if constexpr (weighs_inputs) {
            const std::size_t units = net.widths()[1];
            std::vector<double> sizes(net.inputs());
            for (std::size_t i = 0; i < sizes.size(); ++i) {
                sizes[i] = std::pow(kernel::dot(net.data() + (i * units), net.data() + (i * units), units), 0.25);
            }
            const double usual = std::sqrt(kernel::dot(sizes, sizes) / static_cast<double>(sizes.size()));
            for (std::size_t i = 0; i < sizes.size() && usual > 0; ++i) {
                m_relevance[i] = static_cast<T>(std::lerp(sizes[i] / usual, 1, 0.1));
            }
        }
    }

    /// A strong decay silences units, which a weaker one cannot wake. Those take the input weights of a fresh network,
    /// no longer than 2: with few inputs they are longer, and a stage would be spent on paying off their penalty.
    void revive([[maybe_unused]] const Net& fresh) {
        if constexpr (weighs_inputs && Net::depth == 2 &&
                      dense_layer<typename Net::architecture::template layer_at<Net::depth - 1>>) {
            const std::size_t units = net.widths()[1];
            const std::size_t below = net.shape().template offset<1>();
            const auto shortened =
                static_cast<T>(std::min<double>(1, 2 / init::nguyen_widrow::length(net.inputs(), units)));
            for (std::size_t j = 0; j < units; ++j) {
                if (std::span out{net.data() + below + (j * net.outputs()), net.outputs()};
                    kernel::dot(out, out) < 0.01) {
                    kernel::scale(out, 0.1, out);
                    for (std::size_t k = j; k < below; k += units) {
                        net.data()[k] = shortened * fresh.data()[k];
                    }
                }
            }
        }
    }

private:
    template <class Operation>
    void scale_weights(Operation by) {
        const std::size_t units = net.widths()[1];
        for (std::size_t k = 0; weighs_inputs && k < net.inputs() * units; ++k) {
            net.data()[k] = by(net.data()[k], m_relevance[k / units]);
        }
    }

    std::vector<T> m_relevance;
};

/// The mean of some networks' outputs, which is one network with all their hidden units.
template <resizable_network Net>
Net merged(std::span<const member<Net>> members) {
    using T = typename Net::value_type;
    const Net& first = members.front().net;
    const std::size_t units = first.widths()[1];
    const std::size_t below = first.shape().template offset<1>();
    const std::size_t top = units * first.outputs();
    Net all{widths{first.inputs(), units * members.size(), first.outputs()}, init::zeros{}};
    T* const biases = all.data() + ((below + top) * members.size());
    for (std::size_t m = 0; m < members.size(); ++m) {
        const T* const w = members[m].net.data();
        for (std::size_t k = 0; k < below; k += units) {
            std::copy_n(w + k, units, all.data() + (k * members.size()) + (m * units));
        }
        for (std::size_t k = 0; k < top + first.outputs(); ++k) {
            T& sum = k < top ? all.data()[(below * members.size()) + (m * top) + k] : biases[k - top];
            sum += w[below + k] / static_cast<T>(members.size());
        }
    }
    return all;
}

} // namespace neurite::detail
