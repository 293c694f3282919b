find_library(LIBRARY_cmocka cmocka REQUIRED)
find_path(INCLUDE_cmocka cmocka.h REQUIRED)
set(HOTASM_PYTHON python3 CACHE STRING "A Python that has pytest")

hotasm_sources(unit_tests unit/*_test.c)
add_library(unit_support STATIC unit/support.c)
target_link_libraries(unit_support PUBLIC hotasm_core ${LIBRARY_cmocka})
target_include_directories(unit_support SYSTEM PUBLIC ${INCLUDE_cmocka})
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE unit_support)
  add_test(NAME unit/${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(unit/${name} PROPERTIES TIMEOUT 1500)
endforeach()
if(TARGET events_test)
  target_sources(events_test PRIVATE programs/pmu/machines.c)
endif()

# The rest needs Linux's tools, and a hotasm that runs here.
if(NOT HOTASM_SYSTEM STREQUAL linux OR CMAKE_CROSSCOMPILING)
  return()
endif()

# Compiled here as well, so that the warnings and clang-tidy see them.
file(GLOB fuzz_targets CONFIGURE_DEPENDS fuzz/*_fuzz.c)
add_library(fuzz_targets OBJECT ${fuzz_targets})
target_link_libraries(fuzz_targets PRIVATE hotasm_core)
target_include_directories(fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR}/agents)

file(GLOB oracle CONFIGURE_DEPENDS oracle/*.c)
add_executable(oracle ${oracle})
target_link_libraries(oracle PRIVATE hotasm_core)

# This hotasm opens mapped files as on macOS, so that tests can run Mach-O code under it.
set(mapped_files ${PROJECT_SOURCE_DIR}/src/capture/os/mapped_file)
add_executable(hotasm-for-macho $<TARGET_OBJECTS:hotasm_commands> ${mapped_files}_bsd.c ${mapped_files}_macos.c programs/no_shared_cache.c)
target_link_libraries(hotasm-for-macho PRIVATE hotasm_core)

file(GLOB system_tests CONFIGURE_DEPENDS system/test_*.py)
foreach(source ${system_tests})
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME system/${name} COMMAND ${HOTASM_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
                                       --junitxml=${PROJECT_BINARY_DIR}/results/system/${name}.xml ${source})
  set_tests_properties(system/${name} PROPERTIES TIMEOUT 5400
                       ENVIRONMENT "HOTASM_BUILD=${PROJECT_BINARY_DIR};HOTASM_SANITIZED=$<BOOL:${HOTASM_SANITIZE}>")
endforeach()

# The longest suites start first, so that no core is left idle at the end.
set(cost 200)
foreach(name findings jvm jmh look_ahead html_figures html_findings oracle unwinding waits unharmed attach faults timer_reach timer mono html jar trace native dtrace diff runtimes)
  set_tests_properties(system/test_${name} PROPERTIES COST ${cost})
  math(EXPR cost "${cost} - 5")
endforeach()
