#pragma once

// Prediction alone: nn::frozen, the layers and the activations, with no xtensor, BLAS, heap, exceptions or RTTI.

// IWYU pragma: begin_exports
#include <neurite/network/activations.hpp>
#include <neurite/network/dense.hpp>
#include <neurite/network/frozen.hpp>
#include <neurite/network/layer.hpp>
#include <neurite/network/piecewise_linear.hpp>
#include <neurite/network/rbf.hpp>
#include <neurite/network/skip.hpp>
// IWYU pragma: end_exports
