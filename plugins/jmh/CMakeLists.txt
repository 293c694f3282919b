set(JMH_CORE_JAR "" CACHE FILEPATH "jmh-core's jar, to compile the JMH plug-in against")
if(NOT EXISTS "${JMH_CORE_JAR}")
  message(WARNING "JMH_CORE_JAR is not set to jmh-core's jar, so hotasm-jmh.jar will not be built")
  return()
endif()

find_program(JAVAC javac REQUIRED)
find_program(JAR jar REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.java)
file(GLOB_RECURSE resources CONFIGURE_DEPENDS resources/*)
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
set(jar ${HOTASM_SHARE}/hotasm-jmh.jar)
set(pom ${HOTASM_SHARE}/hotasm-jmh.pom)
configure_file(pom.xml.in ${pom} @ONLY)

add_custom_command(
  OUTPUT ${jar}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
  COMMAND ${JAVAC} --release 8 -Xlint:all,-options,-path $<$<BOOL:${HOTASM_WERROR}>:-Werror> -cp ${JMH_CORE_JAR}
          -d ${classes} ${sources}
  COMMAND ${CMAKE_COMMAND} -E copy ${pom} ${classes}/META-INF/maven/hotasm/hotasm-jmh/pom.xml
  COMMAND ${JAR} cf ${jar} -C ${classes} . -C ${CMAKE_CURRENT_SOURCE_DIR}/resources META-INF/services
  DEPENDS ${sources} ${resources} ${pom}
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(hotasm-jmh ALL DEPENDS ${jar})
install(FILES ${jar} ${pom} DESTINATION share/hotasm)
