# A user's project. .ci/consumers copies it out of the checkout, and builds it in each way.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)

if(OWN_JSON) # As a project that brings a dependency itself would.
  add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED GLOBAL)
endif()

if(NEURITE_URL)
  include(FetchContent)
  FetchContent_Declare(neurite GIT_REPOSITORY ${NEURITE_URL} GIT_TAG ${NEURITE_TAG})
  FetchContent_MakeAvailable(neurite)
else()
  set(WANTED 0.3 CACHE STRING "The version to ask for")
  find_package(neurite ${WANTED} REQUIRED ${COMPONENTS})
  find_package(neurite REQUIRED) # As a second dependency that uses it would.
endif()

add_executable(core_consumer core.cpp)
target_link_libraries(core_consumer PRIVATE neurite::core)

set(LINKED neurite::neurite CACHE STRING "The target that main.cpp links, if any")
if(LINKED)
  file(CONFIGURE OUTPUT plain.c CONTENT "int in_c;\n")
  add_executable(consumer main.cpp ${CMAKE_CURRENT_BINARY_DIR}/plain.c)
  target_link_libraries(consumer PRIVATE ${LINKED})

  add_library(exported INTERFACE)
  target_link_libraries(exported INTERFACE neurite::core ${LINKED})
  export(TARGETS exported FILE exported.cmake)
endif()
