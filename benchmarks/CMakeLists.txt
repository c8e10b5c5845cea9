neurite_require(benchmark benchmark libbenchmark-dev benchmark)
neurite_require(Eigen3 Eigen libeigen3-dev eigen)
find_library(floatfann floatfann REQUIRED)
find_library(doublefann doublefann REQUIRED)

# benchmarks/run installs it from conda-forge, for the parts that time it.
set(environment ${PROJECT_SOURCE_DIR}/build/onnxruntime)
find_library(onnxruntime onnxruntime HINTS ${environment}/lib)
find_path(onnxruntime_headers onnxruntime_cxx_api.h HINTS ${environment}/include
          PATH_SUFFIXES onnxruntime onnxruntime/core/session)

add_library(timed INTERFACE)
target_link_libraries(timed INTERFACE neurite::neurite benchmark::benchmark Eigen3::Eigen)
target_compile_definitions(timed INTERFACE NDEBUG)
# GCC 12 warns falsely inside Eigen, and inside the AVX-512 intrinsics that Eigen includes.
target_compile_options(timed INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized
                                       -Wno-aggressive-loop-optimizations>)

# The contest of the kernels, with one scalar and one set of flags for all that is compiled.
function(add_speed name scalar)
  add_executable(${name} speed/main.cpp speed/eigen.cpp speed/fann.cpp speed/neurite_static.cpp
                         speed/neurite_dynamic.cpp)
  target_link_libraries(${name} PRIVATE timed ${${scalar}fann})
  target_compile_definitions(${name} PRIVATE CONTEST_SCALAR=${scalar} "CONTEST_FANN_HEADER=<${scalar}fann.h>")
  target_compile_options(${name} PRIVATE ${ARGN})
  if(onnxruntime AND onnxruntime_headers)
    target_sources(${name} PRIVATE speed/onnx_runtime.cpp)
    target_link_libraries(${name} PRIVATE ${onnxruntime})
    target_include_directories(${name} SYSTEM PRIVATE ${onnxruntime_headers})
    # It needs the newer libstdc++ that lies beside it, which the run path finds.
    target_link_options(${name} PRIVATE LINKER:--allow-shlib-undefined)
    target_compile_definitions(${name} PRIVATE CONTEST_ONNX_RUNTIME)
  endif()
endfunction()

add_speed(speed float -O3 -march=native)
add_speed(speed_double double -O3 -march=native)
add_speed(speed_o2 float -O2 -march=native)
add_speed(speed_portable float -O2)

target_sources(speed PRIVATE speed/models.cpp)
target_compile_definitions(speed PRIVATE CONTEST_MODELS)

# The linker keeps the first copy of a function of the standard library, which for the file at -O0 must be its own.
add_executable(routes routes/unoptimised.cpp routes/main.cpp)
target_link_libraries(routes PRIVATE timed)
set_source_files_properties(routes/unoptimised.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(routes/main.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native")

add_executable(goal goal/main.cpp)
target_link_libraries(goal PRIVATE ${floatfann})

add_executable(jobs jobs/rows.cpp jobs/tables.cpp jobs/classic.cpp)
target_link_libraries(jobs PRIVATE neurite::openmp benchmark::benchmark_main)
target_compile_definitions(jobs PRIVATE "EXAMPLE_DATA=\"${PROJECT_SOURCE_DIR}/examples/data\"")

add_executable(accuracy accuracy/fit_and_predict.cpp)
add_executable(linear accuracy/linear_sweep.cpp)
add_executable(series_sweep series/sweep.cpp)
add_executable(equations equations/main.cpp)
add_executable(compiled compile/program.cpp)

foreach(name goal jobs accuracy linear series_sweep equations compiled)
  target_link_libraries(${name} PRIVATE timed neurite::native)
  target_compile_options(${name} PRIVATE -O3)
endforeach()
