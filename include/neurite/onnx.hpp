#pragma once

// ONNX files, in and out. Only this header needs protozero.

#if !__has_include(<protozero/pbf_message.hpp>)
#include "neurite: this header needs protozero, so install libprotozero-dev"
#endif

#include <neurite/io/onnx/onnx.hpp>
