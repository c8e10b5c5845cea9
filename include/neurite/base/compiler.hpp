#pragma once

// What the inner loops ask of the optimiser, so that -O2 gives the code that -O3 does.

// With a sanitizer's checks in them, those loops would take many minutes to compile.
#if defined(__SANITIZE_ADDRESS__)
#define NEURITE_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(undefined_behavior_sanitizer)
#define NEURITE_SANITIZED
#endif
#endif

#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(NEURITE_SANITIZED)
#define NEURITE_INLINE __attribute__((always_inline)) inline
#define NEURITE_LAMBDA __attribute__((always_inline))
#define NEURITE_KERNEL __attribute__((noinline, flatten))
#define NEURITE_PREFETCH(address) __builtin_prefetch(address)
#define NEURITE_PRAGMA(text) _Pragma(#text)
#define NEURITE_UNROLL_BY(count) NEURITE_PRAGMA(GCC unroll count)
#else
#define NEURITE_INLINE inline
#define NEURITE_LAMBDA
#define NEURITE_KERNEL inline
#define NEURITE_PREFETCH(address)
#define NEURITE_UNROLL_BY(count)
#endif

// GCC drops these, with a warning, from a loop whose condition calls a function: take the bound in a variable.
#define NEURITE_UNROLL NEURITE_UNROLL_BY(16)
#define NEURITE_ROLLED NEURITE_UNROLL_BY(1)
