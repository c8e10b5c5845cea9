#pragma once

// Which of a table's columns a series model reads, and as what. `table/` says what each column is.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/series/columns.hpp>
#include <neurite/series/options.hpp>
#include <neurite/table/clock_choice.hpp>
#include <neurite/table/column_choice.hpp>
#include <neurite/table/other_columns.hpp>
#include <neurite/table/screening.hpp>
#include <neurite/table/table.hpp>
#include <neurite/table/target_bounds.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace neurite::detail::series {

/// It refers to all that it is given, and notes each decision.
class series_column_choice {
public:
    series_column_choice(const table& rows, const series_options& asked, std::vector<std::string>& notes)
        : m_rows{rows}, m_asked{asked}, m_notes{notes}, m_others{all_but(rows, asked.ignore)},
          m_taken(rows.columns().size()) {}

    /// The scales and the calendar are yet to be measured.
    series_columns choose(const std::vector<std::string>& targets) && {
        require(!targets.empty(), "name at least one target");
        require(!m_asked.autonomous || m_asked.inputs.empty(), "an autonomous model has no inputs, so do not name any");
        m_chosen.format = m_rows.format();
        m_chosen.format.targets.clear();
        for (const std::string& name : targets) {
            add_target(take(name));
            m_chosen.format.targets.push_back(m_rows.index(name));
        }
        m_chosen.groups = m_asked.groups.empty() ? "" : take(m_asked.groups).name;
        for (const std::string& name : m_asked.inputs) {
            tables::input_candidate named{take(name)};
            named.keep();
            require(named.has.present > 0, "column ", cited(name), " has no values");
            add_input(named);
        }
        for (const std::string& name : m_asked.ignore) {
            m_taken[m_rows.index(name)] = true;
        }
        const std::vector<tables::timed_rows> records = tables::rows_by_group(m_rows, m_chosen.groups);
        const tables::clock_choice clocks{m_rows, m_taken, records};
        m_chosen.time.clock = clocks.clock();
        for (std::size_t k = 0; k < m_taken.size() && m_asked.inputs.empty(); ++k) {
            if (!m_taken[k] && std::ranges::count(clocks.clock().names(), m_rows.columns()[k].name) == 0) {
                consider(m_rows.columns()[k], clocks.is_timely(k));
            }
        }
        require(m_chosen.signals.size() <= most_signals && targets.size() <= most_targets,
                "a series model takes at most ", most_targets, " targets and ", most_signals,
                " inputs, where a column of n categories counts as n - 1, but there are ", targets.size(), " and ",
                m_chosen.signals.size(), ": name those that matter");
        return std::move(m_chosen);
    }

private:
    static constexpr std::size_t most_signals = 32;
    static constexpr std::size_t most_targets = 8;
    /// A column with more is an input only if it is named.
    static constexpr std::size_t most_categories = 12;

    static std::vector<const column*> all_but(const table& rows, const std::vector<std::string>& ignored) {
        std::vector<const column*> all;
        for (const column& each : rows.columns()) {
            if (std::ranges::none_of(ignored, [&](const std::string& name) { return &rows[name] == &each; })) {
                all.push_back(&each);
            }
        }
        return all;
    }

    const column& take(const std::string& name) {
        require(!m_taken[m_rows.index(name)], cited(name),
                " is named twice among the targets, the inputs and the groups");
        m_taken[m_rows.index(name)] = true;
        return m_rows[name];
    }

    /// A spike or a spell at rest is part of a signal, however far it is from the rest. So of the values that nothing
    /// explains, only those that no measurement gives are gaps.
    std::vector<double> codes_in(const column& cells, bool target) {
        tables::far_values distant = tables::unexplained_values(cells, target, m_others);
        const auto is_measurement = [&](double x) { return !tables::looks_like_code(x) && !distant.is_absurd(x); };
        std::erase_if(distant.codes, [&](double x) { return is_measurement(x) && (x >= 0 || distant.low < 0); });
        std::erase_if(distant.outliers, is_measurement);
        tables::note_far_values(m_rows, cells, distant, "it is taken as missing", m_notes);
        distant.codes.insert(distant.codes.end(), distant.outliers.begin(), distant.outliers.end());
        return distant.codes;
    }

    void add_target(const column& cells) {
        require(cells.type == column_type::number, "the target ", cited(cells.name), " must hold numbers",
                cells.source.obstacle.empty() ? "" : ", but ", cells.source.obstacle);
        target_signal& target = m_chosen.targets.emplace_back(target_signal{cells.name});
        target.missing_codes = codes_in(cells, true);
        column measured = cells;
        for (const std::size_t row : tables::rows_holding(cells, target.missing_codes)) {
            measured.numbers[row] = not_measured;
        }
        std::vector<std::string> unsaid;
        const std::vector<tables::value_count> values = tables::distinct_values(measured.numbers);
        target.non_negative =
            !values.empty() && values.front().value >= 0 && tables::bounds_of(measured, unsaid) != target_kind::number;
    }

    void consider(const column& cells, bool timely) {
        const tables::input_candidate candidate{cells};
        std::string objection;
        if (timely) {
            objection = "it tells the time or counts the rows";
        } else if (m_asked.autonomous) {
            objection = "the model is to have no inputs";
        } else if (candidate.verdict.role == tables::column_role::unused || cells.type == column_type::date) {
            objection = cells.type == column_type::date ? "it has only one date" : candidate.verdict.reason;
        } else if (candidate.verdict.role == tables::column_role::categories &&
                   candidate.has.distinct > most_categories) {
            objection = text("it has ", candidate.has.distinct, " categories");
        }
        if (objection.empty()) {
            add_input(candidate);
        } else {
            m_notes.push_back(text("Left out ", cited(cells.name), ": ", objection));
        }
    }

    void add_input(const tables::input_candidate& candidate) {
        const std::size_t place = m_chosen.inputs.size();
        input_column& input = m_chosen.inputs.emplace_back(
            tables::input_from(candidate, false, tables::case_matters(*candidate.cells, {}, m_others), m_notes));
        input.optional = true;
        input.shares.assign(input.codes(), 0);
        const bool presence = candidate.verdict.role == tables::column_role::presence;
        if (!input.categorical()) {
            input.missing_codes = codes_in(*candidate.cells, false);
        }
        if (input.codes() <= 2) {
            m_chosen.signals.push_back({.column = place, .presence = presence});
        }
        for (std::size_t category = 1; category < input.codes() && input.codes() > 2; ++category) {
            m_chosen.signals.push_back({.column = place, .category = category});
        }
    }

    const table& m_rows;
    const series_options& m_asked;
    std::vector<std::string>& m_notes;
    tables::other_columns m_others;
    std::vector<bool> m_taken;
    series_columns m_chosen;
};

} // namespace neurite::detail::series
