# It takes only digests, strings and the names of GPUs from LLVM, and does not load the library.
fenceline_library(fenceline_driver STATIC SOURCES
  cache.cpp
  driver.cpp
  files.cpp
  front_end.cpp
  hip_headers.cpp
  link_inputs.cpp
  make_rule.cpp
  process.cpp
  request.cpp
  source_file.cpp
  symbolize.cpp
  target.cpp
  toolchain.cpp
  LINKS fenceline_manifest)
target_link_libraries(fenceline_driver PRIVATE
  $<TARGET_FILE:LLVMTargetParser> $<TARGET_FILE:LLVMSupport> $<TARGET_FILE:LLVMDemangle>)
target_include_directories(fenceline_driver SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
file(READ prelude.h prelude)
file(CONFIGURE OUTPUT prelude.inc CONTENT "R\"(@prelude@)\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS prelude.h)
target_include_directories(fenceline_driver PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(fenceline_driver PRIVATE
  FENCELINE_CLANG="${FENCELINE_CLANG}"
  FENCELINE_ROCM_PATH="${FENCELINE_ROCM_PATH}"
  FENCELINE_DEVICE_LIBRARIES="${FENCELINE_DEVICE_LIBRARIES}"
  FENCELINE_HOST_LIBRARY="libfenceline_host.a"
  FENCELINE_LLVM_PROGRAM="fenceline-llvm"
  FENCELINE_RUNTIME="libfenceline_runtime.so")

add_executable(fenceline_llvm
  arguments.cpp
  assembly.cpp
  atomics.cpp
  back_edges.cpp
  barriers.cpp
  builtins_buffer.cpp
  builtins_execution.cpp
  builtins_grid.cpp
  builtins_lane_patterns.cpp
  builtins_library.cpp
  builtins_math.cpp
  builtins_matrix.cpp
  builtins_packed.cpp
  builtins_registers.cpp
  builtins_wave.cpp
  cache_bits.cpp
  choices.cpp
  convergence.cpp
  descriptor.cpp
  device_globals.cpp
  device_pass.cpp
  flatten.cpp
  foreign_ir.cpp
  gpu_layout.cpp
  gpu_resources.cpp
  host_loops.cpp
  host_objects.cpp
  host_pass.cpp
  host_symbols.cpp
  intrinsics.cpp
  ir.cpp
  library_buffers.cpp
  llvm_passes.cpp
  loads_in_flight.cpp
  main.cpp
  marks.cpp
  masked_access.cpp
  math_libraries.cpp
  plain_access.cpp
  private_bounds.cpp
  read_roles.cpp
  relocatable.cpp
  retarget.cpp
  runtime_access.cpp
  saturation.cpp
  spin_budgets.cpp
  statement.cpp
  strided_reads.cpp
  supported.cpp
  suspension.cpp
  taint_calls.cpp
  taint_notes.cpp
  taints.cpp
  tracking.cpp
  translate.cpp
  twins.cpp
  unit.cpp
  unset_locals.cpp
  waiting.cpp)
target_link_libraries(fenceline_llvm PRIVATE LLVM fenceline_driver)
set_target_properties(fenceline_llvm PROPERTIES
  OUTPUT_NAME fenceline-llvm RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_include_directories(fenceline_llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
