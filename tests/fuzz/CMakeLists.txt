target_compile_options(hotasm_core PUBLIC -fsanitize=fuzzer-no-link)
set_target_properties(hotasm PROPERTIES EXCLUDE_FROM_ALL ON)

file(GLOB targets CONFIGURE_DEPENDS *_fuzz.c)
foreach(source ${targets})
  get_filename_component(target ${source} NAME_WE)
  string(REPLACE _fuzz "" name ${target})
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE hotasm_core)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/agents)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  # An input that goes through every view takes some ten times as long as one that is only parsed.
  file(STRINGS ${source} reaches_views REGEX "#include \"(views|import)\\.h\"")
  set(runs 5000)
  if(reaches_views)
    set(runs 1000)
  endif()
  # The first folder takes new inputs. It starts empty each time, so that the pass is the same each time.
  add_test(NAME fuzz/${name}
           COMMAND sh -c "rm -rf $1 && mkdir $1 && $0 -seed=1 -runs=${runs} -entropic=0 -timeout=60 $1 $2"
                   $<TARGET_FILE:${target}> ${name}-corpus ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
endforeach()
