# The simulator: HIP sources are built by the `fenceline cc` of this same build.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  message(FATAL_ERROR "The simulator runs on x86-64 Linux only.")
endif()

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/cmake)
find_file(FENCELINE_CLANG_OPTIONS clang/Options/Options.inc PATHS ${LLVM_INCLUDE_DIRS} NO_DEFAULT_PATH)
if(NOT FENCELINE_CLANG_OPTIONS)
  message(FATAL_ERROR "Clang's headers are missing; on Debian they are in libclang-22-dev.")
endif()
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(TBB REQUIRED)

find_program(FENCELINE_CLANG clang++ PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
include(${CMAKE_CURRENT_LIST_DIR}/../DebianHip.cmake)

target_compile_definitions(fenceline_hip_headers INTERFACE __HIP_PLATFORM_AMD__)

set(FENCELINE_HIPCC $<TARGET_FILE:fenceline_cli> cc)
set(FENCELINE_HIPCC_DEPENDS fenceline_driver fenceline_llvm)
