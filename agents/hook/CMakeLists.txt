# The hook is loaded into programs with any C library, and a symbol that one lacks would keep the program from starting.
# So it calls only functions that musl and every glibc have, and none of the checked variants.
function(add_hook name)
  add_library(${name} SHARED exec.c jvm.c libraries.c mono.c program_file.c program_notes.c sandbox.c settings.c
                             system_calls.c ${ARGN})
  target_link_libraries(${name} PRIVATE hotasm-preload)
  # The hook on syscall must end in a jump, so it is optimised in every kind of build.
  target_compile_options(${name} PRIVATE -O2 -U_FORTIFY_SOURCE)
  # A child of vfork cannot bind a symbol on first use.
  target_link_options(${name} PRIVATE LINKER:-z,now LINKER:-z,nodelete)
  set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${HOTASM_LIB})
  install(TARGETS ${name} DESTINATION lib/hotasm)
endfunction()

add_hook(hotasm-hook)
add_hook(hotasm-hook-node node/dump.c node/files.c node/options.c node/start.c)

# glibc puts its name for the processor in place of $PLATFORM. The empty library needs no 32-bit headers or libraries.
if(HOTASM_ARCHITECTURE STREQUAL x86_64)
  set(platforms ${HOTASM_LIB}/by-platform)
  set(empty ${platforms}/empty-32-bit)
  file(MAKE_DIRECTORY ${platforms})
  add_custom_command(OUTPUT ${empty} COMMAND ${CMAKE_C_COMPILER} -m32 -nostdlib -shared -x c /dev/null -o ${empty})
  add_custom_target(hotasm-hook-32-bit ALL DEPENDS ${empty})
  foreach(platform x86_64 haswell xeon_phi i586 i686)
    file(MAKE_DIRECTORY ${platforms}/${platform})
    foreach(name libhotasm-hook.so libhotasm-hook-node.so)
      set(target ../../${name})
      if(platform MATCHES "^i")
        set(target ../empty-32-bit)
      endif()
      file(CREATE_LINK ${target} ${platforms}/${platform}/${name} SYMBOLIC)
    endforeach()
  endforeach()
  install(DIRECTORY ${platforms} DESTINATION lib/hotasm)
endif()
