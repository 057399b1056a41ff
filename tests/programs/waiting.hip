// Loops that wait for ever, loops that only seem to, and hangs that depend on the hardware.
#include "cases.h"

CASE(nobody_signals, "deadlock/writer-finished") {
  int* flags = zeros(2);
  launch(0, 1, 1, [=] __device__ { await(flags); });
  launch(1, 1, 1, [=] __device__ { flags[1] = 1; });
}

CASE(each_waits_first, "deadlock/circular-wait") {
  int* flags = zeros(2);
  for (int me = 0; me < 2; ++me) {
    launch(me, 1, 1, [=] __device__ {
      while (atomicAdd_system(flags + me, 0) == 0) {  // <- each_waits_first
      }
      post(flags + 1 - me);
    });
  }
}

CASE(producer_behind_consumer, "deadlock/queued-behind") {
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ { await(flag); });
  launch(0, 1, 1, [=] __device__ { post(flag); });
}

CASE(producer_on_a_blocking_stream, "deadlock/queued-behind") {
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ { await(flag); });
  launch(0, 1, 1, [=] __device__ { post(flag); }, new_stream(hipStreamDefault));
}

__global__ void grid_barrier(int* arrived) {
  if (threadIdx.x != 0) return;
  atomicAdd(arrived, 1);
  await(arrived, static_cast<int>(gridDim.x));
}

// Needs about 200 vector registers, so that only two of its wavefronts fit on a SIMD.
__global__ void __launch_bounds__(256) hungry_grid_barrier(int* arrived) {
  asm volatile("" ::: "v200");
  if (threadIdx.x != 0) return;
  atomicAdd(arrived, 1);
  await(arrived, static_cast<int>(gridDim.x));
}

CASE(grid_just_fits, "clean --compute-units 2") { grid_barrier<<<16, 256>>>(zeros()); }
CASE(too_many_wavefronts, "deadlock/not-resident --compute-units 2") {
  grid_barrier<<<17, 256>>>(zeros());  // <- too_many_wavefronts
}
CASE(too_much_lds, "deadlock/not-resident --compute-units 2") {
  grid_barrier<<<5, 64, 32768>>>(zeros());
}
CASE(registers_just_fit, "clean --compute-units 2") { hungry_grid_barrier<<<4, 256>>>(zeros()); }
CASE(too_many_registers, "deadlock/not-resident --compute-units 2") {
  hungry_grid_barrier<<<5, 256>>>(zeros());
}

CASE(waits_on_earlier_workgroups_only, "clean --compute-units 1") {
  int* done = zeros();
  launch(0, 40, 1024, [=] __device__ {
    if (threadIdx.x != 0) return;
    await(done, static_cast<int>(blockIdx.x));
    post(done, static_cast<int>(blockIdx.x) + 1);
  });
}

CASE(equality_overtaken, "deadlock/value-overwritten") {
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ {
    while (peek(flag) != 1) {
    }
  });
  launch(1, 1, 1, [=] __device__ {
    post(flag, 1);
    post(flag, 2);
  });
}

// Each way of polling must end when the flag is set, and be a deadlock when it is not.
template <class Poll>
void poll(bool signalled, int threads, Poll wait) {
  int* flags = zeros(4);
  launch(0, 1, threads, [=] __device__ { wait(flags); });
  if (!signalled) return;
  launch(1, 1, 4, [=] __device__ { post(flags + threadIdx.x); });
}

void with_back_off(bool signalled) {
  poll(signalled, 1, [] __device__(int* flag) {
    for (int delay = 1; peek(flag) == 0; ++delay) {
      for (int i = 0; i < delay; ++i) __builtin_amdgcn_s_sleep(1);
    }
  });
}
CASE(back_off_ends, "clean") { with_back_off(true); }
CASE(back_off_hangs, "deadlock") { with_back_off(false); }

void with_vote(bool signalled) {
  poll(signalled, 64, [] __device__(int* flags) {
    while (!__all(peek(flags + threadIdx.x % 4))) {
    }
  });
}
CASE(vote_ends, "clean") { with_vote(true); }
CASE(vote_hangs, "deadlock") { with_vote(false); }

