cmake_minimum_required(VERSION 3.25)

set(FENCELINE_BACKEND sim CACHE STRING "What runs the device library and the scenarios")
set_property(CACHE FENCELINE_BACKEND PROPERTY STRINGS sim hip-cpu rocm cuda)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR AND FENCELINE_BACKEND STREQUAL "sim")
  include(cmake/Defaults.cmake)
endif()

project(Fenceline VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Simulator and correctness checker for multi-GPU HIP programs")

if(NOT PROJECT_IS_TOP_LEVEL AND FENCELINE_BACKEND STREQUAL "sim")
  include(cmake/Subproject.cmake)
  return()
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Headers take longer than most sources do, so a unity build makes one unit of each target.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

option(FENCELINE_WERROR "Treat compiler warnings as errors" OFF)
option(FENCELINE_ASSERTIONS "Check the invariants of the engine and the checkers" OFF)
option(FENCELINE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

include(cmake/Targets.cmake)
set(FENCELINE_BACKEND_SOURCE hip.cpp)
include(cmake/backends/${FENCELINE_BACKEND}.cmake OPTIONAL RESULT_VARIABLE backend_file)
if(NOT backend_file)
  message(FATAL_ERROR "FENCELINE_BACKEND is '${FENCELINE_BACKEND}'; it must be sim, hip-cpu, rocm or cuda.")
endif()
include(cmake/HipPrograms.cmake)

if(FENCELINE_BACKEND MATCHES "^(sim|hip-cpu)$")
  add_subdirectory(sim)
  add_subdirectory(checkers)
endif()
add_subdirectory(device)
add_subdirectory(kernels)
add_subdirectory(scenarios)

# Everything but the tests.
add_custom_target(fenceline ALL)
get_property(programs GLOBAL PROPERTY FENCELINE_PROGRAMS)
add_dependencies(fenceline ${programs})

if(NOT FENCELINE_BACKEND STREQUAL "sim")
  return()
endif()
include(cmake/Install.cmake)
include(cmake/DebianPackage.cmake)
if(FENCELINE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
