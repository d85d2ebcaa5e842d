find_package(GTest REQUIRED)
ashtrace_import(lemon lemon/network_simplex.h)
# The compiled library links GPL code; its templates alone don't.
target_compile_definitions(lemon INTERFACE LEMON_ONLY_TEMPLATES)

# One program for each layer that has C++ tests. Commands are tested through the CLI, by pytest.
add_custom_target(layer_tests)
get_property(layers GLOBAL PROPERTY ASHTRACE_LAYERS)
foreach(layer IN LISTS layers)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(sources)
    add_executable(${layer}_tests ${sources})
    target_include_directories(${layer}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_compile_options(${layer}_tests PRIVATE -O0)
    target_link_libraries(${layer}_tests PRIVATE
      ashtrace_${layer} ashtrace_geo GTest::gtest_main GTest::gmock lemon)
    add_dependencies(layer_tests ${layer}_tests)
    add_test(NAME ${layer} COMMAND ${layer}_tests --gtest_brief=1)
  endif()
endforeach()

# The main build only compiles the fuzzers, so that they are linted and can't go stale.
foreach(name contest options tables times)
  if(ASHTRACE_SANITIZERS MATCHES address)
    add_executable(fuzz_${name} fuzz/${name}.cpp fuzz/entry.cpp)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT fuzz/${name}.cpp)
    target_compile_options(fuzz_${name} PRIVATE -O0)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE ashtrace_contest ashtrace_io)
endforeach()
