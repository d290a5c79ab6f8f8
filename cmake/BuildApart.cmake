# For a project that takes tufa in with FetchContent and lacks its build tools: tufa is built once, in its own
# pinned environment, and then used as an installed package. The parent's compiler sees only the public headers.
set(prefix ${PROJECT_BINARY_DIR}/installed)
message(STATUS "tufa: ANTLR is not here, so building tufa with its own tools; this takes a few minutes once")
execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/install ${prefix} COMMAND_ERROR_IS_FATAL ANY)
set(tufa_DIR ${prefix}/lib/cmake/tufa)
find_package(tufa REQUIRED CONFIG GLOBAL)
