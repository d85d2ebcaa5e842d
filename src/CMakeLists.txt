# The layers, from the bottom up; docs/architecture.md says what each is for.

ashtrace_layer(base WITH TBB::tbb boost_headers sodium OpenSSL::Crypto)
if(ASHTRACE_SANITIZERS STREQUAL thread)
  set_source_files_properties(base/parallel.cpp PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=thread COMPILE_DEFINITIONS ASHTRACE_THREAD_SANITIZER)
endif()

ashtrace_layer(model ON base WITH hwy::hwy hwy::hwy_contrib)

ashtrace_layer(geo ON model WITH h3::h3 GeographicLib::GeographicLib boost_headers)

ashtrace_layer(solve ON base WITH hwy::hwy)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  # Arrow needs this instruction too.
  target_compile_options(ashtrace_solve PRIVATE -mpopcnt)
endif()

ashtrace_layer(recovery ON geo solve WITH Eigen3::Eigen)

ashtrace_layer(risk ON geo solve WITH boost_headers Eigen3::Eigen hwy::hwy hwy::hwy_contrib)

ashtrace_layer(simulate ON geo wifi)

ashtrace_layer(io ON geo protect wifi
  WITH Arrow::arrow_shared Parquet::parquet_shared FastFloat::fast_float hwy::hwy
       boost_headers iconv nlohmann_json::nlohmann_json pugixml::pugixml sodium
       tomlplusplus::tomlplusplus)
target_compile_definitions(ashtrace_io PRIVATE TOML_HEADER_ONLY=0 TOML_ENABLE_FORMATTERS=0)

ashtrace_layer(protect ON geo WITH boost_headers Eigen3::Eigen hwy::hwy hwy::hwy_contrib sodium)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  # For rounding, and the minima of vectors. Arrow needs these instructions too.
  set_source_files_properties(geo/grid.cpp protect/trips/clusters.cpp protect/trips/spots.cpp
                              protect/trips/widener.cpp PROPERTIES COMPILE_OPTIONS -msse4.1)
endif()

ashtrace_layer(wifi ON model WITH Eigen3::Eigen sodium)

ashtrace_layer(report COLD
  ON geo io recovery risk protect wifi
  WITH nlohmann_json::nlohmann_json pantor::inja)
ashtrace_embed_pages(ashtrace_report)

ashtrace_layer(cluster ON report WITH boost_headers)
target_compile_definitions(ashtrace_cluster PRIVATE ASHTRACE_VERSION="${PROJECT_VERSION}")

ashtrace_layer(audit COLD ON report simulate WITH nlohmann_json::nlohmann_json)
target_compile_definitions(ashtrace_audit PRIVATE ASHTRACE_VERSION="${PROJECT_VERSION}")

ashtrace_layer(contest ON io protect risk simulate WITH boost_headers)
# Each folder of contest/rules is a rule set.
file(GLOB rule_sets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/contest/rules
     contest/rules/*)
list(TRANSFORM rule_sets REPLACE "(.+)" "RULE_SET(\\1)")
list(JOIN rule_sets "" rule_sets)
set_source_files_properties(contest/engine.cpp PROPERTIES
  COMPILE_DEFINITIONS "ASHTRACE_RULE_SETS=${rule_sets}")

# The packaged target turns on TLS and compression, which we don't want: only its header is taken.
ashtrace_import(httplib_header httplib.h)
# CMake's own target for SQLite has changed its name.
ashtrace_import(sqlite sqlite3.h)
target_link_libraries(sqlite INTERFACE ${SQLite3_LIBRARIES})
ashtrace_layer(server COLD ON contest report
  WITH httplib_header nlohmann_json::nlohmann_json sqlite)

ashtrace_layer(commands COLD
  ON report risk simulate wifi audit cluster contest server
  WITH nlohmann_json::nlohmann_json)

ashtrace_layer(cli COLD ON commands WITH CLI11::CLI11 indicators::indicators)
target_compile_definitions(ashtrace_cli PRIVATE ASHTRACE_VERSION="${PROJECT_VERSION}")

ashtrace_layer(binding COLD ON cli WITH nlohmann_json::nlohmann_json)

# Every layer in one shared library, for Python and for other programs.
get_property(layers GLOBAL PROPERTY ASHTRACE_LAYERS)
list(TRANSFORM layers PREPEND ashtrace_)
add_library(ashtrace_shared SHARED version.cpp)
target_link_libraries(ashtrace_shared PRIVATE ashtrace_binding)
list(JOIN layers "," archives)
set_target_properties(ashtrace_shared PROPERTIES
  OUTPUT_NAME ashtrace
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,${archives}")
target_compile_definitions(ashtrace_shared PRIVATE ASHTRACE_VERSION="${PROJECT_VERSION}")
target_link_options(ashtrace_shared PRIVATE LINKER:-Bsymbolic-functions)
if(ASHTRACE_TESTS AND NOT ASHTRACE_SANITIZERS)
  # The Python package of the checkout loads the library from beside its own files.
  add_custom_command(TARGET ashtrace_shared POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:ashtrace_shared>
            ${PROJECT_SOURCE_DIR}/python/ashtrace/libashtrace.so)
endif()

if(ASHTRACE_SANITIZERS MATCHES address)
  foreach(fuzzed base model io contest)
    target_compile_options(ashtrace_${fuzzed} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endif()

add_executable(ashtrace main.cpp)
target_link_libraries(ashtrace PRIVATE ashtrace_cli)

if(ASHTRACE_TESTS)
  add_executable(only_read_trips ${PROJECT_SOURCE_DIR}/bench/only_read_trips.cpp)
  target_link_libraries(only_read_trips PRIVATE ashtrace_io)
endif()
