# Makes the folder "portable", a stripped installation that needs only the C library. The jar carries it, and the
# tarball has its programs. On macOS and FreeBSD it needs the same libraries as the build.
set(HOTASM_PORTABLE ${PROJECT_BINARY_DIR}/portable)
set(portable_lib ${HOTASM_PORTABLE}/lib/hotasm)
set(portable_documents ${HOTASM_PORTABLE}/share/doc/hotasm)
set(HOTASM_PORTABLE_FILES "")

# carry(SOURCE PATH [STRIP]) copies a file into the folder.
function(carry source path)
  set(output ${HOTASM_PORTABLE}/${path})
  set(command ${CMAKE_COMMAND} -E copy ${source} ${output})
  if(ARGN AND HOTASM_SYSTEM STREQUAL linux)
    set(command ${CMAKE_STRIP} --strip-unneeded --remove-section=.comment -o ${output} ${source})
  endif()
  add_custom_command(OUTPUT ${output} COMMAND ${command} DEPENDS ${source} VERBATIM)
  set(HOTASM_PORTABLE_FILES ${HOTASM_PORTABLE_FILES} ${output} PARENT_SCOPE)
endfunction()

function(carry_link path target)
  get_filename_component(folder ${HOTASM_PORTABLE}/${path} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${target} ${HOTASM_PORTABLE}/${path} SYMBOLIC)
endfunction()

# link_again(TARGET OBJECTS_OF FOLDER RPATH LIBRARY...) links the objects of another target for the folder.
# Unlike a RUNPATH, an RPATH comes before an LD_LIBRARY_PATH that is meant for the profiled program.
function(link_again target original folder rpath)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${original}>)
  target_link_libraries(${target} PRIVATE ${ARGN} $<TARGET_NAME_IF_EXISTS:glibc-replacements> hotasm-old-glibc m
                                          Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE -s LINKER:--gc-sections,--disable-new-dtags)
  # CMake's own RPATH may be switched off, and it quotes a dollar sign rightly only in these flags.
  set_target_properties(${target} PROPERTIES LINK_FLAGS "-Wl,-rpath,'$ORIGIN/${rpath}'" SKIP_BUILD_RPATH ON
                                             LINKER_LANGUAGE C RUNTIME_OUTPUT_DIRECTORY ${folder}
                                             LIBRARY_OUTPUT_DIRECTORY ${folder})
  set(HOTASM_PORTABLE_FILES ${HOTASM_PORTABLE_FILES} ${target} PARENT_SCOPE)
endfunction()

set(suffix ${CMAKE_SHARED_LIBRARY_SUFFIX})
foreach(part hotasm-jvm:libhotasm-jvm${suffix} hotasm-mono:libmono-profiler-hotasm${suffix}
             hotasm-timer:libhotasm-timer${suffix} hotasm-hook:libhotasm-hook.so hotasm-hook-node:libhotasm-hook-node.so
             signal-witness:signal-witness self-test-workload:self-test-workload)
  string(REPLACE ":" ";" part ${part})
  list(POP_FRONT part target name)
  if(TARGET ${target})
    carry($<TARGET_FILE:${target}> lib/hotasm/${name} STRIP)
  endif()
endforeach()
if(TARGET hotasm-hook-32-bit)
  carry(${HOTASM_LIB}/by-platform/empty-32-bit lib/hotasm/by-platform/empty-32-bit)
  list(APPEND HOTASM_PORTABLE_FILES hotasm-hook-32-bit)
