# Man pages and completions, written by a tool that links hotasm's own commands.
set(HOTASM_MANUAL_TOOL "" CACHE FILEPATH "In a cross-build: src/manual/hotasm-manual of a native build")

if(NOT CMAKE_CROSSCOMPILING)
  hotasm_sources(sources *.c)
  add_executable(hotasm-manual ${sources} "$<FILTER:$<TARGET_OBJECTS:hotasm_commands>,EXCLUDE,/main\\.c\\.>")
  target_link_libraries(hotasm-manual PRIVATE hotasm_core)
  set(tool hotasm-manual)
elseif(HOTASM_MANUAL_TOOL)
  set(tool ${HOTASM_MANUAL_TOOL})
else()
  message(STATUS "A cross-build has man pages and completions only with HOTASM_MANUAL_TOOL")
  return()
endif()

file(GLOB templates CONFIGURE_DEPENDS templates/*)
set(output ${CMAKE_CURRENT_BINARY_DIR}/output)
add_custom_command(OUTPUT ${output}/hotasm.fish
                   COMMAND ${CMAKE_COMMAND} -E rm -rf ${output}
                   COMMAND ${CMAKE_COMMAND} -E make_directory ${output}
                   COMMAND ${tool} ${CMAKE_CURRENT_SOURCE_DIR}/templates ${output}
                   DEPENDS ${tool} ${templates} VERBATIM)
add_custom_target(manual ALL DEPENDS ${output}/hotasm.fish)

install(DIRECTORY ${output}/ DESTINATION share/man/man1 FILES_MATCHING PATTERN *.1)
install(FILES ${output}/hotasm.bash DESTINATION share/bash-completion/completions RENAME hotasm)
install(FILES ${output}/hotasm.zsh DESTINATION share/zsh/site-functions RENAME _hotasm)
install(FILES ${output}/hotasm.fish DESTINATION share/fish/vendor_completions.d)
