# What "hotasm trace" needs: its BPF program, inside the binary, and libbpf to load it.
find_program(BPF_COMPILER NAMES clang clang-19 clang-18 clang-17 clang-16 clang-15 clang-14 REQUIRED)
# The archive comes first, so that the other commands do not wait for one more library to load.
find_library(LIBRARY_bpf NAMES libbpf.a bpf REQUIRED)

set(program ${CMAKE_CURRENT_BINARY_DIR}/trace.bpf.o)
add_custom_command(OUTPUT ${program}
                   COMMAND ${BPF_COMPILER} -target bpf -mcpu=v3 -O2 -g -Wall -I${PROJECT_SOURCE_DIR}/src
                           -idirafter ${CMAKE_SYSROOT}/usr/include/${CMAKE_LIBRARY_ARCHITECTURE}
                           -c ${PROJECT_SOURCE_DIR}/bpf/trace.bpf.c -o ${program}
                   DEPENDS ${PROJECT_SOURCE_DIR}/bpf/trace.bpf.c ${PROJECT_SOURCE_DIR}/src/collect/trace/trace_layout.h)
set_source_files_properties(collect/trace/trace_kernel_linux.c PROPERTIES
                            OBJECT_DEPENDS ${program} COMPILE_DEFINITIONS TRACE_PROGRAM="${program}")
target_link_libraries(hotasm_core PUBLIC ${LIBRARY_bpf} ${LIBRARY_elf} ${LIBRARY_z})
