#pragma once

// The rows to fit, as raw numbers, and what their columns are.

#include <neurite/base/compiler.hpp>
#include <neurite/base/error.hpp>
#include <neurite/base/random.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/fit/input_choice.hpp>
#include <neurite/fit/options.hpp>
#include <neurite/fit/target_choice.hpp>
#include <neurite/graph/encoding.hpp>
#include <neurite/graph/head.hpp>
#include <neurite/table/raw_rows.hpp>
#include <neurite/table/reading.hpp>
#include <neurite/table/row_list.hpp>
#include <neurite/table/screening.hpp>
#include <neurite/table/table.hpp>
#include <neurite/table/target_bounds.hpp>
#include <neurite/tensor/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::fitting {

/// Rows that belong together, and so are held out together.
struct row_groups {
    std::string column;
    /// For each row, its group. They are numbered from 0 as they first appear.
    std::vector<std::size_t> of_row;
    tables::grouping kind = tables::grouping::certain;

    [[nodiscard]] std::size_t count() const { return *std::ranges::max_element(of_row) + 1; }
};

struct dataset {
    graphs::encoding inputs;
    /// Its names, and its classes or kinds. The scales are learned later.
    head targets;
    /// NaN is a gap, whatever code stood for it.
    matrix<double> x;
    /// NaN is a gap, and classes are one-hot. Every row has a target.
    matrix<double> t;
    /// Positive, or none.
    std::vector<double> weights;
    std::optional<row_groups> groups;
    table_reading reading;
    /// Where each row was in what the user gave.
    std::vector<std::size_t> rows;
    std::vector<std::string> notes;

    void require_within_limits() const {
        const std::size_t width = graphs::width_of(inputs);
        require(width <= fit_options::max_inputs, "these columns encode to ", width, " inputs, but the limit is ",
                fit_options::max_inputs, ": ignore some");
        require(rows.size() * (width + targets.width()) <= fit_options::max_cells, rows.size(), " rows of ",
                width + targets.width(), " encoded inputs and outputs pass the limit of ", fit_options::max_cells,
                " cells: use fewer rows or columns");
    }
};

enum class dataset_use : unsigned char {
    fit,
    /// A table of coefficients has one term for a number or a date, and reports its outliers instead of leaving them
    /// out.
    coefficients,
};

/// A row with no value is a group of its own.
NEURITE_COLD inline row_groups groups_in(const column& labels, tables::grouping kind, std::optional<bool> match_case) {
    const tables::category_list found{labels, match_case};
    std::vector<std::string> names(found.all.size());
    std::ranges::transform(found.all, names.begin(), &tables::category::label);
    const tables::label_index place_of{names, found.exact_case};
    std::vector<std::optional<std::size_t>> numbers(names.size() + 1);
    row_groups groups{labels.name, {}, kind};
    for (std::size_t row = 0, count = 0; row < labels.size(); ++row) {
        auto& number = numbers[labels.missing(row) ? names.size() : place_of(labels.label(row))];
        if (!number || labels.missing(row)) {
            number = count++;
        }
        groups.of_row.push_back(*number);
    }
    return groups;
}

inline void require_weights(const table& data, const column& weights, const std::vector<std::size_t>& rows) {
    require(weights.type == column_type::number, "the weights, ", cited(weights.name), ", must be numbers");
    for (const std::size_t row : rows) {
        if (const double weight = weights.numbers[row]; !is_finite(weight) || weight < 0) {
            fail(data.place(row), ", column ", cited(weights.name), ": a weight must be 0 or more, but it is ",
                 weights.missing(row) ? "missing" : weights.label(row));
        }
    }
}

class dataset_maker {
public:
    /// It refers to the table and the options.
    dataset_maker(const table& all, const name_list& targets, const fit_options& options, dataset_use use)
        : m_all{all}, m_options{options}, m_stated{options_by_column(all, targets, options)}, m_use{use} {
        m_made.notes = all.notes();
        m_made.reading.format = all.format();
        read_targets(targets.names);
        choose_rows(targets.names);
    }

