#pragma once

// A network written by hand in Eigen: weights of fixed size, and every buffer made beforehand.

#define EIGEN_STACK_ALLOCATION_LIMIT 0 // The objects live on the heap.
#include <Eigen/Core>

#include <concepts>
#include <type_traits>
#include <vector>

namespace by_hand {

/// Eigen 3.4 has a vector tanh for float only, so double goes through its vector exp.
template <class Values>
void squash(Values& y) {
    if constexpr (std::same_as<typename Values::Scalar, float>) {
        y = y.array().tanh();
    } else {
        y = 1 - (2 / ((2 * y.array()).exp() + 1));
    }
}

/// How the products are done. Each way is timed, and the fastest counts.
struct style {
    int order; ///< of a block of outputs, which has a column for each sample
    bool lazy; ///< Eigen's coefficient-wise product, in place of its blocked one
};

template <class T, style Style, int Rows>
using block = Eigen::Matrix<T, Rows, Eigen::Dynamic, Rows == 1 ? Eigen::RowMajor : Style.order>;

template <class T, style Style, int... Widths>
struct layers {
    layers(const T* /*weights*/, Eigen::Index /*tile*/) {}
};

/// One layer, and those after it.
template <class T, style Style, int In, int Out, int... Rest>
struct layers<T, Style, In, Out, Rest...> {
    using matrix = Eigen::Matrix<T, Out, In>;
    using vector = Eigen::Matrix<T, Out, 1>;
    static constexpr bool hidden = sizeof...(Rest) > 0;

    matrix w;
    vector b;
    matrix dw = matrix::Zero(); // The gradient of a batch, or the velocity row by row.
    vector db = vector::Zero();
    block<T, Style, Out> y;
    block<T, Style, Out> dz;
    layers<T, Style, Out, Rest...> next;

    layers(const T* weights, Eigen::Index tile)
        : w{Eigen::Map<const matrix>{weights}}, b{Eigen::Map<const vector>{weights + w.size()}}, y(Out, tile),
          dz(Out, tile), next{weights + w.size() + Out, tile} {}

    template <class A, class B>
    static auto times(const A& left, const B& right) {
        return Eigen::Product<A, B, Style.lazy ? Eigen::LazyProduct : Eigen::DefaultProduct>{left, right};
    }

    template <class X>
    [[nodiscard]] vector outputs(const X& x) const {
        vector z = b;
        z.noalias() += times(w, x);
        if constexpr (hidden) {
            squash(z);
        }
        return z;
    }

    template <class X>
    void predict(const X& x, T* out) const {
        if constexpr (hidden) {
            next.predict(outputs(x), out);
        } else {
            Eigen::Map<vector>{out} = outputs(x);
        }
    }

    /// One step of backprop with momentum. It returns the gradient by x, unless this is the first layer.
    template <bool First, class X>
    auto learn(const X& x, const T* target, T rate, T momentum) {
        vector delta = outputs(x);
        if constexpr (hidden) {
            delta = next.template learn<false>(delta, target, rate, momentum).array() * (1 - delta.array().square());
        } else {
            delta -= Eigen::Map<const vector>{target};
        }
        Eigen::Matrix<T, First ? 0 : In, 1> dx;
        if constexpr (!First) {
            dx.noalias() = times(w.transpose(), delta);
        }
        delta *= -rate;
        if constexpr (Style.lazy || Out == 1) {
            dw = (momentum * dw) + delta.lazyProduct(x.transpose());
            w += dw;
        } else { // A column at a time, while it is in the cache.
            for (int i = 0; i < In; ++i) {
                dw.col(i) = (momentum * dw.col(i)) + (x[i] * delta);
                w.col(i) += dw.col(i);
            }
        }
        db = (momentum * db) + delta;
        b += db;
        return dx;
    }

    template <class X>
    void compute(const X& x) {
        y.noalias() = times(w, x);
        y.colwise() += b;
        if constexpr (hidden) {
            squash(y);
        }
    }

    template <class X>
    const auto& forward(const X& x) {
        compute(x);
        if constexpr (hidden) {
            return next.forward(y);
        } else {
            return y;
        }
    }

    /// Adds the gradient of ½ Σ e² on a tile, and returns Σ e².
    template <class X, class Targets>
    double add_gradient(const X& x, const Targets& t) {
        compute(x);
        double squares = 0;
        if constexpr (hidden) {
            squares = next.add_gradient(y, t);
            dz.noalias() = times(next.w.transpose(), next.dz);
            dz.array() *= 1 - y.array().square();
        } else {
            dz = y - t;
            squares = dz.squaredNorm();
        }
        dw.noalias() += times(dz, x.transpose());
        db += dz.rowwise().sum();
        return squares;
    }

    void scale_gradient(T factor) {
        dw *= factor;
        db *= factor;
        if constexpr (hidden) {
            next.scale_gradient(factor);
        }
    }

    [[nodiscard]] std::vector<T> read(bool gradient, std::vector<T> all = {}) const {
        all.insert(all.end(), (gradient ? dw : w).data(), (gradient ? dw : w).data() + w.size());
        all.insert(all.end(), (gradient ? db : b).data(), (gradient ? db : b).data() + Out);
        if constexpr (hidden) {
            return next.read(gradient, all);
        } else {
            return all;
        }
    }
};

} // namespace by_hand
