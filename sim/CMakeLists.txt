fenceline_library(fenceline_abi STATIC SOURCES abi)
fenceline_library(fenceline_model STATIC SOURCES model LINKS fenceline_abi)
add_subdirectory(threaded)

# HIP-CPU runs programs itself.
if(NOT FENCELINE_BACKEND STREQUAL "sim")
  return()
endif()

# fenceline_use_llvm(TARGET library...)
# Takes only what it uses from LLVM's archives: loading the shared library would slow every check.
function(fenceline_use_llvm target)
  list(TRANSFORM ARGN REPLACE "(.+)" "${LLVM_LIBRARY_DIR}/lib\\1.a" OUTPUT_VARIABLE archives)
  target_link_libraries(${target} PRIVATE ${archives})
  # The parts that nothing calls would need libraries of their own.
  target_link_options(${target} INTERFACE LINKER:--gc-sections)
  target_include_directories(${target} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
endfunction()

fenceline_library(fenceline_support STATIC SOURCES support)
fenceline_use_llvm(fenceline_support LLVMObject LLVMBinaryFormat LLVMTargetParser LLVMSupport LLVMDemangle)

fenceline_library(fenceline_schedule STATIC SOURCES schedule)
fenceline_library(fenceline_engine STATIC SOURCES engine engine/gpu engine/memory engine/streams
  LINKS fenceline_model fenceline_schedule)

# It replaces functions of libc, so it is linked only into libfenceline_runtime.so.
fenceline_library(fenceline_runtime_calls OBJECT SOURCES runtime runtime/hip runtime/hooks runtime/io runtime/libc
  runtime/processes
  LINKS fenceline_engine fmt::fmt-header-only)
target_compile_definitions(fenceline_runtime_calls PUBLIC __HIP_PLATFORM_AMD__)
target_include_directories(fenceline_runtime_calls SYSTEM PUBLIC headers)
fenceline_library(fenceline_runtime_libraries OBJECT SOURCES runtime/hsa runtime/messages runtime/mpi runtime/openmp runtime/python runtime/rccl
  LINKS fenceline_runtime_calls)
target_include_directories(fenceline_runtime_libraries SYSTEM PRIVATE libraries)
fenceline_public_headers(libraries ${CMAKE_CURRENT_SOURCE_DIR}/libraries)
fenceline_public_headers(later-hip ${CMAKE_CURRENT_SOURCE_DIR}/headers)

add_subdirectory(compiler)
