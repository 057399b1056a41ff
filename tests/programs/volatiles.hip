// Volatile accesses and those with cache bits: excused as flags, and not as data.
#include "cases.h"

CASE(counter_loses_updates, "race") {
  volatile int* counter = zeros();
  launch(0, 1, 256, [=] __device__ { *counter = *counter + 1; });  // <- counter_loses_updates
}

// The reader has no fence.
template <class Signal>
void hand_over(Signal signal) {
  volatile int* words = zeros(3);
  launch(0, 2, 128, [=] __device__ {
    if (blockIdx.x == 0) {
      if (threadIdx.x == 127) words[0] = 7;  // <- atomic_flag_without_a_fence
      __syncthreads();
      if (threadIdx.x == 0) signal(words + 1);
      return;
    }
    while (threadIdx.x == 0 && words[1] == 0) {
    }
    __syncthreads();
    if (threadIdx.x == 127) words[2] = words[0];  // <- atomic_flag_without_a_fence
  });
}
CASE(volatile_flag_follows_volatile_data, "clean") {
  hand_over([] __device__(volatile int* flag) { *flag = 1; });
}
CASE(atomic_flag_without_a_fence, "race/missing-release") {
  hand_over([] __device__(volatile int* flag) { atomicExch(const_cast<int*>(flag), 1); });
}

template <bool kWholeGpu>
void last_workgroup_adds_up() {
  volatile int* parts = zeros(4);
  auto* arrived = zeros<unsigned>();
  launch(0, 4, 1, [=] __device__ {
    parts[blockIdx.x] = 1;
    kWholeGpu ? __threadfence() : __threadfence_block();
    if (atomicInc(arrived, 3) == 3) parts[blockIdx.x] = parts[0] + parts[1] + parts[2] + parts[3];
  });
}
CASE(last_workgroup_follows_fences, "clean") { last_workgroup_adds_up<true>(); }
CASE(last_workgroup_follows_narrow_fences, "race") { last_workgroup_adds_up<false>(); }

void send_three_values(bool awaits_receipt) {
  volatile int* words = zeros(4);
  launch(0, 2, 1, [=] __device__ {
    for (int round = 1; round <= 3; ++round) {
      if (blockIdx.x == 0) {
        words[0] = round;
        words[1] = round;
        while (awaits_receipt && words[2] < round) {
        }
      } else {
        while (words[1] < round) {
        }
        words[3] = words[0];
        words[2] = round;
      }
    }
  });
}
CASE(slot_is_reused_after_a_receipt, "clean") { send_three_values(true); }
CASE(slot_is_reused_at_once, "race") { send_three_values(false); }

void largest_in_lds(bool barriers) {
  int* out = zeros();
  launch(0, 1, 128, [=] __device__ {
    __shared__ volatile int values[128];
    const unsigned own = threadIdx.x;
    values[own] = static_cast<int>(own);
    if (barriers) __syncthreads();
    for (unsigned step = 64; step > 0; step /= 2) {
      if (own < step && values[own + step] > values[own]) values[own] = values[own + step];
    }
    if (own == 0) *out = values[0];
  });
}
CASE(last_wavefront_reduces_alone, "clean") { largest_in_lds(true); }
CASE(last_wavefront_starts_too_soon, "race/missing-barrier") { largest_in_lds(false); }

void store_owner(bool same_value) {
  volatile int* owner = zeros();
  launch(0, 4, 1, [=] __device__ { *owner = same_value ? 1 : static_cast<int>(blockIdx.x); });
}
CASE(all_raise_one_error_flag, "clean") { store_owner(true); }
CASE(each_stores_its_own_number, "race/no-synchronization") { store_owner(false); }

CASE(lanes_of_one_store_collide, "race") {
  volatile int* word = zeros();
  launch(0, 1, 64, [=] __device__ { *word = static_cast<int>(threadIdx.x); });
}

CASE(any_finder_may_win, "clean") {
  volatile int* found = zeros();
  launch(0, 4, 64, [=] __device__ {
    for (int i = 0; i < 4 && *found == 0; ++i) {
      if (threadIdx.x == 5 && i == 2) *found = 1 + static_cast<int>(blockIdx.x);
    }
  });
}

CASE(leader_passes_a_stop_flag_through_lds, "clean") {
  volatile int* stop = zeros();
  int* out = zeros(256);
  launch(0, 4, 64, [=] __device__ {
    __shared__ int stopped;
    if (threadIdx.x == 0) stopped = *stop;
    __syncthreads();
    if (stopped != 0) return;
    out[blockIdx.x * 64 + threadIdx.x] = 1;
    if (threadIdx.x == 9) *stop = 1;
  });
}

// `receive` gets the words once the first workgroup has stored to them.
template <class Receive>
void send_packets(Receive receive) {
  volatile uint64_t* packets = zeros<uint64_t>(4);
  uint64_t* out = zeros<uint64_t>();
  launch(0, 2, 1, [=] __device__ {
    if (blockIdx.x == 1) {
      *out = receive(packets);
      return;
    }
    for (int i = 0; i < 4; ++i) packets[i] = uint64_t{1} << 32 | (i + 1);
  });
}

