set(HOTASM_LAYERS base isa recording formats capture collect import profile analyze view)
list(TRANSFORM HOTASM_LAYERS APPEND "/*.c" OUTPUT_VARIABLE patterns)
file(GLOB sources CONFIGURE_DEPENDS ${patterns})
add_library(hotasm_core STATIC ${sources})
target_include_directories(hotasm_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

# Found by name, because Debian has no pkg-config file for Zydis or libiberty.
foreach(name Zydis dw elf zstd z lzma iberty expat minizip)
  find_library(LIBRARY_${name} ${name} REQUIRED)
  target_link_libraries(hotasm_core PUBLIC ${LIBRARY_${name}})
endforeach()
target_link_libraries(hotasm_core PUBLIC m Threads::Threads ${CMAKE_DL_LIBS})

if(HOTASM_SANITIZE)
  target_compile_options(hotasm_core PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all -O1)
  target_link_options(hotasm_core PUBLIC -fsanitize=address,undefined)
endif()

file(GLOB cli CONFIGURE_DEPENDS cli/*.c)
add_executable(hotasm ${cli})
target_link_libraries(hotasm PRIVATE hotasm_core)
set_target_properties(hotasm PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HOTASM_BIN})
install(TARGETS hotasm DESTINATION bin)

include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
hotasm_embed(src/collect/dtrace_sample.d dtrace_sample_script)
include(${PROJECT_SOURCE_DIR}/cmake/trace.cmake)
