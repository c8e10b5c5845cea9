#pragma once

// What a column's name says about it.

#include <neurite/base/text.hpp>
#include <neurite/table/text.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail {

class column_name {
public:
    /// "PassengerId", "passenger_id" and "Passenger ID" have the same words.
    explicit column_name(std::string_view name) {
        char before = ' ';
        for (const char c : name) {
            const auto in_word = [](char k) { return is_letter(k) || static_cast<unsigned char>(k) >= 0x80; };
            if (in_word(c) && (!in_word(before) || (c >= 'A' && c <= 'Z' && before >= 'a' && before <= 'z'))) {
                m_words.emplace_back();
            }
            if (in_word(c)) {
                m_words.back() += c;
            }
            before = c;
        }
        std::ranges::transform(m_words, m_words.begin(), folded);
    }

    /// Whether it names a label for rows or things, as "Customer ID" and "Sample Number" do and "Reynolds number" does
    /// not.
    [[nodiscard]] bool identifies() const {
        if (m_words.empty()) {
            return false;
        }
        const std::string& first = m_words.front();
        const std::string& last = m_words.back();
        const bool run_together =
            m_words.size() == 1 && last.ends_with("id") && is_thing(last.substr(0, last.size() - 2));
        return first == "id" || run_together || is_one_of(last, {"id", "uuid", "guid", "rownames", "serial"}) ||
               (m_words.size() == 2 && is_thing(first) && is_number_word(last));
    }

    /// Whether it is a name that a count of the rows might have, or no name at all.
    [[nodiscard]] bool may_count() const {
        return m_words.empty() ||
               (m_words.size() == 1 && (is_thing(m_words[0]) || is_number_word(m_words[0]) ||
                                        is_one_of(m_words[0], {"n", "i", "unnamed", "column", "counter", "seq"})));
    }

    [[nodiscard]] bool tells_time() const {
        return !m_words.empty() && (std::ranges::any_of(m_words,
                                                        [](const std::string& word) {
                                                            return is_one_of(word, {"time", "timestamp", "date",
                                                                                    "datetime", "epoch", "elapsed"});
                                                        }) ||
                                    is_one_of(m_words[0], {"t", "year", "quarter", "month", "week", "day", "hour",
                                                           "minute", "second", "seconds", "step", "period", "tick"}));
    }

    [[nodiscard]] bool holds_prose() const {
        return !m_words.empty() &&
               is_one_of(m_words.back(), {"comment", "comments", "note", "notes", "remark", "remarks", "description"});
    }

private:
    static bool is_number_word(std::string_view word) {
        return is_one_of(word, {"number", "num", "no", "nr", "index", "idx", "key", "code", "names"});
    }

    static bool is_thing(std::string_view word) {
        return is_one_of(word, {"row",     "record",  "line",     "entry",  "sample",    "obs",     "observation",
                                "case",    "run",     "item",     "serial", "sl",        "sr",      "s",
                                "subject", "patient", "customer", "user",   "passenger", "student", "employee",
                                "account", "order",   "invoice",  "ticket"});
    }

    std::vector<std::string> m_words;
};

} // namespace neurite::detail
