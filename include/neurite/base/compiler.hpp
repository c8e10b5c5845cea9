#pragma once

// What the inner loops ask of the optimiser, so that -O2 gives the code that -O3 does.

#include <neurite/base/target.hpp>

// Code takes on the instruction set of the kernel that it is inlined into, and that includes users' policies. GCC's
// `flatten` on the kernel reaches all the way down. Clang's reaches one call deep, so each level repeats it.
#ifdef NEURITE_OPTIMISED
#ifdef __clang__
#define NEURITE_LAMBDA __attribute__((always_inline, flatten))
#elif NEURITE_DISPATCH // GCC optimises each level of forced inlining over again, which is too slow for three sets.
#define NEURITE_LAMBDA
#else
#define NEURITE_LAMBDA __attribute__((always_inline))
#endif
#define NEURITE_FLAT __attribute__((flatten))
#define NEURITE_KERNEL NEURITE_TAGGED __attribute__((noinline, flatten))
#define NEURITE_PREFETCH(address) __builtin_prefetch(address)
#define NEURITE_PRAGMA(text) _Pragma(#text)
#define NEURITE_UNROLL_BY(count) NEURITE_PRAGMA(GCC unroll count)
#else
#define NEURITE_LAMBDA
#define NEURITE_FLAT
#define NEURITE_KERNEL NEURITE_TAGGED inline
#define NEURITE_PREFETCH(address)
#define NEURITE_UNROLL_BY(count)
#endif

// NEURITE_INLINE marks a part of a kernel, NEURITE_KERNEL a whole one, and NEURITE_FLAT one that may itself be inlined.
#define NEURITE_INLINE NEURITE_TAGGED NEURITE_LAMBDA inline

// NEURITE_COLD marks code that runs once for a call that takes far longer. It is compiled for size, which is quicker.
#ifdef __GNUC__
#define NEURITE_COLD __attribute__((cold, noinline))
#else
#define NEURITE_COLD
#endif

// GCC drops these, with a warning, from a loop whose condition calls a function: take the bound in a variable.
#ifdef __OPTIMIZE_SIZE__
#define NEURITE_UNROLL
#else
#define NEURITE_UNROLL NEURITE_UNROLL_BY(16)
#endif
#define NEURITE_ROLLED NEURITE_UNROLL_BY(1)
