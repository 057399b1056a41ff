fenceline_library(fenceline_model STATIC SOURCES
  model/roster.cpp
  model/seq_cst.cpp
  model/store_history.cpp
  model/synchronize.cpp
  model/taint_map.cpp
  model/transfers.cpp
  model/written_bytes.cpp)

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
  engine/host/allocations.cpp
  engine/host/callbacks.cpp
  engine/host/clocks.cpp
  engine/host/entropy.cpp
  engine/host/hooks.cpp
  engine/host/locks.cpp
  engine/host/malloc.cpp
  engine/host/objects.cpp
  engine/host/process.cpp
  engine/host/rendezvous.cpp
  engine/host/threads.cpp
  engine/host/uncontrolled.cpp
  engine/host/watchdog.cpp
  engine/host_access.cpp
  engine/host_thread.cpp
  engine/image.cpp
  engine/lane_ops.cpp
  engine/launch.cpp
  engine/library_hooks.cpp
  engine/machine.cpp
  engine/math_support.cpp
  engine/matrix.cpp
  engine/memory.cpp
  engine/memory_commands.cpp
  engine/occupancy.cpp
  engine/plain_hooks.cpp
  engine/poller.cpp
  engine/rmw.cpp
  engine/scheduler.cpp
  engine/stalls.cpp
  engine/stream.cpp
  engine/stream_value.cpp
  engine/teams.cpp
  engine/time_outs.cpp
  engine/unsupported.cpp
  engine/unwritten.cpp
  engine/unwritten_hooks.cpp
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
  hip/host_buffers.cpp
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

add_subdirectory(compiler)
