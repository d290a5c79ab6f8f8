# Runs ANTLR (TOOL) on GRAMMAR with the tokens listed in the header TOKENS, into the working directory.
file(READ ${TOKENS} header)
# CMake gives these characters a meaning in lists.
string(REPLACE "[" "<left>" header "${header}")
string(REPLACE "]" "<right>" header "${header}")
string(REGEX MATCHALL "X\\([A-Z_]+, \"[^\"]*\"\\)" entries "${header}")
set(number 0)
foreach(entry IN LISTS entries)
  math(EXPR number "${number} + 1")
  string(REGEX REPLACE "X\\((.+), \"(.*)\"\\)" "\\1=${number}\n'\\2'=${number}\n" lines "${entry}")
  string(APPEND vocabulary "${lines}")
endforeach()
string(REPLACE "<left>" "[" vocabulary "${vocabulary}")
string(REPLACE "<right>" "]" vocabulary "${vocabulary}")
file(WRITE Tokens.tokens "${vocabulary}")

execute_process(COMMAND ${TOOL} -Dlanguage=Cpp -Werror -no-listener -package tufa::grammar -lib . -o . -Xexact-output-dir
                        ${GRAMMAR} COMMAND_ERROR_IS_FATAL ANY)

file(STRINGS SqlParser.cpp predictions REGEX "adaptivePredict")
if(predictions)
  file(RENAME SqlParser.cpp SqlParser.rejected.cpp)
  message(FATAL_ERROR "The grammar is not LL(1): see the calls of adaptivePredict in SqlParser.rejected.cpp")
endif()