endif()
file(GLOB_RECURSE found RELATIVE ${PROJECT_BINARY_DIR} ${HOTASM_LIB}/*)
foreach(path ${found})
  if(IS_SYMLINK ${PROJECT_BINARY_DIR}/${path})
    file(READ_SYMLINK ${PROJECT_BINARY_DIR}/${path} target)
    carry_link(${path} ${target})
  endif()
endforeach()
carry(${HOTASM_SHARE}/SelfTest.class share/hotasm/SelfTest.class)
list(APPEND HOTASM_PORTABLE_FILES self-test-class)
carry(${PROJECT_SOURCE_DIR}/LICENSE share/doc/hotasm/LICENSE)
carry(${PROJECT_SOURCE_DIR}/packaging/unpacked share/hotasm/unpacked)

set(libraries "")
if(HOTASM_SYSTEM STREQUAL linux)
  # A library's archive is linked in. Where the system has none, the shared library comes along.
  get_target_property(linked hotasm_core LINK_LIBRARIES)
  list(FILTER linked INCLUDE REGEX "^/.*\\.(a|so)$")
  # hsdis needs Zydis too, and libdw's archive needs bzip2.
  set(stay_shared Zydis)
  find_library(LIBRARY_bz2 bz2)
  if(LIBRARY_bz2)
    list(APPEND linked ${LIBRARY_bz2})
  else()
    string(APPEND stay_shared "|dw|elf")
  endif()
  list(REMOVE_DUPLICATES linked)
  foreach(library ${linked})
    string(REGEX REPLACE "\\.so$" ".a" archive ${library})
    if(EXISTS ${archive} AND NOT library MATCHES "/lib(${stay_shared})\\.so$")
      list(APPEND libraries ${archive})
      continue()
    endif()
    list(APPEND libraries ${library})
    execute_process(COMMAND ${CMAKE_READELF} --dynamic ${library} OUTPUT_VARIABLE dynamic COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "\\(SONAME\\)[^[]*\\[([^]]*)" soname "${dynamic}")
    set(soname ${CMAKE_MATCH_1})
    # This is never lib/hotasm itself, which users put on their programs' library path.
    carry(${library} lib/hotasm/bundled/${soname})
    if(library STREQUAL LIBRARY_Zydis AND HOTASM_ARCHITECTURE STREQUAL x86_64)
      carry_link(lib/hotasm/hsdis-libraries/${soname} ../bundled/${soname})
    endif()
  endforeach()

  # If it were linked under its final name, "ninja hotasm" would build this program in place of bin/hotasm.
  add_executable(portable-hotasm)
  link_again(portable-hotasm hotasm_commands ${PROJECT_BINARY_DIR} ../lib/hotasm/bundled
             -Wl,--start-group $<TARGET_FILE:hotasm_core> ${libraries} -Wl,--end-group)
  add_dependencies(portable-hotasm hotasm_core)
  carry($<TARGET_FILE:portable-hotasm> bin/hotasm)
  if(TARGET hsdis)
    add_library(portable-hsdis SHARED)
    set_target_properties(portable-hsdis PROPERTIES PREFIX "" OUTPUT_NAME ${HOTASM_HSDIS})
    link_again(portable-hsdis hsdis ${portable_lib} hsdis-libraries -Wl,--as-needed ${LIBRARY_Zydis})
  endif()

  # Beside the notices, the script lists each library's origin, for scripts/package.sh.
  add_custom_command(OUTPUT ${portable_documents}/copyright
                     COMMAND ${PROJECT_SOURCE_DIR}/scripts/licences.sh ${PROJECT_VERSION} "${CMAKE_SYSROOT}/"
                             ${portable_documents} ${PROJECT_BINARY_DIR}/portable-origins.txt ${libraries}
                     DEPENDS ${PROJECT_SOURCE_DIR}/scripts/licences.sh ${PROJECT_SOURCE_DIR}/packaging/copyright ${libraries}
                     VERBATIM)
  list(APPEND HOTASM_PORTABLE_FILES ${portable_documents}/copyright)
else()
  carry($<TARGET_FILE:hotasm> bin/hotasm)
  if(TARGET hsdis)
    carry($<TARGET_FILE:hsdis> lib/hotasm/${HOTASM_HSDIS}${suffix})
  endif()
endif()

# With this, "java -jar hotasm-jmh.jar" turns into hotasm.
add_library(hotasm-exec SHARED ${PROJECT_SOURCE_DIR}/plugins/jmh/native/exec.c)
target_include_directories(hotasm-exec SYSTEM PRIVATE ${JVMTI_INCLUDE} ${JNI_SYSTEM_INCLUDE})
target_link_libraries(hotasm-exec PRIVATE hotasm-old-glibc Threads::Threads)
set_target_properties(hotasm-exec PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${portable_lib})
target_compile_options(hotasm-exec PRIVATE -g0)
list(APPEND HOTASM_PORTABLE_FILES hotasm-exec)

# The stamp stands for the whole folder.
set(HOTASM_PORTABLE_STAMP ${PROJECT_BINARY_DIR}/portable.stamp)
add_custom_command(OUTPUT ${HOTASM_PORTABLE_STAMP} COMMAND ${CMAKE_COMMAND} -E touch ${HOTASM_PORTABLE_STAMP}
                   DEPENDS ${HOTASM_PORTABLE_FILES})
add_custom_target(portable DEPENDS ${HOTASM_PORTABLE_STAMP})
