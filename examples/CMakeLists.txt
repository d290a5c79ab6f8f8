function(add_example name expected)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE tufa::tufa)
  add_test(NAME example.${name} COMMAND ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(example.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

add_example(connector "Connector store .page, n. 'clicks.seek.count.top'.*Filter day > .*Connector store .day, page. 'clicks.seek'")
add_example(dataframe "the same plan as the SQL's")
add_example(federation "public.*customers.*INNER JOIN.*countries")
add_example(own_operator "Custom VectorSearch.*the engine runs VectorSearch with index=documents_hnsw for 5 rows")
add_example(policy "for auditor:.*for kim:.*Filter 100000 / salary.*Policy of people.*Filter manager = 'kim' AND name <> 'Lee'")
add_example(prepared "06-01: planned, hot alone.*07-15: reused, hot alone.*03-01: planned, hot and cold.*09-30: reused, hot alone")
add_example(guard_rail "before: unbounded\nafter: at most [0-9]+ bytes, approximate")
add_example(own_catalog "Scan visits .* where latency_ms > 900 limit 5")
add_example(own_functions "Aggregate LEAF.*HISTOGRAM.*Memory: at most")
add_example(own_rule "Filter STARTS_WITH")
add_example(substrait "Aggregate FINAL by country.*Scan customers")
add_example(walk_plan "stage 1 on every worker, hash from 2.*same bytes")

enable_language(C)
add_executable(from_c from_c.c)
target_link_libraries(from_c PRIVATE tufa::tufa)
add_test(NAME example.from_c COMMAND from_c)
set_tests_properties(example.from_c PROPERTIES PASS_REGULAR_EXPRESSION
                     "SITE_OF.page.*visits.day.*type...DATE.*DATE '2026-01-01'.*resultSchema.*CANCELLED")

tufa_add_golden_tests(golden_example PATHS golden SOURCES golden_planner.cpp)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_subdirectory(engine)
add_subdirectory(interpreter)

# A sanitizer's runtime cannot be loaded into Python.
if(NOT TUFA_SANITIZE)
  add_test(NAME example.from_python COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/from_python.py $<TARGET_FILE:tufa>)
  set_tests_properties(example.from_python PROPERTIES PASS_REGULAR_EXPRESSION "3 stages, approximate: True")
endif()
