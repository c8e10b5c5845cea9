#pragma once

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/tensor/blas.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <limits>
#include <mutex>

// Of xtensor-blas only the declarations of the routines, since its wrappers take a second to parse.
#if __has_include(<xflens/cxxblas/drivers/cblas.h>)
#include <xflens/cxxblas/drivers/cblas.h>
#else
#include "neurite: this header needs xtensor-blas, so install libxtensor-blas-dev (on conda-forge, xtensor-blas)"
#endif
#include <xflens/cxxlapack/netlib/netlib.h>

namespace neurite::blas {
namespace impl {

#ifdef __ELF__
// Each is null where no library defines it. A plain weak declaration would also weaken the calls of a program that uses
// these itself, and the linker would then drop their library.
[[gnu::weakref("openblas_get_parallel")]] static int openblas_threading();
[[gnu::weakref("openblas_get_num_threads")]] static int openblas_threads();
[[gnu::weakref("openblas_set_num_threads")]] static void set_openblas_threads(int);
[[gnu::weakref("omp_get_max_threads")]] static int openmp_threads();
[[gnu::weakref("omp_set_num_threads")]] static void set_openmp_threads(int);

/// That build follows the calling thread's OpenMP setting, which its own setter overwrites.
inline bool openblas_uses_openmp() {
    constexpr int by_openmp = 2;
    return openblas_threading != nullptr && openblas_threading() == by_openmp && openmp_threads != nullptr;
}

/// The other builds have one setting for the process, which the last holder puts back.
inline void count_holders(int change) {
    static std::mutex turn;
    static int holders = 0;
    static int threads = 1;
    if (set_openblas_threads != nullptr) {
        const std::scoped_lock lock{turn};
        threads = holders == 0 ? openblas_threads() : threads;
        holders += change;
        set_openblas_threads(holders == 0 ? threads : 1);
    }
}
#endif

inline namespace NEURITE_TARGET {

using integer = cxxlapack::INTEGER;

inline integer index(std::size_t count) {
    constexpr auto most = (std::numeric_limits<int>::max)();
    detail::require(count <= most, "BLAS can count to ", most, ", but this needs ", count);
    return static_cast<integer>(count);
}

/// OpenBLAS reports success on a matrix with a NaN, which always reaches the factor's diagonal.
template <machine_float T, class Potrf>
bool factor(Potrf potrf, T* a, std::size_t n) {
    const integer size = index(n);
    integer info = 0;
    potrf("L", &size, a, &size, &info);
    bool sound = info == 0;
    for (std::size_t k = 0; k < n; ++k) {
        sound = sound && detail::is_finite(a[k * (n + 1)]);
    }
    return sound;
}

template <machine_float T, class Trsv>
void solve(Trsv trsv, const T* factor, std::size_t n, T* b) {
    for (const auto way : {CblasNoTrans, CblasTrans}) {
        trsv(CblasColMajor, CblasLower, way, CblasNonUnit, index(n), factor, index(n), b, 1);
    }
}

template <machine_float T, class Trtri>
void invert_factor(Trtri trtri, T* factor, std::size_t n) {
    const integer size = index(n);
    integer info = 0;
    trtri("L", "N", &size, factor, &size, &info);
}

/// Calls `routine(work, size, info)` once to ask how much room it wants, and again with that room.
template <class Routine>
void with_workspace(const char* name, Routine routine) {
    double wanted = 0;
    integer size = -1;
    integer info = 0;
    routine(&wanted, &size, &info);
    detail::buffer<double> work{static_cast<std::size_t>(wanted)};
    size = index(work.size());
    routine(work.data(), &size, &info);
    detail::require(info == 0, name, " did not converge");
}

/// LAPACK's manual asks for 3 n levels + 11 n integers, where n is the shorter side and the levels of its tree of
/// subproblems are at most the bits of n. The one in old Accelerate does not answer a query for them.
constexpr std::size_t integers_for_dgelsd(std::size_t n) {
    return std::max<std::size_t>(1, (3 * n * static_cast<std::size_t>(std::bit_width(n))) + (11 * n));
}

} // namespace NEURITE_TARGET
} // namespace impl

NEURITE_API one_thread::one_thread() {
#ifdef __ELF__
    if (impl::openblas_uses_openmp()) {
        m_openmp_threads = impl::openmp_threads();
        impl::set_openmp_threads(1);
    } else {
        impl::count_holders(1);
    }
#endif
}

NEURITE_API one_thread::~one_thread() {
#ifdef __ELF__
    if (m_openmp_threads > 0) {
        impl::set_openmp_threads(m_openmp_threads);
    } else {
        impl::count_holders(-1);
    }
#endif
}

NEURITE_TAGGED_API void add_gram(float* a, std::size_t n, const float* j, std::size_t rows, std::size_t stride) {
    using impl::index;
    cblas_ssyrk(CblasColMajor, CblasLower, CblasTrans, index(n), index(rows), 1, j, index(stride), 1, a, index(n));
}
NEURITE_TAGGED_API void add_gram(double* a, std::size_t n, const double* j, std::size_t rows, std::size_t stride) {
    using impl::index;
    cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, index(n), index(rows), 1, j, index(stride), 1, a, index(n));
}

