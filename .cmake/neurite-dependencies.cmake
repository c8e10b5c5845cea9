# Finds what neurite stands on, for this build and for an installed package alike. It makes the target
# neurite::dependencies, or else sets neurite_missing to a message.

# Sets `out` to a message that says how to install something.
function(neurite_advise out what debian conda)
  string(CONCAT advice "neurite needs ${what}, which was not found. Install it with one of:\n"
                       "  sudo apt-get install ${debian}\n" "  conda install -c conda-forge ${conda}\n")
  set(${out} "${advice}" PARENT_SCOPE)
endfunction()

# Finds the package that gives a target, unless the project has made that target itself.
macro(neurite_need target package debian conda)
  if(NOT neurite_missing AND NOT TARGET ${target})
    find_package(${package} QUIET GLOBAL)
    if(NOT ${package}_FOUND)
      neurite_advise(neurite_missing ${package} ${debian} ${conda})
    endif()
  endif()
endmacro()

set(neurite_missing "")
neurite_need(xtensor xtensor libxtensor-dev xtensor)
neurite_need(BLAS::BLAS BLAS libopenblas-dev openblas)
neurite_need(LAPACK::LAPACK LAPACK libopenblas-dev openblas)
neurite_need(xtensor-blas xtensor-blas libxtensor-blas-dev xtensor-blas)
neurite_need(FastFloat::fast_float FastFloat libfast-float-dev fast_float)
neurite_need(nlohmann_json::nlohmann_json nlohmann_json nlohmann-json3-dev nlohmann_json)

# Debian's utf8proc has no CMake package.
if(NOT neurite_missing AND NOT TARGET utf8proc AND NOT TARGET utf8proc::utf8proc)
  find_path(NEURITE_UTF8PROC_INCLUDE_DIR utf8proc.h)
  find_library(NEURITE_UTF8PROC_LIBRARY utf8proc)
  if(NEURITE_UTF8PROC_INCLUDE_DIR AND NEURITE_UTF8PROC_LIBRARY)
    add_library(neurite::utf8proc INTERFACE IMPORTED GLOBAL)
    target_include_directories(neurite::utf8proc INTERFACE ${NEURITE_UTF8PROC_INCLUDE_DIR})
    target_link_libraries(neurite::utf8proc INTERFACE ${NEURITE_UTF8PROC_LIBRARY})
  else()
    neurite_advise(neurite_missing utf8proc libutf8proc-dev libutf8proc)
  endif()
endif()

# Only <neurite/onnx.hpp> needs it.
find_path(NEURITE_PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp)

if(NOT neurite_missing AND NOT TARGET neurite::dependencies)
  add_library(neurite::dependencies INTERFACE IMPORTED GLOBAL)
  # xtensor-blas's own target links neither BLAS nor LAPACK.
  target_link_libraries(neurite::dependencies INTERFACE xtensor xtensor-blas LAPACK::LAPACK BLAS::BLAS
                                                        FastFloat::fast_float nlohmann_json::nlohmann_json)
  foreach(neurite_utf8proc neurite::utf8proc utf8proc::utf8proc utf8proc)
    if(TARGET ${neurite_utf8proc})
      target_link_libraries(neurite::dependencies INTERFACE ${neurite_utf8proc})
      break()
    endif()
  endforeach()
  if(NEURITE_PROTOZERO_INCLUDE_DIR)
    target_include_directories(neurite::dependencies INTERFACE ${NEURITE_PROTOZERO_INCLUDE_DIR})
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^19"
     AND xtensor_VERSION VERSION_LESS 0.26)
    target_compile_options(neurite::dependencies INTERFACE -fno-relaxed-template-template-args -Wno-deprecated)
  endif()
endif()
