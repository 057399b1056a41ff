// The SHMEM contract: what may be relied on, and what may not.
#include "worlds.h"

using shmem::Compare;
using shmem::Signal;

constexpr Thread kAlone;
constexpr Rank k0(0);
constexpr Rank k1(1);
constexpr Rank k2(2);

__device__ void tell(const Memory& m, Rank to, int flag = 0) {
  shmem::signal_op(m.heap, kAlone, m.flags + flag, 1, Signal::kAdd, to);
}

__device__ void hear(const Memory& m, uint64_t count = 1, int flag = 0) {
  shmem::wait_until(m.heap, kAlone, m.flags + flag, Compare::kGreaterOrEqual, count);
}

__device__ void put_one(const Memory& m, Rank to, int index = 0) {
  shmem::put(m.heap, kAlone, m.data + index, m.inbox + index, 1, to);
}

__device__ void put_with_signal(const Memory& m, int index, uint64_t value, Signal how) {
  shmem::put_signal(m.heap, kAlone, m.data + index, m.inbox + index, 1, m.flags, value, how, k1);
}

CASE(blocking_put_frees_its_source, "clean") {
  on_ranks(2, 1, [] __device__(const Memory& m) {
    put_one(m, m.heap.neighbor(1));
    m.data[0] = 0;
  });
}

CASE(source_of_a_put_may_be_read, "clean") {
  on_ranks(2, 1, [] __device__(const Memory& m) {
    shmem::put_nbi(m.heap, kAlone, m.data, m.inbox, 4, m.heap.neighbor(1));
    m.out[0] = m.data[0];
    m.data[4] = 0;
  });
}

CASE(last_byte_of_a_source, "race/missing-quiet") {
  on_ranks(1, 1, [] __device__(const Memory& m) {
    shmem::put_nbi(m.heap, kAlone, m.data, m.inbox, 4, k0);  // <- last_byte_of_a_source
    reinterpret_cast<char*>(m.data)[15] = 0;                 // <- last_byte_of_a_source
  });
}

CASE(answer_does_not_free_the_source, "race/missing-quiet") {
  on_ranks(2, 1, [] __device__(const Memory& m) {
    if (m.is(0))
      shmem::put_signal_nbi(m.heap, kAlone, m.data, m.inbox, 1, m.flags, 1, Signal::kSet, k1);
    hear(m);
    if (m.is(1)) tell(m, k0);
    if (m.is(0)) m.data[0] = 0;  // <- answer_does_not_free_the_source
  });
}

CASE(owner_overwrites_the_source_of_a_get, "race/missing-quiet") {
  on_ranks(2, 1, [] __device__(const Memory& m) {
    shmem::get_nbi(m.heap, kAlone, m.data, m.inbox, 1, m.heap.neighbor(1));
    shmem::fence(kAlone);
    tell(m, m.heap.neighbor(1));
    hear(m);
    m.data[0] = 0;  // <- owner_overwrites_the_source_of_a_get
  });
}

CASE(one_of_two_getters_completes, "race/missing-quiet") {
  on_ranks(3, 1, [] __device__(const Memory& m) {
    if (!m.is(1)) hear(m);
    if (m.is(0)) return store(m.heap, m.data, 0, k0);
    shmem::get_nbi(m.heap, kAlone, m.data, m.inbox, 1, k0);
    if (m.is(2)) shmem::quiet(kAlone);
    tell(m, m.heap.neighbor(1));
  });
}

CASE(get_after_own_put, "race/missing-quiet") {
  on_ranks(2, 1, [] __device__(const Memory& m) {
    put_one(m, m.heap.neighbor(1));
    shmem::fence(kAlone);
    shmem::get(m.heap, kAlone, m.inbox, m.out, 1, m.heap.neighbor(1));  // <- get_after_own_put
  });
}

CASE(forwarding_what_a_get_has_not_fetched, "race/missing-quiet") {
  on_ranks(2, 1, [] __device__(const Memory& m) {
    shmem::get_nbi(m.heap, kAlone, m.data, m.out, 1, m.heap.neighbor(1));
    shmem::put(m.heap, kAlone, m.out, m.inbox, 1, m.heap.neighbor(1));
  });
}

