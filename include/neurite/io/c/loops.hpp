#pragma once

// Many small statements of a few kinds, as a loop for each kind over tables of what differs between them.

#include <neurite/base/error.hpp>
#include <neurite/io/c/source.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::c {

/// What a key stands for in one statement: a literal of a type, or with no type an index.
struct c_parameter {
    std::string_view key;
    std::string type;
    std::string literal;

    c_parameter(std::string_view name, std::string of, std::string spelt)
        : key{name}, type{std::move(of)}, literal{std::move(spelt)} {}
    c_parameter(std::string_view name, scalar_type scalar, double x)
        : c_parameter{name, c_type(scalar), c_number(x, scalar)} {}
    c_parameter(std::string_view name, std::size_t index) : c_parameter{name, "", text(index)} {}
};

class c_loops {
public:
    /// Adds a statement. All of one kind have the same pattern and the same keys.
    void add(const std::string& kind, std::string pattern, const std::vector<c_parameter>& parameters) {
        auto found = std::ranges::find(m_loops, kind, &loop::kind);
        if (found == m_loops.end()) {
            found = m_loops.insert(found, {kind, std::move(pattern)});
        }
        found->statements.push_back(parameters);
    }

    /// The loops, over `long i`. It adds their tables to the file.
    [[nodiscard]] std::string written(c_source& file) const {
        std::string out;
        for (const loop& each : m_loops) {
            const std::string pattern = file.kept_lines(each.pattern);
            for (std::size_t k = 0; k < each.statements[0].size(); ++k) {
                const std::string_view key = each.statements[0][k].key;
                if (pattern.find(text("{", key, "}")) != std::string::npos) {
                    file.define({{key, each.expression(file, k)}});
                }
            }
            out += text("    for (i = 0; i < ", each.statements.size(), "; ++i) { /* ", each.kind, " */\n",
                        file.filled(pattern), "    }\n");
        }
        return out;
    }

private:
    struct loop {
        std::string kind;
        std::string pattern;
        std::vector<std::vector<c_parameter>> statements{};

        /// Parameter k of statement i. It needs no table if it is always the same, or is i itself.
        std::string expression(c_source& file, std::size_t k) const {
            const c_parameter& first = statements[0][k];
            std::vector<std::string> literals;
            bool counts = first.type.empty();
            for (const std::vector<c_parameter>& each : statements) {
                counts = counts && each[k].literal == text(literals.size());
                literals.push_back(each[k].literal);
            }
            if (counts) {
                return "i";
            }
            if (std::cmp_equal(std::ranges::count(literals, first.literal), literals.size())) {
                return first.literal.starts_with('-') ? "(" + first.literal + ")" : first.literal;
            }
            const std::string name = text(kind, "_", first.key);
            if (!first.type.empty()) {
                return file.table(name, first.type, std::move(literals)) + "[i]";
            }
            std::vector<std::int64_t> indices;
            for (const std::string& each : literals) {
                indices.push_back(std::stoll(each));
            }
            return file.table(name, indices) + "[i]";
        }
    };

    std::vector<loop> m_loops;
};

} // namespace neurite::detail::c
