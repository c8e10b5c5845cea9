#pragma once

// Each instruction set gives `run(f)`, which compiles f for it, and the few operations on vectors that the compiler
// cannot be trusted to derive from plain arithmetic.
//
// Clang chooses instructions after inlining, so one portable form serves it. GCC settles comparisons and broadcasts in
// the function where they are written, and fuses or not as its tuning says, so there each set names its own. They are
// GCC's builtins because <immintrin.h> takes longer to compile than all of <neurite/infer.hpp>.

#include <neurite/base/compiler.hpp>

#include <cmath>
#include <cstddef>

#ifdef NEURITE_NEON
#include <arm_neon.h>
#endif

namespace neurite::simd::inline NEURITE_TARGET {

/// No vectors: the set of a scalar.
struct scalars {
    static constexpr const char* name = "scalars";
    static constexpr std::size_t bytes = 0;
    static constexpr std::size_t registers = 16;

    /// The copy of f is one that no store can alias, and so stays in registers.
    template <class F, class... Arguments>
    NEURITE_KERNEL static auto run(const F& f, Arguments... arguments) {
        return F{f}(arguments...);
    }
};

#if defined(NEURITE_X86) || defined(NEURITE_NEON)

template <class T, std::size_t Bytes>
struct vector_of {
    using type [[gnu::vector_size(Bytes)]] = T;
};

// The operations that read the same for every set, and differ in the attributes that they are compiled under.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define NEURITE_LANE_OPERATIONS(ATTRIBUTES)                                                                            \
    template <class V>                                                                                                 \
    ATTRIBUTES static void broadcast(V& all, typename V::value_type x) {                                               \
        all.data = x - typename V::native{};                                                                           \
    }                                                                                                                  \
    template <class V>                                                                                                 \
    ATTRIBUTES static typename V::mask less(const V& a, const V& b) {                                                  \
        return typename V::mask{a.data < b.data};                                                                      \
    }                                                                                                                  \
    template <class V>                                                                                                 \
    ATTRIBUTES static typename V::mask less_or_equal(const V& a, const V& b) {                                         \
        return typename V::mask{a.data <= b.data};                                                                     \
    }                                                                                                                  \
    template <class V>                                                                                                 \
    ATTRIBUTES static typename V::mask equal(const V& a, const V& b) {                                                 \
        return typename V::mask{a.data == b.data};                                                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

/// Vectors of 16 bytes, in the compiler's own terms. `lesser` and `greater` return b where either is NaN, as x86 does.
struct portable : scalars {
    static constexpr std::size_t bytes = 16;

    NEURITE_LANE_OPERATIONS(NEURITE_INLINE)

    template <class V>
    NEURITE_INLINE static V fma(const V& a, const V& b, const V& c) {
        return V{(a.data * b.data) + c.data};
    }
    template <class V>
    NEURITE_INLINE static V lesser(const V& a, const V& b) {
        return V{a.data < b.data ? a.data : b.data};
    }
    template <class V>
    NEURITE_INLINE static V greater(const V& a, const V& b) {
        return V{a.data > b.data ? a.data : b.data};
    }
    template <class V>
    NEURITE_INLINE static V sqrt(V x) {
#if __has_builtin(__builtin_elementwise_sqrt)
        x.data = __builtin_elementwise_sqrt(x.data);
#else
        for (std::size_t k = 0; k < V::size; ++k) {
            x.data[k] = std::sqrt(x.data[k]);
        }
#endif
        return x;
    }
    /// Doubles from as many floats.
    template <class V>
    NEURITE_INLINE static V widen(const float* from) {
        typename vector_of<float, sizeof(V) / 2>::type narrow;
        __builtin_memcpy(&narrow, from, sizeof narrow);
        return V{__builtin_convertvector(narrow, typename V::native)};
    }
};

#endif

#ifdef NEURITE_NEON

struct neon : portable {
    static constexpr const char* name = "neon";
    static constexpr std::size_t registers = 32;

    template <class V>
    NEURITE_INLINE static V sqrt(const V& x) {
        if constexpr (V::single) {
            return V{vsqrtq_f32(x.data)};
        } else {
            return V{vsqrtq_f64(x.data)};
        }
    }
};

using compiled_set = neon;

#elif defined(NEURITE_X86)

#if defined(NEURITE_HAS_AVX2)
#define NEURITE_AVX2_TARGET
#define NEURITE_AVX2 NEURITE_INLINE
#else
#define NEURITE_AVX2_TARGET __attribute__((target("avx2,fma")))
#define NEURITE_AVX2 NEURITE_AVX2_TARGET
#endif

#if defined(NEURITE_HAS_AVX512)
#define NEURITE_AVX512_TARGET
#define NEURITE_AVX512 NEURITE_INLINE
#else
#define NEURITE_AVX512_TARGET __attribute__((target("avx2,fma,avx512f,avx512vl,avx512dq")))
#define NEURITE_AVX512 NEURITE_AVX512_TARGET
#endif

// Returns the builtin's form for floats or for doubles, as V has.
#define NEURITE_RETURN_BUILTIN(stem, suffix, ...)                                                                      \
    if constexpr (V::single) {                                                                                         \
        return V{__builtin_ia32_##stem##ps##suffix(__VA_ARGS__)};                                                      \
    } else {                                                                                                           \
        return V{__builtin_ia32_##stem##pd##suffix(__VA_ARGS__)};                                                      \
    }

struct sse2 : portable {
    static constexpr const char* name = "sse2";

#ifndef __clang__
    template <class V>
    NEURITE_INLINE static V lesser(const V& a, const V& b) {
        NEURITE_RETURN_BUILTIN(min, , a.data, b.data)
    }
    template <class V>
    NEURITE_INLINE static V greater(const V& a, const V& b) {
        NEURITE_RETURN_BUILTIN(max, , a.data, b.data)
    }
    template <class V>
    NEURITE_INLINE static V sqrt(const V& x) {
        NEURITE_RETURN_BUILTIN(sqrt, , x.data)
    }
#endif
};

/// AVX2 with FMA.
struct avx2 : sse2 {
    static constexpr const char* name = "avx2";
    static constexpr std::size_t bytes = 32;

    template <class F, class... Arguments>
    NEURITE_AVX2_TARGET NEURITE_KERNEL static auto run(const F& f, Arguments... arguments) {
        return F{f}(arguments...);
    }

#ifndef __clang__
    NEURITE_LANE_OPERATIONS(NEURITE_AVX2)

    template <class V>
    NEURITE_AVX2 static V fma(const V& a, const V& b, const V& c) {
        if constexpr (sizeof(V) < bytes) {
            NEURITE_RETURN_BUILTIN(vfmadd, , a.data, b.data, c.data)
        } else {
            NEURITE_RETURN_BUILTIN(vfmadd, 256, a.data, b.data, c.data)
        }
    }
    template <class V>
    NEURITE_AVX2 static V lesser(const V& a, const V& b) {
        if constexpr (sizeof(V) < bytes) {
            return sse2::lesser(a, b);
        } else {
            NEURITE_RETURN_BUILTIN(min, 256, a.data, b.data)
        }
    }
    template <class V>
    NEURITE_AVX2 static V greater(const V& a, const V& b) {
        if constexpr (sizeof(V) < bytes) {
            return sse2::greater(a, b);
        } else {
            NEURITE_RETURN_BUILTIN(max, 256, a.data, b.data)
        }
    }
    template <class V>
    NEURITE_AVX2 static V sqrt(const V& x) {
        if constexpr (sizeof(V) < bytes) {
            return sse2::sqrt(x);
        } else {
            NEURITE_RETURN_BUILTIN(sqrt, 256, x.data)
        }
    }
    template <class V>
    NEURITE_AVX2 static V widen(const float* from) {
        typename vector_of<float, sizeof(V) / 2>::type narrow;
        __builtin_memcpy(&narrow, from, sizeof narrow);
        return V{__builtin_ia32_cvtps2pd256(narrow)};
    }
#endif
};

/// AVX-512 F, VL and DQ.
struct avx512 : avx2 {
    static constexpr const char* name = "avx512";
    static constexpr std::size_t bytes = 64;
    static constexpr std::size_t registers = 32;

#ifdef __clang__ // Without the least width, its tuning for some processors would split each vector in two.
    template <class F, class... Arguments>
    NEURITE_AVX512_TARGET NEURITE_KERNEL __attribute__((min_vector_width(512))) static auto
    run(const F& f, Arguments... arguments) {
        return F{f}(arguments...);
    }

    NEURITE_LANE_OPERATIONS(NEURITE_INLINE __attribute__((min_vector_width(512))))
#else
    template <class F, class... Arguments>
    NEURITE_AVX512_TARGET NEURITE_KERNEL static auto run(const F& f, Arguments... arguments) {
        return F{f}(arguments...);
    }

    NEURITE_LANE_OPERATIONS(NEURITE_AVX512)

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion" // The builtins' masks are signed in some and unsigned in others.
    static constexpr int all_lanes = -1;
    static constexpr int current_rounding = 4;

    template <class V>
    NEURITE_AVX512 static V fma(const V& a, const V& b, const V& c) {
        if constexpr (sizeof(V) < bytes) {
            return avx2::fma(a, b, c);
        } else {
            NEURITE_RETURN_BUILTIN(vfmadd, 512_mask, a.data, b.data, c.data, all_lanes, current_rounding)
        }
    }
    template <class V>
    NEURITE_AVX512 static V lesser(const V& a, const V& b) {
        if constexpr (sizeof(V) < bytes) {
            return avx2::lesser(a, b);
        } else {
            NEURITE_RETURN_BUILTIN(min, 512_mask, a.data, b.data, a.data, all_lanes, current_rounding)
        }
    }
    template <class V>
    NEURITE_AVX512 static V greater(const V& a, const V& b) {
        if constexpr (sizeof(V) < bytes) {
            return avx2::greater(a, b);
        } else {
            NEURITE_RETURN_BUILTIN(max, 512_mask, a.data, b.data, a.data, all_lanes, current_rounding)
        }
    }
    template <class V>
    NEURITE_AVX512 static V sqrt(const V& x) {
        if constexpr (sizeof(V) < bytes) {
            return avx2::sqrt(x);
        } else {
            NEURITE_RETURN_BUILTIN(sqrt, 512_mask, x.data, x.data, all_lanes, current_rounding)
        }
    }
    template <class V>
    NEURITE_AVX512 static V widen(const float* from) {
        typename vector_of<float, sizeof(V) / 2>::type narrow;
        __builtin_memcpy(&narrow, from, sizeof narrow);
        return V{__builtin_ia32_cvtps2pd512_mask(narrow, typename V::native{}, all_lanes, current_rounding)};
    }
#pragma GCC diagnostic pop
#endif
};

/// The widest set that the compiler's flags allow.
#if defined(NEURITE_HAS_AVX512)
using compiled_set = avx512;
#elif defined(NEURITE_HAS_AVX2)
using compiled_set = avx2;
#else
using compiled_set = sse2;
#endif

#undef NEURITE_RETURN_BUILTIN
#undef NEURITE_AVX512
#undef NEURITE_AVX512_TARGET
#undef NEURITE_AVX2
#undef NEURITE_AVX2_TARGET

#else

using compiled_set = scalars;

#endif

#undef NEURITE_LANE_OPERATIONS

} // namespace neurite::simd::inline NEURITE_TARGET
