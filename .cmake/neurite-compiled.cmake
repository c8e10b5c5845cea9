# neurite::compiled: a static library of every *-inl.hpp, which the user's project builds once, with its own compiler
# and flags, and only if it links it.

function(neurite_add_compiled include_dir)
  if(TARGET neurite::compiled)
    return()
  endif()
  # As an imported target, it may be linked by one that a project exports.
  add_library(neurite::compiled INTERFACE IMPORTED GLOBAL)
  if(neurite_tools_lack)
    neurite_fail_if_linked(neurite::compiled "${neurite_tools_lack}")
    return()
  endif()

  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${include_dir} ${include_dir}/neurite/*-inl.hpp)
  if(NOT NEURITE_PROTOZERO_INCLUDE_DIR)
    list(FILTER headers EXCLUDE REGEX onnx)
  endif()
  set(sources "")
  foreach(header IN LISTS headers)
    string(MAKE_C_IDENTIFIER ${header} name)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/neurite_compiled/${name}.cpp)
    file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n")
    list(APPEND sources ${source})
  endforeach()

  add_library(neurite_compiled STATIC EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(neurite::compiled INTERFACE neurite_compiled)
  target_link_libraries(neurite_compiled PUBLIC neurite::neurite)
  target_compile_definitions(neurite_compiled PUBLIC NEURITE_COMPILED)
  target_precompile_headers(neurite_compiled PRIVATE <neurite/tensor/xtensor.hpp>)
  set_target_properties(neurite_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_SCAN_FOR_MODULES OFF)
  # Unoptimised, a fit of seconds would take minutes.
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT CMAKE_CXX_FLAGS MATCHES "(^| )-O")
    target_compile_options(neurite_compiled PRIVATE $<$<CONFIG:,Debug>:-O2>)
  endif()
endfunction()
