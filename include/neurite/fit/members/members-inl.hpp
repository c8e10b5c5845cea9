#pragma once

#include <neurite/base/api.hpp>
#include <neurite/fit/fit.hpp>
#include <neurite/fit/members/deep.hpp>
#include <neurite/fit/members/kernel.hpp>
#include <neurite/fit/members/ridge.hpp>

#include <memory>
#include <utility>
#include <vector>

namespace neurite::detail::fitting {

NEURITE_TAGGED_API std::vector<std::unique_ptr<member_kind>> linear_kind(const member_context& context) {
    using linear_type = network<float, input<dynamic>, dense<dynamic>>;
    std::vector<std::unique_ptr<member_kind>> one;
    if (ridge_members::suits(context) && !context.rows->directions.any()) {
        one.push_back(std::make_unique<ridge_members>(context));
    } else {
        one.push_back(std::make_unique<decay_path<linear_type, lbfgs>>(context, lbfgs{}, recipe::linear::first_decay));
    }
    return one;
}

NEURITE_TAGGED_API member_kinds default_kinds() {
    member_kinds kinds = kinds_of_type<shallow_network<>>(automatic{});
    kinds.members = [shallow = kinds.members](const member_context& context) {
        auto all = shallow(context);
        const bool directed = context.rows->directions.any();
        if (directed) { // One hidden layer cannot give every monotonic function of several inputs.
            using two_layers =
                network<float, input<dynamic>, dense<dynamic, act::tanh>, dense<dynamic, act::tanh>, dense<dynamic>>;
            all.push_back(std::make_unique<decay_path<two_layers, lbfgs, true>>(context, lbfgs{}));
        }
        if (!directed && deep_members::suits(context)) {
            all.push_back(std::make_unique<deep_members>(context));
        }
        if (!directed && kernel_members::suits(context)) {
            all.push_back(std::make_unique<kernel_members>(context));
        }
        all.push_back(std::move(linear_kind(context).front()));
        return all;
    };
    kinds.ends_in_linear_model = true;
    return kinds;
}

} // namespace neurite::detail::fitting
