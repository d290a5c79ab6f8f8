# The top-level project of .ci/released_examples. It gives a release's examples/ the targets that they had in tufa's
# own build, taken from an installed tufa.
cmake_minimum_required(VERSION 3.25)
project(released_examples CXX)
enable_testing()

find_package(tufa REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

add_library(tufa ALIAS tufa::tufa)
find_program(TUFA_PROGRAM tufa REQUIRED)
add_executable(tufa_program IMPORTED)
set_target_properties(tufa_program PROPERTIES IMPORTED_LOCATION ${TUFA_PROGRAM})

add_subdirectory(examples)
