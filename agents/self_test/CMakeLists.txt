# The programs of "hotasm doctor --self-test". What is true of their code must not depend on the type of build.
add_executable(self-test-workload workload.c)
target_compile_options(self-test-workload PRIVATE -O1 -fno-lto)
target_link_libraries(self-test-workload PRIVATE hotasm-old-glibc)
set_target_properties(self-test-workload PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY ${HOTASM_LIB})
install(TARGETS self-test-workload DESTINATION lib/hotasm)

# It is compiled here, so that a runtime without javac can be tested.
find_program(JAVAC javac HINTS ${JVMTI_INCLUDE}/../bin REQUIRED)
set(class ${HOTASM_SHARE}/SelfTest.class)
add_custom_command(OUTPUT ${class}
                   COMMAND ${JAVAC} --release 8 -Xlint:all,-options -d ${HOTASM_SHARE} ${CMAKE_CURRENT_SOURCE_DIR}/SelfTest.java
                   DEPENDS SelfTest.java VERBATIM)
add_custom_target(self-test-class ALL DEPENDS ${class})
install(FILES ${class} DESTINATION share/hotasm)
