// The cause of a deadlock, and hangs that only look as if they had that cause.
#include <cstdint>
#include <thread>

#include "cases.h"

__device__ void arrive(int* count) { __hip_atomic_fetch_add(count, 1, __ATOMIC_RELEASE, kSystem); }

CASE(reset_before_a_sibling_has_looked, "deadlock/signal-wiped") {
  int* count = zeros();
  for (int round = 0; round < 3; ++round) {
    launch(0, 3, 1, [=] __device__ {
      arrive(count);
      await(count, 3);
      if (blockIdx.x == 0) post(count, 0);  // <- reset_before_a_sibling_has_looked!
    });
  }
}

CASE(reset_takes_the_next_signal, "deadlock/signal-wiped") {
  int* count = zeros();
  launch(0, 1, 1, [=] __device__ {
    for (int batch = 0; batch < 2; ++batch) {
      await(count, 2);
      post(count, 0);  // <- reset_takes_the_next_signal!
    }
  });
  launch(1, 1, 1, [=] __device__ {
    for (int i = 0; i < 4; ++i) arrive(count);
  });
}

CASE(memset_after_the_signal, "deadlock/signal-wiped") {
  int* flag = zeros();
  launch(1, 1, 1, [=] __device__ { post(flag); });
  finish_all();
  (void)hipMemsetAsync(flag, 0, sizeof(int));  // <- memset_after_the_signal!
  launch(0, 1, 1, [=] __device__ { await(flag); });
}

CASE(rightful_reset_of_an_earlier_round, "deadlock/writer-finished") {
  int* flag = zeros();
  const auto wait = [=] __device__ { await(flag); };
  launch(0, 1, 1, [=] __device__ { post(flag); });
  launch(0, 1, 1, wait);
  (void)hipMemsetAsync(flag, 0, sizeof(int));
  launch(0, 1, 1, wait);
}

CASE(count_goes_on_in_the_next_launch, "deadlock/count-not-reset") {
  int* count = zeros();
  for (int round = 0; round < 2; ++round) {
    launch(0, 2, 1, [=] __device__ {
      arrive(count);
      while (peek(count) != 2) {  // <- count_goes_on_in_the_next_launch!
      }
    });
  }
}

CASE(signal_of_another_value, "deadlock/writer-finished") {
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ {
    while (peek(flag) != 1) {
    }
  });
  launch(1, 1, 1, [=] __device__ { post(flag, 2); });  // <- signal_of_another_value
}

template <class T>
__device__ T look(T* word) {
  return __hip_atomic_load(word, kAcquire, kSystem);
}

CASE(counter_wraps, "deadlock/counter-wrapped") {
  unsigned* count = zeros<unsigned>();
  *count = UINT32_MAX - 1;
  launch(0, 1, 1, [=] __device__ {
    atomicAdd(count, 2);  // <- counter_wraps!
    while (look(count) < UINT32_MAX) {
    }
  });
}

CASE(maximum_freezes_at_the_wrap, "deadlock/counter-wrapped") {
  unsigned* done = zeros<unsigned>();
  *done = UINT32_MAX;
  launch(0, 1, 1, [=] __device__ {
    atomicMax(done, 1U);  // <- maximum_freezes_at_the_wrap!
    while (static_cast<int>(look(done) - 1) < 0) {
    }
  });
}

template <class Word, class Wanted>
void count_rounds() {
  Word* flag = zeros<Word>();
  launch(0, 1, 1, [=] __device__ {
    for (int round = 250; round < 260; ++round) {
      __hip_atomic_store(flag, static_cast<Word>(round), kRelease, kSystem);
      const auto wanted = static_cast<Wanted>(round);
      while (look(flag) != wanted) {  // <- round_outgrows_its_flag! wanted_value_wraps!
      }
    }
  });
}
CASE(round_outgrows_its_flag, "deadlock/value-out-of-range") { count_rounds<uint8_t, int>(); }
CASE(wanted_value_wraps, "deadlock/counter-wrapped") { count_rounds<int, uint8_t>(); }

CASE(payload_is_the_empty_mark, "deadlock/payload-equals-mark") {
  int* slots = zeros(4);
  launch(0, 1, 4, [=] __device__ {
    while (peek(slots + threadIdx.x) == 0) {
    }
  });
  launch(1, 1, 4, [=] __device__ {
    post(slots + threadIdx.x, static_cast<int>(threadIdx.x) - 2);  // <- payload_is_the_empty_mark!
  });
}

