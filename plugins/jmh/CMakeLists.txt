set(JMH_CORE_JAR "" CACHE FILEPATH "jmh-core's jar, to compile the JMH plug-in against")
if(NOT EXISTS "${JMH_CORE_JAR}")
  message(WARNING "JMH_CORE_JAR is not set to jmh-core's jar, so hotasm-jmh.jar will not be built")
  return()
endif()

find_program(JAVAC javac REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.java)
file(GLOB_RECURSE resources CONFIGURE_DEPENDS resources/*)
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
set(jar ${HOTASM_SHARE}/hotasm-jmh.jar)
set(pom ${HOTASM_SHARE}/hotasm-jmh.pom)
configure_file(pom.xml.in ${pom} @ONLY)
configure_file(MANIFEST.MF.in MANIFEST.MF @ONLY)

set(compiled ${CMAKE_CURRENT_BINARY_DIR}/classes.stamp)
add_custom_command(
  OUTPUT ${compiled}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/resources ${classes}
  COMMAND ${JAVAC} --release 8 -Xlint:all,-options,-path $<$<BOOL:${HOTASM_WERROR}>:-Werror> -cp ${JMH_CORE_JAR}
          -d ${classes} ${sources}
  COMMAND ${CMAKE_COMMAND} -E copy ${pom} ${classes}/META-INF/maven/hotasm/hotasm-jmh/pom.xml
  COMMAND ${CMAKE_COMMAND} -E copy MANIFEST.MF ${classes}/META-INF/MANIFEST.MF
  COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/LICENSE ${classes}/META-INF/LICENSE-hotasm
  COMMAND ${CMAKE_COMMAND} -E touch ${compiled}
  DEPENDS ${sources} ${resources} ${pom} ${CMAKE_CURRENT_BINARY_DIR}/MANIFEST.MF
  COMMAND_EXPAND_LISTS VERBATIM)

if(TARGET portable)
  set(carried ${HOTASM_SYSTEM}-${HOTASM_ARCHITECTURE}=${HOTASM_PORTABLE})
  set(carried_files portable ${HOTASM_PORTABLE_STAMP})
endif()
set(script ${PROJECT_SOURCE_DIR}/cmake/jar.cmake)
add_custom_command(OUTPUT ${jar}
                   COMMAND ${CMAKE_COMMAND} -DJAR=${jar} -DCLASSES=${classes} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/work
                           -DCARRIED=${carried} -P ${script}
                   DEPENDS ${compiled} ${script} ${carried_files} VERBATIM)
add_custom_target(hotasm-jmh ALL DEPENDS ${jar})
install(FILES ${jar} ${pom} DESTINATION share/hotasm)
