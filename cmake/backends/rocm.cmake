# AMD GPUs: HIP sources are built by the clang of an installed ROCm, or else with Debian's packages.
set(FENCELINE_GPU_ARCHITECTURES "gfx942;gfx950" CACHE STRING "The GPUs to build for")
string(JOIN "," targets ${FENCELINE_GPU_ARCHITECTURES})

find_path(FENCELINE_INSTALLED_ROCM llvm/bin/clang++ PATHS $ENV{ROCM_PATH} /opt/rocm NO_DEFAULT_PATH)
if(FENCELINE_INSTALLED_ROCM)
  set(FENCELINE_ROCM_PATH ${FENCELINE_INSTALLED_ROCM})
  set(FENCELINE_CLANG ${FENCELINE_ROCM_PATH}/llvm/bin/clang++)
  find_library(FENCELINE_HIP_RUNTIME amdhip64
    PATHS ${FENCELINE_ROCM_PATH}/lib NO_DEFAULT_PATH REQUIRED)
  target_include_directories(fenceline_hip_headers SYSTEM INTERFACE ${FENCELINE_ROCM_PATH}/include)
  # Clang looks in --rocm-path only after /usr/include, where a distribution's HIP may be.
  set(toolchain_flags "-isystem \"${FENCELINE_ROCM_PATH}/include\"")
else()
  include(${CMAKE_CURRENT_LIST_DIR}/../DebianHip.cmake)
  find_program(FENCELINE_CLANG clang++-22 REQUIRED)
  find_library(FENCELINE_HIP_RUNTIME amdhip64 REQUIRED)

  # Debian's device libraries end at gfx940 and gfx1036. A later GPU lacks only a constant with its
  # number.
  set(bitcode ${PROJECT_BINARY_DIR}/bitcode)
  file(GLOB libraries ${FENCELINE_DEVICE_LIBRARIES}/*.bc)
  file(COPY ${libraries} DESTINATION ${bitcode})
  foreach(gpu IN ITEMS 942 950 1100 1101 1102 1103 1150 1151 1200 1201)
    string(REGEX REPLACE "(.)$" "0\\1" number ${gpu})
    set(stem ${bitcode}/oclc_isa_version_${gpu})
    configure_file(${CMAKE_CURRENT_LIST_DIR}/isa_version.ll.in ${stem}.ll @ONLY)
    execute_process(COMMAND_ERROR_IS_FATAL ANY
      COMMAND ${FENCELINE_CLANG} --target=amdgcn-amd-amdhsa -nogpulib -emit-llvm -c ${stem}.ll -o ${stem}.bc)
  endforeach()
  # HIP 5.2's fences are in hip.bc, which clang no longer asks for.
  find_program(FENCELINE_LLVM_LINK llvm-link-22 REQUIRED)
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${FENCELINE_LLVM_LINK} -o ${bitcode}/ockl.bc
    ${FENCELINE_DEVICE_LIBRARIES}/hip.bc --override=${FENCELINE_DEVICE_LIBRARIES}/ockl.bc
    --override=${FENCELINE_DEVICE_LIBRARIES}/hip.bc)
  # Debian's HIP runtime loads code objects up to version 4.
  set(toolchain_flags [[-mcode-object-version=4 --rocm-device-lib-path="$build/bitcode" \
  -include "$build/include/fenceline/device/backend/older_hip.h"]])
endif()
cmake_path(GET FENCELINE_HIP_RUNTIME PARENT_PATH runtime_folder)
target_compile_definitions(fenceline_hip_headers INTERFACE __HIP_PLATFORM_AMD__)

set(FENCELINE_HIPCC ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fenceline-hipcc)
configure_file(${CMAKE_CURRENT_LIST_DIR}/rocm-hipcc.in ${FENCELINE_HIPCC} @ONLY)
set(FENCELINE_HIPCC_DEPENDS ${FENCELINE_HIPCC})