CASE(two_puts_to_one_place, "race/missing-fence") {
  on_ranks(2, 1, [] __device__(const Memory& m) {
    put_one(m, m.heap.neighbor(1));  // <- two_puts_to_one_place
    put_one(m, m.heap.neighbor(1));  // <- two_puts_to_one_place
  });
}

template <bool Fenced>
__device__ void update_what_was_put(const Memory& m) {
  put_one(m, m.heap.neighbor(1));
  if (Fenced) shmem::fence(kAlone);
  assert(atomic_add(m.heap, m.inbox, 1, m.heap.neighbor(1)) == 1);
  store(m.heap, m.inbox, 5, m.heap.neighbor(1));
}

CASE(fence_orders_atomics_and_stores, "clean") {
  on_ranks(2, 1, [] __device__(const Memory& m) { update_what_was_put<true>(m); });
}

CASE(atomic_overtakes_a_put, "race/missing-fence") {
  on_ranks(2, 1, [] __device__(const Memory& m) { update_what_was_put<false>(m); });
}

CASE(put_as_a_flag, "race/plain-flag") {
  on_ranks(2, 1, [] __device__(const Memory& m) {
    if (m.is(0)) put_one(m, k1);
    if (m.is(1)) shmem::wait_until(m.heap, kAlone, m.inbox, Compare::kEqual, 1);
  });
}

CASE(any_member_signals_after_a_team_quiet, "clean") {
  on_ranks(2, 65, [] __device__(const Memory& m) {
    shmem::put(m.heap, Workgroup{}, m.data, m.inbox, Memory::kCount, m.heap.neighbor(1));
    shmem::quiet(Workgroup{});
    if (threadIdx.x != 64) return;
    atomic_add<Order::kRelaxed>(m.heap, m.flags, 1, m.heap.neighbor(1));
    hear(m);
    assert(m.inbox[0] == 1);
  });
}

CASE(any_member_follows_a_team_signal, "clean") {
  on_ranks(1, 65, [] __device__(const Memory& m) {
    shmem::put_signal(m.heap, Workgroup{}, m.data, m.inbox, 1, m.flags, 1, Signal::kSet, k0);
    if (threadIdx.x == 64) assert(atomic_load(m.heap, m.flags, k0) == 1);
    shmem::signal_op(m.heap, Workgroup{}, m.flags + 1, 1, Signal::kSet, k0);
    if (threadIdx.x == 64) assert(atomic_load(m.heap, m.flags + 1, k0) == 1);
  });
}

CASE(fence_before_the_put, "race/missing-fence") {
  on_ranks(2, 1, [] __device__(const Memory& m) {
    shmem::fence(kAlone);
    put_one(m, m.heap.neighbor(1));
    tell(m, m.heap.neighbor(1));  // <- fence_before_the_put
    hear(m);
    m.out[0] = m.inbox[0];
  });
}

CASE(hip_fence_is_no_shmem_fence, "race/missing-fence") {
  on_ranks(2, 1, [] __device__(const Memory& m) {
    put_one(m, m.heap.neighbor(1));
    __threadfence_system();
    tell(m, m.heap.neighbor(1));
    hear(m);
    m.out[0] = m.inbox[0];
  });
}

CASE(fence_orders_a_direct_atomic, "clean") {
  on_ranks(2, 1, [] __device__(const Memory& m) {
    put_one(m, m.heap.neighbor(1));
    shmem::fence(kAlone);
    atomic_add<Order::kRelaxed>(m.heap, m.flags, 1, m.heap.neighbor(1));
    hear(m);
    assert(m.inbox[0] == 1);
  });
}

CASE(target_passes_the_news_on, "clean") {
  on_ranks(3, 1, [] __device__(const Memory& m) {
    if (m.is(0)) return put_with_signal(m, 0, 1, Signal::kSet);
    hear(m);
    if (m.is(1)) tell(m, k2);
    if (m.is(2)) assert(load(m.heap, m.inbox, k1) == 1);
  });
}

CASE(news_by_a_detour_after_a_fence, "race/missing-quiet") {
  on_ranks(3, 1, [] __device__(const Memory& m) {
    if (m.is(0)) {
      put_one(m, k1);
      shmem::fence(kAlone);
      return tell(m, k2);  // <- news_by_a_detour_after_a_fence
    }
    hear(m);
    if (m.is(2)) tell(m, k1);
    if (m.is(1)) m.out[0] = m.inbox[0];
  });
}

