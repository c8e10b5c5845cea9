// The headers of xtensor, xtensor-blas and xsimd that neurite.hpp includes, and nothing else.

#include <neurite/tensor/xtensor.hpp>

#include <xsimd/xsimd.hpp>
#include <xtensor-blas/xblas.hpp>
#include <xtensor-blas/xlapack.hpp>

int main() {}
