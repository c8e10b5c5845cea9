neurite_require(CLI11 libcli11-dev cli11)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE neurite::native CLI11::CLI11)
  target_compile_definitions(${name} PRIVATE "EXAMPLE_DATA=\"${CMAKE_CURRENT_SOURCE_DIR}/data\"")
endforeach()

target_link_libraries(cluster PRIVATE neurite::mpi)
