#pragma once

#include <neurite/base/buffer.hpp>
#include <neurite/kernel/vector.hpp>
#include <neurite/tensor/linear_solve.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace neurite::detail {

/// Least squares of one target on a subset X of the inputs, which may be changed a column at a time. The reduced
/// columns are kept turned so that their first `size()` coordinates span X, and the others hold what X does not
/// explain. Each change is one Householder reflection, so no digits are lost.
class column_subset {
public:
    /// It starts with no column in.
    /// @pre The rows have one target.
    column_subset(const linear_rows& rows, const linear_problem& kind)
        : m_rows{static_cast<double>(rows.count)}, m_columns{reduce(rows, kind)}, m_inverse(rows.inputs) {}

    [[nodiscard]] bool contains(std::size_t k) const { return !m_inverse[k].empty(); }
    [[nodiscard]] std::size_t size() const { return m_members.size(); }

    /// The columns that are in, in order.
    [[nodiscard]] const std::vector<std::size_t>& members() const { return m_members; }

    /// Whether the columns that are in determine this one, to within what rounding could leave of their combination.
    [[nodiscard]] bool determines(std::size_t k) const {
        constexpr double least_part = 1e-9; // What is left of a column that was computed and written in ten digits.
        constexpr double roundings = 64;    // Of a number that was written in fifteen.
        double terms = size_with_mean(k);
        for (const std::size_t i : m_members) {
            terms += std::abs(weight(i, k)) * size_with_mean(i);
        }
        const double rounding = (roundings + std::sqrt(m_rows)) * std::numeric_limits<double>::epsilon() * terms;
        return kernel::norm(unexplained(k)) <= std::max<double>(least_part, rounding);
    }

    /// Takes a column out if it is in, and otherwise brings it in.
    /// @pre The others do not determine it.
    void toggle(std::size_t k) {
        if (contains(k)) {
            take_out(k);
        } else {
            bring_in(k);
        }
    }

    /// The share of the target's sum of squares that would be left if these columns were toggled.
    /// @pre They are all in, or all out.
    [[nodiscard]] double left_after(std::span<const std::size_t> group) const {
        const auto residuals = unexplained(target());
        double left = kernel::dot(residuals, residuals);
        std::vector<std::vector<double>> basis; // Of the directions that would be lost or gained, by Gram and Schmidt.
        for (const std::size_t k : group) {
            std::vector<double> next = contains(k) ? m_inverse[k] : copy_of(unexplained(k));
            for (const std::vector<double>& earlier : basis) {
                kernel::add(next, next, -kernel::dot(earlier, next), earlier);
            }
            kernel::scale(next, 1 / kernel::norm(next), next);
            const double part = kernel::dot(next, contains(k) ? m_columns[target()] : residuals);
            left += contains(k) ? part * part : -part * part;
            basis.push_back(std::move(next));
        }
        return left;
    }

    /// The root of the sum of the target's squared deviations.
    [[nodiscard]] double target_length() const { return m_columns.units.back() * kernel::norm(m_columns[target()]); }

    /// The standard error of a column's weight, if the noise's is 1.
    /// @pre The column is in.
    [[nodiscard]] double standard_error(std::size_t k) const { return kernel::norm(m_inverse[k]) / m_columns.units[k]; }

    /// xᵀ (XᵀX)⁻¹ x for a row of all the inputs, measured from their means.
    [[nodiscard]] double leverage(const double* x) const {
        std::vector<double> sum(size());
        for (const std::size_t k : m_members) {
            kernel::add(sum, sum, (x[k] - m_columns.means[k]) / m_columns.units[k], m_inverse[k]);
        }
        return kernel::dot(sum, sum);
    }

private:
    [[nodiscard]] std::size_t target() const { return m_inverse.size(); }
    [[nodiscard]] std::span<const double> unexplained(std::size_t k) const { return m_columns[k].subspan(size()); }
    static std::vector<double> copy_of(std::span<const double> values) { return {values.begin(), values.end()}; }

    /// The weight of member i in the best fit to column k.
    [[nodiscard]] double weight(std::size_t i, std::size_t k) const { return kernel::dot(m_inverse[i], m_columns[k]); }

    /// A column's length before it was centred, over its length after.
    [[nodiscard]] double size_with_mean(std::size_t k) const {
        return 1 + (std::sqrt(m_rows) * std::abs(m_columns.means[k]) / m_columns.units[k]);
    }

    /// The unit normal of the mirror that takes a vector onto one axis.
    static std::vector<double> mirror_for(std::vector<double> v, std::size_t axis) {
        v[axis] += std::copysign(kernel::norm(v), v[axis]);
        kernel::scale(v, 1 / kernel::norm(v), v);
        return v;
    }

    static void reflect(std::span<double> x, const std::vector<double>& mirror) {
        kernel::add(x, x, -2 * kernel::dot(mirror, x), mirror);
    }

    void bring_in(std::size_t k) {
        const std::vector<double> mirror = mirror_for(copy_of(unexplained(k)), 0);
        for (std::size_t j = 0; j <= target(); ++j) {
            if (j == target() || !contains(j)) {
                reflect(m_columns[j].subspan(size()), mirror);
            }
        }
        const double pivot = m_columns[k][size()];
        for (const std::size_t i : m_members) {
            m_inverse[i].push_back(-weight(i, k) / pivot);
        }
        m_inverse[k].resize(size());
        m_inverse[k].push_back(1 / pivot);
        m_members.insert(std::lower_bound(m_members.begin(), m_members.end(), k), k);
    }

    /// Its row of the pseudo-inverse is at right angles to all the other members, and is the direction that X loses.
    void take_out(std::size_t k) {
        const std::vector<double> mirror = mirror_for(std::exchange(m_inverse[k], {}), size() - 1);
        for (std::size_t j = 0; j <= target(); ++j) {
            reflect(m_columns[j].first(size()), mirror);
        }
        std::erase(m_members, k);
        for (const std::size_t i : m_members) {
            reflect(m_inverse[i], mirror);
            m_inverse[i].pop_back();
        }
    }

    double m_rows;
    reduced_columns m_columns;
    std::vector<std::vector<double>> m_inverse; // For each member, its row of X's pseudo-inverse.
    std::vector<std::size_t> m_members;
};

} // namespace neurite::detail
