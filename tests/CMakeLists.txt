find_package(GTest REQUIRED)

# Most tests only start programs, and take longer to optimise than to run.
add_compile_options(-O0)
add_compile_definitions(FENCELINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# fenceline_test(NAME SOURCES path... LINKS target... [PARTS part=filter...])
# Each part is one ctest test, so that the slow ones run side by side. NAME runs what is in no part.
function(fenceline_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS;PARTS")
  add_executable(${name}_test)
  fenceline_sources(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE fenceline_options GTest::gtest_main ${arg_LINKS})
  set_target_properties(${name}_test PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  set(taken "")
  foreach(part IN LISTS arg_PARTS)
    string(REGEX MATCH "(.+)=(.+)" part ${part})
    add_test(NAME ${CMAKE_MATCH_1} COMMAND ${name}_test --gtest_filter=${CMAKE_MATCH_2})
    string(APPEND taken ${CMAKE_MATCH_2}:)
  endforeach()
  add_test(NAME ${name} COMMAND ${name}_test --gtest_filter=-${taken})
endfunction()

fenceline_library(fenceline_test_caches STATIC SOURCES caches LINKS fmt::fmt)
target_compile_options(fenceline_test_caches PRIVATE -O2)

# The tests that call the code directly. The sanitize preset builds and runs these alone.
fenceline_test(unit SOURCES unit engine
  LINKS fenceline_checkers fenceline_engine fenceline_fixes fenceline_reference fenceline_replay_file
    fenceline_test_caches rapidcheck)
fenceline_test(property SOURCES property LINKS fenceline_checkers fenceline_host rapidcheck)
if(FENCELINE_ASSERTIONS)
  set(cases 200 500)
else()
  set(cases 2000 5000)
  target_compile_options(property_test PRIVATE -O2)
endif()
set(tests unit property)
foreach(test count IN ZIP_LISTS tests cases)
  set_tests_properties(${test} PROPERTIES LABELS unit ENVIRONMENT "RC_PARAMS=seed=1 max_success=${count}")
endforeach()
add_custom_target(fenceline_unit_tests DEPENDS unit_test property_test)

fenceline_test(threaded SOURCES threaded LINKS fenceline_threaded)
target_compile_options(threaded_test PRIVATE
  -O2 -gdwarf-4 -gline-tables-only -fno-omit-frame-pointer -fno-optimize-sibling-calls)

add_subdirectory(bench)

# The rest run the built product.
fenceline_library(fenceline_test_support STATIC SOURCES support
  LINKS fenceline_explore fenceline_formats fenceline_support fmt::fmt GTest::gtest nlohmann_json::nlohmann_json)
target_compile_definitions(fenceline_test_support PUBLIC
  FENCELINE_BUILD_DIR="${PROJECT_BINARY_DIR}" FENCELINE_PROGRAM="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fenceline")

find_library(FENCELINE_HIP_RUNTIME amdhip64 REQUIRED)
add_executable(pretender hardware/pretender.cpp)
target_link_libraries(pretender PRIVATE fenceline_host ${FENCELINE_HIP_RUNTIME})
set_target_properties(pretender PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# One program, because GoogleTest's headers take longer to compile and lint than these files do.
fenceline_test(end_to_end SOURCES end_to_end LINKS fenceline_test_support GTest::gmock
  PARTS
    programs=All/Programs.*
    builds=Builds.*:Ranks.*:Doctor.*:Triton.*:Installed.*
    manual=Manual.*:Tutorial.*:OwnScenarios.*
    collectives=Variants.*:Matrix.*:Generated.*
    scenarios=*Commands.*:*Gallery.*:*Signalling.*:*Audit*.*
    fuzz=Fuzz.*:OwnFuzz.*:Campaign.*:UsersTests.*
    fast-paths=FastPaths.*
    reports=Disks.*:Formats.*:Pages.*
    rocm=Assembly.*:Executable.*
    python=Python.*
    gdb=Saved.Gdb*
    hip-cpu=HipCpu.Passes*)
target_compile_definitions(end_to_end_test PRIVATE FENCELINE_PRETENDER="$<TARGET_FILE:pretender>")
add_dependencies(end_to_end_test fenceline pretender)
set_tests_properties(programs end_to_end builds manual python PROPERTIES COST 800)

fenceline_test(conformance SOURCES conformance LINKS fenceline_test_support
  PARTS litmus.ptx=Litmus.Ptx litmus.opencl=Litmus.OpenCl litmus.hsa=Litmus.Hsa)
add_dependencies(conformance_test fenceline)

# fenceline_build_test(PRESET [argument...])
# Builds another preset in a folder of this build. Tests that need it require the fixture PRESET.
function(fenceline_build_test preset)
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  set(folder ${PROJECT_BINARY_DIR}/${preset})
  add_test(NAME ${preset}.configure
    COMMAND ${CMAKE_COMMAND} --preset ${preset} -S ${PROJECT_SOURCE_DIR} -B ${folder} ${${preset}_settings})
  add_test(NAME ${preset}.build COMMAND ${CMAKE_COMMAND} --build ${folder} --parallel ${cores} ${ARGN})
  set_tests_properties(${preset}.configure ${preset}.build PROPERTIES FIXTURES_SETUP ${preset} COST 900)
  set_tests_properties(${preset}.build PROPERTIES DEPENDS ${preset}.configure)
endfunction()

fenceline_build_test(sanitize --target fenceline_unit_tests)
add_test(NAME sanitize COMMAND ${CMAKE_CTEST_COMMAND}
  --test-dir ${PROJECT_BINARY_DIR}/sanitize --label-regex unit --no-tests=error --output-on-failure)
set_tests_properties(sanitize PROPERTIES FIXTURES_REQUIRED sanitize COST 800)

# Each further GPU would take as long again, so only a test's kernels are built for those.
set(rocm_settings -DFENCELINE_GPU_ARCHITECTURES=gfx942)
fenceline_build_test(rocm)
set_tests_properties(rocm manual PROPERTIES FIXTURES_REQUIRED rocm)

# The cuda backend is only compiled. To save time, the collectives are there only as far as their
# faulty versions use them.
find_program(FENCELINE_NVCC nvcc PATHS /usr/local/cuda/bin)
if(FENCELINE_NVCC)
  fenceline_build_test(cuda --target
    fenceline-litmus units/direct.hip.o units/faulty_collectives.hip.o units/signalling.hip.o)
else()
  add_test(NAME cuda.build COMMAND ${CMAKE_COMMAND} -E echo "Skipped because there is no nvcc")
endif()

# Each of these needs what is not part of the project. `./dev test` repeats why.
set_tests_properties(conformance litmus.ptx litmus.opencl litmus.hsa fast-paths hip-cpu gdb python cuda.build PROPERTIES
  SKIP_REGULAR_EXPRESSION "Skipped because")
