#pragma once

// FANN's network and data, from weights and rows in neurite's order. Include floatfann.h or doublefann.h first.

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace contest {

/// Tanh hidden layers and a linear last one, on plain squared error.
inline std::shared_ptr<struct fann> make_fann(const std::vector<std::size_t>& widths, const fann_type* weights) {
    const std::vector<unsigned> sizes(widths.begin(), widths.end());
    const std::shared_ptr<struct fann> net{
        fann_create_standard_array(static_cast<unsigned>(sizes.size()), sizes.data()), fann_destroy};
    fann_set_activation_function_hidden(net.get(), FANN_SIGMOID_SYMMETRIC);
    fann_set_activation_function_output(net.get(), FANN_LINEAR);
    fann_set_activation_steepness_hidden(net.get(), 1);
    fann_set_activation_steepness_output(net.get(), 1);
    fann_set_train_error_function(net.get(), FANN_ERRORFUNC_LINEAR);
    fann_type* to = net->weights; // Unit by unit, each with its bias last.
    for (std::size_t l = 1; l < widths.size(); ++l) {
        for (std::size_t j = 0; j < widths[l]; ++j) {
            for (std::size_t i = 0; i <= widths[l - 1]; ++i) {
                *to++ = weights[(i * widths[l]) + j];
            }
        }
        weights += (widths[l - 1] + 1) * widths[l];
    }
    return net;
}

inline std::shared_ptr<fann_train_data> make_fann_data(std::span<const fann_type> inputs,
                                                       std::span<const fann_type> targets, std::size_t count) {
    const auto size = [=](auto all) { return static_cast<unsigned>(all.size() / count); };
    const std::shared_ptr<fann_train_data> data{
        fann_create_train(static_cast<unsigned>(count), size(inputs), size(targets)), fann_destroy_train};
    std::ranges::copy(inputs, data->input[0]);
    std::ranges::copy(targets, data->output[0]);
    return data;
}

} // namespace contest
