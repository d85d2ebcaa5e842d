# ashtrace_layer(NAME [ON layer...] [WITH library...] [COLD])
#
# Makes the target ashtrace_NAME from src/NAME. Its headers are reached as "ashtrace/NAME/..."
# through a link that only its dependants have on their include path, so an include that points up
# the stack doesn't compile. COLD marks a layer with no hot loop, which is optimised less to build
# faster.
function(ashtrace_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "COLD" "" "ON;WITH")
  set(folder ${PROJECT_SOURCE_DIR}/src/${name})
  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root}/ashtrace)
  file(CREATE_LINK ${folder} ${include_root}/ashtrace/${name} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(ashtrace_${name} STATIC ${sources})
  target_include_directories(ashtrace_${name} PUBLIC ${include_root})
  list(TRANSFORM arg_ON PREPEND ashtrace_)
  target_link_libraries(ashtrace_${name} PUBLIC ${arg_ON} PRIVATE ${arg_WITH})
  if(arg_COLD AND ASHTRACE_SANITIZERS)
    target_compile_options(ashtrace_${name} PRIVATE -O0)
  elseif(arg_COLD)
    target_compile_options(ashtrace_${name} PRIVATE -O1)
  endif()
  set_property(GLOBAL APPEND PROPERTY ASHTRACE_LAYERS ${name})
endfunction()
