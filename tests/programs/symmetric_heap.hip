// The world of ranks, its allocations, and misuse of the direct calls.
#include <atomic>
#include <cmath>

#include "worlds.h"

CASE(sixty_four_ranks, "clean --gpus 64 --schedules 2") {
  run_world({}, [](World& world) {
    int gpu = -1;
    check(hipGetDevice(&gpu));
    assert(world.size() == 64 && world.rank() == Rank(gpu));
    const Memory memory = allocate(world);
    launch_on(world, memory, 64, [] __device__(const Memory& m) {
      store(m.heap, m.inbox + m.heap.rank.index(), m.heap.rank.index() + 1, Rank(threadIdx.x));
    });
    world.barrier();
    assert(world.read(memory.inbox, 64) == world.read(memory.data, 64));
  });
}

CASE(impossible_worlds, "clean --schedules 1") {
  const auto fails = [](WorldOptions options, const char* words) {
    return fails_with(words, [&] { run_world(options, [](World&) {}); });
  };
  assert(fails({.ranks = 65}, "1 to 64 ranks, not 65"));
  assert(fails({.ranks = -1}, "1 to 64 ranks, not -1"));
  assert(fails({.ranks = 9}, "9 ranks need as many GPUs, but there are 8"));
  assert(fails({.heap_bytes = 0}, "heap_bytes is 0"));
  assert(fails({.heap_bytes = size_t{1} << 40}, "hipErrorOutOfMemory"));
}

CASE(one_world_after_another, "clean --schedules 4") {
  for (const int ranks : {3, 2})
    on_ranks(ranks, 1, [] __device__(const Memory& m) { m.out[0] = 1; });
}

CASE(filled_allocations, "clean --schedules 2") {
  with_ranks(2, [](World& world) {
    using Ints = std::vector<int>;
    assert(world.read(world.full<int>(2, -7), 2) == (Ints{-7, -7}));
    assert(world.read(world.arange<int>(1, 8, 3), 3) == (Ints{1, 4, 7}));
    assert(world.read(world.arange<int>(5, -1, -3), 2) == (Ints{5, 2}));
    assert(world.read(world.arange<float>(0, 1, 0.25), 4) ==
           (std::vector<float>{0, 0.25, 0.5, 0.75}));
    assert(world.read(world.linspace<double>(0.1, 0.7, 4), 4).back() == 0.7);
    assert(world.read(world.linspace<int>(0, 10, 3), 3) == (Ints{0, 5, 10}));
    assert(world.read(world.linspace<int>(4, 10, 1), 1) == Ints{4});
    assert(static_cast<float>(world.read(world.arange<Half>(0, 3), 3)[2]) == 2);
    assert(static_cast<float>(world.read(world.linspace<Bfloat16>(1, 2, 3), 3)[1]) == 1.5);
    assert(world.read(world.full<bool>(2, true), 2) == (std::vector{true, true}));
    assert(world.arange<int>(3, 3) != world.zeros<int>(0));
    assert(fails_with("never reaches its end", [&] { world.arange<int>(0, 1, 0); }));
    assert(fails_with("never reaches its end", [&] { world.arange<float>(0, NAN); }));
  });
}

CASE(arange_stops_short_of_its_end, "out-of-bounds --schedules 1") {
  with_ranks(1, [](World& world) { world.read(world.arange<int>(0, 6, 3), 3); });
}

CASE(seeded_random_values, "clean --schedules 2") {
  with_ranks(2, [](World& world) {
    const auto draw = [&](uint64_t seed) {
      return world.read(world.random<int8_t>(500, seed, -3, 3), 500);
    };
    const std::vector<int8_t> values = draw(1);
    assert(values == world.broadcast(draw(1), Rank(1)) && values != draw(2));
    assert(std::ranges::min(values) == -3 && std::ranges::max(values) == 3);
    const std::vector<float> reals = world.read(world.random<float>(500, 1, 2, 4), 500);
    assert(std::ranges::min(reals) >= 2 && std::ranges::min(reals) < 2.1);
    assert(std::ranges::max(reals) <= 4 && std::ranges::max(reals) > 3.9);
    assert(fails_with("`low` above `high`", [&] { world.random<Half>(1, 1, 2.0F, 1.0F); }));
  });
}

