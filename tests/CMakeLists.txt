find_package(GTest REQUIRED)

# Most tests only start programs, and take longer to optimise than to run.
add_compile_options(-O0)

fenceline_library(fenceline_test_support STATIC SOURCES support/product.cpp
  LINKS GTest::gtest nlohmann_json::nlohmann_json)
target_compile_definitions(fenceline_test_support PUBLIC
  FENCELINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" FENCELINE_BUILD_DIR="${PROJECT_BINARY_DIR}"
  FENCELINE_PROGRAM="$<TARGET_FILE:fenceline_cli>")
add_dependencies(fenceline_test_support fenceline)
add_subdirectory(bench)

# fenceline_test(NAME SOURCES file... LINKS target... [PARTS part=filter...])
# Each part is one ctest test, so that the slow ones run side by side. NAME runs what is in no part.
function(fenceline_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS;PARTS")
  add_executable(${name}_test ${arg_SOURCES})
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

fenceline_test(unit
  SOURCES property/readers_test.cpp unit/layout_test.cpp unit/oracle_test.cpp
          unit/replay_file_test.cpp unit/suppressions_test.cpp
  LINKS fenceline_explore fenceline_reference fenceline_test_support rapidcheck)
set_tests_properties(unit PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=2000")

fenceline_test(threaded SOURCES unit/threaded_test.cpp LINKS fenceline_threaded)
target_compile_options(threaded_test PRIVATE
  -O2 -gdwarf-4 -gline-tables-only -fno-omit-frame-pointer -fno-optimize-sibling-calls)

fenceline_test(property
  SOURCES property/containers_test.cpp property/reference.cpp property/reference_test.cpp
          property/shadow_test.cpp property/tile_map_test.cpp property/transfers_test.cpp property/twin_run.cpp
  LINKS fenceline_checkers fenceline_host rapidcheck)
target_compile_options(property_test PRIVATE -O2)
set_tests_properties(property PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=5000")

find_library(FENCELINE_HIP_RUNTIME amdhip64 REQUIRED)
add_executable(pretender hardware/pretender.cpp)
target_link_libraries(pretender PRIVATE fenceline_host ${FENCELINE_HIP_RUNTIME})
set_target_properties(pretender PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# One program, because GoogleTest's headers take longer to compile and lint than these files do.
fenceline_test(end_to_end
  SOURCES
    end_to_end/assertions_test.cpp
    end_to_end/audit_test.cpp
    end_to_end/builds_test.cpp
    end_to_end/cache_test.cpp
    end_to_end/campaign_test.cpp
    end_to_end/collectives_test.cpp
    end_to_end/command_line_test.cpp
    end_to_end/disks_test.cpp
    end_to_end/doctor_test.cpp
    end_to_end/exploration_test.cpp
    end_to_end/formats_test.cpp
    end_to_end/fuzz_test.cpp
    end_to_end/hardware_test.cpp
    end_to_end/hip_cpu_test.cpp
    end_to_end/install_test.cpp
    end_to_end/limits_test.cpp
    end_to_end/litmus_table_test.cpp
    end_to_end/manual_test.cpp
    end_to_end/own_scenarios_test.cpp
    end_to_end/page_test.cpp
    end_to_end/programs_test.cpp
    end_to_end/replay_test.cpp
    end_to_end/rocm_test.cpp
        end_to_end/scenarios_test.cpp
    end_to_end/suppressing_test.cpp
    end_to_end/surroundings_test.cpp

    end_to_end/triton_test.cpp
    end_to_end/tutorial_test.cpp
    support/browser.cpp
  LINKS fenceline_test_support fmt::fmt GTest::gmock
  PARTS
    programs=All/Programs.*
    builds=Builds.*:Doctor.*:Triton.*:Installed.*
    manual=Manual.*:Tutorial.*:OwnScenarios.*
    collectives=Variants.*:Matrix.*:Generated.*
    scenarios=*Commands.*:*Gallery.*:*Signalling.*:*Audit*.*
    fuzz=Fuzz.*:OwnFuzz.*:Campaign.*:UsersTests.*
    reports=Disks.*:Formats.*:Pages.*
    rocm=Assembly.*:Executable.*
    hip-cpu=HipCpu.Passes*)
target_compile_definitions(end_to_end_test PRIVATE FENCELINE_PRETENDER="$<TARGET_FILE:pretender>")
add_dependencies(end_to_end_test pretender)
set_tests_properties(programs end_to_end builds manual PROPERTIES COST 800)

# The rocm backend is a build of its own, in a folder of this one.
set(rocm ${PROJECT_BINARY_DIR}/rocm)
add_test(NAME rocm.configure COMMAND ${CMAKE_COMMAND} --preset rocm -S ${PROJECT_SOURCE_DIR} -B ${rocm})
add_test(NAME rocm.build COMMAND ${CMAKE_COMMAND} --build ${rocm} --parallel 1)
set_tests_properties(rocm.configure rocm.build PROPERTIES FIXTURES_SETUP rocm COST 900)
set_tests_properties(rocm.build PROPERTIES DEPENDS rocm.configure)
set_tests_properties(rocm manual PROPERTIES FIXTURES_REQUIRED rocm)

# So is the cuda backend, which is only compiled. To save time, the collectives are there only as
# far as their faulty versions use them.
find_program(FENCELINE_NVCC nvcc PATHS /usr/local/cuda/bin)
if(FENCELINE_NVCC)
  set(cuda ${PROJECT_BINARY_DIR}/cuda)
  add_test(NAME cuda.configure COMMAND ${CMAKE_COMMAND} --preset cuda -S ${PROJECT_SOURCE_DIR} -B ${cuda})
  add_test(NAME cuda.build COMMAND ${CMAKE_COMMAND} --build ${cuda} --parallel 1 --target
    fenceline-litmus units/direct.hip.o units/faulty_collectives.hip.o units/signalling.hip.o)
  set_tests_properties(cuda.configure PROPERTIES FIXTURES_SETUP cuda COST 1000)
  set_tests_properties(cuda.build PROPERTIES FIXTURES_REQUIRED cuda COST 1000)
else()
  message(STATUS "There is no nvcc, so the tests do not build the cuda backend.")
endif()

fenceline_test(conformance
  SOURCES conformance/litmus_readers.cpp conformance/litmus_test.cpp conformance/litmus_to_hip.cpp
          conformance/progress_test.cpp
  LINKS fenceline_test_support fmt::fmt
  PARTS litmus.ptx=Litmus.Ptx litmus.opencl=Litmus.OpenCl litmus.hsa=Litmus.Hsa)

# These need what is not part of the project.
set_tests_properties(conformance litmus.ptx litmus.opencl litmus.hsa hip-cpu PROPERTIES
  SKIP_REGULAR_EXPRESSION "is absent")
