# tufa_add_golden_tests(<name> PATHS <file or folder>... [SOURCES <file>...] [LIBRARIES <target>...])
#
# Makes a GoogleTest program with a case for each block of the golden files, and adds the cases to CTest.
# SOURCES or LIBRARIES may define `tufa::Planner tufa_golden_planner()`; without either, the planner is a plain one.
function(tufa_add_golden_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PATHS;SOURCES;LIBRARIES")
  set(planner "tufa::Planner tufa_golden_planner() { return tufa::Planner(); }")
  if(arg_SOURCES OR arg_LIBRARIES)
    set(planner "tufa::Planner tufa_golden_planner();")
  endif()
  set(registrations "")
  foreach(path IN LISTS arg_PATHS)
    cmake_path(ABSOLUTE_PATH path NORMALIZE)
    string(APPEND registrations "  tufa::testing::register_golden_tests(R\"(${path})\", tufa_golden_planner);\n")
  endforeach()
  file(CONFIGURE OUTPUT ${name}_main.cpp @ONLY CONTENT [[
#include <tufa/testing.h>

@planner@

int main(int argc, char** argv) try {
  testing::InitGoogleTest(&argc, argv);
@registrations@  return RUN_ALL_TESTS();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
]])
  if(NOT TARGET GTest::gtest)
    find_package(GTest REQUIRED)
  endif()
  add_executable(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}_main.cpp ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE tufa::testing GTest::gtest ${arg_LIBRARIES})
  include(GoogleTest)
  gtest_discover_tests(${name} TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()
