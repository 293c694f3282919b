option(HOTASM_MONO_PROBES "Give the Mono module its USDT probes" ON)

# On macOS, Mono's own installer makes a framework, and Homebrew's headers are beside its program.
find_program(MONO_PROGRAM mono)
get_filename_component(mono_folder "${MONO_PROGRAM}" REALPATH)
get_filename_component(mono_folder "${mono_folder}" DIRECTORY)
find_path(MONO_INCLUDE mono/metadata/profiler-events.h PATH_SUFFIXES mono-2.0
          PATHS ${mono_folder}/../include /Library/Frameworks/Mono.framework/Versions/Current/include)
if(NOT MONO_INCLUDE)
  message(NOTICE "Mono's headers were not found (libmono-2.0-dev), so Mono's code will have no names.")
  return()
endif()

# Mono finds a module by this name, and supplies its own functions when it loads it.
add_agent(mono)
set_target_properties(hotasm-mono PROPERTIES OUTPUT_NAME mono-profiler-hotasm)
target_include_directories(hotasm-mono SYSTEM PRIVATE ${MONO_INCLUDE})
if(APPLE)
  target_link_options(hotasm-mono PRIVATE LINKER:-undefined,dynamic_lookup)
endif()

# This folder goes on a profiled program's search path, so it holds nothing else: a JVM would load hsdis from there.
set(module libmono-profiler-hotasm${CMAKE_SHARED_LIBRARY_SUFFIX})
file(MAKE_DIRECTORY ${HOTASM_LIB}/mono)
file(CREATE_LINK ../${module} ${HOTASM_LIB}/mono/${module} SYMBOLIC)
install(DIRECTORY ${HOTASM_LIB}/mono DESTINATION lib/hotasm)

find_program(DTRACE dtrace)
if(HOTASM_MONO_PROBES AND NOT DTRACE)
  message(NOTICE "dtrace was not found (systemtap-sdt-dev), so the Mono module will have no probes.")
endif()
if(NOT HOTASM_MONO_PROBES OR NOT DTRACE)
  target_sources(hotasm-mono PRIVATE probes/absent.c)
  return()
endif()

set(provider ${CMAKE_CURRENT_SOURCE_DIR}/probes/mono.d)
add_custom_command(OUTPUT mono_provider.h COMMAND ${DTRACE} -h -s ${provider} -o mono_provider.h DEPENDS ${provider})
add_library(mono_probes OBJECT probes/usdt.c mono_provider.h)
target_include_directories(mono_probes PRIVATE ..)
target_include_directories(mono_probes SYSTEM PRIVATE ${MONO_INCLUDE} ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(mono_probes PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
make_universal(mono_probes)
target_sources(hotasm-mono PRIVATE $<TARGET_OBJECTS:mono_probes>)

# Apple's linker does this step itself. Elsewhere it makes the semaphores, or rewrites the calls in the object.
if(NOT APPLE)
  add_custom_command(OUTPUT mono_provider.o
                     COMMAND ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER} CFLAGS=${CMAKE_C_FLAGS}
                             ${DTRACE} -G -s ${provider} -o mono_provider.o $<TARGET_OBJECTS:mono_probes>
                     DEPENDS ${provider} mono_probes $<TARGET_OBJECTS:mono_probes> VERBATIM)
  target_sources(hotasm-mono PRIVATE mono_provider.o)
endif()
