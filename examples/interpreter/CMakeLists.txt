add_executable(tufa-interpret main.cpp cluster.cpp operators.cpp aggregates.cpp windows.cpp expressions.cpp arithmetic.cpp
                              functions.cpp value.cpp features.cpp)
set_target_properties(tufa-interpret PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} UNITY_BUILD ON
                                                UNITY_BUILD_BATCH_SIZE 0)
# In one unit with the recursive evaluator, clang-tidy would follow every path of calls from main, which takes too long.
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(tufa-interpret PRIVATE tufa::tufa tufa::runtime CLI11::CLI11 fmt::fmt-header-only
                                             nlohmann_json::nlohmann_json)
# On tables of a few rows, optimizing takes far longer than it saves.
target_compile_options(tufa-interpret PRIVATE -O0)
