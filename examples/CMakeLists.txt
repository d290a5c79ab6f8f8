function(add_example name expected)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE tufa::tufa)
  add_test(NAME example.${name} COMMAND ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(example.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

add_example(guard_rail "before: unbounded\nafter: at most [0-9]+ bytes, approximate")
add_example(own_catalog "Scan visits .* where latency_ms > 900 limit 5")
add_example(own_functions "Aggregate LEAF.*HISTOGRAM.*Memory: at most")
add_example(own_rule "Filter STARTS_WITH")
add_example(walk_plan "stage 1 on every worker, hash from 2.*same bytes")

tufa_add_golden_tests(golden_example PATHS golden SOURCES golden_planner.cpp)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_subdirectory(engine)
add_subdirectory(interpreter)

# A sanitizer's runtime cannot be loaded into Python.
if(NOT TUFA_SANITIZE)
  add_test(NAME example.from_python COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/from_python.py $<TARGET_FILE:tufa>)
  set_tests_properties(example.from_python PROPERTIES PASS_REGULAR_EXPRESSION "3 stages, approximate: True")
endif()
