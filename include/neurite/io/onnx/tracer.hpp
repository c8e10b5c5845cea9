#pragma once

// Follows one sample through a file's nodes. Each tensor is a shape and a term, so what depends only on constants and
// shapes is computed on the way, and a change of shape costs nothing.

#include <neurite/base/error.hpp>
#include <neurite/base/scalar.hpp>
#include <neurite/base/text.hpp>
#include <neurite/graph/simplify.hpp>
#include <neurite/io/onnx/document.hpp>
#include <neurite/io/onnx/lowering.hpp>
#include <neurite/io/onnx/stored_tensor.hpp>
#include <neurite/io/onnx/terms.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace neurite::detail::onnx {

struct traced {
    dimensions shape{};
    /// Its elements, with the last index running fastest.
    std::size_t term = 0;
    /// Whether its type is one of integers.
    bool whole = false;
};

inline std::string shape_text(const dimensions& shape) {
    std::string out;
    for (const std::size_t length : shape) {
        out += text(out.empty() ? "" : ", ", length);
    }
    return "[" + out + "]";
}

/// The step between neighbours along each axis.
inline integers strides_of(const dimensions& shape) {
    integers strides(shape.size(), 1);
    for (std::size_t axis = shape.size(); axis-- > 1;) {
        strides[axis - 1] = strides[axis] * static_cast<std::int64_t>(shape[axis]);
    }
    return strides;
}

/// The shape that two broadcast to, by NumPy's rule.
inline dimensions broadcast_shape(dimensions a, dimensions b) {
    if (a.size() < b.size()) {
        std::swap(a, b);
    }
    for (std::size_t k = 0; k < b.size(); ++k) {
        std::size_t& length = a[a.size() - b.size() + k];
        require(length == b[k] || length == 1 || b[k] == 1, "the shapes ", shape_text(a), " and ", shape_text(b),
                " do not fit");
        length = length == 1 ? b[k] : length;
    }
    return a;
}

/// The tensors of a file, by name, and what can be done with them.
class tracer : public lowering {
public:
    /// The rows that the file's input has, or 0 if it takes any number. One of them is traced.
    std::size_t batch = 1;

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

    traced input(const node& at, std::size_t k) {
        require(at.has_input(k), "its input ", k, " is missing");
        return named(at.inputs[k]);
    }

    traced read(std::string_view message) {
        stored_tensor stored = m_reader.read(message);
        earn(stored.numbers.size());
        return constant(std::move(stored.shape), std::move(stored.numbers), !is_real(stored.type));
    }

    traced constant(dimensions shape, std::vector<double> numbers, bool whole = false) {
        spend(numbers.size());
        return {std::move(shape), add({numbers.size(), std::move(numbers)}), whole};
    }
    traced number(double x) { return constant({}, {x}); }
    traced list(const std::vector<double>& numbers, bool whole = false) {
        return constant({numbers.size()}, numbers, whole);
    }

    /// The tensor that a value of the graph holds.
    traced holding(std::size_t value, dimensions shape) {
        const std::size_t width = count_of(shape);
        require(width > 0, "its result is empty");
        return {std::move(shape), add({.width = width, .value = value})};
    }

    [[nodiscard]] bool is_constant(const traced& x) const { return terms[x.term].is_constant(); }

    [[nodiscard]] const std::vector<double>& numbers(const traced& x) const {
        require(is_constant(x), "it is supported only with constant parameters, but one depends on the input");
        return terms[x.term].numbers;
    }

    /// Large ones, which stand for "to the end", are cut down so that sums and products of two do not overflow.
    integers whole_numbers(const traced& x) {
        constexpr double largest = 1 << 30;
        spend(numbers(x).size());
        integers all;
        for (const double each : numbers(x)) {
            require(!is_nan(each), "an index is not a number");
            all.push_back(static_cast<std::int64_t>(std::clamp(each, -largest, largest)));
        }
        return all;
    }

    /// A list that is an attribute in old operator sets, and input k in new ones.
    integers attribute_or_input(const node& at, std::string_view name, std::size_t k) {
        if (at.has_input(k)) {
            return whole_numbers(input(at, k));
        }
        const integers given = at.integer_list(name);
        return whole_numbers(list({given.begin(), given.end()}));
    }

    /// Refuses an operator that works along the rows, since each row must be a sample of its own.
    void require_within_row(const traced& x, std::size_t axis) const {
        require(is_constant(x) || batch == 1 || axis > 0 || x.shape[0] > 1,
                "it works across the rows of a batch, but each row must be a sample of its own");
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

    /// A tensor of some of another's elements.
    traced picked(const traced& x, dimensions shape, std::vector<std::size_t> sources) {
        selection chosen = selection::identity(sources.size());
        chosen.sources = std::move(sources);
        const std::size_t width = terms[x.term].width;
        if (chosen.sources.size() == width && chosen.is_identity(width)) {
            return {std::move(shape), x.term, x.whole};
        }
        if (!is_constant(x)) {
            return holding(select(value_of(x.term), width, chosen), std::move(shape));
        }
        std::vector<double> some;
        for (const std::size_t source : chosen.sources) {
            some.push_back(terms[x.term].numbers[source]);
        }
        return constant(std::move(shape), std::move(some), x.whole);
    }

    traced broadcast(const traced& x, const dimensions& shape) {
        return x.shape == shape ? x : picked(x, shape, broadcast_places(x.shape, shape));
    }

    /// One of `scalar_functions` on some tensors, which are broadcast to one shape.
    traced apply(std::string_view name, const std::vector<traced>& arguments) {
        traced result{.whole = arguments.back().whole && arguments.front().whole};
        for (const traced& each : arguments) {
            result.shape = broadcast_shape(result.shape, each.shape);
        }
        term made{.width = count_of(result.shape), .function = scalar_function_named(name), .origin = blamed};
        for (const traced& each : arguments) {
            made.arguments.push_back(is_uniform(each) ? number(numbers(each)[0]).term
                                                      : broadcast(each, result.shape).term);
        }
        if (std::ranges::all_of(arguments, [&](const traced& each) { return is_constant(each); })) {
            return constant(result.shape, folded(made), result.whole);
        }
        require(made.width > 0, "its result is empty");
        result.term = add(std::move(made));
        return result;
    }

private:
    bool is_uniform(const traced& x) {
        const std::vector<double>& all = terms[x.term].numbers;
        spend(all.size());
        return !all.empty() && std::adjacent_find(all.begin(), all.end(), std::not_equal_to{}) == all.end();
    }

    std::vector<double> folded(const term& made) {
        spend(made.width);
        std::vector<double> results(made.width);
        for (std::size_t k = 0; k < made.width; ++k) {
            std::array<double, 3> given{};
            std::ranges::transform(made.arguments, given.begin(), [&](std::size_t each) { return terms[each].at(k); });
            results[k] = made.function->value(given[0], given[1], given[2]);
        }
        return results;
    }

    const document* m_file;
    tensor_reader m_reader;
    std::map<std::string_view, traced> m_tensors;
};

/// An axis of a tensor of a rank. A negative one counts from the end.
inline std::size_t axis_of(std::int64_t axis, std::size_t rank) {
    const auto count = static_cast<std::int64_t>(rank);
    require(axis >= -count && axis < count, "a tensor of ", counted(rank, "dimension"), " has no axis ", axis);
    return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

/// The dimensions from one axis up to another.
inline dimensions part_of(const dimensions& shape, std::size_t first, std::size_t end) {
    return {shape.begin() + static_cast<std::ptrdiff_t>(first), shape.begin() + static_cast<std::ptrdiff_t>(end)};
}

} // namespace neurite::detail::onnx