CASE(broadcasts, "clean") {
  with_ranks(3, [](World& world) {
    for (int root = 0; root < 3; ++root) {
      assert(world.broadcast(std::to_string(world.rank().index()), Rank(root)) ==
             std::to_string(root));
    }
    assert(fails_with("has only 3 ranks", [&] { world.broadcast(1, Rank(3)); }));
    assert(fails_with("but rank 1 broadcasts int from rank 1",
                      [&] { world.broadcast(1, world.rank()); }));
  });
}

CASE(exhaustion_and_reuse, "clean") {
  run_world({.ranks = 2, .heap_bytes = 1024}, [](World& world) {
    char* first = world.zeros<char>(200);
    char* second = world.zeros<char>(256);
    world.zeros<char>(512);
    assert(
        fails_with("no room for 1 x char at symmetric_heap.hip:", [&] { world.empty<char>(1); }));
    assert(fails_with("no room", [&] { world.empty<int>(SIZE_MAX / 2); }));
    world.free(first);
    assert(fails_with("largest free stretch is 256", [&] { world.empty<char>(257); }));
    world.free(second);
    assert(world.full<char>(512, 1) == first);
    assert(fails_with("not a live symmetric allocation", [&] { world.free(second); }));
    world.free(nullptr);
  });
}

CASE(ranks_disagree, "clean") {
  with_ranks(3, [](World& world) {
    const bool odd = world.rank() == Rank(2);
    int* a = world.empty<int>(1);
    int* b = world.empty<int>(1);
    assert(fails_with("but rank 2 allocates 5 x int at", [&] { world.zeros<int>(odd ? 5 : 4); }));
    assert(fails_with("but rank 2 allocates 4 x float",
                      [&] { odd ? (void)world.zeros<float>(4) : (void)world.zeros<int>(4); }));
    assert(
        fails_with("different collective calls", [&] { world.empty<char>(odd ? SIZE_MAX : 1); }));
    assert(fails_with("but rank 2 calls barrier", [&] { odd ? world.barrier() : world.free(a); }));
    assert(fails_with("but rank 2 frees the allocation at offset 256",
                      [&] { world.free(odd ? b : a); }));
    assert(fails_with("but rank 2 makes a barrier for 2 teams",
                      [&] { shmem::Barrier(world, odd ? 2 : 1); }));
    // None of that has had any effect.
    const ptrdiff_t offset = world.empty<int>(1) - a;
    assert(offset == 2 * (b - a) && offset == world.broadcast(offset, Rank(2)));
  });
}

CASE(a_rank_throws, "clean") {
  std::atomic<int> told = 0;
  assert(fails_with("rank 1 failed: no luck", [&] {
    with_ranks(3, [&](World& world) {
      if (world.rank() == Rank(1)) throw std::runtime_error("no luck");
      told += fails_with("rank 1 failed: no luck", [&] { world.barrier(); });
      told += fails_with("rank 1 failed: no luck", [&] { world.zeros<int>(1); });
    });
  }));
  assert(told == 4);
}

CASE(a_rank_returns_early, "clean") {
  assert(fails_with("but rank 1 has returned", [] {
    with_ranks(2, [](World& world) {
      if (world.rank() == Rank(0)) world.barrier();
    });
  }));
}

CASE(a_kernel_waits_for_the_rank_that_threw, "program-failed") {
  with_ranks(2, [](World& world) {
    const Memory memory = allocate(world);
    if (world.rank() == Rank(1)) throw 0;
    launch_on(world, memory, 1, [] __device__(const Memory& m) {
      shmem::wait_until(m.heap, Thread{}, m.flags, shmem::Compare::kEqual, 1);
    });
    world.barrier();
  });
}

CASE(overrun_by_a_whole_allocation, "out-of-bounds/past-end") {
  on_ranks(2, 1, [] __device__(const Memory& m) {
    int* beyond = m.inbox + 2 * Memory::kCount - 1;
    store(m.heap, beyond, 1, m.heap.neighbor(1));  // <- overrun_by_a_whole_allocation
  });
}

CASE(underrun, "out-of-bounds/before-start") {
  on_ranks(2, 1, [] __device__(const Memory& m) { m.out[0] = load(m.heap, m.inbox - 1, Rank(0)); });
}

CASE(use_after_free, "use-after-free/freed") {
  with_ranks(2, [](World& world) {
    const Memory memory = allocate(world);
    world.free(memory.inbox);  // <- use_after_free
    launch_on(world, memory, 1,
              [] __device__(const Memory& m) { store(m.heap, m.inbox, 1, m.heap.neighbor(1)); });
  });
}

