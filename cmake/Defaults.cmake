# How the simulator is built if neither a preset nor the user says. Its speed depends on this.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX} AND NOT DEFINED CMAKE_TOOLCHAIN_FILE)
  find_program(CMAKE_C_COMPILER clang-22 REQUIRED)
  find_program(CMAKE_CXX_COMPILER clang++-22 REQUIRED)
endif()
set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build")
set(CMAKE_CXX_FLAGS_RELEASE -O2 CACHE STRING "Flags for a release build")
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile sources in groups")
