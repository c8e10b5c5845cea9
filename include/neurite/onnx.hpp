#pragma once

// ONNX files, in and out. Only this header needs protozero.

#include <neurite/io/onnx/onnx.hpp>