CASE(quiet_on_the_wrong_rank, "race/missing-fence") {
  on_ranks(2, 1, [] __device__(const Memory& m) {
    if (m.is(0)) {
      put_one(m, k1);
      return tell(m, k1);
    }
    hear(m);
    shmem::quiet(kAlone);
    m.out[0] = m.inbox[0];
  });
}

template <bool Barrier>
__device__ void quiet_for_another_thread(const Memory& m) {
  if (threadIdx.x == 64) shmem::get_nbi(m.heap, kAlone, m.data, m.inbox, 1, m.heap.neighbor(1));
  if (Barrier) __syncthreads();
  if (threadIdx.x == 0) shmem::quiet(kAlone);
  __syncthreads();
  assert(m.inbox[0] == 1);
}

CASE(quiet_covers_a_thread_across_a_barrier, "clean") {
  on_ranks(2, 128, [] __device__(const Memory& m) { quiet_for_another_thread<true>(m); });
}

CASE(quiet_covers_no_unordered_thread, "race/missing-quiet") {
  on_ranks(2, 128, [] __device__(const Memory& m) { quiet_for_another_thread<false>(m); });
}

template <bool Fenced>
__device__ void two_pieces(const Memory& m, Signal how) {
  if (m.is(0)) {
    put_with_signal(m, 0, 1, how);
    if (Fenced) shmem::fence(kAlone);
    return put_with_signal(m, 1, how == Signal::kSet ? 2 : 1, how);
  }
  for (int piece = 0; piece < 2; ++piece) {
    hear(m, piece + 1);
    m.out[piece] = m.inbox[piece];
  }
}

CASE(later_value_hides_an_earlier_piece, "race/missing-fence") {
  on_ranks(2, 1, [] __device__(const Memory& m) { two_pieces<false>(m, Signal::kSet); });
}

CASE(count_of_one_may_be_the_second_piece, "race/missing-fence") {
  on_ranks(2, 1, [] __device__(const Memory& m) { two_pieces<false>(m, Signal::kAdd); });
}

CASE(count_of_two_may_lack_the_first_of_three, "race/missing-fence") {
  on_ranks(2, 1, [] __device__(const Memory& m) {
    for (int piece = 0; piece < 3 && m.is(0); ++piece) put_with_signal(m, piece, 1, Signal::kAdd);
    if (m.is(0)) return;
    hear(m, 2);
    m.out[0] = m.inbox[0];
  });
}

CASE(bare_signal_overtakes_a_put_signal, "race/missing-fence") {
  on_ranks(2, 1, [] __device__(const Memory& m) {
    if (m.is(0)) {
      put_with_signal(m, 0, 1, Signal::kAdd);
      return tell(m, k1);
    }
    hear(m);
    m.out[0] = m.inbox[0];
  });
}

CASE(another_rank_overtakes_a_put_signal, "race") {
  on_ranks(3, 1, [] __device__(const Memory& m) {
    if (m.is(0)) {
      put_with_signal(m, 0, 1, Signal::kAdd);
      return tell(m, k2);
    }
    hear(m);
    if (m.is(2)) tell(m, k1);
    if (m.is(1)) m.out[0] = m.inbox[0];
  });
}

CASE(fenced_pieces_that_set, "clean") {
  on_ranks(2, 1, [] __device__(const Memory& m) { two_pieces<true>(m, Signal::kSet); });
}

CASE(fenced_pieces_that_add, "clean") {
  on_ranks(2, 1, [] __device__(const Memory& m) { two_pieces<true>(m, Signal::kAdd); });
}

CASE(full_count_implies_every_piece, "clean") {
  on_ranks(2, 1, [] __device__(const Memory& m) {
    for (int piece = 0; piece < 10 && m.is(0); ++piece) put_with_signal(m, piece, 1, Signal::kAdd);
    if (m.is(0)) return;
    hear(m, 10);
    for (int piece = 0; piece < 10; ++piece) assert(m.inbox[piece] == piece + 1);
  });
}

CASE(answers_keep_pieces_in_order, "clean") {
  on_ranks(2, 1, [] __device__(const Memory& m) {
    for (int round = 1; round <= 10; ++round) {
      if (m.is(0)) put_with_signal(m, 0, 1, Signal::kAdd);
      hear(m, round);
      if (m.is(1)) m.out[round] = m.inbox[0];
      if (m.is(1)) tell(m, k0);
    }
  });
}

