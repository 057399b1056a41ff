# NVIDIA GPUs: HIP sources are built by nvcc, with a header that gives CUDA's runtime HIP's names.
find_package(CUDAToolkit 12.8 REQUIRED)
set(FENCELINE_GPU_ARCHITECTURES sm_90 CACHE STRING "As nvcc's -arch takes it; sm_70 or later")

set(shim ${PROJECT_SOURCE_DIR}/device/backend/cuda)
target_include_directories(fenceline_hip_headers INTERFACE ${shim})
target_include_directories(fenceline_hip_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})

set(FENCELINE_HIPCC ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fenceline-hipcc)
configure_file(${CMAKE_CURRENT_LIST_DIR}/cuda-hipcc.in ${FENCELINE_HIPCC} @ONLY)
set(FENCELINE_HIPCC_DEPENDS ${FENCELINE_HIPCC})
