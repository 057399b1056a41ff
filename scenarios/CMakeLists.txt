fenceline_public_headers(scenario ${CMAKE_CURRENT_SOURCE_DIR}/framework)
fenceline_sources(fenceline_host framework)

fenceline_hip_unit(objects signalling
  device_barrier.hip
  fence_order.hip
  producer_consumer.hip
  put_signal.hip
  quiet.hip
  bug/agent_scope.hip
  bug/bad_rank.hip
  bug/consumer_queued_first.hip
  bug/fence_for_another_peer.hip
  bug/flag_not_reset.hip
  bug/flags_zeroed_without_barrier.hip
  bug/missing_fence.hip
  bug/missing_quiet.hip
  bug/no_acquire.hip
  bug/no_back_pressure.hip
  bug/no_barrier_after_wait.hip
  bug/no_barrier_before_signal.hip
  bug/outside_heap.hip
  bug/put_signal_for_earlier_put.hip
  bug/ranks_swapped.hip
  bug/relaxed_signal.hip
  bug/source_reused.hip
  bug/third_party_copy.hip
  bug/unfenced_counter.hip
  rare/flags_alias.hip
  rare/ring_of_two.hip
  rare/second_pass.hip)
fenceline_hip_unit(objects direct atomics.hip put_get_copy.hip)

fenceline_hip_unit(objects collectives
  collectives/all_gather.hip
  collectives/all_reduce.hip
  collectives/all_to_all.hip
  collectives/broadcast.hip
  collectives/reduce_scatter.hip
  generated/generated.hip
  bug/missing_edge.hip)
fenceline_hip_unit(objects gemms
  collectives/all_gather_gemm.hip
  collectives/gemm_all_reduce.hip
  collectives/gemm_all_scatter.hip
  collectives/gemm_reduce_scatter.hip)
fenceline_hip_unit(objects serving
  serving/all_reduce_rmsnorm.hip
  serving/all_to_all_v.hip
  serving/experts.hip
  serving/flash_decode.hip)

fenceline_hip_unit(objects faulty_collectives
  bug/calls_counted_on_host.hip
  bug/completion_flags_not_reset.hip
  bug/counts_read_too_early.hip
  bug/dropped_token_combined.hip
  bug/grid_not_resident.hip
  bug/idle_rank_never_signals.hip
  bug/no_entry_barrier.hip
  bug/no_exit_barrier.hip
  bug/norm_overwritten.hip
  bug/output_zeroed_while_peers_add.hip
  bug/packets_in_one_inbox.hip
  bug/partials_not_rescaled.hip
  bug/relaxed_unlock.hip
  bug/slices_overwritten.hip
  bug/sums_in_bf16.hip
  bug/tile_straddles_ranks.hip
  bug/wrong_arrival_count.hip
  bug/xcd_mapping_collides.hip)

# The references are ordinary C++, so that the simulator runs them at full speed.
fenceline_library(fenceline_reference STATIC SOURCES
  collectives/contents.cpp
  collectives/inputs.cpp
  collectives/reference.cpp
  generated/program.cpp
  serving/decoding.cpp
  serving/normalizing.cpp
  serving/routing.cpp
  serving/uneven_exchange.cpp
  LINKS fenceline_host)

fenceline_hip_program(fenceline-scenarios ${objects} $<TARGET_FILE:fenceline_reference>)

# HIP-CPU's threads see only the newest values, so it has nothing to compare.
if(NOT FENCELINE_BACKEND STREQUAL "hip-cpu")
  fenceline_hip_unit(litmus_objects litmus litmus/litmus.hip)
  fenceline_hip_program(fenceline-litmus ${litmus_objects})
endif()
