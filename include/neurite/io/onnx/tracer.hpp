#pragma once

// Follows one sample through a file's nodes. Each tensor is a shape and a term, so what depends only on constants and
// shapes is computed on the way, and a change of shape costs nothing.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/formula.hpp>
#include <neurite/graph/selection.hpp>
#include <neurite/io/onnx/document.hpp>
#include <neurite/io/onnx/lowering.hpp>
#include <neurite/io/onnx/number_types.hpp>
#include <neurite/io/onnx/stored_tensor.hpp>
#include <neurite/io/onnx/terms.hpp>
#include <neurite/io/onnx/traced.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::onnx {

/// The tensors of a file, by name, and what can be done with them.
class tracer : public lowering {
public:
    /// The rows that the file's input has, or 0 if it takes any number. One of them is traced.
    std::size_t batch = 1;
    /// The nodes that have been traced, by their first outputs.
    std::map<std::string_view, const node*> makers;

    tracer(const document& file, tensor_reader reader) : m_file{&file}, m_reader{std::move(reader)} {}

    [[nodiscard]] std::int64_t opset() const { return m_file->opset; }

    void define(std::string_view name, traced tensor) {
        require(count_of(tensor.shape) == terms[tensor.term].width, "the shape ", shape_text(tensor.shape),
                " does not fit ", counted(terms[tensor.term].width, "number"));
        require(!m_file->initializers.contains(name) && m_tensors.emplace(name, std::move(tensor)).second,
                "two tensors are named ", cited(name));
    }

    traced named(std::string_view name) {
        if (!m_tensors.contains(name)) {
            const auto stored = m_file->initializers.find(name);
            require(stored != m_file->initializers.end(), "nothing before it makes the tensor ", cited(name));
            m_tensors.emplace(name, read(stored->second));
        }
        return m_tensors.at(name);
    }

    /// The node that has made a tensor, if it is this operator and has its first so many inputs.
    [[nodiscard]] const node* maker_of(std::string_view name, std::string_view op, std::size_t inputs) const {
        const auto found = makers.find(name);
        const bool fits = found != makers.end() && found->second->op == op && found->second->has_input(inputs - 1);
        return fits ? found->second : nullptr;
    }

    traced input(const node& at, std::size_t k) {
        require(at.has_input(k), "its input ", k, " is missing");
        return named(at.inputs[k]);
    }

    traced read(std::string_view message) {
        stored_tensor stored = m_reader.read(message);
        earn(stored.numbers.size());
        return constant(std::move(stored.shape), std::move(stored.numbers), stored.type);
    }

    traced constant(dimensions shape, std::vector<double> numbers, data_type type = data_type::undefined,
                    std::vector<double> for_many_rows = {}) {
        spend(numbers.size() + for_many_rows.size());
        if (for_many_rows == numbers) {
            for_many_rows.clear();
        }
        return {std::move(shape), add({numbers.size(), std::move(numbers), std::move(for_many_rows)}), type};
    }
    traced number(double x) { return constant({}, {x}); }
    traced list(const std::vector<double>& numbers, data_type type = data_type::undefined) {
        return constant({numbers.size()}, numbers, type);
    }

    /// A tensor with the shape, the type and the rows of another, that a value of the graph holds.
    traced holding(std::size_t value, traced like) {
        const std::size_t width = count_of(like.shape);
        require(width > 0, "its result is empty");
        like.term = add({.width = width, .value = value});
        return like;
    }

    [[nodiscard]] bool is_constant(const traced& x) const { return terms[x.term].is_constant(); }

    /// Those of a constant, with one row or with `many_rows`.
    [[nodiscard]] const std::vector<double>& numbers_for(const traced& x, bool many) const {
        require(is_constant(x), "it is supported only with constant parameters, but one depends on the input");
        const term& held = terms[x.term];
        return many && !held.for_many_rows.empty() ? held.for_many_rows : held.numbers;
    }

    /// Those of a constant that must not depend on the number of rows.
    [[nodiscard]] const std::vector<double>& numbers(const traced& x) const {
        require(terms[x.term].for_many_rows.empty(), across_rows);
        return numbers_for(x, false);
    }

