#pragma once

#include <neurite/io/plot/classes.hpp>
#include <neurite/io/plot/inputs.hpp>
#include <neurite/io/plot/networks.hpp>
#include <neurite/io/plot/report_page.hpp>
#include <neurite/io/plot/training.hpp>
