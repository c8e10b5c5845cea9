# The opt-in targets. Each brings neurite::neurite with it.

if(NOT TARGET neurite::native)
  add_library(neurite::native INTERFACE IMPORTED GLOBAL)
  target_link_libraries(neurite::native INTERFACE neurite::neurite)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
      target_compile_options(neurite::native INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-mcpu=native>)
    else()
      target_compile_options(neurite::native INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-march=native>)
    endif()
  endif()

  # Where OpenMP or MPI is absent the target still exists, and its header says what to install.
  add_library(neurite::openmp INTERFACE IMPORTED GLOBAL)
  find_package(OpenMP QUIET GLOBAL COMPONENTS CXX)
  target_link_libraries(neurite::openmp INTERFACE neurite::neurite $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)

  add_library(neurite::mpi INTERFACE IMPORTED GLOBAL)
  if(NOT DEFINED MPI_CXX_SKIP_MPICXX)
    set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's C++ bindings, which MPI 3 removed")
  endif()
  find_package(MPI QUIET GLOBAL COMPONENTS CXX)
  target_link_libraries(neurite::mpi INTERFACE neurite::neurite $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)
endif()
