# It runs inside a JVM, so it has only the decoder of its own architecture, and no sanitizers.
set(isa ${PROJECT_SOURCE_DIR}/src/isa)
if(HOTASM_ARCHITECTURE STREQUAL x86_64)
  set(decoder ${isa}/x86.c ${isa}/x86_format.c ${isa}/x86_llvm.c ${isa}/x86_mnemonic.c ${isa}/x86_zydis.c)
  set(libraries ${LIBRARY_Zydis})
elseif(HOTASM_ARCHITECTURE STREQUAL aarch64)
  set(decoder ${isa}/aarch64.c ${isa}/aarch64_encoding.c ${isa}/aarch64_targets.c)
else()
  return()
endif()

add_library(hsdis SHARED hsdis.c machine_${HOTASM_ARCHITECTURE}.c ${isa}/instruction.c ${isa}/llvm.c ${decoder})
target_include_directories(hsdis PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(hsdis SYSTEM PRIVATE ${INCLUDE_Zydis})
target_link_libraries(hsdis PRIVATE ${libraries} hotasm-old-glibc Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(hsdis PROPERTIES PREFIX "" OUTPUT_NAME ${HOTASM_HSDIS} C_VISIBILITY_PRESET hidden
                                       LIBRARY_OUTPUT_DIRECTORY ${HOTASM_LIB})
install(TARGETS hsdis DESTINATION lib/hotasm)
