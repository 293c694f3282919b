# hotasm_embed(FILE SYMBOL) puts a file's bytes and a NUL in hotasm_core, as `const char SYMBOL[]`.
# A relative FILE starts at the project's root. This file is also the script that writes the C.
if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${INPUT} hex HEX)
  string(REGEX REPLACE "(................................)" "\\1\n" hex "${hex}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "'\\\\x\\1'," bytes "${hex}")
  file(WRITE ${OUTPUT} "const char ${SYMBOL}[] = {\n${bytes}0};\n")
  return()
endif()

function(hotasm_embed file symbol)
  get_filename_component(input ${file} ABSOLUTE BASE_DIR ${PROJECT_SOURCE_DIR})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}.c)
  add_custom_command(OUTPUT ${output}
                     COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${output} -DSYMBOL=${symbol}
                             -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
                     DEPENDS ${input} ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
  target_sources(hotasm_core PRIVATE ${output})
endfunction()
