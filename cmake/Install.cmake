include(CMakePackageConfigHelpers)
write_basic_package_version_file(tufaConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/tufa.pc.in tufa.pc @ONLY)

install(TARGETS tufa tufa_runtime tufa_testing EXPORT tufa LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(TARGETS tufa_program RUNTIME DESTINATION bin)
# conda's compiler writes its own folder into everything that it links.
foreach(file bin/tufa lib/libtufa.so.${PROJECT_VERSION} lib/libtufa_runtime.so.${PROJECT_VERSION})
  install(CODE "file(RPATH_REMOVE FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${file}\")")
endforeach()
install(DIRECTORY include/tufa DESTINATION include)
install(FILES share/substrait/tufa.yaml DESTINATION share/tufa/substrait)
install(EXPORT tufa NAMESPACE tufa:: FILE tufaTargets.cmake DESTINATION lib/cmake/tufa)
install(FILES cmake/tufaConfig.cmake cmake/TufaTesting.cmake ${PROJECT_BINARY_DIR}/tufaConfigVersion.cmake
        DESTINATION lib/cmake/tufa)
install(FILES ${PROJECT_BINARY_DIR}/tufa.pc DESTINATION lib/pkgconfig)

set(CPACK_GENERATOR TGZ)
include(CPack)

# To Ninja, the name tufa means the program's file.
add_custom_target(tufa_installed)
add_dependencies(tufa_installed tufa tufa_runtime tufa_program)
