if(HOTASM_SYSTEM STREQUAL linux)
  # This agent links no library at all, so that one file loads under musl and under every glibc. -z defs proves it.
  hotasm_sources(sources ${CMAKE_CURRENT_SOURCE_DIR}/*.c)
  add_library(hotasm-timer SHARED ${sources})
  target_link_libraries(hotasm-timer PRIVATE hotasm-preload)
  target_compile_options(hotasm-timer PRIVATE ${HOTASM_FREESTANDING})
  target_link_options(hotasm-timer PRIVATE -nostdlib LINKER:-z,defs,-z,now,-z,nodelete,-z,noexecstack)
  set_target_properties(hotasm-timer PROPERTIES C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${HOTASM_LIB})
  install(TARGETS hotasm-timer DESTINATION lib/hotasm)
elseif(APPLE)
  add_agent(timer)
  # This one is inserted into every program, and Apple's own are arm64e.
  make_universal(hotasm-timer arm64e)
endif()