CASE(reused_memory_is_uninitialized, "uninitialized/never-written") {
  with_ranks(2, [](World& world) {
    Memory memory = allocate(world);
    launch_on(world, memory, 1,
              [] __device__(const Memory& m) { store(m.heap, m.inbox, 1, m.heap.neighbor(1)); });
    world.free(memory.inbox);
    memory.inbox = world.empty<int>(1);  // <- reused_memory_is_uninitialized
    launch_on(world, memory, 1, [] __device__(const Memory& m) { m.out[0] = m.inbox[0] + 1; });
  });
}

CASE(neighbours_in_a_huge_heap, "clean --schedules 1") {
  run_world({.ranks = 1, .heap_bytes = size_t{100} << 30}, [](World& world) {
    const Memory memory = allocate(world);
    world.free(memory.inbox);
    launch_on(world, memory, 64,
              [] __device__(const Memory& m) { m.out[threadIdx.x] = m.data[threadIdx.x]; });
  });
}

CASE(parts_are_clipped_at_every_edge, "clean --schedules 1") {
  int matrix[3][4];
  const Tile whole(&matrix[0][0], 3, 4);
  const auto is = [&](Tile<int> part, int row, int column, int rows, int columns) {
    return part.data == &matrix[row][column] && part.rows == rows && part.columns == columns;
  };
  assert(is(whole.part(-1, -2, 3, 3), 0, 0, 2, 1));
  assert(is(whole.part(2, 1, INT32_MAX, INT32_MAX), 2, 1, 1, 3));
  assert(is(whole.part(3, 0, 1, 1), 0, 0, 0, 0) && is(whole.part(0, -2, 1, 2), 0, 0, 0, 0));
}

CASE(negative_rank, "api-misuse/bad-rank") {
  on_ranks(2, 1, [] __device__(const Memory& m) { atomic_add(m.heap, m.inbox, 1, Rank(-1)); });
}

CASE(translated_twice, "api-misuse/outside-heap") {
  on_ranks(2, 1, [] __device__(const Memory& m) {
    int* remote = translate(m.heap, m.inbox, m.heap.neighbor(1));
    store(m.heap, remote, 1, m.heap.neighbor(1));  // <- translated_twice
  });
}

CASE(tiles_of_different_shapes, "api-misuse/shape-mismatch") {
  on_ranks(1, 1, [] __device__(const Memory& m) {
    put(m.heap, Thread{}, Tile(m.data, 2, 4), Tile(m.inbox, 2, 3), Rank(0));
  });
}

CASE(mask_leaves_its_neighbours_to_others, "clean") {
  on_ranks(2, 3, [] __device__(const Memory& m) {
    const auto mine = [&](int row, int column) {
      return (row + column) % 2 == m.heap.rank.index();
    };
    put(m.heap, Workgroup{}, Tile(m.data, 4, 16), Tile(m.inbox, 4, 16), Rank(0), mine);
  });
}

CASE(tile_forms_do_not_synchronize, "race/missing-barrier") {
  on_ranks(1, 128, [] __device__(const Memory& m) {
    get(m.heap, Workgroup{}, Tile(m.data, 1, 64), Tile(m.inbox, 1, 64), Rank(0));
    if (threadIdx.x == 64) m.out[0] = m.inbox[0];
  });
}

// Rank 0 of each pair writes to rank 1 of it, which reads after a barrier.
template <class Meet>
void send_within_pairs(World& world, Meet meet) {
  Memory memory = allocate(world);
  const Group pair(world, world.rank().index() % 2);
  const shmem::Barrier barrier(world);
  memory.heap = pair.heap();
  launch_on(world, memory, 1, [] __device__(Memory own) {
    if (own.is(0)) store(own.heap, own.inbox, 7, Rank(1));  // <- a_group_without_its_barrier
  });
  meet(pair, barrier, memory);
  launch_on(world, memory, 1, [] __device__(Memory own) {
    own.out[0] = own.inbox[0];  // <- a_group_without_its_barrier
  });
  assert(world.read(memory.out, 1)[0] == 7 * pair.rank().index());
}

CASE(a_groups_barrier_on_the_host, "clean --schedules 11") {
  with_ranks(4, [](World& world) {
    send_within_pairs(world, [&](const Group& pair, auto /*barrier*/, Memory /*memory*/) {
      for (int left = world.rank().index() % 2; left >= 0; --left) pair.barrier();
    });
  });
}

CASE(a_groups_barrier_in_a_kernel, "clean -n 4 --schedules 3") {
  join_world({}, [](World& world) {
    send_within_pairs(world, [&](const Group& /*pair*/, shmem::Barrier barrier, Memory memory) {
      launch_on(world, memory, 1, [=] __device__(Memory own) { barrier.wait(own.heap, Thread{}); });
    });
  });
}

