# A user's project. .ci/consumers copies it out of the checkout, and builds it in each way.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(OWN_JSON) # As a project that brings a dependency itself would.
  add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED GLOBAL)
endif()

if(NEURITE_URL)
  include(FetchContent)
  FetchContent_Declare(neurite GIT_REPOSITORY ${NEURITE_URL} GIT_TAG ${NEURITE_TAG})
  FetchContent_MakeAvailable(neurite)
else()
  find_package(neurite 0.3 REQUIRED ${COMPONENTS})
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE neurite::neurite)

add_executable(compiled_consumer EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(compiled_consumer PRIVATE neurite::compiled)