CASE(packet_carries_its_flag, "clean") {
  send_packets([] __device__(volatile uint64_t* packets) {
    uint64_t packet = packets[0];
    while (packet >> 32 != 1) packet = packets[0];
    return packet & 0xffffffff;
  });
}

CASE(polled_word_is_read_again, "clean") {
  send_packets([] __device__(volatile uint64_t* packets) {
    const auto* halves = reinterpret_cast<volatile uint32_t*>(packets);
    while (halves[1] == 0) {
    }
    return uint64_t{halves[0]} + halves[1];
  });
}

CASE(packets_are_polled_together, "clean") {
  send_packets([] __device__(volatile uint64_t* packets) {
    uint64_t got[4];
    for (bool all = false; !all;) {
      all = true;
      for (int i = 0; i < 4; ++i) {
        got[i] = packets[i];
        all &= got[i] != 0;
      }
    }
    return got[0] + got[3];
  });
}

CASE(one_packet_is_taken_for_all, "race") {
  send_packets([] __device__(volatile uint64_t* packets) {
    while (packets[0] == 0) {
    }
    return packets[3];  // <- one_packet_is_taken_for_all
  });
}

CASE(walk_along_an_array_is_no_poll, "race") {
  send_packets([] __device__(volatile uint64_t* packets) {
    uint64_t sum = 0;
    for (int i = 0; i < 4; ++i) {
      const uint64_t packet = packets[i];  // <- walk_along_an_array_is_no_poll
      if (packet == 0) break;
      sum += packet;
    }
    return sum;
  });
}

CASE(first_guess_of_a_compare_and_swap, "clean") {
  int* total = zeros();
  launch(0, 4, 1, [=] __device__ {
    int seen = *static_cast<volatile int*>(total);
    for (int expected = seen + 1; expected != seen;) {
      expected = seen;
      seen = atomicCAS(total, expected, expected + 2);
    }
  });
}

void read_on_the_host(bool waits) {
  int* pinned = nullptr;
  (void)hipHostMalloc(&pinned, sizeof(int));
  volatile int* result = pinned;
  *result = 0;
  launch(0, 1, 1, [=] __device__ { *result = 7; });
  if (waits) finish_all();
  printf("%d\n", *result);  // <- host_does_not_wait_for_a_result
}
CASE(host_waits_for_a_result, "clean") { read_on_the_host(true); }
CASE(host_does_not_wait_for_a_result, "race/missing-host-dependency") { read_on_the_host(false); }

void load_past_the_caches(bool waits) {
  int* words = zeros(2);
  launch(1, 1, 1, [=] __device__ {
    asm volatile("global_store_dword %0, %1, off sc0 sc1" : : "v"(words), "v"(1) : "memory");
  });
  if (waits) finish_all();
  launch(0, 1, 1, [=] __device__ {
    asm volatile("global_load_dword %0, %1, off sc0 sc1\n s_waitcnt vmcnt(0)"
                 : "=v"(words[1])
                 : "v"(words)
                 : "memory");
  });
}
CASE(uncached_copy_after_its_source, "clean") { load_past_the_caches(true); }
CASE(uncached_copy_beside_its_source, "race/missing-event-dependency") {
  load_past_the_caches(false);
}

template <class Body>
void on_four_workgroups(Body body) {
  int* words = zeros(2);
  launch(0, 4, 1,
         [=] __device__ { body(static_cast<volatile int*>(words), static_cast<int>(blockIdx.x)); });
}

CASE(polled_counter_loses_updates, "race") {
  on_four_workgroups([] __device__(volatile int* count, int) {
    while (*count < 20) *count = *count + 1;  // <- polled_counter_loses_updates
  });
}

CASE(maximum_loses_updates, "race") {
  on_four_workgroups([] __device__(volatile int* most, int own) {
    if (own > *most) *most = own;  // <- maximum_loses_updates
  });
}

CASE(turn_is_passed_on_by_counting, "clean") {
  on_four_workgroups([] __device__(volatile int* turn, int own) {
    while (*turn != own) {
    }
    *turn = *turn + 1;
  });
}

CASE(all_set_the_same_bit, "clean") {
  on_four_workgroups([] __device__(volatile int* status, int) {
    while (*status == 0) *status = *status | 2;
  });
}

#define RECEIVE(words, out) \
  while ((words)[0] == 0) { \
  }                         \
  (out) = (words)[1]

CASE(macro_polls_and_reads_data, "race") {
  int* out = zeros();
  on_four_workgroups([=] __device__(volatile int* words, int own) {
    if (own == 0) {
      RECEIVE(words, *out);  // <- macro_polls_and_reads_data
    } else if (own == 1) {
      words[0] = 1;
      words[1] = 7;
    }
  });
}
