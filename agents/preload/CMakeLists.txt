# What the hook and the timer agent share. It needs no library, so anything that the compiler would take from one is
# turned off. Its frames must be small, so it is optimised in every kind of build.
set(HOTASM_FREESTANDING -O2 -ffreestanding -fno-stack-protector -fasynchronous-unwind-tables -Wp,-U_FORTIFY_SOURCE)
if(HOTASM_ARCHITECTURE STREQUAL aarch64)
  list(APPEND HOTASM_FREESTANDING -mno-outline-atomics)
endif()
set(HOTASM_FREESTANDING ${HOTASM_FREESTANDING} PARENT_SCOPE)

hotasm_sources(sources ${CMAKE_CURRENT_SOURCE_DIR}/*.c)
add_library(hotasm-preload OBJECT ${sources})
target_include_directories(hotasm-preload PUBLIC ${PROJECT_SOURCE_DIR}/agents ${PROJECT_SOURCE_DIR}/src)
target_compile_options(hotasm-preload PRIVATE ${HOTASM_FREESTANDING})
set_target_properties(hotasm-preload PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
