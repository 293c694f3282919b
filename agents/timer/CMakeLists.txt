if(HOTASM_SYSTEM STREQUAL linux)
  add_agent(timer)
  # Binding on first use takes more stack than a signal handler may have.
  target_link_options(hotasm-timer PRIVATE LINKER:-z,now)
elseif(APPLE)
  add_agent(timer)
  # The loader ends a program whose inserted library lacks its architecture.
  if(CMAKE_C_COMPILER_ID STREQUAL AppleClang)
    set_target_properties(hotasm-timer PROPERTIES OSX_ARCHITECTURES "x86_64;arm64;arm64e")
  endif()
endif()