void with_reducing_barrier(bool signalled) {
  poll(signalled, 192, [] __device__(int* flag) {
    while (!__syncthreads_or(threadIdx.x == 70 && peek(flag) != 0)) {
    }
  });
}
CASE(reducing_barrier_ends, "clean") { with_reducing_barrier(true); }
CASE(reducing_barrier_hangs, "deadlock") { with_reducing_barrier(false); }

void with_inner_loop(bool signalled) {
  poll(signalled, 1, [] __device__(int* flags) {
    bool seen[4] = {};
    for (int count = 0; count < 4;) {
      for (int i = 0; i < 4; ++i) {
        if (seen[i] || *static_cast<volatile int*>(flags + i) == 0) continue;
        seen[i] = true;
        ++count;
      }
    }
  });
}
CASE(inner_loop_ends, "clean") { with_inner_loop(true); }
CASE(inner_loop_hangs, "deadlock") { with_inner_loop(false); }

CASE(counter_asks_for_help, "clean") {
  int* flags = zeros(2);
  launch(0, 1, 1, [=] __device__ {
    for (int spins = 0; peek(flags) == 0; ++spins) {
      if (spins == 1000) post(flags + 1);
    }
  });
  launch(1, 1, 1, [=] __device__ {
    await(flags + 1);
    post(flags);
  });
}

CASE(counter_in_memory_gives_up, "clean") {
  int* flags = zeros();
  launch(0, 1, 1, [=] __device__ {
    int spins[2] = {};
    while (peek(flags) == 0 && ++spins[threadIdx.x] < 1000) {
    }
  });
}

CASE(clock_gives_up, "clean") {
  int* flag = zeros();
  launch(0, 1, 64, [=] __device__ {
    const long long start = wall_clock64();
    long long now = start;
    while (peek(flag) == 0 && now - start < 1'000'000'000) now = wall_clock64();
  });
}

CASE(signal_beats_a_long_timeout, "clean") {
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ {
    const long long start = clock64();
    while (peek(flag) == 0) assert(clock64() - start < 2'000'000'000);
  });
  launch(1, 1, 1, [=] __device__ {
    for (const long long start = clock64(); clock64() - start < 1'000'000;) {
    }
    post(flag);
  });
}

CASE(endless_work, "limit --max-iterations 100000") {
  int* total = zeros();
  launch(0, 1, 1, [=] __device__ {
    while (*total >= 0) *total = (*total + 1) % 1000;  // <- endless_work
  });
}

CASE(endless_host_loop, "limit --max-seconds 1") {
  for (std::string text;; text = text.empty() ? "a" : "") {
  }
}

void contend(int threads, int stride) {
  int* words = zeros(2);
  launch(0, 2, threads, [=] __device__ {
    if (threadIdx.x % stride != 0) return;
    while (atomicCAS(words, 0, 1) != 0) {  // <- lock_between_lanes
    }
    __threadfence();
    words[1] += 1;
    __threadfence();
    atomicExch(words, 0);  // <- lock_between_lanes
  });
  finish_all();
  assert(words[1] == 2 * threads / stride);
}
CASE(lock_between_lanes, "lockstep-hang") { contend(8, 1); }
CASE(lock_between_wavefronts, "clean") { contend(256, 64); }

template <bool kSignalsFirst>
void lane_waits_for_its_neighbour() {
  int* flag = zeros();
  launch(0, 1, 2, [=] __device__ {
    if (kSignalsFirst && threadIdx.x == 1) post(flag);
    if (threadIdx.x == 0) await(flag);
    if (!kSignalsFirst && threadIdx.x == 1) post(flag);
  });
}
CASE(neighbour_signals_after_the_wait, "lockstep-hang") { lane_waits_for_its_neighbour<false>(); }
CASE(neighbour_signals_before_the_wait, "clean") { lane_waits_for_its_neighbour<true>(); }

CASE(lanes_take_tickets, "lockstep-hang") {
  int* words = zeros(2);
  launch(0, 1, 4, [=] __device__ {
    const int ticket = atomicAdd(words, 1);
    await(words + 1, ticket);
    post(words + 1, ticket + 1);
  });
}

CASE(lock_released_inside_its_loop, "clean") {
  int* words = zeros(2);
  launch(0, 1, 8, [=] __device__ {
    for (bool done = false; !done;) {
      if (atomicCAS(words, 0, 1) != 0) continue;
      __threadfence();
      words[1] += 1;
      __threadfence();
      atomicExch(words, 0);
      done = true;
    }
  });
}

CASE(stalled_lanes_invent_no_race, "deadlock") {
  int* data = zeros(66);
  launch(0, 1, 64, [=] __device__ {
    if (threadIdx.x == 0) await(data + 64);
    __builtin_amdgcn_wave_barrier();
    data[threadIdx.x] = data[65];
  });
  launch(1, 1, 1, [=] __device__ { data[65] = 1; });
}

void consumers_then_producer(int consumers) {
  int* flag = zeros();
  for (int i = 0; i < consumers; ++i)
    launch(0, 1, 1, [=] __device__ { await(flag); }, new_stream());
  launch(0, 1, 1, [=] __device__ { post(flag); }, new_stream());
}
CASE(streams_have_their_own_queues, "clean") { consumers_then_producer(2); }
CASE(streams_share_a_queue, "shared-queue-hang") { consumers_then_producer(4); }

CASE(exhaustive_search_meets_a_shared_queue, "shared-queue-hang --exhaustive") {
  int* flag = zeros();
  hipStream_t streams[5];
  for (hipStream_t& stream : streams) stream = new_stream();
  launch(0, 1, 1, [=] __device__ { await(flag); }, streams[0]);
  launch(0, 1, 1, [=] __device__ { post(flag); }, streams[4]);
}

CASE(producer_is_first_in_a_shared_queue, "clean") {
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ { post(flag); }, new_stream());
  for (int i = 0; i < 6; ++i) launch(0, 1, 1, [=] __device__ { await(flag); }, new_stream());
}

