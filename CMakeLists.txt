cmake_minimum_required(VERSION 3.25)
project(neurite VERSION 0.3.0 DESCRIPTION "Statically typed classical neural networks" LANGUAGES CXX)

include(GNUInstallDirs)
include(.cmake/neurite-dependencies.cmake)

add_library(neurite_core INTERFACE)
add_library(neurite::core ALIAS neurite_core)
set_target_properties(neurite_core PROPERTIES EXPORT_NAME core)
target_compile_features(neurite_core INTERFACE cxx_std_20)
target_compile_options(neurite_core INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/utf-8>)
target_include_directories(neurite_core INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

add_library(neurite INTERFACE)
add_library(neurite::neurite ALIAS neurite)
target_link_libraries(neurite INTERFACE neurite_core neurite::dependencies)
include(.cmake/neurite-extras.cmake)
include(.cmake/neurite-compiled.cmake)

option(NEURITE_INSTALL "Make neurite's install rules" ${PROJECT_IS_TOP_LEVEL})
include(.cmake/package.cmake)

set(NEURITE_BUILD "" CACHE STRING "Which of tests, examples and benchmarks to build, as a list")
if(NEURITE_BUILD)
  include(.cmake/development.cmake)
  enable_testing()
endif()
neurite_add_compiled(${PROJECT_SOURCE_DIR}/include)
foreach(folder IN LISTS NEURITE_BUILD)
  add_subdirectory(${folder})
endforeach()