CASE(zero_is_taken_for_minus_zero, "deadlock/payload-equals-mark") {
  volatile float* slots = zeros<float>(2);
  for (const int slot : {0, 1}) slots[slot] = -0.0F;
  launch(0, 1, 2, [=] __device__ {
    while (slots[threadIdx.x] == -0.0F) {  // <- zero_is_taken_for_minus_zero!
    }
  });
  launch(1, 1, 2, [=] __device__ { slots[threadIdx.x] = static_cast<float>(threadIdx.x); });
}

CASE(signal_to_the_next_flag, "deadlock/signal-misdirected") {
  int* flags = zeros(2);
  launch(0, 1, 1, [=] __device__ { await(flags); });
  launch(1, 1, 1, [=] __device__ { post(flags + 1); });  // <- signal_to_the_next_flag!
}

CASE(other_signal_is_for_a_later_wait, "deadlock/writer-finished") {
  int* flags = zeros(2);
  launch(0, 1, 1, [=] __device__ {
    await(flags);
    await(flags + 1);
  });
  launch(1, 1, 1, [=] __device__ { post(flags + 1); });
}

// Neither the next round nor the next launch is what the first round lacks.
CASE(one_never_arrives, "deadlock/too-few-arrivals") {
  int* count = zeros();
  for (int step = 0; step < 2; ++step) {
    launch(0, 4, 1, [=] __device__ {
      for (int round = 1; blockIdx.x != 2 && round <= 2; ++round) {
        arrive(count);
        await(count, 4 * (2 * step + round));  // <- one_never_arrives!
      }
    });
  }
}

__device__ void take(int* lock) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
}

CASE(early_return_keeps_the_lock, "deadlock/lock-not-released") {
  int* lock = zeros();
  launch(0, 3, 1, [=] __device__ {
    take(lock);  // <- early_return_keeps_the_lock!
    if (blockIdx.x == 0) return;
    atomicExch(lock, 0);
  });
}

CASE(two_locks_in_two_orders, "deadlock/circular-wait") {
  int* locks = zeros(2);
  launch(0, 2, 1, [=] __device__ {
    take(locks + blockIdx.x);
    take(locks + 1 - blockIdx.x);
    atomicExch(locks + 1 - blockIdx.x, 0);
    atomicExch(locks + blockIdx.x, 0);
  });
}

CASE(chain_of_waits_is_no_circle, "deadlock/unexplained") {
  int* flags = zeros(2);
  launch(0, 1, 1, [=] __device__ { await(flags); });
  launch(1, 1, 1, [=] __device__ {
    await(flags + 1);  // <- chain_of_waits_is_no_circle
    post(flags);
  });
}

CASE(queued_kernel_signals_elsewhere, "deadlock/unexplained") {
  int* flag = zeros();
  int* other = zeros(2);
  launch(0, 1, 1, [=] __device__ { await(flag); });
  launch(0, 1, 1, [=] __device__ { post(other); });
}

CASE(queued_kernel_helps_through_a_peer, "deadlock/queued-behind") {
  int* flags = zeros(2);
  launch(0, 1, 1, [=] __device__ { await(flags); });
  launch(0, 1, 1, [=] __device__ { post(flags + 1); });  // <- queued_kernel_helps_through_a_peer!
  launch(1, 1, 1, [=] __device__ {
    await(flags + 1);
    post(flags);
  });
}

CASE(more_room_would_not_help, "deadlock/unexplained --compute-units 1") {
  int* flag = zeros();
  launch(0, 8, 1024, [=] __device__ { await(flag); });
}

CASE(huge_grid_barrier, "deadlock/not-resident --compute-units 64 --schedules 1") {
  int* count = zeros();
  launch(0, 500'000, 1024, [=] __device__ {  // <- huge_grid_barrier!
    if (threadIdx.x != 0) return;
    arrive(count);
    await(count, 500'000);
  });
}

CASE(host_waits_between_the_launches, "deadlock/host-waits-first") {
  int* count = zeros();
  for (int gpu = 0; gpu < kGpus; ++gpu) {
    launch(gpu, 1, 1, [=] __device__ {
      arrive(count);
      await(count, kGpus);
    });
    (void)hipDeviceSynchronize();  // <- host_waits_between_the_launches!
  }
}

CASE(host_signals_after_it_waits, "deadlock/host-waits-first") {
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ { await(flag); });
  (void)hipDeviceSynchronize();  // <- host_signals_after_it_waits!
  post(flag);
}

CASE(host_would_only_stop_a_bystander, "deadlock/writer-finished") {
  int* flag = zeros();
  int* stop = zeros(2);
  std::thread bystander([=] { await(stop); });
  launch(0, 1, 1, [=] __device__ { await(flag); });
  (void)hipDeviceSynchronize();
  post(stop);
  bystander.join();
}

