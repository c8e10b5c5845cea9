#pragma once

// Finding a category in C, as `label_index` does: as it is spelt, with accents composed or not, or else in another
// letter case or with other idle zeros. C has no Unicode tables, so a header has a table of the few characters that can
// become a part of one of its labels.

#include <neurite/base/compiler.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/io/c/names.hpp>
#include <neurite/io/c/source.hpp>
#include <neurite/table/categories.hpp>
#include <neurite/table/text.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail::c {

inline constexpr std::string_view c_code =
    R"(?categories /* Whether the text from a to its end is b, once its accents are decomposed and perhaps its case is folded. */
?categories static inline int @_spells(const char* a, const char* end, const char* b, int fold) {
?categories     static const char* const forms[] = {forms}; /* each character, decomposed, and folded too */
?categories     while (a < end) {
?categories         const char *const *form = forms, *part;
?categories         long n = 0;
?categories         for (; *a & 128 && *form; form += 3) {
?categories             for (n = 0; (*form)[n] && (*form)[n] == a[n];) ++n;
?categories             if (!(*form)[n]) break;
?categories         }
?categories         if (*a & 128 && *form) {
?categories             for (a += n, part = form[1 + fold]; *part; ++part) if (*part != *b++) return 0;
?categories         } else {
?categories             if ((fold && *a >= 'A' && *a <= 'Z' ? *a + 32 : *a) != *b++) return 0;
?categories             ++a;
?categories         }
?categories     }
?categories     return !*b;
?categories }
?categories 
/* The value that stands for a category of input k, in UTF-8. Letter case is ignored, unless it tells categories apart.
   For one that training did not see, it is a value that @_predict refuses, unless the rare ones were pooled. */
static inline {raw} @_code(long k, const char* category) {
!categories     (void)k, (void)category;
!categories     return {absent};
?categories     static const char* const labels[] = {labels}; /* each as it is spelt, and loosely */
?categories     const long count = @_categories(k) - @_pooled[k];
?categories     const char *const *const own = labels + 2 * @_first_category[k], *end;
?categories     long i, points = 0, others = 0, beyond_ascii = 0;
?categories     if (!*category) return {absent};
?categories     for (end = category; *end; ++end) {
?categories         points += *end == '.', beyond_ascii += *end & 128;
?categories         others += *end != '.' && *end != '-' && (*end < '0' || *end > '9');
?categories     }
?categories     for (i = 0; i < count; ++i) if (@_spells(category, end, own[2 * i], 0)) return ({raw})i;
?categories     if (!others && points < 2) { /* a number, whose idle zeros do not count */
?categories         while (category[0] == '0' && category[1] >= '0') ++category;
?categories         while (points && (end[-1] == '0' || end[-1] == '.')) points -= *--end == '.';
?categories     }
?categories     for (i = 0; i < count; ++i) {
?categories         if (own[2 * i + 1] && @_spells(category, end, own[2 * i + 1], !@_exact_case[k])) return ({raw})i;
?categories     }
?categories !stacked     (void)beyond_ascii;
?categories ?stacked     if (beyond_ascii) return @_optional[k] ? ({raw})-1 : {absent}; /* It may be a label with its accents in another order. */
?categories     return @_pooled[k] ? ({raw})i : @_optional[k] ? ({raw})-1 : {absent};
}

)";

using code_points = std::vector<utf8proc_int32_t>;

NEURITE_COLD inline unsigned decomposing(bool fold) {
    return unsigned{UTF8PROC_STABLE} | UTF8PROC_DECOMPOSE | (fold ? unsigned{UTF8PROC_CASEFOLD} : 0U);
}

/// Text in normal form D, perhaps with its case folded. There are none if it is not UTF-8.
inline code_points decomposed(std::string_view words, bool fold) {
    constexpr std::size_t most_for_a_byte = 4;
    code_points all((most_for_a_byte * words.size()) + 1);
    const utf8proc_ssize_t count =
        utf8proc_decompose(tables::unsigned_bytes(words), std::ssize(words), all.data(), std::ssize(all),
                           static_cast<utf8proc_option_t>(decomposing(fold)));
    all.resize(static_cast<std::size_t>(std::clamp<utf8proc_ssize_t>(count, 0, std::ssize(all))));
    return all;
}

