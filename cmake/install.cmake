# What `cmake --install` leaves: the command, and the library for find_package(ashtrace). A wheel
# instead holds both inside the Python package.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

if(SKBUILD)
  install(TARGETS ashtrace RUNTIME DESTINATION ashtrace/bin)
  install(TARGETS ashtrace_shared LIBRARY DESTINATION ashtrace)
  install(PROGRAMS packages/command.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME ashtrace)
  return()
endif()

set_target_properties(ashtrace ashtrace_shared PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(ashtrace_shared PROPERTIES EXPORT_NAME ashtrace)
target_compile_features(ashtrace_shared INTERFACE cxx_std_20)
install(TARGETS ashtrace)
install(TARGETS ashtrace_shared EXPORT ashtrace INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY src/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ashtrace
        FILES_MATCHING PATTERN *.hpp REGEX "/src/(binding|cli|report/pages)$" EXCLUDE)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ashtrace)
install(EXPORT ashtrace NAMESPACE ashtrace:: FILE ashtraceConfig.cmake DESTINATION ${config_folder})
write_basic_package_version_file(ashtraceConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ashtraceConfigVersion.cmake DESTINATION ${config_folder})