template <class GaveUp>
void shared_queue_with_watchdog(GaveUp gave_up) {
  int* flag = zeros();
  hipStream_t streams[5];
  for (hipStream_t& stream : streams) stream = new_stream();
  const auto consume = [=] __device__ {
    const long long start = clock64();
    for (int spins = 0; peek(flag) == 0; ++spins) assert(!gave_up(start, spins));
  };
  launch(0, 1, 1, consume, streams[0]);
  launch(0, 1, 1, [=] __device__ { post(flag); }, streams[4]);
}
CASE(shared_queue_with_a_clock, "shared-queue-hang") {
  shared_queue_with_watchdog(
      [] __device__(long long start, int) { return clock64() - start > 1 << 30; });
}
CASE(shared_queue_with_a_counter, "shared-queue-hang") {
  shared_queue_with_watchdog([] __device__(long long, int spins) { return spins > 100000; });
}

CASE(server_that_naps_between_requests, "clean --schedules 11") {
  int* words = zeros(2);
  launch(0, 1, 1, [=] __device__ {
    for (int request = 0; request >= 0; request = peek(words)) {
      post(words + 1, request);
      for (const long long start = clock64(); clock64() - start < 1000;) {
      }
    }
  });
  for (int request = 1; request <= 200; ++request) {
    post(words, request);
    await(words + 1, request);
  }
  post(words, -1);
}

CASE(time_passes_in_parallel, "clean --schedules 11") {
  int* words = zeros(2);
  words[1] = 300;
  const auto watch = [=] __device__ {
    const long long start = clock64();
    while (peek(words) < 256) assert(clock64() - start < 20'000'000);
  };
  const auto work = [=] __device__ {
    for (int i = 0; i < words[1]; ++i) __syncthreads();
    atomicAdd_system(words, 1);
  };
  launch(0, 1, 1, watch);
  launch(1, 256, 1, work);
}
