neurite_require(CLI11 CLI11 libcli11-dev cli11)

# Beside the tests, the examples share their compiled library. Alone, each builds only what it uses.
if(tests IN_LIST NEURITE_BUILD)
  set(library neurite::compiled)
else()
  set(library neurite::native)
endif()

add_custom_target(all_examples)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  add_dependencies(all_examples ${name})
  target_link_libraries(${name} PRIVATE ${library} neurite::openmp CLI11::CLI11)
  target_compile_definitions(${name} PRIVATE "EXAMPLE_DATA=\"${CMAKE_CURRENT_SOURCE_DIR}/data\"")
  # The examples with the common flags parse xtensor once.
  if(library STREQUAL neurite::compiled AND NOT name STREQUAL cluster)
    if(first)
      target_precompile_headers(${name} REUSE_FROM ${first})
    else()
      target_precompile_headers(${name} PRIVATE <neurite/tensor/xtensor.hpp>)
      set(first ${name})
    endif()
  endif()
endforeach()

target_link_libraries(cluster PRIVATE neurite::mpi)
