#pragma once

#include <neurite/base/api.hpp>
#include <neurite/base/executor.hpp>
#include <neurite/fit/fit_request.hpp>
#include <neurite/fit/members/decay_path.hpp>
#include <neurite/fit/members/student.hpp>
#include <neurite/fit/model.hpp>
#include <neurite/fit/options.hpp>
#include <neurite/table/table.hpp>
#include <neurite/tensor/tensor.hpp>

#include <concepts>
#include <memory>
#include <utility>
#include <vector>

namespace neurite {
namespace detail::fitting {

NEURITE_TAGGED_API model_data fit_columns(const table& data, const name_list& targets, const fit_request& asked);
NEURITE_TAGGED_API model_data fit_rows(matrix<double> inputs, const matrix<double>& targets, const fit_request& asked);

/// The linear model alone.
NEURITE_TAGGED_API std::vector<std::unique_ptr<member_kind>> linear_kind(const member_context& context);

/// Shallow, deep and kernel members, and the linear model. If a column has a direction, networks of two tanh layers
/// take the place of the deep and kernel members.
NEURITE_TAGGED_API member_kinds default_kinds();
/// `fit` of a table with no type and no policy, so that the commonest call instantiates nothing.
NEURITE_TAGGED_API model<> fit_by_default(const table& data, const name_list& targets, const fit_options& options);

inline namespace NEURITE_TARGET {

/// Members of one type alone, by one trainer.
template <any_network Net, trainer Trainer>
member_kinds kinds_of_type(const Trainer& trainer) {
    using architecture = typename Net::architecture;
    using first_layer = typename architecture::template layer_at<0>;
    member_kinds kinds;
    kinds.members = [trainer](const member_context& context) {
        std::vector<std::unique_ptr<member_kind>> one;
        one.push_back(std::make_unique<decay_path<Net, Trainer>>(context, trainer));
        return one;
    };
    if constexpr (resizable_network<Net>) {
        kinds.student = [trainer](const member_context& context, distillation taught) -> std::unique_ptr<member_kind> {
            return std::make_unique<student<Net, Trainer>>(context, std::move(taught), trainer);
        };
    }
    kinds.run = graph_of<Net>;
    kinds.inputs = Net::static_inputs;
    kinds.outputs = Net::static_outputs;
    kinds.may_reorder_inputs = (dense_layer<first_layer> || graphs::rbf_layer<first_layer>) && architecture::is_chain;
    kinds.is_linear = linear_network<Net>;
    kinds.only_squares = takes_any_head<Trainer, Net> ? "" : Trainer::name;
    return kinds;
}

template <any_network Net, trainer Trainer, executor Executor>
fit_request request_for(const fit_options& options, const Trainer& trainer, const Executor& executor) {
    static_assert(
        feeds<typename Net::architecture, softmax_cross_entropy> && machine_float<typename Net::value_type>,
        "neurite: fit scales the targets itself, so give it a network of float or double whose last layer is linear");
    static_assert(
        !requires { executor.communicator; },
        "neurite: fit shares its work among threads, not processes, so give it nn::openmp");
    if constexpr (std::same_as<Net, shallow_network<>> && std::same_as<Trainer, automatic>) {
        return {options, default_kinds(), runner_on(executor)};
    } else {
        return {options, kinds_of_type<Net>(trainer), runner_on(executor)};
    }
}

/// The trainer and the executor among the last arguments of `fit`, each of which may be left off.
template <any_network Net, trainer Trainer = automatic>
fit_request request_for(const fit_options& options, const Trainer& trainer = {}) {
    static constexpr serial on_this_thread;
    return request_for<Net>(options, trainer, on_this_thread);
}

template <any_network Net, executor Executor>
fit_request request_for(const fit_options& options, const Executor& executor) {
    return request_for<Net>(options, automatic{}, executor);
}

} // namespace NEURITE_TARGET
} // namespace detail::fitting

/// What may follow the options of `fit`: a trainer, an executor, or a trainer and then an executor.
template <class Policy>
concept fit_policy = trainer<Policy> || executor<Policy>;

inline namespace NEURITE_TARGET {

/// A model of some columns of a table from the others, with the choices of a careful practitioner. With no type and no
/// trainer it is a mix of several kinds of network, or a linear model if that does as well. An executor trains them
/// side by side, to the same bits.
/// @throws error if a name is not a column's, no column is left as an input, the table passes a limit of `fit_options`,
/// or `Net` has other widths than the columns need.
template <any_network Net = shallow_network<>, fit_policy... Policies>
model<Net> fit(const table& data, const name_list& targets, const fit_options& options = {},
               const Policies&... policies) {
    if constexpr (std::same_as<Net, shallow_network<>> && sizeof...(Policies) == 0) {
        return detail::fitting::fit_by_default(data, targets, options);
    } else {
        return model<Net>{
            detail::fitting::fit_columns(data, targets, detail::fitting::request_for<Net>(options, policies...)),
            std::true_type{}};
    }
}

/// The same with no options.
template <any_network Net = shallow_network<>, fit_policy First, fit_policy... Others>
model<Net> fit(const table& data, const name_list& targets, const First& first, const Others&... others) {
    return fit<Net>(data, targets, fit_options{}, first, others...);
}

/// The same from rows in raw units, all of whose columns are used. A NaN is a missing value.
template <any_network Net = shallow_network<>, rows_argument X, rows_argument Y, fit_policy... Policies>
    requires(!std::same_as<X, table>)
model<Net> fit(const X& inputs, const Y& targets, const fit_options& options = {}, const Policies&... policies) {
    return model<Net>{detail::fitting::fit_rows(detail::to_matrix<double>(inputs, "the inputs"),
                                                detail::to_matrix<double>(targets, "the targets"),
                                                detail::fitting::request_for<Net>(options, policies...)),
                      std::true_type{}};
}

/// The same with no options.
template <any_network Net = shallow_network<>, rows_argument X, rows_argument Y, fit_policy First, fit_policy... Others>
    requires(!std::same_as<X, table>)
model<Net> fit(const X& inputs, const Y& targets, const First& first, const Others&... others) {
    return fit<Net>(inputs, targets, fit_options{}, first, others...);
}

} // namespace NEURITE_TARGET
} // namespace neurite

#ifndef NEURITE_COMPILED
#include <neurite/fit/fit-inl.hpp>
#include <neurite/fit/members/members-inl.hpp>
#endif
