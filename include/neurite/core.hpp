#pragma once

// Networks, their trainers, scaling and metrics, on the standard library alone.

// IWYU pragma: begin_exports
#include <neurite/data/classes.hpp>
#include <neurite/data/delay_line.hpp>
#include <neurite/data/metrics.hpp>
#include <neurite/data/products.hpp>
#include <neurite/data/scaling.hpp>
#include <neurite/data/split.hpp>
#include <neurite/network/chain.hpp>
#include <neurite/network/losses.hpp>
#include <neurite/network/network.hpp>
#include <neurite/network/print.hpp>
#include <neurite/network/rbf.hpp>
#include <neurite/train/batch_pass.hpp>
#include <neurite/train/gradient_check.hpp>
#include <neurite/train/learner.hpp>
#include <neurite/train/minimise.hpp>
#include <neurite/train/optimiser.hpp>
#include <neurite/train/progress_bar.hpp>
#include <neurite/train/train.hpp>
#include <neurite/train/trainers/adam.hpp>
#include <neurite/train/trainers/backprop.hpp>
#include <neurite/train/trainers/lbfgs.hpp>
#include <neurite/train/trainers/lms.hpp>
#include <neurite/train/trainers/perceptron_rule.hpp>
#include <neurite/train/trainers/rprop.hpp>
#include <neurite/train/trainers/scaled_conjugate_gradient.hpp>
// IWYU pragma: end_exports
