#pragma once

// What a call of `fit` asks for, with its types erased, so that the rest is compiled once.

#include <neurite/fit/member_kind.hpp>
#include <neurite/fit/members/student.hpp>
#include <neurite/fit/options.hpp>
#include <neurite/fit/task_runner.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

namespace neurite::detail::fitting {

/// Makes the kinds that are to be searched. The first must also train with no folds.
using kinds_maker = std::function<std::vector<std::unique_ptr<member_kind>>(const member_context&)>;

/// The members that a model may have, and what their types allow.
struct member_kinds {
    kinds_maker members;
    /// Empty if the type cannot change its size.
    std::function<std::unique_ptr<member_kind>(const member_context&, distillation)> student;
    /// Makes the sum of some members runnable.
    std::function<graph(graph_definition)> run;
    /// The widths that the type insists on, or `dynamic`.
    std::size_t inputs = dynamic;
    std::size_t outputs = dynamic;
    /// Whether `with_inputs_reordered` applies.
    bool may_reorder_inputs = true;
    /// A linear network gets its columns as they are, so that it stays linear in them.
    bool is_linear = false;
    /// Whether the last of the members is the linear model, which may then be the whole model.
    bool ends_in_linear_model = false;
    /// The trainer's name, if it takes nothing but squared error.
    std::string_view only_squares{};
};

struct fit_request {
    fit_options options;
    member_kinds kinds;
    task_runner runner;
};

} // namespace neurite::detail::fitting
