# Agents run inside other people's programs: they link libc only, and export only their entry points.
function(add_agent name)
  file(GLOB sources CONFIGURE_DEPENDS common/*.c ${name}/*.c)
  add_library(hotasm-${name} SHARED ${sources})
  target_include_directories(hotasm-${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(hotasm-${name} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(hotasm-${name} PROPERTIES C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${HOTASM_LIB})
  install(TARGETS hotasm-${name} DESTINATION lib/hotasm)
endfunction()

# Any JDK's headers will do. FindJNI would insist on AWT, which headless JDKs lack.
file(GLOB jdk_includes /usr/lib/jvm/*/include)
find_path(JVMTI_INCLUDE jvmticmlr.h HINTS $ENV{JAVA_HOME}/include /usr/lib/jvm/default-java/include ${jdk_includes} REQUIRED)
string(TOLOWER ${CMAKE_SYSTEM_NAME} system)

add_agent(jvm)
target_include_directories(hotasm-jvm SYSTEM PRIVATE ${JVMTI_INCLUDE} ${JVMTI_INCLUDE}/${system})
add_subdirectory(mono)