    /// Large ones, which stand for "to the end", are cut down so that sums and products of two do not overflow.
    integers whole_numbers(const std::vector<double>& given) {
        constexpr double largest = 1 << 30;
        spend(given.size());
        integers all;
        for (const double each : given) {
            require(!is_nan(each), "an index is not a number");
            all.push_back(static_cast<std::int64_t>(std::clamp(each, -largest, largest)));
        }
        return all;
    }

    /// A list that is an attribute in old operator sets, and input k in new ones.
    integers attribute_or_input(const node& at, std::string_view name, std::size_t k) {
        if (at.has_input(k)) {
            return whole_numbers(numbers(input(at, k)));
        }
        const integers given = at.integer_list(name);
        return whole_numbers({given.begin(), given.end()});
    }

    /// For each element of a shape, the place that these steps along its axes lead to.
    std::vector<std::size_t> places(const dimensions& shape, const integers& strides, std::int64_t start = 0) {
        spend(count_of(shape));
        std::vector<std::size_t> all(count_of(shape));
        for (std::size_t k = 0; k < all.size(); ++k) {
            std::int64_t place = start;
            std::size_t rest = k;
            for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
                place += static_cast<std::int64_t>(rest % shape[axis]) * strides[axis];
            }
            all[k] = static_cast<std::size_t>(place);
        }
        return all;
    }

    /// For each element of a shape, the element of a smaller one that is broadcast to it.
    std::vector<std::size_t> broadcast_places(const dimensions& from, const dimensions& to) {
        integers strides = strides_of(from);
        std::ranges::transform(strides, from, strides.begin(),
                               [](auto stride, auto length) { return length == 1 ? 0 : stride; });
        strides.insert(strides.begin(), to.size() - from.size(), 0);
        return places(to, strides);
    }

    /// A tensor like `result`, whose element j is element `sources[j]` of some tensors laid end to end.
    traced picked(const std::vector<traced>& parts, std::vector<std::size_t> sources, traced result) {
        if (parts.size() == 1 && sources.size() == terms[parts[0].term].width &&
            graphs::selection::identity(sources.size()).sources == sources) {
            result.term = parts[0].term;
            return result;
        }
        if (std::ranges::all_of(parts, [&](const traced& each) { return is_constant(each); })) {
            result.term =
                constant({}, picked_numbers(parts, sources, false), {}, picked_numbers(parts, sources, true)).term;
            return result;
        }
        std::size_t varying = 0;
        for (const traced& each : parts) {
            spend(terms[each.term].width);
            varying += is_constant(each) ? 0 : terms[each.term].width;
        }
        op::gather picks;
        std::vector<std::size_t> from;
        std::vector<std::size_t> moved; // The constants go after all that varies.
        std::size_t next = 0;
        for (const traced& each : parts) {
            for (std::size_t k = 0; k < terms[each.term].width; ++k) {
                moved.push_back(is_constant(each) ? varying + picks.constants.size() + k : next++);
            }
            if (is_constant(each)) {
                picks.constants.insert(picks.constants.end(), numbers(each).begin(), numbers(each).end());
            } else {
                from.push_back(value_of(each.term));
            }
        }
        std::ranges::transform(sources, std::back_inserter(picks.sources), [&](std::size_t k) { return moved[k]; });
        return holding(graph.add(std::move(picks), std::move(from)), std::move(result));
    }

    /// Its rows are left to the caller.
    traced broadcast(const traced& x, const dimensions& shape) {
        return x.shape == shape ? x : picked({x}, broadcast_places(x.shape, shape), {shape, 0, x.type});
    }

    /// One of `scalar_functions` on some tensors, which are broadcast to one shape.
    traced apply(std::string_view op, const std::vector<traced>& arguments) {
        traced result;
        for (const traced& each : arguments) {
            result.shape = broadcast_shape(result.shape, each.shape);
            const bool decides =
                result.type == data_type::undefined || (op == "Where" && result.type == data_type::boolean);
            result.type = decides ? each.type : result.type;
        }
        result.row_axis = broadcast_rows(arguments, result.shape);
        const bool constant_result =
            std::ranges::all_of(arguments, [&](const traced& each) { return is_constant(each); });
        require(constant_result || !is_integer(result.type), varying_integers);
        term made{.width = count_of(result.shape),
                  .op = op,
                  .origin = blamed,
                  .in_double = result.type == data_type::float64};
        for (const traced& each : arguments) {
            require(constant_result || terms[each.term].for_many_rows.empty(), across_rows);
            made.arguments.push_back(is_uniform(each) ? number(numbers(each)[0]).term
                                                      : broadcast(each, result.shape).term);
        }
        result.type = is_comparison(op) ? data_type::boolean : result.type;
        require(constant_result || made.width > 0, "its result is empty");
        result.term = constant_result
                          ? constant({}, folded(made, result.type, false), {}, folded(made, result.type, true)).term
                          : add(std::move(made));
        return result;
    }

    /// A formula of graph/formula.hpp, given its variables.
    traced formula(std::string_view words, const std::map<std::string_view, traced>& variables) {
        std::vector<traced> all;
        for (const graphs::formula_step& step : graphs::parse_formula(words)) {
            std::vector<traced> arguments;
            for (const std::size_t k : step.arguments) {
                arguments.push_back(all[k]);
            }
            if (arguments.empty()) {
                all.push_back(step.name.empty() ? number(step.number) : variables.at(step.name));
            } else {
                all.push_back(apply(step.name, arguments));
            }
        }
        return all.back();
    }

