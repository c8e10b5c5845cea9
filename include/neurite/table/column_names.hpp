#pragma once

// What a column's name says about it.

#include <neurite/base/text.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace neurite::detail::tables {

class column_name {
public:
    /// "PassengerId", "passenger_id" and "Passenger ID" have the same words.
    explicit column_name(std::string_view name) {
        const auto in_word = [](char c) { return is_letter(c) || static_cast<unsigned char>(c) >= 0x80; };
        char before = ' ';
        for (const char c : name) {
            const bool hump = c >= 'A' && c <= 'Z' && before >= 'a' && before <= 'z';
            if (in_word(c) && (!in_word(before) || hump)) {
                m_words.emplace_back();
            }
            if (in_word(c)) {
                m_words.back() += ascii_lower_case({&c, 1});
            }
            before = c;
        }
        if (m_words.size() == 1 && m_words[0].ends_with("id")) {
            const std::string stem = m_words[0].substr(0, m_words[0].size() - 2);
            m_words = is_thing(stem) || stem == "p" ? std::vector<std::string>{stem, "id"} : m_words;
        }
    }

    /// Whether it names a label for rows or things, as "Customer ID" and "Sample Number" do and "Reynolds number" does
    /// not.
    [[nodiscard]] bool identifies() const {
        if (m_words.empty()) {
            return false;
        }
        const bool numbered_thing = m_words.size() >= 2 && is_thing(m_words[0]) &&
                                    std::all_of(m_words.begin() + 1, m_words.end(), is_number_word);
        return m_words[0] == "id" || numbered_thing || ends_in({"id", "uuid", "guid", "rownames", "serial"});
    }

    /// Whether it names the individuals that were measured, as "subject#", "patient_id" and a bare "ID" do.
    [[nodiscard]] bool names_individuals() const {
        if (m_words.size() == 1) {
            return m_words[0] == "id" || is_individual(m_words[0]);
        }
        return (identifies() || (m_words.size() == 2 && ends_in({"name"}))) &&
               (is_individual(m_words[0]) || is_individual(m_words[m_words.size() - 2]) || m_words[0] == "p");
    }

    /// Whether it names numbers that stand for places or kinds.
    [[nodiscard]] bool names_codes() const { return ends_in({"zip", "zipcode", "postcode", "fips", "code"}); }

    /// Whether it is a name that programs give to the index of the rows.
    [[nodiscard]] bool names_index() const {
        return m_words.size() == 1 && ends_in({"index", "idx", "row", "rownames"});
    }

    /// Whether it is a name that a count of the rows might have.
    [[nodiscard]] bool may_count() const {
        return m_words.size() == 1 && (is_thing(m_words[0]) || is_number_word(m_words[0]) ||
                                       ends_in({"n", "i", "column", "counter", "seq", "instant"}));
    }

    /// Whether it has no word, as in a file with no header.
    [[nodiscard]] bool wordless() const { return m_words.empty(); }

    /// Whether it might name a moment.
    [[nodiscard]] bool tells_time() const {
        const auto timely = [](const std::string& word) {
            return is_one_of(word, {"time", "timestamp", "date", "datetime", "epoch", "elapsed", "ts", "unixtime"});
        };
        return std::ranges::any_of(m_words, timely) || calendar_part().has_value() ||
               (!m_words.empty() && is_one_of(m_words[0], {"t", "step", "period", "tick", "cycle"}));
    }

    /// For a part of a date, its rank: 0 for the year, and more for each finer part.
    [[nodiscard]] std::optional<std::size_t> calendar_part() const {
        constexpr std::array<std::array<std::string_view, 3>, 8> parts{{{"year", "yr", "yyyy"},
                                                                        {"quarter", "qtr", "qtr"},
                                                                        {"month", "mnth", "mo"},
                                                                        {"week", "wk", "wk"},
                                                                        {"day", "doy", "dy"},
                                                                        {"hour", "hr", "hh"},
                                                                        {"minute", "minute", "minute"},
                                                                        {"second", "seconds", "sec"}}};
        for (std::size_t k = 0; k < parts.size() && !m_words.empty(); ++k) {
            if (std::ranges::count(parts.at(k), m_words[0]) > 0 ||
                std::ranges::count(parts.at(k), m_words.back()) > 0) {
                return k;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] std::size_t words() const { return m_words.size(); }

    [[nodiscard]] bool holds_prose() const {
        return ends_in({"comment", "comments", "note", "notes", "remark", "remarks", "description"});
    }

private:
    [[nodiscard]] bool ends_in(std::initializer_list<std::string_view> words) const {
        return !m_words.empty() && is_one_of(m_words.back(), words);
    }

    static bool is_number_word(std::string_view word) {
        return is_one_of(word, {"number", "num", "no", "nr", "nbr", "index", "idx", "key", "code", "names"});
    }

    static bool is_individual(std::string_view word) {
        return is_one_of(word, {"subject",   "subj",   "patient", "participant", "person", "individual", "respondent",
                                "volunteer", "donor",  "speaker", "customer",    "client", "user",       "student",
                                "employee",  "player", "animal",  "mouse",       "rat",    "specimen"});
    }

    static bool is_thing(std::string_view word) {
        return is_individual(word) ||
               is_one_of(word, {"row",       "record",  "line",   "entry",   "sample", "obs",   "observation",
                                "case",      "run",     "item",   "serial",  "sl",     "sr",    "s",
                                "passenger", "account", "order",  "invoice", "ticket", "batch", "trial",
                                "session",   "unit",    "device", "machine", "engine"});
    }

    std::vector<std::string> m_words;
};

} // namespace neurite::detail::tables
