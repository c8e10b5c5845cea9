#pragma once

#include <neurite/base/target.hpp>

#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#if defined(__ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__) && defined(_LIBCPP_VERSION)
#if __ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__ < 130300
#error                                                                                                                 \
    "neurite: std::to_chars needs macOS 13.3, so set CMAKE_OSX_DEPLOYMENT_TARGET or -mmacosx-version-min to that or later"
#endif
#endif

namespace neurite {

/// What every function throws on bad input, before it has changed anything.
class error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

namespace detail {

/// Something that a message can hold: text or a number.
template <class Part>
concept printable = std::is_arithmetic_v<Part> || std::convertible_to<const Part&, std::string_view>;

inline namespace NEURITE_TARGET {

/// A piece of a message with its type erased, so that one function spells all messages, and a check costs its caller
/// little code.
class message_part {
public:
    template <printable Part>
    message_part(const Part& part) { // NOLINT(google-explicit-constructor): for a braced list of any parts
        if constexpr (std::same_as<Part, float>) {
            m_kind = kind::single;
            m_real = part;
        } else if constexpr (std::floating_point<Part>) {
            m_kind = kind::real;
            m_real = static_cast<double>(part);
        } else if constexpr (std::signed_integral<Part>) {
            m_kind = kind::integer;
            m_integer = static_cast<long long>(part); // NOLINT(bugprone-signed-char-misuse): it is a number here
        } else if constexpr (std::integral<Part>) {
            m_kind = kind::natural;
            m_natural = part;
        } else {
            const std::string_view words{part};
            m_kind = kind::words;
            m_words = {words.data(), words.size()};
        }
    }

    /// Numbers are spelt the same in every locale, in the fewest digits that read back exactly.
    [[gnu::noinline]] void append_to(std::string& out) const {
        std::array<char, 32> spelt{};
        char* const first = spelt.data();
        char* const last = first + spelt.size();
        const char* end = first;
        switch (m_kind) {
        case kind::words: out.append(m_words.first, m_words.size); return;
        case kind::single: end = std::to_chars(first, last, static_cast<float>(m_real)).ptr; break;
        case kind::real: end = std::to_chars(first, last, m_real).ptr; break;
        case kind::integer: end = std::to_chars(first, last, m_integer).ptr; break;
        case kind::natural: end = std::to_chars(first, last, m_natural).ptr; break;
        }
        out.append(first, static_cast<std::size_t>(end - first));
    }

private:
    enum class kind : unsigned char { words, single, real, integer, natural };
    struct characters {
        const char* first;
        std::size_t size;
    };

    union {
        characters m_words;
        double m_real;
        long long m_integer;
        unsigned long long m_natural;
    };
    kind m_kind;
};

inline void append(std::string& out, message_part part) { part.append_to(out); }

[[gnu::noinline]] inline std::string joined_parts(std::initializer_list<message_part> parts) {
    std::string out;
    for (const message_part& part : parts) {
        part.append_to(out);
    }
    return out;
}

/// A number rounded to so many significant digits.
inline std::string digits(double number, int count = 4) {
    std::array<char, 64> out{};
    return {out.data(),
            std::to_chars(out.data(), out.data() + out.size(), number, std::chars_format::general, count).ptr};
}

template <printable... Parts>
std::string text(const Parts&... parts) {
    return joined_parts({parts...});
}

/// Throws the message. Without exceptions it prints it, and ends the program.
[[noreturn, gnu::cold, gnu::noinline]] inline void
fail_with([[maybe_unused]] std::initializer_list<message_part> parts) {
#ifdef NEURITE_EXCEPTIONS
    throw error{joined_parts(parts)};
#else
    static_cast<void>(std::fprintf(stderr, "neurite: %s\n", joined_parts(parts).c_str()));
    std::abort();
#endif
}

#if defined(NEURITE_EXCEPTIONS) || defined(__unix__) || defined(__APPLE__) || defined(_WIN32) || !defined(__GNUC__)

/// The parts come by value, so that a caller need not keep them in memory for a failure that does not come.
template <printable... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Parts... parts) { // NOLINT(performance-unnecessary-value-param)
    fail_with({parts...});
}

#else

/// A microcontroller has nowhere to print, and abort would bring in signals and the heap. Inlined, this leaves no
/// message in its flash.
template <printable... Parts>
[[noreturn, gnu::always_inline]] inline void fail(const Parts&... /*parts*/) {
    __builtin_trap();
}

#endif

/// Throws the message unless the condition holds. The message is built only on failure.
template <printable... Parts>
inline void require(bool condition, const Parts&... parts) {
    if (!condition) [[unlikely]] {
        fail(parts...);
    }
}

/// The same, but without exceptions it returns whether the condition holds, for the caller to refuse by its result.
template <printable... Parts>
[[nodiscard]] inline bool passes(bool condition, [[maybe_unused]] const Parts&... parts) {
#ifdef NEURITE_EXCEPTIONS
    require(condition, parts...);
#endif
    return condition;
}

} // namespace NEURITE_TARGET
} // namespace detail
} // namespace neurite