private:
    bool is_uniform(const traced& x) {
        const std::vector<double>& all = terms[x.term].numbers;
        spend(all.size());
        return !all.empty() && terms[x.term].for_many_rows.empty() &&
               std::adjacent_find(all.begin(), all.end(), std::not_equal_to{}) == all.end();
    }

    /// With `many`, there are none unless a part depends on the number of rows.
    std::vector<double> picked_numbers(const std::vector<traced>& parts, const std::vector<std::size_t>& sources,
                                       bool many) {
        const auto counts_rows = [&](const traced& each) { return !terms[each.term].for_many_rows.empty(); };
        if (many && std::ranges::none_of(parts, counts_rows)) {
            return {};
        }
        std::vector<double> joined;
        for (std::size_t k = 0; parts.size() > 1 && k < parts.size(); ++k) {
            spend(terms[parts[k].term].width);
            joined.insert(joined.end(), numbers_for(parts[k], many).begin(), numbers_for(parts[k], many).end());
        }
        const std::vector<double>& all = parts.size() > 1 ? joined : numbers_for(parts[0], many);
        std::vector<double> some;
        for (const std::size_t source : sources) {
            some.push_back(all[source]);
        }
        return some;
    }

    /// With `many`, there are none unless an argument depends on the number of rows.
    std::vector<double> folded(const term& made, data_type type, bool many) {
        const auto counts_rows = [&](std::size_t each) { return !terms[each].for_many_rows.empty(); };
        if (many && std::ranges::none_of(made.arguments, counts_rows)) {
            return {};
        }
        spend(made.width);
        const bool rounds = is_integer(type) && is_one_of(made.op, {"Add", "Sub", "Mul", "Div", "Pow"});
        const scalar_function& function = *scalar_function_named(made.op);
        std::vector<double> results;
        for (std::size_t k = 0; k < made.width; ++k) {
            std::array<double, 3> given{};
            std::ranges::transform(made.arguments, given.begin(), [&](std::size_t each) {
                return many && counts_rows(each) ? terms[each].for_many_rows[k] : terms[each].at(k);
            });
            const double result = function.value(given[0], given[1], given[2]);
            if (rounds) {
                std::ranges::for_each(std::array{given[0], given[1], result}, require_exact);
            }
            results.push_back(held_as(result, type));
        }
        return results;
    }

    const document* m_file;
    tensor_reader m_reader;
    std::map<std::string_view, traced> m_tensors;
};

} // namespace neurite::detail::onnx
