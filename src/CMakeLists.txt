file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)

add_custom_command(
  OUTPUT layers.checked
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake
  COMMAND ${CMAKE_COMMAND} -E touch layers.checked
  DEPENDS ${sources} ${headers} ${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake
  COMMENT "Checking that includes point down")
add_custom_target(tufa_layers ALL DEPENDS layers.checked)

set(program_sources ${sources})
list(FILTER program_sources INCLUDE REGEX "/src/cli/[^/]+$")
list(REMOVE_ITEM sources ${program_sources})

# Each folder compiles as one unit, which parses the standard headers once. So names at file scope must
# differ within a folder.
foreach(source IN LISTS sources program_sources)
  file(RELATIVE_PATH relative ${CMAKE_CURRENT_SOURCE_DIR} ${source})
  string(REGEX MATCH "^[a-z]+" folder ${relative})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()
set_source_files_properties(cli/arguments.cpp PROPERTIES UNITY_GROUP flags)

add_library(tufa STATIC ${sources})
add_library(tufa::tufa ALIAS tufa)
target_compile_features(tufa PUBLIC cxx_std_20)
target_compile_definitions(tufa PRIVATE TUFA_VERSION="${PROJECT_VERSION}")
target_include_directories(tufa PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE .)
target_link_libraries(
  tufa PRIVATE $<BUILD_INTERFACE:tufa_grammar> $<BUILD_INTERFACE:fmt::fmt-header-only>
               $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> ${ANTLR_LIBRARY} Threads::Threads)

# For tufa's own tests and benchmarks, which also reach below the public API.
add_library(tufa_internals INTERFACE)
target_include_directories(tufa_internals INTERFACE .)
target_link_libraries(tufa_internals INTERFACE tufa fmt::fmt-header-only nlohmann_json::nlohmann_json Threads::Threads)
target_compile_definitions(tufa_internals INTERFACE TUFA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(tufa_program ${program_sources})
set_target_properties(tufa_program PROPERTIES OUTPUT_NAME tufa RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(tufa_program PRIVATE .)
target_link_libraries(tufa_program PRIVATE tufa::tufa CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(tufa tufa_program PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
add_dependencies(tufa_program tufa_layers)
if(NOT TUFA_SANITIZE)
  # The program then needs only glibc, and starts sooner.
  target_link_options(tufa_program PRIVATE -static-libstdc++ -static-libgcc LINKER:--strip-debug)
endif()
