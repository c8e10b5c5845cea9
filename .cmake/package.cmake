# The package that find_package reads: in the build tree, installed, and in the archive that CPack makes.

include(CMakePackageConfigHelpers)
set(scripts neurite-compiled.cmake neurite-dependencies.cmake neurite-extras.cmake)
# Before version 1, a minor release may change what the manual shows.
write_basic_package_version_file(neurite-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

# With this, a project that holds neurite can also export targets of its own that link it.
export(TARGETS neurite_core neurite NAMESPACE neurite:: FILE neurite-targets.cmake)
set(neurite_headers ${PROJECT_SOURCE_DIR}/include)
configure_package_config_file(.cmake/neurite-config.cmake.in neurite-config.cmake INSTALL_DESTINATION .
                              INSTALL_PREFIX ${PROJECT_BINARY_DIR} PATH_VARS neurite_headers)
foreach(script IN LISTS scripts)
  configure_file(.cmake/${script} ${script} COPYONLY)
endforeach()

if(NEURITE_INSTALL)
  set(config_dir ${CMAKE_INSTALL_DATADIR}/cmake/neurite)
  set(neurite_headers ${CMAKE_INSTALL_INCLUDEDIR})
  configure_package_config_file(.cmake/neurite-config.cmake.in to_install/neurite-config.cmake
                                INSTALL_DESTINATION ${config_dir} PATH_VARS neurite_headers)
  list(TRANSFORM scripts PREPEND .cmake/)
  install(DIRECTORY include/neurite TYPE INCLUDE)
  install(TARGETS neurite_core neurite EXPORT neurite-targets)
  install(EXPORT neurite-targets NAMESPACE neurite:: DESTINATION ${config_dir})
  install(FILES ${scripts} ${PROJECT_BINARY_DIR}/to_install/neurite-config.cmake
                ${PROJECT_BINARY_DIR}/neurite-config-version.cmake DESTINATION ${config_dir})
  install(FILES LICENSE TYPE DOC)

  if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_PACKAGE_FILE_NAME neurite-${PROJECT_VERSION})
    include(CPack)
  endif()
endif()
