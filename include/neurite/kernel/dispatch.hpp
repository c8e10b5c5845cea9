#pragma once

// Choosing the instruction set at run time, in a build whose flags promise less than AVX2.

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/kernel/simd.hpp>

#include <type_traits>

#if NEURITE_DISPATCH
#include <atomic>
#include <cstdlib>
#include <string_view>
#endif

namespace neurite {
namespace simd::inline NEURITE_TARGET {

/// The instruction sets that may be chosen among, from the narrowest.
enum class level : unsigned char { undecided, sse2, avx2, avx512 };

#if NEURITE_DISPATCH

namespace detail {

inline std::atomic<level> chosen_level{level::undecided};

inline level processor_level() {
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
        return level::sse2;
    }
    const bool wide =
        __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq");
    return wide ? level::avx512 : level::avx2;
}

[[gnu::cold, gnu::noinline]] inline level choose_level() {
    level choice = processor_level();
    if (const char* const given = std::getenv("NEURITE_ISA"); given != nullptr && *given != '\0') {
        const std::string_view name = given;
        neurite::detail::require(name == sse2::name || name == avx2::name || name == avx512::name,
                                 "NEURITE_ISA must be sse2, avx2 or avx512, but it is '", name, "'");
        const level pinned = name == sse2::name ? level::sse2 : (name == avx2::name ? level::avx2 : level::avx512);
        neurite::detail::require(pinned <= choice, "NEURITE_ISA asks for ", name, ", which this processor lacks");
        choice = pinned;
    }
    chosen_level.store(choice, std::memory_order_relaxed);
    return choice;
}

} // namespace detail

/// The level that this process computes at.
/// @throws error if NEURITE_ISA names no set, or one that the processor lacks.
inline level current_level() {
    const level known = detail::chosen_level.load(std::memory_order_relaxed);
    return known == level::undecided ? detail::choose_level() : known;
}

/// From now on uses no set wider than this. Processes that must agree to the bit settle so on their narrowest.
inline void limit_level(level most) {
    if (most < current_level()) {
        detail::chosen_level.store(most, std::memory_order_relaxed);
    }
}

#else

inline level current_level() {
    return compiled_set::bytes == 64 ? level::avx512 : (compiled_set::bytes == 32 ? level::avx2 : level::sse2);
}
inline void limit_level(level /*most*/) {}

#endif

/// Calls `f(std::type_identity<V>{})` with the widest pack V of T at a level. To compute on V, f must go through `run`.
template <scalar T, class F>
NEURITE_INLINE auto with_widest([[maybe_unused]] level chosen, F f) {
#if NEURITE_DISPATCH
    if constexpr (machine_float<T>) {
        if (chosen == level::avx512) {
            return f(std::type_identity<widest<T, avx512>>{});
        }
        if (chosen == level::avx2) {
            return f(std::type_identity<widest<T, avx2>>{});
        }
    }
#endif
    return f(std::type_identity<widest<T>>{});
}

/// Runs `f(std::type_identity<V>{}, arguments...)` as a kernel, on the widest pack V of T that this process uses.
template <scalar T, class F, class... Arguments>
NEURITE_INLINE auto dispatch(const F& f, Arguments... arguments) {
    return with_widest<T>(current_level(), [&]<pack V>(std::type_identity<V> type)
                                               NEURITE_LAMBDA { return run<V>(f, type, arguments...); });
}

/// Runs `for_each_pack(n, f)` as a kernel, on the widest packs of T that this process uses.
template <scalar T, class F>
NEURITE_INLINE void dispatch_each_pack(std::size_t n, F f) {
    dispatch<T>([=]<pack V>(std::type_identity<V>) NEURITE_LAMBDA { for_each_pack<V>(n, f); });
}

} // namespace simd::inline NEURITE_TARGET

inline namespace NEURITE_TARGET {

/// The instructions that batches and training run on: "sse2", "avx2", "avx512", "neon" or "scalars".
/// @throws error if the environment variable NEURITE_ISA names no set, or one that the processor lacks.
inline const char* instruction_set() {
    return simd::with_widest<float>(simd::current_level(),
                                    []<pack V>(std::type_identity<V>) { return simd::set_of<V>::name; });
}

} // namespace NEURITE_TARGET
} // namespace neurite
