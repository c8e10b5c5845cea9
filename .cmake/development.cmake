# What the tests, the examples and the benchmarks share.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast -Wcast-qual
                    -Wundef)
# GCC otherwise spends an eighth of its time collecting garbage, to stay under a gigabyte.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1500000>)

macro(neurite_require package target debian conda)
  neurite_find(neurite_tools_lack ${package}::${target} ${package} ${debian} ${conda})
  if(neurite_tools_lack)
    neurite_advise(advice "${neurite_tools_lack}")
    message(FATAL_ERROR "${advice}")
  endif()
endmacro()