CASE(signal_to_an_absent_rank, "deadlock/unexplained") {
  int* flags = zeros(9);
  for (int rank = 0; rank < 2; ++rank) {
    launch(rank, 1, 3, [=] __device__ {
      post(flags + 3 * threadIdx.x + rank);
      await(flags + 3 * rank + threadIdx.x);
    });
  }
}

struct Signals {
  int start[4];
  int done;
};

CASE(other_member_is_no_stray_signal, "deadlock/writer-finished") {
  auto* signals = zeros<Signals>();
  launch(1, 1, 1, [=] __device__ { post(&signals->done); });
  launch(0, 1, 1, [=] __device__ { await(&signals->start[2]); });
}

CASE(spin_count_is_no_stray_signal, "deadlock/writer-finished") {
  int* words = zeros(2);
  launch(0, 2, 1, [=] __device__ {
    while (peek(words) == 0) atomicAdd(words + 1, 1);
  });
}

CASE(first_round_sends_nothing, "deadlock/writer-finished") {
  int* flag = zeros();
  for (int round = 1; round <= 3; ++round) {
    launch(0, 1, 1, [=] __device__ { await(flag, round); });
    launch(1, 1, 1, [=] __device__ {
      if (round != 1) post(flag, round);
    });
    finish_all();
  }
}

CASE(later_memset_is_no_signal, "deadlock/writer-finished") {
  int* flags = zeros(4);
  launch(0, 1, 1, [=] __device__ { await(flags); });
  (void)hipDeviceSynchronize();
  (void)hipMemset(flags, 1, 4 * sizeof(int));
}

CASE(ticket_holder_returns_early, "deadlock/too-few-arrivals") {
  int* words = zeros(2);
  launch(0, 4, 1, [=] __device__ {
    const int ticket = atomicAdd(words, 1);
    while (peek(words + 1) != ticket) {
    }
    if (ticket != 1) arrive(words + 1);
  });
}

CASE(reader_never_leaves, "deadlock/writer-finished") {
  int* readers = zeros();
  launch(0, 3, 1, [=] __device__ {
    atomicAdd(readers, 1);
    if (blockIdx.x != 1) atomicSub(readers, 1);
  });
  launch(0, 1, 1, [=] __device__ {
    while (peek(readers) != 0) {
    }
  });
}

CASE(every_lane_arrives, "deadlock/too-many-arrivals") {
  int* count = zeros();
  launch(0, 2, 64, [=] __device__ {
    arrive(count);  // <- every_lane_arrives!
    while (threadIdx.x == 0 && peek(count) != 2) {
    }
  });
}

CASE(reset_between_launches_is_rightful, "deadlock/too-few-arrivals") {
  int* count = zeros();
  for (const int blocks : {8, 2}) {
    (void)hipMemsetAsync(count, 0, sizeof(int));
    launch(0, blocks, 1, [=] __device__ {
      arrive(count);
      if (blockIdx.x == 0) await(count, 4);
    });
  }
}

// GPU 0's count is short only because GPU 1 is stuck before the launch that would add to it.
CASE(count_is_short_behind_another_hang, "deadlock/unexplained") {
  int* words = zeros(2);
  launch(1, 1, 1, [=] __device__ { await(words + 1); });
  for (int gpu = 0; gpu < 2; ++gpu) {
    launch(gpu, 1, 1, [=] __device__ {
      arrive(words);
      await(words, 2);
    });
  }
}

template <class Test>
void send_two_rounds(uint64_t first, uint64_t second, Test is_first) {
  auto* slot = reinterpret_cast<uint64_t*>(zeros(2));
  launch(1, 1, 1, [=] __device__ {
    for (const uint64_t value : {first, second})
      __hip_atomic_store(slot, value, __ATOMIC_RELAXED, kSystem);
  });
  finish_all();
  launch(0, 1, 1, [=] __device__ {
    while (!is_first(__hip_atomic_load(slot, __ATOMIC_RELAXED, kSystem))) {
    }
  });
}

// The round wraps around.
CASE(packet_with_its_round_below, "deadlock/value-overwritten") {
  send_two_rounds(0x7'ffffffff, 0x3'00000000,
                  [] __device__(uint64_t value) { return static_cast<uint32_t>(value) == ~0U; });
}

CASE(packet_with_its_round_above, "deadlock/value-overwritten") {
  send_two_rounds(0x1'00000007, 0x2'00000003,
                  [] __device__(uint64_t value) { return value >> 32 == 1; });
}

CASE(mailbox_is_no_lock, "deadlock/writer-finished") {
  int* mailbox = zeros();
  launch(0, 1, 1, [=] __device__ { post(mailbox); });
  launch(0, 2, 1, [=] __device__ {
    while (atomicExch(mailbox, 0) == 0) {
    }
  });
}