NEURITE_TAGGED_API bool factor(float* a, std::size_t n) { return impl::factor(cxxlapack::LAPACK_IMPL(spotrf), a, n); }
NEURITE_TAGGED_API bool factor(double* a, std::size_t n) { return impl::factor(cxxlapack::LAPACK_IMPL(dpotrf), a, n); }

NEURITE_TAGGED_API void solve(const float* factor, std::size_t n, float* b) { impl::solve(cblas_strsv, factor, n, b); }
NEURITE_TAGGED_API void solve(const double* factor, std::size_t n, double* b) {
    impl::solve(cblas_dtrsv, factor, n, b);
}

NEURITE_TAGGED_API void invert_factor(float* factor, std::size_t n) {
    impl::invert_factor(cxxlapack::LAPACK_IMPL(strtri), factor, n);
}
NEURITE_TAGGED_API void invert_factor(double* factor, std::size_t n) {
    impl::invert_factor(cxxlapack::LAPACK_IMPL(dtrtri), factor, n);
}

NEURITE_TAGGED_API detail::buffer<double> eigen(double* a, std::size_t n) {
    detail::buffer<double> values{n};
    const impl::integer size = impl::index(n);
    impl::with_workspace("the eigenvalues", [&](double* work, impl::integer* room, impl::integer* info) {
        cxxlapack::LAPACK_IMPL(dsyev)("V", "L", &size, a, &size, values.data(), work, room, info);
    });
    return values;
}

NEURITE_TAGGED_API void triangularise(double* a, std::size_t rows, std::size_t n, std::size_t stride) {
    detail::buffer<double> reflectors{n};
    const impl::integer height = impl::index(rows);
    const impl::integer width = impl::index(n);
    const impl::integer step = impl::index(stride);
    impl::with_workspace("the QR factorisation", [&](double* work, impl::integer* room, impl::integer* info) {
        cxxlapack::LAPACK_IMPL(dgeqrf)(&height, &width, a, &step, reflectors.data(), work, room, info);
    });
    for (std::size_t k = 0; k < n; ++k) {
        std::fill(a + (k * stride) + k + 1, a + (k * stride) + n, 0.0);
    }
}

NEURITE_TAGGED_API void minimum_norm(double* a, std::size_t rows, std::size_t n, double* b, std::size_t columns,
                                     double cut) {
    const impl::integer height = impl::index(rows);
    const impl::integer width = impl::index(n);
    const impl::integer sides = impl::index(columns);
    const impl::integer step = std::max<impl::integer>(height, width);
    detail::buffer<double> singular{std::min<std::size_t>(rows, n)};
    detail::buffer<impl::integer> integers{impl::integers_for_dgelsd(singular.size())};
    impl::integer rank = 0;
    const char* const name = "the singular value decomposition";
    impl::with_workspace(name, [&](double* work, impl::integer* room, impl::integer* info) {
        cxxlapack::LAPACK_IMPL(dgelsd)(&height, &width, &sides, a, &height, b, &step, singular.data(), &cut, &rank,
                                       work, room, integers.data(), info);
    });
}

} // namespace neurite::blas
