# The headers and a CMake package, for `cmake --install` and CPack.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/fusecv)

install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

# The library has no dependencies to find, so its exported target is the whole package config.
install(TARGETS fusecv EXPORT fusecv FILE_SET HEADERS INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT fusecv NAMESPACE fusecv:: FILE fusecvConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/fusecvConfigVersion.cmake
                                 COMPATIBILITY SemanticVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/fusecvConfigVersion.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME fusecv-${PROJECT_VERSION})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git(/|$)" "^${PROJECT_SOURCE_DIR}/build[^/]*/")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
