find_path(ANTLR_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
find_library(ANTLR_LIBRARY NAMES libantlr4-runtime.a antlr4-runtime REQUIRED)

if(EXISTS ${TUFA_BUNDLED})
  set(generated ${TUFA_BUNDLED}/parser)
else()
  find_program(ANTLR_TOOL antlr4 REQUIRED)
  set(generated ${CMAKE_CURRENT_BINARY_DIR})
  # The scanner's list of tokens is the grammar's vocabulary.
  set(token_list ${PROJECT_SOURCE_DIR}/src/parser/token.h)
  add_custom_command(
    OUTPUT SqlParser.cpp SqlParser.h
    COMMAND ${CMAKE_COMMAND} -DTOOL=${ANTLR_TOOL} -DTOKENS=${token_list} -DGRAMMAR=${CMAKE_CURRENT_SOURCE_DIR}/SqlParser.g4
            -P ${PROJECT_SOURCE_DIR}/cmake/GenerateParser.cmake
    DEPENDS SqlParser.g4 ${token_list} ${PROJECT_SOURCE_DIR}/cmake/GenerateParser.cmake
    COMMENT "Generating the parser")
endif()

add_library(tufa_grammar OBJECT ${generated}/SqlParser.cpp)
target_include_directories(tufa_grammar SYSTEM PUBLIC ${generated} ${ANTLR_INCLUDE_DIR})
target_include_directories(tufa_grammar PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tufa_grammar PRIVATE fmt::fmt-header-only)
target_compile_options(tufa_grammar PRIVATE -w)
