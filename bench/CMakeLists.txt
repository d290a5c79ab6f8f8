find_package(benchmark REQUIRED)
add_executable(tufa_benchmarks EXCLUDE_FROM_ALL benchmarks.cpp ${PROJECT_SOURCE_DIR}/src/cli/variations.cpp)
target_include_directories(tufa_benchmarks PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tufa_benchmarks PRIVATE tufa_internals benchmark::benchmark)

add_executable(tufa_extension_benchmarks EXCLUDE_FROM_ALL extensions.cpp)
target_include_directories(tufa_extension_benchmarks PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tufa_extension_benchmarks PRIVATE tufa_internals)

add_executable(tufa_sketch_benchmarks EXCLUDE_FROM_ALL sketches.cpp)
target_link_libraries(tufa_sketch_benchmarks PRIVATE tufa::runtime benchmark::benchmark_main)
