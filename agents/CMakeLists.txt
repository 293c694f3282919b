# Agents run inside other people's programs: they link libc only, and export only their entry points.
function(add_agent name)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/agents/common/*.c ${PROJECT_SOURCE_DIR}/agents/${name}/*.c)
  add_library(hotasm-${name} SHARED ${sources})
  target_include_directories(hotasm-${name} PRIVATE ${PROJECT_SOURCE_DIR}/agents ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(hotasm-${name} PRIVATE ${CMAKE_DL_LIBS})
  # Never unloaded, since callbacks may be in flight.
  target_link_options(hotasm-${name} PRIVATE LINKER:-z,nodelete)
  set_target_properties(hotasm-${name} PROPERTIES C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${HOTASM_LIB})
  install(TARGETS hotasm-${name} DESTINATION lib/hotasm)
endfunction()

# Any JDK's headers will do. FindJNI would insist on AWT, which headless JDKs lack.
file(GLOB jdk_includes /usr/lib/jvm/*/include)
find_path(JVMTI_INCLUDE jvmticmlr.h HINTS $ENV{JAVA_HOME}/include /usr/lib/jvm/default-java/include ${jdk_includes} REQUIRED)
string(TOLOWER ${CMAKE_SYSTEM_NAME} system)

add_agent(timer)
# Binding on first use takes more stack than a signal handler may have.
target_link_options(hotasm-timer PRIVATE LINKER:-z,now)

add_agent(jvm)
target_include_directories(hotasm-jvm SYSTEM PRIVATE ${JVMTI_INCLUDE} ${JVMTI_INCLUDE}/${system})
add_subdirectory(mono)
