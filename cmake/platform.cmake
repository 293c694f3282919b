# The target, by the names that the sources use.
string(TOLOWER ${CMAKE_SYSTEM_PROCESSOR} HOTASM_ARCHITECTURE)
if(HOTASM_ARCHITECTURE MATCHES "^(x86_64|amd64)$")
  set(HOTASM_ARCHITECTURE x86_64)
  set(HOTASM_HSDIS hsdis-amd64)
elseif(HOTASM_ARCHITECTURE MATCHES "^(aarch64|arm64)$")
  set(HOTASM_ARCHITECTURE aarch64)
  set(HOTASM_HSDIS hsdis-aarch64)
else()
  set(HOTASM_HSDIS hsdis-${HOTASM_ARCHITECTURE})
endif()

set(elf_sources "capture/elf/(debug_[a-z]*|elf_[a-z_]*|native_elf|split_files)|capture/(dwarf|go)/[a-z_]*"
                "unit/dwarf_test")
set(linux_sources "capture/elf/(elf_probes|likely_files|memory_image)|cli/(event_listing|stat|trace)"
                  "collect/(count|events|sample/perf|trace)/[a-z_]*"
                  "unit/(counts|events|jit_files|kernel|process_tree|usdt)_test")
set(library_path LD_LIBRARY_PATH)
set(clock CLOCK_MONOTONIC)

# HOTASM_FOREIGN matches the sources that are not for this system; HOTASM_LIBRARIES is "library:header".
set(HOTASM_LIBRARIES Zydis:Zydis/Zydis.h zstd:zstd.h z:zlib.h expat:expat.h minizip:minizip/unzip.h)
set(elf_libraries dw:elfutils/libdw.h elf:gelf.h lzma:lzma.h)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(HOTASM_SYSTEM linux)
  set(HOTASM_FOREIGN "_(macos|freebsd|bsd)")
  list(APPEND HOTASM_LIBRARIES ${elf_libraries} iberty:libiberty/demangle.h)
elseif(APPLE)
  set(HOTASM_SYSTEM macos)
  set(HOTASM_FOREIGN "_(linux|freebsd)" ${linux_sources} ${elf_sources} unit/aarch64_test)
  set(library_path DYLD_LIBRARY_PATH)
  set(clock CLOCK_UPTIME_RAW)
  add_compile_definitions(HOTASM_CXX_RUNTIME="/usr/lib/libc++abi.dylib")
elseif(CMAKE_SYSTEM_NAME STREQUAL FreeBSD)
  set(HOTASM_SYSTEM freebsd)
  set(HOTASM_FOREIGN "_(linux|macos)" ${linux_sources} "collect/sample/timer/[a-z_]*")
  list(APPEND HOTASM_LIBRARIES ${elf_libraries})
  add_compile_definitions(HOTASM_CXX_RUNTIME="libcxxrt.so.1")
else()
  message(FATAL_ERROR "hotasm builds on Linux, macOS and FreeBSD, and not on ${CMAKE_SYSTEM_NAME}")
endif()
list(JOIN HOTASM_FOREIGN "|" HOTASM_FOREIGN)
if(NOT HOTASM_SYSTEM STREQUAL linux)
  add_compile_options("SHELL:-include \"${PROJECT_SOURCE_DIR}/src/base/compat_${HOTASM_SYSTEM}.h\"")
endif()

# hotasm_sources(VARIABLE GLOB...) finds those of the files that are for this system, in sub-folders too.
function(hotasm_sources variable)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${ARGN})
  list(FILTER found EXCLUDE REGEX "(${HOTASM_FOREIGN})\\.c$")
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

add_compile_definitions(_GNU_SOURCE HOTASM_VERSION="${PROJECT_VERSION}" HOTASM_ARCHITECTURE="${HOTASM_ARCHITECTURE}"
                        HOTASM_HSDIS="${HOTASM_HSDIS}" HOTASM_LIBRARY_SUFFIX="${CMAKE_SHARED_LIBRARY_SUFFIX}"
                        HOTASM_LIBRARY_PATH="${library_path}" HOTASM_CLOCK=${clock})
find_package(Threads REQUIRED)
