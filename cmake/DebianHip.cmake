# Debian's HIP headers and device libraries.
find_path(FENCELINE_ROCM_PATH include/hip/hip_runtime.h PATHS /usr NO_DEFAULT_PATH REQUIRED)
find_path(FENCELINE_DEVICE_LIBRARIES ocml.bc
  PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} PATH_SUFFIXES amdgcn/bitcode REQUIRED)
