# What the tests, the examples and the benchmarks share.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast -Wcast-qual
                    -Wundef)

macro(neurite_require package debian conda)
  neurite_find(neurite_tools_lack ${package}::${package} ${package} ${debian} ${conda})
  if(neurite_tools_lack)
    neurite_advise(advice "${neurite_tools_lack}")
    message(FATAL_ERROR "${advice}")
  endif()
endmacro()
