neurite_require(doctest doctest-dev doctest)
find_package(Threads REQUIRED)

add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PUBLIC neurite::neurite doctest::doctest Threads::Threads)
target_compile_definitions(test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                           "TESTS=\"${CMAKE_CURRENT_SOURCE_DIR}\"" "COMPILER=\"${CMAKE_CXX_COMPILER}\"")

# One precompiled header serves every file that has the common flags.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(precompiled OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_link_libraries(precompiled PRIVATE test_main)
target_precompile_headers(precompiled PRIVATE support.hpp)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU") # It forgets, in a precompiled header, the pragmas of kernel/simd.hpp.
  target_compile_options(test_main PUBLIC -Wno-uninitialized -Wno-maybe-uninitialized)
endif()

function(add_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_main)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# A program for each folder of the library, compiled as one file since its tests share most of their instantiations.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
foreach(folder fit io table train network kernel classic data tensor base outside)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX /executors/)
  add_test_program(${folder} ${sources})
  target_precompile_headers(${folder} REUSE_FROM precompiled)
  set_target_properties(${folder} PROPERTIES UNITY_BUILD ON)
endforeach()
set_source_files_properties(train/allocations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_tests_properties(outside PROPERTIES LABELS outside)

if(TARGET OpenMP::OpenMP_CXX)
  add_test_program(openmp train/executors/openmp_test.cpp)
  target_link_libraries(openmp PRIVATE neurite::openmp)
endif()

option(NEURITE_TEST_MPI "Test the MPI executor, on two ranks" OFF)
if(NEURITE_TEST_MPI)
  add_executable(mpi train/executors/mpi_test.cpp)
  target_link_libraries(mpi PRIVATE neurite::mpi doctest::doctest)
  add_test(NAME mpi COMMAND ${PROJECT_SOURCE_DIR}/.scripts/on_two_ranks $<TARGET_FILE:mpi>)
  set_tests_properties(mpi PROPERTIES TIMEOUT 120 PROCESSORS 2)
endif()

add_test_program(macros builds/macros_test.cpp base/random_test.cpp)
add_test_program(fast_math builds/fast_math_test.cpp)
target_compile_options(fast_math PRIVATE -O2 -ffast-math $<$<CXX_COMPILER_ID:Clang>:-Wno-nan-infinity-disabled>)
target_link_options(fast_math PRIVATE -ffast-math)

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  foreach(parser csv files)
    add_executable(fuzz_${parser} EXCLUDE_FROM_ALL fuzz/${parser}.cpp)
    target_link_libraries(fuzz_${parser} PRIVATE neurite::neurite)
    target_compile_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
    target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()

file(GLOB misuses CONFIGURE_DEPENDS misuse/*.cpp)
foreach(source IN LISTS misuses)
  cmake_path(GET source STEM name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE test_main)
  target_precompile_headers(${name} REUSE_FROM precompiled)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME misuse/${name} COMMAND ${CMAKE_COMMAND} -DBUILD=${CMAKE_BINARY_DIR} -DTARGET=${name} -DSOURCE=${source}
                                       -P ${CMAKE_CURRENT_SOURCE_DIR}/misuse/check.cmake)
  set_tests_properties(misuse/${name} PROPERTIES RESOURCE_LOCK build)
endforeach()
