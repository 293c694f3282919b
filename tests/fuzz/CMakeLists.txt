target_compile_options(hotasm_core PUBLIC -fsanitize=fuzzer-no-link)
set_target_properties(hotasm PROPERTIES EXCLUDE_FROM_ALL ON)

file(GLOB targets CONFIGURE_DEPENDS *_fuzz.c)
foreach(source ${targets})
  get_filename_component(target ${source} NAME_WE)
  string(REPLACE _fuzz "" name ${target})
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE hotasm_core)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  # The first folder takes new inputs. It starts empty each time, so that the pass is the same each time.
  add_test(NAME fuzz/${name}
           COMMAND sh -c "rm -rf $1 && mkdir $1 && $0 -seed=1 -runs=5000 -timeout=60 $1 $2"
                   $<TARGET_FILE:${target}> ${name}-corpus ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
endforeach()