    NEURITE_COLD dataset make() && {
        const table fewer = m_made.rows.size() == m_all.rows() ? table{} : m_all.take_rows(m_made.rows);
        const table& data = m_made.rows.size() == m_all.rows() ? m_all : fewer;
        const tables::other_columns others = evidence_in(data, m_targets);
        describe_targets(others);
        std::vector<tables::input_candidate> candidates = judged_columns(data, others);
        const auto outlier_rows =
            screen_values(candidates, data, others, m_use == dataset_use::coefficients, m_made.notes);
        choose_inputs(candidates, others);
        note_directions(m_made.inputs, m_made.targets, m_made.notes);
        m_made.require_within_limits();
        auto kept = indices(data.rows());
        std::erase_if(kept, [&](std::size_t row) { return std::ranges::binary_search(outlier_rows, row); });
        const table without_outliers = outlier_rows.empty() ? table{} : data.take_rows(kept);
        const table& final_rows = outlier_rows.empty() ? data : without_outliers;
        std::ranges::transform(kept, kept.begin(), [&, rows = m_made.rows](std::size_t row) { return rows[row]; });
        m_made.x = tables::raw_rows(m_made.inputs, final_rows);
        blank_outliers(candidates);
        m_made.t = tables::raw_targets(m_made.targets,
                                       outlier_rows.empty() ? m_targets : m_targets.without_rows(outlier_rows));
        m_made.rows = std::move(kept);
        if (!m_options.weights.empty()) {
            m_made.weights = final_rows[m_options.weights].numbers;
        }
        if (!m_options.groups.empty()) {
            m_made.groups = groups_in(final_rows[m_options.groups], tables::grouping::certain, m_options.match_case);
        } else if (const tables::input_candidate* const found =
                       m_options.find_groups ? likeliest_groups(candidates) : nullptr) {
            m_made.groups = groups_in(final_rows[found->cells->name], found->verdict.groups, m_options.match_case);
        }
        return std::move(m_made);
    }

private:
    [[nodiscard]] bool is_classes(const column& target) const {
        return m_options.classify || target.type == column_type::text;
    }

    /// The targets, and then the other columns that the user has not ruled out. They are sorted by name, so that their
    /// order has no say.
    [[nodiscard]] NEURITE_COLD tables::other_columns evidence_in(const table& data, const table& targets) const {
        std::vector<const column*> columns;
        for (std::size_t k = 0; k < m_stated.size(); ++k) {
            const column& each = data.columns()[k];
            if (!m_stated[k].ignored && !m_stated[k].weights) {
                columns.push_back(m_stated[k].target ? &targets[each.name] : &each);
            }
        }
        tables::sort_by(columns, [&](const column* each) {
            return std::pair{!m_stated[m_all.index(each->name)].target, std::string_view{each->name}};
        });
        return tables::other_columns{std::move(columns)};
    }

    NEURITE_COLD void read_targets(const std::vector<std::string>& names) {
        const tables::other_columns others = evidence_in(m_all, m_all);
        for (const std::string& name : names) {
            const std::size_t k = m_all.index(name);
            const column& target = m_all.columns()[k];
            require(names.size() == 1 || !is_classes(target), "a target of classes must be the only one, so fit ",
                    cited(target.name), " by itself");
            require(is_classes(target) || target.type == column_type::number, "the target ", cited(target.name),
                    " holds dates or times, and must be numbers or classes");
            for (std::size_t row = 0; row < target.numbers.size(); ++row) {
                if (!target.missing(row) && !is_finite(target.numbers[row])) {
                    fail(m_all.place(row), ", column ", cited(target.name), ": the target must be a finite number");
                }
            }
            if (!m_options.classify) {
                refuse_stray_words(m_all, target);
            }
            note_missing_targets(target, names.size() == 1, m_made.notes);
            std::vector<double>& codes = m_made.reading.target_codes.emplace_back();
            m_targets.add(
                is_classes(target) || m_stated[k].as_numbers
                    ? target
                    : screened_target(m_all, target, others, m_use == dataset_use::coefficients, codes, m_made.notes));
            m_made.targets.names.push_back(target.name);
            m_made.reading.format.targets.push_back(k);
        }
    }

    NEURITE_COLD void choose_rows(const std::vector<std::string>& names) {
        auto& rows = m_made.rows = tables::rows_with_a_target(m_made.targets, m_targets);
        require(!rows.empty(), "no row has a value for ", listed(names));
        if (!m_options.weights.empty()) {
            const column& weights = m_all[m_options.weights];
            require_weights(m_all, weights, rows);
            if (const auto idle = std::erase_if(rows, [&](std::size_t row) { return weights.numbers[row] == 0; });
                idle > 0) {
                m_made.notes.push_back(text("Left out for having a weight of 0: ", counted(idle, "row")));
            }
            require(!rows.empty(), "every weight in ", cited(weights.name), " is 0");
        }
        m_targets = m_targets.take_rows(rows);
    }

