fenceline_library(fenceline_model STATIC SOURCES
  model/roster.cpp
  model/seq_cst.cpp
  model/store_history.cpp
  model/synchronize.cpp
  model/transfers.cpp)

# HIP-CPU runs programs itself.
if(NOT FENCELINE_BACKEND STREQUAL "sim")
  return()
endif()

fenceline_library(fenceline_schedule STATIC SOURCES
  schedule/exhaustive.cpp
  schedule/policy.cpp
  schedule/scripted.cpp
  schedule/seeded.cpp)

fenceline_library(fenceline_manifest STATIC SOURCES engine/manifest.cpp)

# The engine and the HIP calls replace functions of libc, so they are linked only into the runtime.
fenceline_library(fenceline_engine OBJECT SOURCES
  engine/allocator.cpp
  engine/atomics.cpp
  engine/device.cpp
  engine/device_hooks.cpp
  engine/device_printf.cpp
  engine/heap.cpp
  engine/host/callbacks.cpp
  engine/host/clocks.cpp
  engine/host/hooks.cpp
  engine/host/locks.cpp
  engine/host/objects.cpp
  engine/host/process.cpp
  engine/host/rendezvous.cpp
  engine/host/threads.cpp
  engine/host/watchdog.cpp
  engine/host_thread.cpp
  engine/image.cpp
  engine/lane_ops.cpp
  engine/launch.cpp
  engine/library_hooks.cpp
  engine/machine.cpp
  engine/math_support.cpp
  engine/matrix.cpp
  engine/memory.cpp
  engine/occupancy.cpp
  engine/plain_hooks.cpp
  engine/poller.cpp
  engine/rmw.cpp
  engine/scheduler.cpp
  engine/stalls.cpp
  engine/stream.cpp
  engine/stream_value.cpp
  engine/transfer.cpp
  engine/unsupported.cpp
  engine/wavefront.cpp
  engine/wavefront_memory.cpp
  engine/workgroup.cpp
  hip/allocation.cpp
  hip/call.cpp
  hip/capture.cpp
  hip/copies.cpp
  hip/devices.cpp
  hip/errors.cpp
  hip/graph.cpp
  hip/graph_calls.cpp
  hip/ipc.cpp
  hip/kernels.cpp
  hip/launch.cpp
  hip/modules.cpp
  hip/pointers.cpp
  hip/pools.cpp
  hip/properties.cpp
  hip/registration.cpp
  hip/stream_operations.cpp
  hip/streams.cpp
  LINKS fenceline_manifest fenceline_model fenceline_schedule fmt::fmt-header-only)
target_compile_definitions(fenceline_engine PUBLIC __HIP_PLATFORM_AMD__)

# It takes only digests, strings and the names of GPUs from LLVM, and does not load the library.
fenceline_library(fenceline_driver STATIC SOURCES
  compiler/cache.cpp
  compiler/driver.cpp
  compiler/files.cpp
  compiler/front_end.cpp
  compiler/link_inputs.cpp
  compiler/make_rule.cpp
  compiler/process.cpp
  compiler/request.cpp
  compiler/source_file.cpp
  compiler/symbolize.cpp
  compiler/target.cpp
  compiler/toolchain.cpp
  LINKS fenceline_manifest)
target_link_libraries(fenceline_driver PRIVATE
  $<TARGET_FILE:LLVMTargetParser> $<TARGET_FILE:LLVMSupport> $<TARGET_FILE:LLVMDemangle>)
target_include_directories(fenceline_driver SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
file(READ compiler/prelude.h prelude)
file(CONFIGURE OUTPUT prelude.inc CONTENT "R\"(@prelude@)\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS compiler/prelude.h)
target_include_directories(fenceline_driver PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(fenceline_driver PRIVATE
  FENCELINE_CLANG="${FENCELINE_CLANG}"
  FENCELINE_ROCM_PATH="${FENCELINE_ROCM_PATH}"
  FENCELINE_DEVICE_LIBRARIES="${FENCELINE_DEVICE_LIBRARIES}"
  FENCELINE_HOST_LIBRARY="libfenceline_host.a"
  FENCELINE_LLVM_PROGRAM="fenceline-llvm"
  FENCELINE_RUNTIME="libfenceline_runtime.so")

add_executable(fenceline_llvm
  compiler/arguments.cpp
  compiler/assembly.cpp
  compiler/atomics.cpp
  compiler/back_edges.cpp
  compiler/barriers.cpp
  compiler/builtins_buffer.cpp
  compiler/builtins_execution.cpp
  compiler/builtins_grid.cpp
  compiler/builtins_lane_patterns.cpp
  compiler/builtins_library.cpp
  compiler/builtins_math.cpp
  compiler/builtins_matrix.cpp
  compiler/builtins_packed.cpp
  compiler/builtins_registers.cpp
  compiler/builtins_wave.cpp
  compiler/cache_bits.cpp
  compiler/convergence.cpp
  compiler/device_globals.cpp
  compiler/device_pass.cpp
  compiler/flatten.cpp
  compiler/foreign_ir.cpp
  compiler/gpu_layout.cpp
  compiler/gpu_resources.cpp
  compiler/host_loops.cpp
  compiler/host_pass.cpp
  compiler/intrinsics.cpp
  compiler/llvm_passes.cpp
  compiler/main.cpp
  compiler/marks.cpp
  compiler/plain_access.cpp
  compiler/relocatable.cpp
  compiler/statement.cpp
  compiler/strided_reads.cpp
  compiler/supported.cpp
  compiler/suspension.cpp
  compiler/translate.cpp
  compiler/unit.cpp
  compiler/uses.cpp
  compiler/waiting.cpp)
target_link_libraries(fenceline_llvm PRIVATE LLVM fenceline_driver)
set_target_properties(fenceline_llvm PROPERTIES
  OUTPUT_NAME fenceline-llvm RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_include_directories(fenceline_llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
