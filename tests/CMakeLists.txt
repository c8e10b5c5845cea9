neurite_require(doctest doctest doctest-dev doctest)
find_package(Threads REQUIRED)

set(NEURITE_TESTED neurite::compiled CACHE STRING "The target that the tests link")

# Most tests take far longer to optimise than to run.
set(NEURITE_TEST_LEVEL "" CACHE STRING "An -O flag for the tests' own files, in place of the compiled library's")
add_compile_options(${NEURITE_TEST_LEVEL})

option(NEURITE_UNITY "Compile the library's sources several at a time, which is quicker from scratch" OFF)
if(TARGET neurite_compiled)
  set_target_properties(neurite_compiled PROPERTIES UNITY_BUILD ${NEURITE_UNITY} UNITY_BUILD_BATCH_SIZE 8)
endif()

add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PUBLIC ${NEURITE_TESTED} doctest::doctest Threads::Threads)
target_compile_definitions(test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                           "TESTS=\"${CMAKE_CURRENT_SOURCE_DIR}\"" "COMPILER=\"${CMAKE_CXX_COMPILER}\"")

# One precompiled header serves every file that has the common flags.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(precompiled OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_link_libraries(precompiled PRIVATE test_main)
target_precompile_headers(precompiled PRIVATE support.hpp)

function(add_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_main)
  add_test(NAME ${name} COMMAND ${name})
  # The linker keeps the first copy of an inline function, so the library's optimised one must come first.
  if(LINUX AND NEURITE_TEST_LEVEL AND NEURITE_TESTED STREQUAL neurite::compiled
     AND name MATCHES "^(fit|io|series|table|graph|outside|openmp)$")
    target_link_options(${name} PRIVATE LINKER:--whole-archive,$<TARGET_FILE:neurite_compiled>,--no-whole-archive)
  endif()
endfunction()

# A program for each folder of the library, compiled as one file since its tests share most of their instantiations.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
foreach(folder fit io series table graph train equations network kernel classic data tensor base outside)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX /executors/)
  if(NOT NEURITE_PROTOZERO_INCLUDE_DIR)
    list(FILTER sources EXCLUDE REGEX onnx_test)
  endif()
  add_test_program(${folder} ${sources})
  if(NEURITE_TEST_LEVEL STREQUAL -O0 AND folder MATCHES "^(fit|series)$")
    target_compile_options(${folder} PRIVATE -O1) # These train their own types of network for seconds.
  else()
    target_precompile_headers(${folder} REUSE_FROM precompiled)
  endif()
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
  target_link_libraries(mpi PRIVATE neurite::mpi ${NEURITE_TESTED} doctest::doctest)
  add_test(NAME mpi COMMAND ${PROJECT_SOURCE_DIR}/.scripts/on_two_ranks $<TARGET_FILE:mpi>)
  add_test(NAME mpi_alike COMMAND ${PROJECT_SOURCE_DIR}/.scripts/on_two_ranks $<TARGET_FILE:mpi> -tc=*fit_series*)
  set_tests_properties(mpi mpi_alike PROPERTIES TIMEOUT 120 PROCESSORS 2)
  set_tests_properties(mpi_alike PROPERTIES ENVIRONMENT NEURITE_LIKE_RANKS=1)
endif()

# These are about flags and macros, which must reach all of the library, so they use the headers alone.
add_library(header_only_main OBJECT main.cpp)
target_link_libraries(header_only_main PUBLIC neurite::neurite doctest::doctest)
target_compile_definitions(header_only_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
function(add_header_only_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE header_only_main)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# Files on the standard library alone, and one with xtensor that shares their networks.
add_library(core_alone OBJECT core/core_test.cpp train/allocations.cpp)
target_link_libraries(core_alone PRIVATE neurite::core doctest::doctest)
target_compile_definitions(core_alone PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
add_header_only_program(core core/with_xtensor_test.cpp $<TARGET_OBJECTS:core_alone>)

add_executable(no_exceptions builds/learner_firmware.cpp)
target_link_libraries(no_exceptions PRIVATE neurite::core)
target_compile_options(no_exceptions PRIVATE -fno-exceptions -fno-rtti)
add_test(NAME no_exceptions COMMAND no_exceptions)

add_header_only_program(macros builds/macros_test.cpp base/random_test.cpp)
target_compile_options(macros PRIVATE -O0)
add_header_only_program(fast_math builds/fast_math_test.cpp)
target_compile_options(fast_math PRIVATE -O2 -ffast-math $<$<CXX_COMPILER_ID:Clang>:-Wno-nan-infinity-disabled>)
target_link_options(fast_math PRIVATE -ffast-math)

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  foreach(parser csv files onnx)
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
