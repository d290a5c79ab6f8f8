find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(tufa_tests ${unit_sources})
set_target_properties(tufa_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(tufa_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tufa_tests PRIVATE tufa_internals GTest::gmock GTest::gtest_main rapidcheck)
# Optimizing test bodies takes far longer than it saves.
target_compile_options(tufa_tests PRIVATE -O0)
add_test(NAME unit COMMAND tufa_tests)
set_tests_properties(unit PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=300")

add_executable(tufa_thread_tests threads_test.cpp)
target_include_directories(tufa_thread_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tufa_thread_tests PRIVATE tufa_internals GTest::gtest_main)
target_compile_options(tufa_thread_tests PRIVATE -O0)
add_test(NAME threads COMMAND tufa_thread_tests)

# These use only the public headers and the shared library, as an engine would, and run their plans on DuckDB.
if(TARGET tufa_cluster)
  file(GLOB extension_sources CONFIGURE_DEPENDS extensions/*.cpp)
  add_executable(tufa_extension_tests ${extension_sources})
  set_target_properties(tufa_extension_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(tufa_extension_tests PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(tufa_extension_tests PRIVATE tufa_cluster GTest::gmock GTest::gtest_main)
  target_compile_definitions(tufa_extension_tests PRIVATE TUFA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(tufa_extension_tests PRIVATE -O0)
  add_test(NAME extensions COMMAND tufa_extension_tests)
endif()

add_test(NAME golden COMMAND tufa_program golden --set validatePlan=true ${CMAKE_CURRENT_SOURCE_DIR}/golden
                             ${CMAKE_CURRENT_SOURCE_DIR}/formats)

# A sanitized program is slow to start, so there each query runs under one of its settings only.
if(TUFA_SANITIZE)
  set(selection -k "not test_same_rows_as_written or large")
endif()
# One test for each file, so that they run side by side.
file(GLOB row_tests CONFIGURE_DEPENDS rows/test_*.py)
foreach(file IN LISTS row_tests)
  cmake_path(GET file STEM name)
  string(REPLACE test_ rows. name ${name})
  add_test(NAME ${name} COMMAND Python3::Interpreter -m pytest ${selection} ${file} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "TUFA=$<TARGET_FILE:tufa_program>;TUFA_INTERPRET=$<TARGET_FILE:tufa-interpret>")
endforeach()

# These try the page and the manual, on which a sanitizer has nothing to find that the others miss.
if(NOT TUFA_SANITIZE)
  foreach(folder page manual)
    add_test(NAME ${folder} COMMAND Python3::Interpreter -m pytest tests/${folder} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${folder} PROPERTIES ENVIRONMENT TUFA=$<TARGET_FILE:tufa_program>)
  endforeach()
endif()

add_executable(sketch_tool engine/sketch_tool.cpp)
target_include_directories(sketch_tool PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(sketch_tool PRIVATE tufa_internals)
target_compile_options(sketch_tool PRIVATE -O0)
add_test(NAME datasketches COMMAND Python3::Interpreter -m pytest tests/engine/test_datasketches.py
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(datasketches PROPERTIES ENVIRONMENT SKETCH_TOOL=$<TARGET_FILE:sketch_tool>)

# These need Clang and TUFA_FUZZ. scripts/fuzz builds and runs them.
foreach(target scanner parser planner catalog states substrait)
  add_executable(fuzz_${target} EXCLUDE_FROM_ALL fuzz/entry.cpp)
  target_compile_definitions(fuzz_${target} PRIVATE TUFA_FUZZ_TARGET=fuzz_${target})
  target_include_directories(fuzz_${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(fuzz_${target} PRIVATE tufa_internals)
  target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
endforeach()
