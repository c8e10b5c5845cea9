#pragma once

// How measurements correct a dynamic model's state: the extended Kalman filter, as in Anderson and Moore (1979),
// "Optimal Filtering". Its gain is high while the state is in doubt, and falls as far as the model deserves.

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/series/wiring.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace neurite::detail::series {

inline double trace_of(const std::vector<double>& square, std::size_t n) {
    double sum = 0;
    for (std::size_t i = 0; i < n; ++i) {
        sum += square[i * (n + 1)];
    }
    return sum;
}

/// What a filter takes to be true. The state that it estimates is the past of the computed channels.
struct kalman_filter {
    /// The likeliest state at the start: a row of weights for each first input, and then a row of biases.
    std::vector<double> start{};
    /// The covariance about that.
    std::vector<double> covariance{};
    /// The variance that a step adds to each computed channel.
    std::vector<double> process{};
    /// That of each measurement.
    std::vector<double> noise{};
    /// For each tap of an input that reaches back before the first step, the variance of what it missed.
    std::vector<double> unseen{};

    static void fields(auto& self, auto visit) {
        visit("start", self.start);
        visit("covariance", self.covariance);
        visit("process", self.process);
        visit("noise", self.noise);
        visit("unseen", self.unseen);
    }

    /// A covariance whose trace has grown past this has lost the state, and starts again.
    [[nodiscard]] double most_trace(const wiring& wires) const {
        constexpr double lost = 100;
        return lost * trace_of(covariance, wires.computed_past());
    }

    void require_fit(const wiring& wires) const {
        const std::size_t n = wires.computed_past();
        require(start.size() == (wires.inputs + 1) * n && covariance.size() == n * n &&
                    process.size() == wires.computed() && noise.size() == wires.outputs &&
                    unseen.size() == wires.network_taps,
                "the Kalman filter must suit the lags");
        const auto negative = [](double variance) { return variance < 0; };
        require(std::ranges::none_of(process, negative) && std::ranges::none_of(unseen, negative) &&
                    std::ranges::all_of(noise, [](double variance) { return variance > 0; }),
                "the variances of the Kalman filter must be positive");
    }
};

/// Within a step, a filter's vector is the computed channels and then their past. This gives the place in it of each
/// element of the next state.
inline std::vector<std::size_t> next_state_sources(const wiring& wires) {
    std::vector<std::size_t> sources;
    for (std::size_t channel = 0; channel < wires.computed(); ++channel) {
        for (std::size_t place = wires.starts[channel]; place < wires.starts[channel + 1]; ++place) {
            sources.push_back(place == wires.starts[channel] ? channel : wires.computed() + place - 1);
        }
    }
    return sources;
}

/// A filter at work.
template <scalar T>
class kalman_run {
public:
    kalman_run(const kalman_filter& filter, const wiring& wires)
        : m_filter{filter}, m_computed{wires.computed()}, m_n{wires.computed_past()}, m_size{m_computed + m_n},
          m_covariance{filter.covariance}, m_joint(m_size * m_size), m_column(m_size),
          m_sources{next_state_sources(wires)}, m_most_trace{filter.most_trace(wires)} {}

    /// Forgets all measurements.
    void reset() { std::ranges::copy(m_filter.covariance, m_covariance.begin()); }

    /// Sets the state to the likeliest for these first inputs.
    void start(const T* inputs, std::size_t count, T* past) const {
        for (std::size_t i = 0; i < m_n; ++i) {
            double sum = m_filter.start[(count * m_n) + i];
            for (std::size_t k = 0; k < count; ++k) {
                sum += m_filter.start[(k * m_n) + i] * static_cast<double>(inputs[k]);
            }
            past[i] = static_cast<T>(sum);
        }
    }

    /// Corrects what a step computed, and the past that it read, by the measurements that are not NaN. `slopes` has a
    /// row of `stride` for each computed channel, with its derivatives by the taps. `steps` were taken before this one.
    void correct(const wiring& wires, const T* slopes, std::size_t stride, std::size_t steps, const T* measured, T* now,
                 T* past) {
        predict_covariance(wires, slopes, stride, steps);
        for (std::size_t k = 0; k < wires.outputs; ++k) {
            if (is_nan(measured[k])) {
                continue;
            }
            std::copy_n(&joint(k, 0), m_size, m_column.data());
            const double variance = std::max<double>(m_column[k], 0) + m_filter.noise[k];
            const auto error = static_cast<double>(measured[k] - now[k]);
            for (std::size_t i = 0; i < m_size; ++i) {
                const double gain = m_column[i] / variance;
                (i < m_computed ? now[i] : past[i - m_computed]) += static_cast<T>(gain * error);
                for (std::size_t j = 0; j < m_size; ++j) {
                    joint(i, j) -= gain * m_column[j];
                }
            }
        }
        for (std::size_t i = 0; i < m_n; ++i) {
            for (std::size_t j = 0; j < m_n; ++j) {
                m_covariance[(i * m_n) + j] =
                    (joint(m_sources[i], m_sources[j]) + joint(m_sources[j], m_sources[i])) / 2;
            }
        }
        if (const double doubt = trace_of(m_covariance, m_n); !is_finite(doubt) || doubt < 0 || doubt > m_most_trace) {
            reset();
        }
    }

private:
    double& joint(std::size_t i, std::size_t j) { return m_joint[(i * m_size) + j]; }

    void predict_covariance(const wiring& wires, const T* slopes, std::size_t stride, std::size_t steps) {
        const auto slope = [&](std::size_t k, std::size_t j) { return static_cast<double>(slopes[(k * stride) + j]); };
        const std::size_t feedback = wires.feedback_taps;
        for (std::size_t i = 0; i < m_n; ++i) {
            std::copy_n(&m_covariance[i * m_n], m_n, &joint(m_computed + i, m_computed));
            for (std::size_t k = 0; k < m_computed; ++k) {
                double sum = 0;
                for (std::size_t j = 0; j < feedback; ++j) {
                    sum += slope(k, j) * m_covariance[(i * m_n) + wires.place(wires.taps[j])];
                }
                joint(k, m_computed + i) = joint(m_computed + i, k) = sum;
            }
        }
        for (std::size_t k = 0; k < m_computed; ++k) {
            for (std::size_t l = 0; l <= k; ++l) {
                double sum = k == l ? m_filter.process[k] : 0;
                for (std::size_t j = 0; j < wires.network_taps; ++j) {
                    if (j < feedback) {
                        sum += slope(l, j) * joint(k, m_computed + wires.place(wires.taps[j]));
                    } else if (wires.taps[j].lag > steps) {
                        sum += slope(l, j) * slope(k, j) * m_filter.unseen[j];
                    }
                }
                joint(k, l) = joint(l, k) = sum;
            }
        }
    }

    kalman_filter m_filter;
    std::size_t m_computed;
    std::size_t m_n;
    std::size_t m_size;
    std::vector<double> m_covariance;
    std::vector<double> m_joint;
    std::vector<double> m_column;
    std::vector<std::size_t> m_sources;
    double m_most_trace;
};

} // namespace neurite::detail::series
