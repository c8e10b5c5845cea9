# The install rules, and the archive that CPack makes of them.

include(CMakePackageConfigHelpers)
set(config_dir ${CMAKE_INSTALL_DATADIR}/cmake/neurite)
write_basic_package_version_file(neurite-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/neurite TYPE INCLUDE)
install(TARGETS neurite EXPORT neurite-targets)
install(EXPORT neurite-targets NAMESPACE neurite:: DESTINATION ${config_dir})
install(FILES .cmake/neurite-config.cmake .cmake/neurite-dependencies.cmake .cmake/neurite-extras.cmake
              ${PROJECT_BINARY_DIR}/neurite-config-version.cmake DESTINATION ${config_dir})
install(FILES LICENSE TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME neurite-${PROJECT_VERSION})
  include(CPack)
endif()
