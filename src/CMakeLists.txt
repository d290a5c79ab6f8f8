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
set(runtime_sources ${sources})
list(FILTER runtime_sources INCLUDE REGEX "/src/runtime/[^/]+$")
# What the planner and the runtime both have.
set(common_sources ${sources})
list(FILTER common_sources INCLUDE REGEX "/src/(base/[^/]+|types/sketch.cpp)$")
list(REMOVE_ITEM sources ${program_sources} ${runtime_sources} ${common_sources})

# Each folder compiles as one unit, which parses the standard headers once. So names at file scope must
# differ within a folder.
foreach(source IN LISTS sources program_sources runtime_sources common_sources)
  file(RELATIVE_PATH relative ${CMAKE_CURRENT_SOURCE_DIR} ${source})
  string(REGEX MATCH "^[a-z]+" folder ${relative})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()
set_source_files_properties(types/sketch.cpp PROPERTIES UNITY_GROUP base)
set_source_files_properties(cli/arguments.cpp PROPERTIES UNITY_GROUP flags)

set_source_files_properties(planner/api/physical_api.cpp PROPERTIES UNITY_GROUP stored_plans)
set_source_files_properties(emit/json.cpp emit/structs.cpp PROPERTIES UNITY_GROUP plan_fields)

find_file(DAGRE_SCRIPT dagre.min.js HINTS ${TUFA_BUNDLED} PATH_SUFFIXES ../share share REQUIRED)
file(GLOB page_files emit/page/*)
foreach(embedded ${page_files} ${DAGRE_SCRIPT} ${DAGRE_SCRIPT}.LEGAL.txt cubes/sketches.json)
  file(READ ${embedded} text)
  cmake_path(GET embedded FILENAME name)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"text(@text@)text\"" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${embedded})
endforeach()

add_library(tufa_common OBJECT ${common_sources})
add_library(tufa_runtime_objects OBJECT ${runtime_sources})
foreach(target tufa_common tufa_runtime_objects)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include .)
  target_link_libraries(${target} PRIVATE fmt::fmt-header-only)
endforeach()

add_library(tufa_runtime SHARED)
add_library(tufa::runtime ALIAS tufa_runtime)
set_target_properties(tufa_runtime PROPERTIES EXPORT_NAME runtime)
target_link_libraries(tufa_runtime PRIVATE tufa_runtime_objects tufa_common)

add_library(tufa_objects OBJECT ${sources})
target_compile_definitions(tufa_objects PRIVATE TUFA_VERSION="${PROJECT_VERSION}")
target_include_directories(tufa_objects PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tufa_objects PRIVATE tufa_grammar fmt::fmt-header-only nlohmann_json::nlohmann_json)

add_library(tufa_runtime_static STATIC $<TARGET_OBJECTS:tufa_runtime_objects> $<TARGET_OBJECTS:tufa_common>)
add_library(tufa::runtime_static ALIAS tufa_runtime_static)
set_target_properties(tufa_runtime_static PROPERTIES EXPORT_NAME runtime_static OUTPUT_NAME tufa_runtime)

add_library(tufa_static STATIC $<TARGET_OBJECTS:tufa_common> $<TARGET_OBJECTS:tufa_objects> $<TARGET_OBJECTS:tufa_grammar>)
add_library(tufa::static ALIAS tufa_static)
set_target_properties(tufa_static PROPERTIES EXPORT_NAME static OUTPUT_NAME tufa)
target_link_libraries(tufa_static PRIVATE $<BUILD_INTERFACE:${ANTLR_LIBRARY}> Threads::Threads)

add_library(tufa SHARED)
add_library(tufa::tufa ALIAS tufa)
target_link_libraries(tufa PRIVATE tufa_common tufa_objects tufa_grammar ${ANTLR_LIBRARY} Threads::Threads)

foreach(target tufa tufa_runtime)
  set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  tufa_link_self_contained(${target})
endforeach()
foreach(target tufa tufa_runtime tufa_static tufa_runtime_static)
  target_compile_features(${target} INTERFACE cxx_std_20)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()

add_library(tufa_testing INTERFACE)
add_library(tufa::testing ALIAS tufa_testing)
set_target_properties(tufa_testing PROPERTIES EXPORT_NAME testing)
target_link_libraries(tufa_testing INTERFACE tufa)

# For tufa's own tests and benchmarks, which also reach below the public API.
add_library(tufa_internals INTERFACE)
target_include_directories(tufa_internals INTERFACE .)
target_link_libraries(tufa_internals INTERFACE tufa_static tufa_runtime fmt::fmt-header-only nlohmann_json::nlohmann_json Threads::Threads)
target_compile_definitions(tufa_internals INTERFACE TUFA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

set_target_properties(tufa_common tufa_runtime_objects tufa_objects PROPERTIES UNITY_BUILD ${TUFA_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
if(NOT TUFA_UNITY_BUILD)
  # Parsing these again for each file would take most of the time.
  target_precompile_headers(tufa_objects PRIVATE <algorithm> <memory> <optional> <span> <string> <unordered_map> <variant> <vector> <fmt/format.h>)
endif()

if(TUFA_BUILD_PROGRAM)
  add_executable(tufa_program ${program_sources})
  set_target_properties(tufa_program PROPERTIES OUTPUT_NAME tufa RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                                UNITY_BUILD ${TUFA_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
  target_include_directories(tufa_program PRIVATE .)
  target_link_libraries(tufa_program PRIVATE tufa_static CLI11::CLI11 nlohmann_json::nlohmann_json ${EDITLINE_LIBRARY})
  target_include_directories(tufa_program SYSTEM PRIVATE ${EDITLINE_INCLUDE_DIR})
  add_dependencies(tufa_program tufa_layers)
  # It then also starts sooner.
  tufa_link_self_contained(tufa_program -static-libgcc)
  if(TUFA_SANITIZE MATCHES undefined)
    # The tests start it thousands of times, and half of each start would go to relocating UBSan's tables.
    tufa_link_with_known_flags(tufa_program -no-pie)
  endif()
endif()