template <bool Quiet>
void get_in_an_earlier_kernel(World& world) {
  const Memory memory = allocate(world);
  launch_on(world, memory, 1, [] __device__(const Memory& m) {
    shmem::get_nbi(m.heap, kAlone, m.data, m.inbox, 1, m.heap.neighbor(1));
  });
  if (Quiet) launch_on(world, memory, 1, [] __device__(const Memory&) { shmem::quiet(kAlone); });
  assert(world.read(memory.inbox, 1)[0] == 1);  // <- end_of_a_kernel_is_no_quiet
}

CASE(end_of_a_kernel_is_no_quiet, "race/missing-quiet") {
  with_ranks(2, get_in_an_earlier_kernel<false>);
}
CASE(quiet_in_a_later_kernel, "clean") { with_ranks(2, get_in_an_earlier_kernel<true>); }

CASE(host_barrier_completes_puts, "clean") {
  with_ranks(2, [](World& world) {
    const Memory memory = allocate(world);
    launch_on(world, memory, 1, [] __device__(const Memory& m) {
      shmem::put_nbi(m.heap, kAlone, m.data, m.inbox, 1, m.heap.neighbor(1));
    });
    world.barrier();
    world.write(memory.data, {0});
    assert(world.read(memory.inbox, 1)[0] == 1);
  });
}

CASE(source_is_freed, "race/missing-quiet") {
  with_ranks(1, [](World& world) {
    Memory memory = allocate(world);
    check(hipMalloc(&memory.data, sizeof(int)));
    launch_on(world, memory, 1, [] __device__(const Memory& m) {
      shmem::put_nbi(m.heap, kAlone, m.data, m.inbox, 1, k0);
    });
    check(hipFree(memory.data));  // <- source_is_freed
  });
}

template <bool Quiet>
__device__ void put_from_lds(const Memory& m) {
  __shared__ int staged[Memory::kCount];
  staged[threadIdx.x] = 1;
  shmem::put_nbi(m.heap, Workgroup{}, staged, m.inbox, Memory::kCount, m.heap.neighbor(1));
  if (Quiet) shmem::quiet(Workgroup{});
}

CASE(lds_ends_before_its_put, "use-after-free/missing-quiet") {
  on_ranks(2, Memory::kCount, [] __device__(const Memory& m) { put_from_lds<false>(m); });
}

CASE(lds_outlives_its_put, "clean") {
  on_ranks(2, Memory::kCount, [] __device__(const Memory& m) { put_from_lds<true>(m); });
}

CASE(blocking_calls_take_locals, "clean") {
  on_ranks(1, 1, [] __device__(const Memory& m) {
    int local[2];
    shmem::get(m.heap, kAlone, m.data, local, 2, k0);
    shmem::put(m.heap, kAlone, local, m.inbox, 2, k0);
    shmem::quiet(kAlone);
    assert(m.inbox[1] == 2);
  });
}

CASE(local_buffer_cannot_be_followed, "unsupported") {
  on_ranks(1, 1, [] __device__(const Memory& m) {
    int local = 0;
    shmem::get_nbi(m.heap, kAlone, m.data, &local, 1, k0);  // <- local_buffer_cannot_be_followed
    m.out[0] = local;
  });
}

// Rank 0 counts from `start` by `step`, and goes on only once rank 1 has seen each value.
__device__ void count_until(const Memory& m, int flag, int start, int step, Compare compare,
                            uint64_t value, uint64_t first_that_holds) {
  uint64_t* counter = m.flags + 3 * flag;
  uint64_t* ready = counter + 1;
  if (m.is(1)) {
    if (threadIdx.x == 0) atomic_store(m.heap, counter, start, k1);
    shmem::signal_op(m.heap, Wavefront{}, ready, 1, Signal::kSet, k0);
    assert(shmem::signal_wait_until(m.heap, Wavefront{}, counter, compare, value) ==
           first_that_holds);
    return;
  }
  shmem::wait_until(m.heap, Wavefront{}, ready, Compare::kEqual, 1);
  for (uint64_t now = start; now != first_that_holds;) {
    now += step;
    shmem::signal_op(m.heap, Wavefront{}, counter, now, Signal::kSet, k1);
  }
}

