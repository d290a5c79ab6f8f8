find_path(DUCKDB_INCLUDE_DIR duckdb.h)
find_library(DUCKDB_LIBRARY duckdb)
if(NOT DUCKDB_INCLUDE_DIR OR NOT DUCKDB_LIBRARY)
  message(WARNING "DuckDB's library or duckdb.h is missing, so tufa-run is neither built nor tested")
  return()
endif()

# The tests of the extension API run their plans on this too.
add_library(tufa_cluster OBJECT cluster.cpp functions.cpp memory_limits.cpp)
target_include_directories(tufa_cluster SYSTEM PUBLIC ${DUCKDB_INCLUDE_DIR})
target_link_libraries(tufa_cluster PUBLIC tufa::tufa tufa::runtime ${DUCKDB_LIBRARY} fmt::fmt-header-only
                                          nlohmann_json::nlohmann_json Threads::Threads)

add_executable(tufa-run main.cpp report.cpp)
set_target_properties(tufa-run PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_target_properties(tufa-run tufa_cluster PROPERTIES UNITY_BUILD ON)
target_link_libraries(tufa-run PRIVATE tufa_cluster CLI11::CLI11)

add_test(NAME engine COMMAND Python3::Interpreter -m pytest tests/engine/test_engine.py WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(engine PROPERTIES ENVIRONMENT "TUFA=$<TARGET_FILE:tufa_program>;TUFA_RUN=$<TARGET_FILE:tufa-run>")