    NEURITE_COLD void describe_targets(const tables::other_columns& others) {
        for (const column& target : m_targets.columns()) {
            if (is_classes(target)) {
                m_made.targets.classes =
                    classes_of(target, tables::case_matters(target, m_options.match_case, others), m_made.notes);
                continue;
            }
            require(!std::ranges::all_of(target.numbers, is_nan), "no row has a value for ", cited(target.name));
            const bool unbounded = m_stated[m_all.index(target.name)].as_numbers || m_use == dataset_use::coefficients;
            m_made.targets.kinds.push_back(unbounded ? target_kind::number : tables::bounds_of(target, m_made.notes));
        }
    }

    NEURITE_COLD std::vector<tables::input_candidate> judged_columns(const table& data,
                                                                     const tables::other_columns& others) {
        std::vector<tables::input_candidate> candidates;
        std::vector<column_options> stated;
        for (std::size_t k = 0; k < m_stated.size(); ++k) {
            if (!m_stated[k].target) {
                stated.push_back(m_stated[k]);
                reconsider_identifier(candidates.emplace_back(data.columns()[k]), m_targets, others);
                apply_options(m_stated[k], candidates.back());
            }
        }
        spare_the_only_input(candidates, stated);
        for (const column& target : m_targets.columns()) {
            look_for_leaks(candidates, stated, target, is_classes(target), m_made.notes);
        }
        return candidates;
    }

    NEURITE_COLD void choose_inputs(const std::vector<tables::input_candidate>& candidates,
                                    const tables::other_columns& others) {
        std::string left_out;
        for (const tables::input_candidate& each : candidates) {
            const bool presence = each.verdict.role == tables::column_role::presence;
            if (each.verdict.role == tables::column_role::unused || (presence && m_use == dataset_use::coefficients)) {
                m_made.notes.push_back(text(cited(each.cells->name), " is left out: ", each.verdict.reason));
                left_out = each.has.distinct > 1 || left_out.empty() ? m_made.notes.back() : left_out;
            } else {
                m_made.inputs.push_back(
                    tables::input_from(each, m_use == dataset_use::fit,
                                       tables::case_matters(*each.cells, m_options.match_case, others), m_made.notes));
            }
        }
        require(!m_made.inputs.empty(), "no column is left as an input",
                left_out.empty() ? "" : text(" (", left_out, "): correct one, or keep it by name"));
    }

    void blank_outliers(const std::vector<tables::input_candidate>& candidates) {
        for (const tables::input_candidate& each : candidates) {
            if (each.outliers_are_gaps && !each.distant.outliers.empty()) {
                const auto input = std::ranges::find(m_made.inputs, each.cells->name, &input_column::name);
                for (const std::size_t row : tables::rows_holding(*each.cells, each.distant.outliers)) {
                    m_made.x(row, input - m_made.inputs.begin()) = not_a_number();
                }
            }
        }
    }

    const table& m_all;
    const fit_options& m_options;
    std::vector<column_options> m_stated;
    dataset_use m_use;
    /// The targets without their codes and outliers, in the rows that have been chosen so far.
    table m_targets;
    dataset m_made;
};

inline dataset dataset_from(const table& all, const name_list& targets, const fit_options& options,
                            dataset_use use = dataset_use::fit) {
    return dataset_maker{all, targets, options, use}.make();
}

/// Tensors' columns are all used, and are named x1, x2 and y1, y2.
NEURITE_COLD inline dataset dataset_from(matrix<double> x, const matrix<double>& t, const fit_options& options) {
    require(options.ignore.empty() && options.keep.empty() && options.groups.empty() && options.weights.empty(),
            "columns can be ignored, kept, or named as groups or weights only in a table");
    require_same_rows(x.shape()[0], t.shape()[0]);
    require(x.size() > 0 && t.size() > 0, "the inputs and the targets must each have a row and a column");
    table named;
    fit_options keep_all{.classify = options.classify,
                         .as_numbers = options.as_numbers,
                         .increasing = options.increasing,
                         .decreasing = options.decreasing};
    std::vector<std::string> targets;
    const auto add = [&](const rows_view<double>& from, const char* letter, std::vector<std::string>& names) {
        for (std::size_t k = 0; k < from.columns; ++k) {
            names.push_back(text(letter, k + 1));
            named.add_numbers(names.back(), tables::column_of(from, k, from.count));
        }
    };
    add(rows_of(x), "x", keep_all.keep);
    add(rows_of(t), "y", targets);
    const std::size_t columns = std::exchange(x, matrix<double>{}).shape()[1];
    dataset made = dataset_from(named, targets, keep_all);
    require(made.inputs.size() == columns, "a column of the inputs holds nothing but NaN");
    return made;
}

} // namespace neurite::detail::fitting