CASE(six_comparisons, "clean") {
  on_ranks(2, 5, [] __device__(const Memory& m) {
    count_until(m, 0, 9, -1, Compare::kEqual, 7, 7);
    count_until(m, 1, 7, 1, Compare::kNotEqual, 7, 8);
    count_until(m, 2, 5, 1, Compare::kGreater, 7, 8);
    count_until(m, 3, 5, 1, Compare::kGreaterOrEqual, 7, 7);
    count_until(m, 4, 9, -1, Compare::kLess, 7, 6);
    count_until(m, 5, 9, -1, Compare::kLessOrEqual, 7, 7);
  });
}

CASE(wide_values_reach_the_whole_team, "clean") {
  on_ranks(1, 100, [] __device__(const Memory& m) {
    constexpr uint64_t kWide = 0x8000'0001'8000'0002;
    shmem::signal_op(m.heap, Workgroup{}, m.flags, kWide, Signal::kSet, k0);
    assert(shmem::signal_wait_until(m.heap, Wavefront{}, m.flags, Compare::kNotEqual, 0) == kWide);
    assert(shmem::signal_wait_until(m.heap, Workgroup{}, m.flags, Compare::kNotEqual, 0) == kWide);
  });
}

CASE(flag_inside_the_message, "api-misuse/signal-overlaps-data") {
  on_ranks(1, 1, [] __device__(const Memory& m) {
    shmem::put_signal(m.heap, kAlone, m.flags + 8, m.flags, 4, m.flags + 3, 1, Signal::kSet, k0);
  });
}

CASE(half_a_wavefront, "api-misuse/partial-team") {
  on_ranks(1, 64, [] __device__(const Memory& m) {
    if (threadIdx.x < 32)
      shmem::put(m.heap, Wavefront{}, m.data, m.inbox, 64, k0);  // <- half_a_wavefront
  });
}

CASE(threads_return_before_a_workgroup_call, "api-misuse/partial-team") {
  on_ranks(1, 128, [] __device__(const Memory& m) {
    if (threadIdx.x >= 8) return;
    shmem::put(m.heap, Workgroup{}, m.data, m.inbox, 64, k0);
  });
}

CASE(put_runs_past_its_allocation, "out-of-bounds/past-end") {
  on_ranks(2, 1, [] __device__(const Memory& m) {
    shmem::put(m.heap, kAlone, m.data, m.inbox + 1, Memory::kCount, m.heap.neighbor(1));
  });
}

CASE(barrier_that_one_rank_skips, "deadlock") {
  with_ranks(2, [](World& world) {
    const shmem::Barrier barrier(world);
    launch_on(world, allocate(world), 1, [barrier] __device__(const Memory& m) {
      if (m.is(0)) barrier.wait(m.heap, kAlone);  // <- barrier_that_one_rank_skips
    });
  });
}

CASE(members_name_different_ranks, "api-misuse/different-arguments") {
  on_ranks(2, 64, [] __device__(const Memory& m) {
    const Rank to(threadIdx.x % 2);
    if (m.is(0))
      shmem::put(m.heap, Wavefront{}, m.data, m.inbox, 64, to);  // <- members_name_different_ranks
  });
}

CASE(wavefronts_pass_different_counts, "api-misuse/different-arguments") {
  on_ranks(1, 128, [] __device__(const Memory& m) {
    shmem::put(m.heap, Workgroup{}, m.data, m.inbox, threadIdx.x < 64 ? 64 : 32, k0);
  });
}

CASE(members_wait_for_different_flags, "api-misuse/different-arguments") {
  on_ranks(1, 64, [] __device__(const Memory& m) {
    shmem::wait_until(m.heap, Wavefront{}, m.flags + threadIdx.x, Compare::kEqual, 0);
  });
}

CASE(members_put_different_tiles, "api-misuse/different-arguments") {
  on_ranks(1, 64, [] __device__(const Memory& m) {
    put(m.heap, Wavefront{}, Tile(m.data + threadIdx.x / 32, 4, 4), Tile(m.inbox, 4, 4), k0);
  });
}

CASE(each_wavefront_has_arguments_of_its_own, "clean") {
  on_ranks(1, 128, [] __device__(const Memory& m) {
    for (unsigned round = 0; round < 2; ++round) {
      const unsigned start = threadIdx.x / 64 * 32 + round * 16;
      shmem::put(m.heap, Wavefront{}, m.data + start, m.inbox + start, 16, k0);
    }
  });
}
