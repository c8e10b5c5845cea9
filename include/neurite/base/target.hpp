#pragma once

// What the compiler's flags say of the processor, and names that follow them.
//
// The linker keeps one copy of each inline function. If two files were built with different -march, one would then run
// the other's instructions. So code that computes has the flags in its name: it stands in `inline namespace
// NEURITE_TARGET`, or is a member marked NEURITE_TAGGED. Data, such as a network, has one name and layout in all files.

// With a sanitizer's checks in them, the unrolled loops would take many minutes to compile.
#if defined(__SANITIZE_ADDRESS__)
#define NEURITE_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(undefined_behavior_sanitizer)
#define NEURITE_SANITIZED
#endif
#endif

#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(NEURITE_SANITIZED)
#define NEURITE_OPTIMISED
#endif

// With nothing inlined, one sample is quicker in plain loops than through the kernels' many small calls.
#if defined(__GNUC__) && !defined(__OPTIMIZE__) && !defined(NEURITE_SANITIZED)
#define NEURITE_PLAIN_LOOPS 1
#else
#define NEURITE_PLAIN_LOOPS 0
#endif

#if defined(__GNUC__) && defined(__SSE2__)
#define NEURITE_X86
#if defined(__AVX2__) && defined(__FMA__)
#define NEURITE_HAS_AVX2
#if defined(__AVX512F__) && defined(__AVX512VL__) && defined(__AVX512DQ__)
#define NEURITE_HAS_AVX512
#endif
#endif
#elif defined(__GNUC__) && defined(__aarch64__) && defined(__ARM_NEON)
#define NEURITE_NEON
#endif

// Whether the kernels are compiled for SSE2, AVX2 and AVX-512, to be chosen among at run time. Define it as 0 to save
// that compile time. GCC does not align the stack for AVX on Windows (its bug 54412).
#if !defined(NEURITE_X86) || defined(NEURITE_HAS_AVX2) || (defined(_WIN32) && !defined(__clang__))
#undef NEURITE_DISPATCH
#define NEURITE_DISPATCH 0
#elif !defined(NEURITE_DISPATCH) && defined(NEURITE_OPTIMISED)
#define NEURITE_DISPATCH 1
#elif !defined(NEURITE_DISPATCH)
#define NEURITE_DISPATCH 0
#endif

#if defined(__AVX512FP16__)
#define NEURITE_TARGET_VECTORS avx512fp16
#elif defined(__AVX512VBMI2__)
#define NEURITE_TARGET_VECTORS avx512vbmi2
#elif defined(NEURITE_HAS_AVX512)
#define NEURITE_TARGET_VECTORS avx512
#elif defined(__AVX512F__)
#define NEURITE_TARGET_VECTORS avx512f
#elif defined(__AVX2__)
#define NEURITE_TARGET_VECTORS avx2
#elif defined(__AVX__)
#define NEURITE_TARGET_VECTORS avx
#elif defined(__SSE4_1__)
#define NEURITE_TARGET_VECTORS sse4
#elif defined(__SSE3__)
#define NEURITE_TARGET_VECTORS sse3
#elif defined(__SSE2__)
#define NEURITE_TARGET_VECTORS sse2
#elif defined(__ARM_FEATURE_SVE)
#define NEURITE_TARGET_VECTORS sve
#elif defined(__ARM_NEON)
#define NEURITE_TARGET_VECTORS neon
#else
#define NEURITE_TARGET_VECTORS scalars
#endif

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define NEURITE_TARGET_FMA _fma
#else
#define NEURITE_TARGET_FMA
#endif

#if NEURITE_DISPATCH
#define NEURITE_TARGET_DISPATCH _or_wider
#else
#define NEURITE_TARGET_DISPATCH
#endif

// Without exceptions a failure ends the program or is returned, so such files keep their functions apart too.
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define NEURITE_EXCEPTIONS
#define NEURITE_TARGET_FAILURE
#else
#define NEURITE_TARGET_FAILURE _no_exceptions
#endif

// Each takes two steps, so that its arguments are expanded first.
#define NEURITE_JOIN_AS_GIVEN(a, b, c, d) for_##a##b##c##d
#define NEURITE_JOIN(a, b, c, d) NEURITE_JOIN_AS_GIVEN(a, b, c, d)
#define NEURITE_QUOTE_AS_GIVEN(name) #name
#define NEURITE_QUOTE(name) NEURITE_QUOTE_AS_GIVEN(name)

#define NEURITE_TARGET                                                                                                 \
    NEURITE_JOIN(NEURITE_TARGET_VECTORS, NEURITE_TARGET_FMA, NEURITE_TARGET_DISPATCH, NEURITE_TARGET_FAILURE)

// For classes and their members. GCC 12 ignores it on a function template that is no member.
#ifdef __GNUC__
#define NEURITE_TAGGED __attribute__((abi_tag(NEURITE_QUOTE(NEURITE_TARGET))))
#else
#define NEURITE_TAGGED
#endif
