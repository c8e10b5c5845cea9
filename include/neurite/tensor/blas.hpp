#pragma once

// The factorisations and large products of BLAS and LAPACK. Matrices are column-major, and of a symmetric one only the
// lower triangle is used.

#include <neurite/base/api.hpp>
#include <neurite/base/buffer.hpp>

#include <cstddef>

namespace neurite::blas {

/// Holds OpenBLAS to one thread while any of these lives. Its own threads change the rounding with their number, fight
/// with an executor's, and slow small matrices down.
class one_thread {
public:
    NEURITE_API one_thread();
    one_thread(const one_thread&) = delete;
    one_thread(one_thread&&) = delete;
    one_thread& operator=(const one_thread&) = delete;
    one_thread& operator=(one_thread&&) = delete;
    NEURITE_API ~one_thread();

private:
    [[maybe_unused]] int m_openmp_threads = 0; // The caller's setting, where OpenBLAS takes its threads from OpenMP.
};

/// a += jᵀ j, where j is rows × n and its columns lie `stride` apart.
NEURITE_TAGGED_API void add_gram(float* a, std::size_t n, const float* j, std::size_t rows, std::size_t stride);
NEURITE_TAGGED_API void add_gram(double* a, std::size_t n, const double* j, std::size_t rows, std::size_t stride);

/// Replaces a by its Cholesky factor, unless it is not finite and positive definite.
[[nodiscard]] NEURITE_TAGGED_API bool factor(float* a, std::size_t n);
[[nodiscard]] NEURITE_TAGGED_API bool factor(double* a, std::size_t n);

/// Replaces b by a⁻¹ b, given the factor of a.
NEURITE_TAGGED_API void solve(const float* factor, std::size_t n, float* b);
NEURITE_TAGGED_API void solve(const double* factor, std::size_t n, double* b);

/// Replaces a Cholesky factor by its inverse.
NEURITE_TAGGED_API void invert_factor(float* factor, std::size_t n);
NEURITE_TAGGED_API void invert_factor(double* factor, std::size_t n);

/// Replaces a by its eigenvectors, and returns its eigenvalues from the least to the greatest.
NEURITE_TAGGED_API detail::buffer<double> eigen(double* a, std::size_t n);

/// Replaces the first n rows of a by the R of its QR factorisation. a is rows × n, with no fewer rows than columns,
/// which lie `stride` apart.
NEURITE_TAGGED_API void triangularise(double* a, std::size_t rows, std::size_t n, std::size_t stride);

/// The shortest x that minimises |a x - b|, by the singular value decomposition. a is rows × n, and is destroyed. Each
/// of b's columns has room for the larger of rows and n, and x takes its start. Singular values below `cut` times the
/// greatest count as zero.
NEURITE_TAGGED_API void minimum_norm(double* a, std::size_t rows, std::size_t n, double* b, std::size_t columns,
                                     double cut);

} // namespace neurite::blas

#ifndef NEURITE_COMPILED
#include <neurite/tensor/blas-inl.hpp>
#endif