CASE(a_group_without_its_barrier, "race -n 4 --schedules 3") {
  join_world({}, [](World& world) {
    send_within_pairs(world, [](const Group& /*pair*/, auto /*barrier*/, Memory /*memory*/) {});
  });
}

CASE(ranks_wait_in_different_groups, "clean --schedules 11") {
  with_ranks(3, [](World& world) {
    const Group group(world, world.rank() == Rank(2) ? 1 : 0);
    assert(fails_with("rank 0 calls barrier with ranks 0, 1 at",
                      [&] { (world.rank() == Rank(0) ? group : Group(world)).barrier(); }));
    assert(fails_with("no rank 2 in a group", [&] { (void)group.rank_in_world(Rank(2)); }));
    world.barrier();
  });
}

CASE(processes_share_values_and_errors, "clean -n 3 --schedules 3") {
  for (int again = 0; again < 2; ++again) {
    join_world({}, [](World& world) {
      const int own = world.rank().index();
      assert(world.gather(std::string(own, 'x')) == (std::vector<std::string>{"", "x", "xx"}));
      const std::vector<int> large(1 << 17, own);
      assert(world.broadcast(large, Rank(2)) == std::vector<int>(large.size(), 2));
      assert(world.broadcast(std::vector{world.rank()}, Rank(1)) == std::vector{Rank(1)});
      assert(fails_with("cannot send", [&] { world.broadcast(std::make_shared<int>(), Rank(0)); }));
      assert(fails_with("but rank 1 allocates 1 x int", [&] { world.empty<int>(own); }));
    });
  }
  assert(fails_with("rank 1 failed: no luck", [] {
    join_world({}, [](World& world) {
      if (world.rank() == Rank(1)) throw Error("no luck");
      world.barrier();
    });
  }));
}

CASE(a_process_never_joins, "clean -n 3 --schedules 3") {
  if (launched().value().rank == Rank(1)) return;
  assert(fails_with("have not joined the world: 1", [] { join_world({}, [](World&) {}); }));
}

CASE(a_process_ends_in_the_world, "clean -n 3 --schedules 3") {
  assert(fails_with("rank 2 failed: its process has ended", [] {
    join_world({}, [](World& world) {
      world.barrier();
      if (world.rank() == Rank(2)) std::_Exit(0);
      world.agree("goes on");
    });
  }));
}

CASE(a_child_does_not_keep_its_parent_in_the_world, "clean -n 2 --schedules 2") {
  const time_t start = std::time(nullptr);
  assert(fails_with("rank 1 failed: its process has ended", [] {
    join_world({}, [](World& world) {
      if (world.rank() == Rank(0)) return world.barrier();
      if (fork() == 0) sleep(1000);
      std::_Exit(0);
    });
  }));
  assert(std::time(nullptr) - start < 500);
}

CASE(a_process_is_one_of_another_number, "clean -n 2 --schedules 3") {
  if (launched().value().rank == Rank(1)) {
    setenv("WORLD_SIZE", "3", 1);
    unsetenv("LOCAL_WORLD_SIZE");
  }
  assert(fails_with("rank 1 is one of 3, and rank 0 of 2", [] { join_world({}, [](World&) {}); }));
}

CASE(processes_share_a_gpu_only_on_request, "clean -n 2 --gpus 1 --schedules 1") {
  assert(fails_with("2 ranks need as many GPUs, but there are 1",
                    [] { join_world({}, [](World&) {}); }));
  join_world({.share_gpus = true}, [](World& world) { world.barrier(); });
}

CASE(a_launchers_variables_are_checked, "clean --schedules 1") {
  const auto join = [] { join_world({}, [](World&) {}); };
  assert(fails_with("needs a launcher", join));
  setenv("WORLD_SIZE", "2", 1);
  setenv("RANK", "2", 1);
  assert(fails_with("RANK is '2', and must be from 0 to 1", join));
  setenv("LOCAL_WORLD_SIZE", "1", 1);
  assert(fails_with("must be on one machine", join));
}

CASE(a_process_overruns_a_peers_allocation, "out-of-bounds/past-end -n 2 --schedules 1") {
  join_world({}, [](World& world) {
    launch_on(world, allocate(world), 1, [] __device__(Memory own) {
      store(own.heap, own.inbox + Memory::kCount, 1, own.heap.neighbor(1));
    });
  });
}
