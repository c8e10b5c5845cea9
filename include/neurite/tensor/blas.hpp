#pragma once

// The factorisations and large products, through xtensor-blas. Matrices are column-major, and of a symmetric one only
// the lower triangle is used.

#include <neurite/base/buffer.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <mutex>

#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("ASSERT")
#undef min
#undef max
// Version 0.23 reads its configuration too late, and then runs plain loops in place of BLAS.
#include <xtensor-blas/xblas_config.hpp>

#include <xtensor-blas/xblas.hpp>
#include <xtensor-blas/xlapack.hpp>
#pragma pop_macro("ASSERT")
#pragma pop_macro("max")
#pragma pop_macro("min")

#ifdef __ELF__
extern "C" {
[[gnu::weak]] int openblas_get_num_threads();
[[gnu::weak]] void openblas_set_num_threads(int);
}
#endif

namespace neurite::blas {

/// Holds OpenBLAS to one thread while any of these lives. Its own threads change the rounding with their number, fight
/// with an executor's, and slow small matrices down.
class one_thread {
public:
    one_thread() { count(1); }
    one_thread(const one_thread&) = delete;
    one_thread(one_thread&&) = delete;
    one_thread& operator=(const one_thread&) = delete;
    one_thread& operator=(one_thread&&) = delete;
    ~one_thread() { count(-1); }

private:
    static void count([[maybe_unused]] int change) {
#ifdef __ELF__
        static std::mutex turn;
        static int holders = 0;
        static int threads = 1;
        if (openblas_set_num_threads != nullptr) {
            const std::scoped_lock lock{turn};
            threads = holders == 0 ? openblas_get_num_threads() : threads;
            holders += change;
            openblas_set_num_threads(holders == 0 ? threads : 1);
        }
#endif
    }
};

inline xt::blas_index_t index(std::size_t count) {
    constexpr auto most = (std::numeric_limits<xt::blas_index_t>::max)();
    detail::require(count <= most, "BLAS can count to ", most, ", but this needs ", count);
    return static_cast<xt::blas_index_t>(count);
}

/// a += jᵀ j, where j is rows × n and its columns lie `stride` apart.
template <machine_float T>
void add_gram(T* a, std::size_t n, const T* j, std::size_t rows, std::size_t stride) {
    cxxblas::syrk(cxxblas::ColMajor, cxxblas::Lower, cxxblas::Trans, index(n), index(rows), T{1}, j, index(stride),
                  T{1}, a, index(n));
}

/// Replaces a by its Cholesky factor, unless it is not positive definite.
template <machine_float T>
[[nodiscard]] bool factor(T* a, std::size_t n) {
    return cxxlapack::potrf('L', index(n), a, index(n)) == 0;
}

/// Replaces b by a⁻¹ b, given the factor of a.
template <machine_float T>
void solve(const T* factor, std::size_t n, T* b) {
    for (const auto way : {cxxblas::NoTrans, cxxblas::Trans}) {
        cxxblas::trsv(cxxblas::ColMajor, cxxblas::Lower, way, cxxblas::NonUnit, index(n), factor, index(n), b,
                      index(1));
    }
}

/// Replaces a Cholesky factor by its inverse.
template <machine_float T>
void invert_factor(T* factor, std::size_t n) {
    cxxlapack::trtri('L', 'N', index(n), factor, index(n));
}

/// Replaces a by its eigenvectors, and returns its eigenvalues from the least to the greatest.
inline detail::buffer<double> eigen(double* a, std::size_t n) {
    detail::buffer<double> values{n};
    detail::buffer<double> work{66 * n};
    detail::require(cxxlapack::syev('V', 'L', index(n), a, index(n), values.data(), work.data(), index(work.size())) ==
                        0,
                    "the eigenvalues did not converge");
    return values;
}

/// The shortest x that minimises |a x - b|, by the singular value decomposition. a is rows × n, and is destroyed. Each
/// of b's columns has room for the larger of rows and n, and x takes its start. Singular values below `cut` times the
/// greatest count as zero.
inline void minimum_norm(double* a, std::size_t rows, std::size_t n, double* b, std::size_t columns, double cut) {
    detail::buffer<double> singular{std::min<std::size_t>(rows, n)};
    xt::blas_index_t rank = 0;
    const auto call = [&](double* work, xt::blas_index_t size, xt::blas_index_t* integers) {
        detail::require(cxxlapack::gelsd(index(rows), index(n), index(columns), a, index(rows), b,
                                         index(std::max<std::size_t>(rows, n)), singular.data(), cut, rank, work, size,
                                         integers) == 0,
                        "the singular value decomposition did not converge");
    };
    double work_size = 0;
    xt::blas_index_t integers_size = 0;
    call(&work_size, -1, &integers_size);
    detail::buffer<double> work{static_cast<std::size_t>(work_size)};
    detail::buffer<xt::blas_index_t> integers{static_cast<std::size_t>(integers_size)};
    call(work.data(), index(work.size()), integers.data());
}

} // namespace neurite::blas
