# A user's project. .ci/consumers copies it out of the checkout, and builds it both ways.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(NEURITE_URL)
  include(FetchContent)
  FetchContent_Declare(neurite GIT_REPOSITORY ${NEURITE_URL} GIT_TAG ${NEURITE_TAG})
  FetchContent_MakeAvailable(neurite)
else()
  find_package(neurite 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE neurite::neurite)
