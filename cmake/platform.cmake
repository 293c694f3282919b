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

if(APPLE)
  set(library_path DYLD_LIBRARY_PATH)
else()
  set(library_path LD_LIBRARY_PATH)
endif()

add_compile_definitions(_GNU_SOURCE HOTASM_VERSION="${PROJECT_VERSION}" HOTASM_ARCHITECTURE="${HOTASM_ARCHITECTURE}"
                        HOTASM_HSDIS="${HOTASM_HSDIS}" HOTASM_LIBRARY_SUFFIX="${CMAKE_SHARED_LIBRARY_SUFFIX}"
                        HOTASM_LIBRARY_PATH="${library_path}")
find_package(Threads REQUIRED)
