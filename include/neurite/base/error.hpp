#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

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

inline void append(std::string& out, std::string_view part) { out += part; }

/// Numbers are spelt the same in every locale, in the fewest digits that read back exactly.
template <class Number>
    requires std::is_arithmetic_v<Number>
void append(std::string& out, Number part) {
    std::array<char, 64> spelt{};
    out.append(spelt.data(), std::to_chars(spelt.data(), spelt.data() + spelt.size(), part).ptr);
}

/// A number rounded to so many significant digits.
inline std::string digits(double number, int count = 4) {
    std::array<char, 64> out{};
    return {out.data(),
            std::to_chars(out.data(), out.data() + out.size(), number, std::chars_format::general, count).ptr};
}

template <printable... Parts>
std::string text(const Parts&... parts) {
    std::string out;
    (append(out, parts), ...);
    return out;
}

/// The parts come by value, so that a caller need not keep them in memory for a failure that does not come.
template <printable... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Parts... parts) { // NOLINT(performance-unnecessary-value-param)
#ifdef __cpp_exceptions
    throw error{text(parts...)};
#else // <neurite/infer.hpp> reads this file, and never calls it.
    (static_cast<void>(parts), ...);
    std::abort();
#endif
}

/// Throws the message unless the condition holds. The message is built only on failure.
template <printable... Parts>
inline void require(bool condition, const Parts&... parts) {
    if (!condition) [[unlikely]] {
        fail(parts...);
    }
}

} // namespace detail
} // namespace neurite
