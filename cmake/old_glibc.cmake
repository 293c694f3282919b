# What links hotasm-old-glibc asks for no newer version of a function than it must, so that the agents load under
# glibc 2.17 and musl, and the programs run under glibc 2.28. It comes before libm, and after any archives.
add_library(hotasm-old-glibc INTERFACE)

include(CheckCSourceCompiles)
check_c_source_compiles("#include <features.h>
                         _Static_assert(__GLIBC__ == 2 && __GLIBC_MINOR__ >= 34, \"\");
                         int main(void) { return 0; }" HOTASM_HAS_NEW_GLIBC)
if(NOT HOTASM_HAS_NEW_GLIBC OR NOT HOTASM_ARCHITECTURE MATCHES "^(x86_64|aarch64)$")
  return()
endif()

set(glibc ${PROJECT_SOURCE_DIR}/packaging/glibc)
set(stubs libpthread.stub libdl.stub librt.stub)
list(TRANSFORM stubs PREPEND ${PROJECT_BINARY_DIR}/old-glibc/)
add_custom_command(OUTPUT ${stubs}
                   COMMAND ${glibc}/stubs.sh ${CMAKE_READELF} ${PROJECT_BINARY_DIR}/old-glibc ${CMAKE_C_COMPILER}
                           $<$<BOOL:${CMAKE_SYSROOT}>:--sysroot=${CMAKE_SYSROOT}>
                   DEPENDS ${glibc}/stubs.sh COMMAND_EXPAND_LISTS VERBATIM)

# musl lacks the checked variants of functions, and may lack what the atomics that choose at run time call.
set(plain_calls -Wp,-U_FORTIFY_SOURCE)
if(HOTASM_ARCHITECTURE STREQUAL aarch64)
  list(APPEND plain_calls -mno-outline-atomics)
endif()

# It is an archive, so that each program takes only the files that it needs.
add_library(glibc-replacements STATIC ${glibc}/file_status.c ${glibc}/mathematics.c ${glibc}/numbers.c
                                      ${glibc}/random.c ${glibc}/start.c ${stubs})
target_compile_options(glibc-replacements PRIVATE -fno-builtin -fno-lto)
set_target_properties(glibc-replacements PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/old-glibc)
target_link_libraries(glibc-replacements INTERFACE ${stubs} m)
target_link_libraries(hotasm-old-glibc INTERFACE glibc-replacements)
target_compile_options(hotasm-old-glibc INTERFACE ${plain_calls})
target_link_options(hotasm-old-glibc INTERFACE LINKER:--as-needed)
