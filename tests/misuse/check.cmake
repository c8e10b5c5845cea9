# Builds TARGET in BUILD, and passes if that fails with one error: the sentence on the first line of SOURCE.

file(STRINGS ${SOURCE} first_line LIMIT_COUNT 1)
string(SUBSTRING "${first_line}" 3 -1 sentence)
execute_process(COMMAND ${CMAKE_COMMAND} --build ${BUILD} --target ${TARGET} OUTPUT_VARIABLE said ERROR_VARIABLE said)
string(REGEX MATCHALL " error: " errors "${said}")
list(LENGTH errors count)
if(NOT count EQUAL 1 OR NOT said MATCHES " error: [^\n]*neurite: ${sentence}")
  message(FATAL_ERROR "Expected one error, \"${sentence}\", but the compiler said:\n${said}")
endif()
