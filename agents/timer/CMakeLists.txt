if(HOTASM_SYSTEM STREQUAL linux)
  # This agent links no library at all, so that one file loads under musl and under every glibc. Anything that the
  # compiler would take from a library is turned off, and -z defs proves it.
  hotasm_sources(sources ${CMAKE_CURRENT_SOURCE_DIR}/*.c)
  add_library(hotasm-timer SHARED ${sources})
  target_include_directories(hotasm-timer PRIVATE ${PROJECT_SOURCE_DIR}/agents ${PROJECT_SOURCE_DIR}/src)
  # Its frames must be small, and the hook on syscall must end in a jump, so it is optimised in every kind of build.
  target_compile_options(hotasm-timer PRIVATE -O2 -ffreestanding -fno-stack-protector -fasynchronous-unwind-tables
                                              -Wp,-U_FORTIFY_SOURCE)
  if(HOTASM_ARCHITECTURE STREQUAL aarch64)
    target_compile_options(hotasm-timer PRIVATE -mno-outline-atomics)
  endif()
  target_link_options(hotasm-timer PRIVATE -nostdlib LINKER:-z,defs,-z,now,-z,nodelete,-z,noexecstack)
  set_target_properties(hotasm-timer PROPERTIES C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${HOTASM_LIB})
  install(TARGETS hotasm-timer DESTINATION lib/hotasm)
elseif(APPLE)
  add_agent(timer)
  # The loader ends a program whose inserted library lacks its architecture.
  if(CMAKE_C_COMPILER_ID STREQUAL AppleClang)
    set_target_properties(hotasm-timer PROPERTIES OSX_ARCHITECTURES "x86_64;arm64;arm64e")
  endif()
endif()
