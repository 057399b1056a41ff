# Fenceline inside another project, as FetchContent and add_subdirectory put it. It gets a build of
# its own, so that the other project's compiler, flags and build type do not reach the simulator.
include(ExternalProject)

find_program(FENCELINE_C_COMPILER clang-22 REQUIRED)
find_program(FENCELINE_CXX_COMPILER clang++-22 REQUIRED)
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)

set(prefix "${CMAKE_CURRENT_BINARY_DIR}/tools")
ExternalProject_Add(fenceline
  SOURCE_DIR "${PROJECT_SOURCE_DIR}"
  BINARY_DIR "${prefix}"
  CMAKE_ARGS "-DCMAKE_C_COMPILER=${FENCELINE_C_COMPILER}" -DCMAKE_BUILD_TYPE=Release
             "-DCMAKE_CXX_COMPILER=${FENCELINE_CXX_COMPILER}" -DFENCELINE_TESTS=OFF
  BUILD_COMMAND "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS --unset=MAKELEVEL
                "${CMAKE_COMMAND}" --build . --config Release --parallel ${cores}
                --target fenceline_tools
  BUILD_ALWAYS ON
  BUILD_BYPRODUCTS "${prefix}/bin/fenceline" "${prefix}/lib/fenceline-llvm"
                   "${prefix}/lib/libfenceline_host.a"
  INSTALL_COMMAND ""
  USES_TERMINAL_BUILD ON)

file(MAKE_DIRECTORY "${prefix}/include")
include("${CMAKE_CURRENT_LIST_DIR}/package/FencelineTargets.cmake")
_fenceline_import("${prefix}")
add_dependencies(Fenceline::fenceline fenceline)
add_dependencies(Fenceline::device fenceline)
