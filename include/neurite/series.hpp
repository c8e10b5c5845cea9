#pragma once

// Dynamic models: NARX and state-space networks, `fit_series`, and their files, C headers and plots.

#include <neurite/io/c/series.hpp>
#include <neurite/io/json/save.hpp>
#include <neurite/io/plot/series.hpp>
#include <neurite/neurite.hpp>
#include <neurite/series/linear_start.hpp>
#include <neurite/series/model.hpp>
#include <neurite/series/model_stepper.hpp>
#include <neurite/series/recording.hpp>
#include <neurite/series/recurrent.hpp>
#include <neurite/series/simulation_error.hpp>
#include <neurite/series/simulator.hpp>
#include <neurite/series/train.hpp>
#include <neurite/table/csv/read.hpp>
#include <neurite/table/csv/write.hpp>
