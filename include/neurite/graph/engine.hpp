#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/graph/sample_coder.hpp>
#include <neurite/graph/scratch.hpp>
#include <neurite/network/network.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <span>

namespace neurite::detail::graphs {

/// What runs a graph's operations, from its encoded inputs to its last value. Any number of threads may call it.
class engine {
public:
    engine() = default;
    engine(const engine&) = delete;
    engine(engine&&) = delete;
    engine& operator=(const engine&) = delete;
    engine& operator=(engine&&) = delete;
    virtual ~engine() = default;

    /// This one goes all the way, from a raw sample to its result.
    virtual void run_sample(const sample_coder& coder, const double* raw, double* y) const = 0;
    virtual void run_rows(const rows_view<double>& x, double* y) const = 0;
    /// Writes the derivatives at a sample, with a row for each output.
    virtual void differentiate(const double* x, double* slopes) const = 0;
};

/// Leaves it all to a network, which alone can run a user's own layers and activations.
template <any_network Net>
class NEURITE_TAGGED network_engine final : public engine {
    using T = typename Net::value_type;

public:
    explicit network_engine(const Net& net) : m_net{net} {} // NOLINT(modernize-pass-by-value): over-aligned

    void run_sample(const sample_coder& coder, const double* raw, double* y) const override {
        scratch<T> encoded{m_net.inputs()};
        if (coder.encode(raw, std::size_t{m_net.inputs()}, encoded.data())) {
            coder.decode(m_net(std::span<const T>{encoded.data(), m_net.inputs()}).data(), std::size_t{m_net.outputs()},
                         y);
        } else {
            sample_coder::refuse(m_net.outputs(), y);
        }
    }

    void run_rows(const rows_view<double>& x, double* y) const override {
        auto converted = make_matrix<T>(x.count, x.columns);
        convert(x.data, x.size(), converted.data());
        std::copy_n(m_net.predict(converted).data(), x.count * m_net.outputs(), y);
    }

    void differentiate([[maybe_unused]] const double* x, [[maybe_unused]] double* slopes) const override {
        if constexpr (Net::architecture::is_differentiable) {
            std::copy_n(m_net.jacobian(std::span{x, m_net.inputs()}).data(), m_net.outputs() * m_net.inputs(), slopes);
        } else {
            fail("step and sign units have no derivative");
        }
    }

private:
    Net m_net;
};

} // namespace neurite::detail::graphs
