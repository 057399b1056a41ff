# AMD GPUs: HIP sources are built by clang, with Debian's headers, libraries and runtime.
include(${CMAKE_CURRENT_LIST_DIR}/../DebianHip.cmake)
find_program(FENCELINE_CLANG clang++-19 REQUIRED)
find_library(FENCELINE_HIP_RUNTIME amdhip64 REQUIRED)

# Debian's device libraries end at gfx940. All that gfx942 lacks is a constant with its number.
set(bitcode ${PROJECT_BINARY_DIR}/bitcode)
file(GLOB libraries ${FENCELINE_DEVICE_LIBRARIES}/*.bc)
file(COPY ${libraries} DESTINATION ${bitcode})
execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND ${FENCELINE_CLANG} --target=amdgcn-amd-amdhsa -nogpulib -emit-llvm -c
          ${CMAKE_CURRENT_LIST_DIR}/isa_version_942.ll -o ${bitcode}/oclc_isa_version_942.bc)

set(FENCELINE_HIPCC ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fenceline-hipcc)
configure_file(${CMAKE_CURRENT_LIST_DIR}/fenceline-hipcc.in ${FENCELINE_HIPCC} @ONLY)
set(FENCELINE_HIPCC_DEPENDS ${FENCELINE_HIPCC})
