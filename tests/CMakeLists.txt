find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

fenceline_library(fenceline_test_support STATIC SOURCES support/product.cpp
  LINKS GTest::gtest nlohmann_json::nlohmann_json)
target_compile_definitions(fenceline_test_support PUBLIC
  FENCELINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" FENCELINE_PROGRAM="$<TARGET_FILE:fenceline>")
add_dependencies(fenceline_test_support fenceline)

# fenceline_test(NAME SOURCES file... [LINKS target...])
function(fenceline_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE fenceline_options GTest::gtest_main ${arg_LINKS})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
endfunction()

fenceline_test(programs SOURCES end_to_end/programs_test.cpp LINKS fenceline_test_support)

fenceline_test(conformance
  SOURCES conformance/litmus_readers.cpp conformance/litmus_test.cpp conformance/litmus_to_hip.cpp
          conformance/progress_test.cpp
  LINKS fenceline_test_support fmt::fmt)

fenceline_test(property
  SOURCES property/reference.cpp property/reference_test.cpp property/twin_run.cpp
  LINKS fenceline_checkers rapidcheck)
set_tests_properties(property PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=5000")
