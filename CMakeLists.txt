cmake_minimum_required(VERSION 3.28)
project(ashtrace VERSION 0.1.0 LANGUAGES CXX)

option(ASHTRACE_TESTS "Build the tests" OFF)
set(ASHTRACE_SANITIZERS "" CACHE STRING "A list for -fsanitize, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Fused multiply-adds are off so that a result doesn't depend on the processor.
add_compile_options(-Wall -Wextra -Wshadow=local -Wno-missing-field-initializers
                    -ffp-contract=off -fno-math-errno -fno-semantic-interposition)
add_link_options(-Wl,--as-needed)
if(ASHTRACE_SANITIZERS)
  # These builds use Clang, for libFuzzer. Warnings are left to the main one.
  add_compile_options(-fsanitize=${ASHTRACE_SANITIZERS} -fno-sanitize-recover=all -g1 -w)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -D_GLIBCXX_ASSERTIONS")
  add_link_options(-fsanitize=${ASHTRACE_SANITIZERS})
endif()

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)
include(cmake/pages.cmake)
add_subdirectory(src)
include(cmake/install.cmake)

if(ASHTRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
