#pragma once

// Prediction alone: nn::frozen, the layers and the activations, with no xtensor, BLAS, heap, exceptions or RTTI.

// IWYU pragma: begin_exports
#include <neurite/network/activations.hpp>
#include <neurite/network/composition.hpp>
#include <neurite/network/dense.hpp>
#include <neurite/network/frozen.hpp>
#include <neurite/network/increasing.hpp>
#include <neurite/network/layer.hpp>
#include <neurite/network/layer_norm.hpp>
#include <neurite/network/piecewise_linear.hpp>
#include <neurite/network/rbf.hpp>
// IWYU pragma: end_exports