/// Whether a character has a decomposition or another case.
inline bool changes(utf8proc_int32_t character) {
    utf8proc_int32_t first = 0;
    int boundary = 0;
    const auto options = static_cast<utf8proc_option_t>(decomposing(true));
    return utf8proc_decompose_char(character, &first, 1, options, &boundary) != 1 || first != character;
}

NEURITE_COLD inline std::string in_utf8(const code_points& characters) {
    std::string out;
    for (const utf8proc_int32_t each : characters) {
        std::array<utf8proc_uint8_t, 4> bytes{};
        out.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(each, bytes.data()));
    }
    return out;
}

/// The labels of some columns, in the forms that they are compared in.
class c_labels {
public:
    explicit c_labels(const graphs::encoding& columns) {
        for (const input_column& column : columns) {
            std::map<std::string, std::size_t> uses;
            std::vector<std::string> loose;
            for (const std::string& label : column.categories) {
                ++uses[loose.emplace_back(tables::without_idle_zeros(form_of(label, !column.exact_case)))];
            }
            for (std::size_t k = 0; k < column.shares.size(); ++k) {
                const bool named = k < loose.size();
                literals.push_back(c_string(named ? form_of(column.categories[k], false) : ""));
                literals.push_back(named && uses[loose[k]] == 1 ? c_string(loose[k]) : "0");
            }
        }
    }

    /// For each category, its label as it is spelt, and loosely unless another's is the same.
    std::vector<std::string> literals;
    /// Whether a letter has two accents, which text may give in either order.
    bool stacked = false;

    /// Each character beyond ASCII that changes, and may become a part of a label, with its two forms. A null ends
    /// them.
    [[nodiscard]] std::vector<std::string> forms() const {
        constexpr utf8proc_int32_t end_of_ascii = 0x80;
        constexpr utf8proc_int32_t end_of_mappings = 0x30000; // No later character has a case or a decomposition.
        std::vector<std::string> all;
        for (utf8proc_int32_t each = end_of_ascii; each < end_of_mappings && !m_used.empty(); ++each) {
            if (!changes(each)) {
                continue;
            }
            const std::string itself = in_utf8({each});
            const std::array both{decomposed(itself, false), decomposed(itself, true)};
            const auto is_used = [&](const code_points& form) {
                return std::ranges::all_of(form, [&](utf8proc_int32_t part) { return m_used.contains(part); });
            };
            if (std::ranges::any_of(both, is_used)) {
                all.insert(all.end(), {c_string(itself), c_string(in_utf8(both[0])), c_string(in_utf8(both[1]))});
            }
        }
        all.emplace_back("0");
        return all;
    }

private:
    std::string form_of(const std::string& label, bool fold) {
        const code_points parts = decomposed(label, fold);
        const auto is_accent = [](utf8proc_int32_t each) { return utf8proc_get_property(each)->combining_class != 0; };
        stacked = stacked || std::ranges::adjacent_find(
                                 parts, [&](auto a, auto b) { return is_accent(a) && is_accent(b); }) != parts.end();
        m_used.insert(parts.begin(), parts.end());
        return parts.empty() ? label : in_utf8(parts);
    }

    std::set<utf8proc_int32_t> m_used;
};

/// Defines `@_code`, for which the key "absent" is the raw value that is missing.
NEURITE_COLD inline void add_c_codes(c_source& file, const graphs::encoding& columns) {
    if (file.has("categories")) {
        add_c_flags(file, "pooled", columns, &input_column::pooled);
        add_c_flags(file, "exact_case", columns, &input_column::exact_case);
    }
    const c_labels labels{columns};
    file.add(c_code, {{"labels", c_local_list(labels.literals)},
                      {"forms", c_local_list(labels.forms())},
                      {"stacked", labels.stacked}});
}

} // namespace neurite::detail::c
