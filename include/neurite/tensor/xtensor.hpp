#pragma once

// The parts of xtensor that neurite uses, and the printing of its results. Its headers moved into folders in 0.26.

#if !__has_include(<xtensor/containers/xtensor.hpp>) && !__has_include(<xtensor/xtensor.hpp>)
// An inclusion that fails ends the build, where #error would go on to a page of others.
#include "neurite: this header needs xtensor, so install libxtensor-dev (on conda-forge, xtensor) or use core.hpp"
#endif

#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
// IWYU pragma: begin_exports
#if __has_include(<xtensor/containers/xtensor.hpp>)
#include <xtensor/containers/xadapt.hpp>
#include <xtensor/containers/xarray.hpp>
#include <xtensor/containers/xfixed.hpp>
#include <xtensor/containers/xtensor.hpp>
#include <xtensor/io/xio.hpp>
#include <xtensor/misc/xmanipulation.hpp>
#include <xtensor/views/xview.hpp>
#else
#include <xtensor/xadapt.hpp>
#include <xtensor/xarray.hpp>
#include <xtensor/xfixed.hpp>
#include <xtensor/xio.hpp>
#include <xtensor/xmanipulation.hpp>
#include <xtensor/xtensor.hpp>
#include <xtensor/xview.hpp>
#endif
// IWYU pragma: end_exports
#pragma pop_macro("max")
#pragma pop_macro("min")
