# A program under Rosetta does not start if an agent lacks its architecture. Only Apple's compiler builds for several.
string(COMPARE EQUAL "${CMAKE_C_COMPILER_ID}" AppleClang is_apples_compiler)
option(HOTASM_UNIVERSAL_AGENTS "On macOS, build each agent for both processors" ${is_apples_compiler})
function(make_universal target)
  if(HOTASM_UNIVERSAL_AGENTS)
    set(architectures x86_64 arm64 ${ARGN})
    set_target_properties(${target} PROPERTIES OSX_ARCHITECTURES "${architectures}")
  endif()
endfunction()

# Agents run inside other people's programs: they link libc only, and export only their entry points.
function(add_agent name)
  hotasm_sources(sources ${PROJECT_SOURCE_DIR}/agents/common/*.c ${PROJECT_SOURCE_DIR}/agents/${name}/*.c)
  # The Mono module adds one of these itself.
  list(FILTER sources EXCLUDE REGEX "/mono/probes/[a-z]*\\.c$")
  add_library(hotasm-${name} SHARED ${sources})
  target_include_directories(hotasm-${name} PRIVATE ${PROJECT_SOURCE_DIR}/agents ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(hotasm-${name} PRIVATE hotasm-old-glibc Threads::Threads ${CMAKE_DL_LIBS})
  # Never unloaded, since callbacks may be in flight. macOS keeps any library that has thread-local variables.
  if(NOT APPLE)
    target_link_options(hotasm-${name} PRIVATE LINKER:-z,nodelete)
  endif()
  set_target_properties(hotasm-${name} PROPERTIES C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${HOTASM_LIB})
  make_universal(hotasm-${name})
  install(TARGETS hotasm-${name} DESTINATION lib/hotasm)
endfunction()

# Any JDK's headers will do. FindJNI would insist on AWT, which headless JDKs lack.
file(GLOB jdk_includes /usr/lib/jvm/*/include /usr/local/openjdk*/include
                       /Library/Java/JavaVirtualMachines/*/Contents/Home/include)
find_path(JVMTI_INCLUDE jvmticmlr.h HINTS $ENV{JAVA_HOME}/include /usr/lib/jvm/default-java/include ${jdk_includes} REQUIRED)
find_path(JNI_SYSTEM_INCLUDE jni_md.h HINTS ${JVMTI_INCLUDE} PATH_SUFFIXES linux darwin freebsd bsd REQUIRED)

if(HOTASM_SYSTEM STREQUAL linux)
  add_subdirectory(preload)
  add_subdirectory(hook)
  # This is no agent, but it also runs apart from hotasm, and needs only libc.
  add_executable(signal-witness witness/main.c)
  target_include_directories(signal-witness PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(signal-witness PRIVATE hotasm-old-glibc)
  set_target_properties(signal-witness PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HOTASM_LIB})
  install(TARGETS signal-witness DESTINATION lib/hotasm)
endif()
add_subdirectory(timer)

add_agent(jvm)
target_sources(hotasm-jvm PRIVATE ${PROJECT_SOURCE_DIR}/src/formats/source_map.c)
target_include_directories(hotasm-jvm SYSTEM PRIVATE ${JVMTI_INCLUDE} ${JNI_SYSTEM_INCLUDE})
add_subdirectory(mono)
add_subdirectory(self_test)
