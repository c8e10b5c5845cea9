#pragma once

#include <neurite/base/api.hpp>
#include <neurite/fit/fit.hpp>
#include <neurite/fit/members/deep.hpp>
#include <neurite/fit/members/kernel.hpp>

#include <memory>

namespace neurite::detail {

NEURITE_TAGGED_API member_kinds default_kinds() {
    member_kinds kinds = kinds_of_type<shallow_network<>>(automatic{});
    kinds.members = [shallow = kinds.members](const member_context& context) {
        auto all = shallow(context);
        if (deep_members::suits(context)) {
            all.push_back(std::make_unique<deep_members>(context));
        }
        if (kernel_members::suits(context)) {
            all.push_back(std::make_unique<kernel_members>(context));
        }
        return all;
    };
    return kinds;
}

} // namespace neurite::detail
