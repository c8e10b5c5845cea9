# The install rules, and the archive that CPack makes of them.

include(CMakePackageConfigHelpers)
set(config_dir ${CMAKE_INSTALL_DATADIR}/cmake/neurite)
configure_package_config_file(.cmake/neurite-config.cmake.in neurite-config.cmake INSTALL_DESTINATION ${config_dir}
                              PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
# A program that follows one release's manual keeps working with the next.
write_basic_package_version_file(neurite-config-version.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/neurite TYPE INCLUDE)
install(TARGETS neurite EXPORT neurite-targets)
install(EXPORT neurite-targets NAMESPACE neurite:: DESTINATION ${config_dir})
install(FILES .cmake/neurite-compiled.cmake .cmake/neurite-dependencies.cmake .cmake/neurite-extras.cmake
              ${PROJECT_BINARY_DIR}/neurite-config.cmake ${PROJECT_BINARY_DIR}/neurite-config-version.cmake
        DESTINATION ${config_dir})
install(FILES LICENSE TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME neurite-${PROJECT_VERSION})
  include(CPack)
endif()
