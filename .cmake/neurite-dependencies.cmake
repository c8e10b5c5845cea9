# Finds what neurite stands on, for this build and for an installed package alike. It makes the target
# neurite::dependencies, or else sets neurite_missing to a message.

# Sets `out` to a message that says how to install something.
function(neurite_advise out what debian conda)
  string(CONCAT advice "neurite needs ${what}, which was not found. Install it with one of:\n"
                       "  sudo apt-get install ${debian}\n" "  conda install -c conda-forge ${conda}\n")
  set(${out} "${advice}" PARENT_SCOPE)
endfunction()

macro(neurite_need package debian conda)
  if(NOT neurite_missing)
    find_package(${package} QUIET GLOBAL)
    if(NOT ${package}_FOUND)
      neurite_advise(neurite_missing ${package} ${debian} ${conda})
    endif()
  endif()
endmacro()

set(neurite_missing "")
neurite_need(xtensor libxtensor-dev xtensor)
neurite_need(xsimd libxsimd-dev xsimd)
neurite_need(BLAS libopenblas-dev openblas)
neurite_need(LAPACK libopenblas-dev openblas)
neurite_need(xtensor-blas libxtensor-blas-dev xtensor-blas)
neurite_need(FastFloat libfast-float-dev fast_float)
neurite_need(nlohmann_json nlohmann-json3-dev nlohmann_json)

# Debian's utf8proc has no CMake package.
find_path(NEURITE_UTF8PROC_INCLUDE_DIR utf8proc.h)
find_library(NEURITE_UTF8PROC_LIBRARY utf8proc)
if(NOT neurite_missing AND NOT (NEURITE_UTF8PROC_INCLUDE_DIR AND NEURITE_UTF8PROC_LIBRARY))
  neurite_advise(neurite_missing utf8proc libutf8proc-dev libutf8proc)
endif()

if(NOT neurite_missing AND NOT TARGET neurite::dependencies)
  add_library(neurite::dependencies INTERFACE IMPORTED GLOBAL)
  # xtensor-blas's own target links neither BLAS nor LAPACK.
  target_link_libraries(neurite::dependencies INTERFACE xtensor xsimd xtensor-blas LAPACK::LAPACK BLAS::BLAS
                                                        FastFloat::fast_float nlohmann_json::nlohmann_json
                                                        ${NEURITE_UTF8PROC_LIBRARY})
  target_include_directories(neurite::dependencies INTERFACE ${NEURITE_UTF8PROC_INCLUDE_DIR})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^19"
     AND xtensor_VERSION VERSION_LESS 0.26)
    target_compile_options(neurite::dependencies INTERFACE -fno-relaxed-template-template-args -Wno-deprecated)
  endif()
endif()
