# Finds what neurite stands on, for this build and for an installed package alike, and makes the target
# neurite::dependencies. Nothing here fails, since neurite::core needs none of it. What is absent is listed, each as
# "package:Debian's name:conda-forge's name", in neurite_library_lacks and, with what the tools need too, in
# neurite_tools_lack.

# Finds the package that gives a target, unless the project has made that target itself.
macro(neurite_find lacks target package debian conda)
  if(NOT TARGET ${target})
    find_package(${package} QUIET GLOBAL)
  endif()
  if(TARGET ${target})
    list(APPEND neurite_found ${target})
  else()
    list(APPEND ${lacks} ${package}:${debian}:${conda})
  endif()
endmacro()

# Sets `out` to a message that says how to install the first of what is lacking.
function(neurite_advise out lacks)
  list(GET lacks 0 names)
  string(REGEX REPLACE "(.*):(.*):(.*)" [[neurite needs \1, which was not found. Install it with one of:
  sudo apt-get install \2
  conda install -c conda-forge \3]] advice "${names}")
  set(${out} "${advice}" PARENT_SCOPE)
endfunction()

# Makes linking a target an error that names the first of what is lacking. CMake looks for the targets in a link
# interface only when something links it, so a project that does not is left alone.
function(neurite_fail_if_linked target lacks)
  list(GET lacks 0 names)
  string(REGEX REPLACE "(.*):(.*):(.*)" [[neurite::needs \1, so install \2 (on conda-forge, \3)]] sentence "${names}")
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "${sentence}")
endfunction()

set(neurite_found "")
set(neurite_library_lacks "")
neurite_find(neurite_library_lacks xtensor xtensor libxtensor-dev xtensor)
neurite_find(neurite_library_lacks LAPACK::LAPACK LAPACK libopenblas-dev openblas)
neurite_find(neurite_library_lacks BLAS::BLAS BLAS libopenblas-dev openblas) # xtensor-blas's own target links neither.
neurite_find(neurite_library_lacks xtensor-blas xtensor-blas libxtensor-blas-dev xtensor-blas)

set(neurite_tools_lack "${neurite_library_lacks}")
neurite_find(neurite_tools_lack FastFloat::fast_float FastFloat libfast-float-dev fast_float)
neurite_find(neurite_tools_lack nlohmann_json::nlohmann_json nlohmann_json nlohmann-json3-dev nlohmann_json)

# Debian's utf8proc has no CMake package.
if(TARGET utf8proc::utf8proc)
  list(APPEND neurite_found utf8proc::utf8proc)
elseif(TARGET utf8proc)
  list(APPEND neurite_found utf8proc)
else()
  find_path(NEURITE_UTF8PROC_INCLUDE_DIR utf8proc.h)
  find_library(NEURITE_UTF8PROC_LIBRARY utf8proc)
  if(NEURITE_UTF8PROC_INCLUDE_DIR AND NEURITE_UTF8PROC_LIBRARY)
    list(APPEND neurite_found ${NEURITE_UTF8PROC_LIBRARY})
  else()
    list(APPEND neurite_tools_lack utf8proc:libutf8proc-dev:libutf8proc)
  endif()
endif()

# Only <neurite/onnx.hpp> needs it.
find_path(NEURITE_PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp)

# It brings those of the tools' libraries that are there. A header whose library is not says so itself.
if(NOT TARGET neurite::dependencies)
  add_library(neurite::dependencies INTERFACE IMPORTED GLOBAL)
  target_link_libraries(neurite::dependencies INTERFACE ${neurite_found})
  if(neurite_library_lacks)
    neurite_fail_if_linked(neurite::dependencies "${neurite_library_lacks}")
  endif()
  foreach(neurite_folder NEURITE_UTF8PROC_INCLUDE_DIR NEURITE_PROTOZERO_INCLUDE_DIR)
    if(${neurite_folder})
      target_include_directories(neurite::dependencies INTERFACE ${${neurite_folder}})
    endif()
  endforeach()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^19"
     AND xtensor_VERSION VERSION_LESS 0.26)
    target_compile_options(neurite::dependencies INTERFACE
                           "$<$<COMPILE_LANGUAGE:CXX>:-fno-relaxed-template-template-args;-Wno-deprecated>")
  endif()
endif()
