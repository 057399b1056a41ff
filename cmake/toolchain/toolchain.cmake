# Builds a CMake project's HIP, C and C++ for the simulator:
#   cmake -S . -B checked --toolchain PREFIX/lib/fenceline/toolchain.cmake
get_filename_component(FENCELINE_BIN "${CMAKE_CURRENT_LIST_DIR}/../../bin" ABSOLUTE)

set(CMAKE_HIP_COMPILER "${FENCELINE_BIN}/fenceline-clang++")
set(CMAKE_HIP_COMPILER_ROCM_ROOT "${CMAKE_CURRENT_LIST_DIR}")
set(CMAKE_HIP_ARCHITECTURES gfx942 CACHE STRING "The GPU whose code is checked")

# Host code is instrumented too. A project that is built with hipcc has kernels in its .cpp files.
set(CMAKE_C_COMPILER "${FENCELINE_BIN}/fenceline-clang")
if(CMAKE_CXX_COMPILER MATCHES "hipcc[^/]*$" OR "$ENV{CXX}" MATCHES "hipcc[^/]*$")
  set(CMAKE_CXX_COMPILER "${FENCELINE_BIN}/fenceline-hipcc")
else()
  set(CMAKE_CXX_COMPILER "${FENCELINE_BIN}/fenceline-clang++")
endif()
set(CMAKE_CXX_COMPILER "${CMAKE_CXX_COMPILER}" CACHE FILEPATH "The C++ compiler" FORCE)
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CMAKE_CXX_COMPILER)

set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)

# find_package finds these before those of an installed ROCm.
set(hip_DIR "${CMAKE_CURRENT_LIST_DIR}/lib/cmake/hip")
set(HIP_DIR "${hip_DIR}")
set(rccl_DIR "${CMAKE_CURRENT_LIST_DIR}/lib/cmake/rccl")
set(RCCL_DIR "${rccl_DIR}")

# The compilers bring MPI and OpenMP, so FindMPI and FindOpenMP have no library to look for.
set(MPI_C_COMPILER "${CMAKE_C_COMPILER}" CACHE FILEPATH "MPI's C compiler" FORCE)
set(MPI_CXX_COMPILER "${CMAKE_CXX_COMPILER}" CACHE FILEPATH "MPI's C++ compiler" FORCE)
foreach(language IN ITEMS C CXX)
  set(OpenMP_${language}_FLAGS -fopenmp CACHE STRING "The flag for OpenMP")
  set(OpenMP_${language}_LIB_NAMES "" CACHE STRING "OpenMP's libraries")
endforeach()
