#pragma once

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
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

    virtual void run_sample(const double* x, double* y) const = 0;
    virtual void run_rows(const rows_view<double>& x, double* y) const = 0;
    /// Writes the derivatives at a sample, with a row for each output.
    virtual void differentiate(const double* x, double* slopes) const = 0;
};

/// Leaves it all to a network, which alone can run a user's own layers and activations.
template <any_network Net>
class NEURITE_TAGGED network_engine final : public engine {
public:
    explicit network_engine(const Net& net) : m_net{net} {} // NOLINT(modernize-pass-by-value): over-aligned

    void run_sample(const double* x, double* y) const override {
        std::copy_n(m_net(std::span{x, m_net.inputs()}).data(), m_net.outputs(), y);
    }

    void run_rows(const rows_view<double>& x, double* y) const override {
        using T = typename Net::value_type;
        auto converted = make_matrix<T>(x.count, x.columns);
        std::transform(x.data, x.data + x.size(), converted.data(), [](double value) { return static_cast<T>(value); });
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
