cmake_minimum_required(VERSION 3.20)
project(hotasm VERSION 0.1.0 LANGUAGES C)

option(HOTASM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(HOTASM_WERROR "Treat warnings as errors" OFF)
option(HOTASM_TESTS "Build the tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the layout of an installation, so it works in place and when moved.
set(HOTASM_BIN ${PROJECT_BINARY_DIR}/bin)
set(HOTASM_LIB ${PROJECT_BINARY_DIR}/lib/hotasm)
set(HOTASM_SHARE ${PROJECT_BINARY_DIR}/share/hotasm)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wno-unused-parameter -Wno-missing-field-initializers -Wno-format-nonliteral)
if(HOTASM_WERROR)
  add_compile_options(-Werror)
endif()

add_subdirectory(src)
add_subdirectory(agents)
add_subdirectory(plugins/jmh)
install(FILES include/hotasm.h DESTINATION include)
configure_file(include/hotasm.h ${PROJECT_BINARY_DIR}/include/hotasm.h COPYONLY)
if(HOTASM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
