// Loops that are never idle: each hangs without its signal, and ends with it, however late.
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <mutex>
#include <thread>

#include "cases.h"

using namespace std::chrono_literals;

// The signal comes long after the loop has begun to repeat itself.
template <class Wait>
void wait_on_gpu(bool signalled, dim3 blocks, dim3 threads, Wait wait) {
  int* words = zeros(8);
  launch(0, blocks, threads, [=] __device__ { wait(words); });
  if (!signalled) return;
  for (int nap = 0; nap < 5; ++nap) sleep(600);
  post(words + 3, 1000);
}

void in_turn(bool signalled, int blocks = 1) {
  wait_on_gpu(signalled, blocks, 64, [] __device__(int* flags) {
    for (int i = 0; peek(flags + i) == 0;) i = (i + 1) % 4;  // <- in_turn_hangs
  });
}
CASE(in_turn_ends, "clean --schedules 3") { in_turn(true); }
CASE(in_turn_hangs, "deadlock") { in_turn(false); }
CASE(whole_grid_in_turn_hangs, "deadlock") { in_turn(false, 304); }

CASE(remainder_of_a_counter_hangs, "deadlock") {
  const unsigned count = 3;
  wait_on_gpu(false, 1, 1, [=] __device__(int* flags) {
    for (unsigned i = 0; peek(flags + i % count) == 0;) ++i;
  });
}

void with_abort_check(bool signalled) {
  wait_on_gpu(signalled, 1, 1, [] __device__(int* words) {
    for (int spins = 0; peek(words) == 0;) {
      if (++spins < 1'000'000) continue;
      spins = 0;
      if (peek(words + 3) != 0) break;
    }
  });
}
CASE(abort_check_ends, "clean --schedules 3") { with_abort_check(true); }
CASE(abort_check_hangs, "deadlock") { with_abort_check(false); }

CASE(spins_counted_in_memory_hang, "deadlock") {
  wait_on_gpu(false, 1, 1, [] __device__(int* words) {
    for (int spins = 0; peek(words + 3) == 0;) {  // <- spins_counted_in_memory_hang
      atomicAdd(words, 1);
      words[1] += 1;
      words[2] = ++spins;
    }
  });
}

CASE(spins_counted_in_memory_give_up, "clean --schedules 2") {
  wait_on_gpu(false, 1, 1, [] __device__(int* words) {
    while (peek(words + 3) == 0 && atomicAdd(words, 1) < 200'000) {
    }
  });
}

CASE(counter_signals_by_its_high_bit, "clean --schedules 2") {
  int* words = zeros(2);
  launch(0, 1, 1, [=] __device__ {
    for (int spins = 0; peek(words) == 0;) post(words + 1, ++spins >> 17);
  });
  launch(1, 1, 1, [=] __device__ {
    await(words + 1);
    post(words);
  });
}

void under_lock(bool signalled) {
  wait_on_gpu(signalled, 8, 1, [] __device__(int* words) {
    for (bool got = false; !got;) {
      while (atomicCAS(words, 0, 1) != 0) {
      }
      __threadfence();
      got = peek(words + 3) != 0;  // <- under_lock_hangs
      __threadfence();
      atomicExch(words, 0);
    }
  });
}
CASE(under_lock_ends, "clean --schedules 3") { under_lock(true); }
CASE(under_lock_hangs, "deadlock") { under_lock(false); }

void under_ticket_lock(bool signalled) {
  wait_on_gpu(signalled, 4, 1, [] __device__(int* words) {
    for (bool got = false; !got;) {
      const int ticket = atomicAdd(words, 1);
      while (peek(words + 1) != ticket) {
      }
      got = peek(words + 3) != 0;  // <- under_ticket_lock_hangs
      post(words + 1, ticket + 1);
    }
  });
}
CASE(under_ticket_lock_ends, "clean --schedules 2") { under_ticket_lock(true); }
CASE(under_ticket_lock_hangs, "deadlock") { under_ticket_lock(false); }

CASE(last_ticket_ends_the_loop, "clean --schedules 1") {
  wait_on_gpu(false, 2, 1, [] __device__(int* words) {
    for (bool got = false; !got;) {
      const int ticket = atomicAdd(words, 1);
      while (peek(words + 1) != ticket) {
      }
      got = peek(words + 3) != 0 || ticket > 200'000;
      post(words + 1, ticket + 1);
    }
  });
}

CASE(take_and_undo_hangs, "deadlock") {
  wait_on_gpu(false, 4, 1, [] __device__(int* tokens) {
    while (atomicSub(tokens, 1) <= 0) atomicAdd(tokens, 1);  // <- take_and_undo_hangs
  });
}

CASE(take_and_undo_shares_one_token, "clean --schedules 11") {
  wait_on_gpu(false, 3, 1, [] __device__(int* tokens) {
    if (blockIdx.x == 0) atomicAdd(tokens, 1);
    for (int turn = 0; turn < 20; ++turn) {
      while (atomicSub(tokens, 1) <= 0) atomicAdd(tokens, 1);
      atomicAdd(tokens, 1);
    }
  });
}

CASE(workgroup_polls_in_turn_hangs, "deadlock") {
  wait_on_gpu(false, 2, 128, [] __device__(int* flags) {
    __shared__ int seen;
    for (int i = 0;; i = (i + 1) & 3) {
      if (threadIdx.x == 0) seen = peek(flags + i);
      __syncthreads();
      if (seen != 0) break;
      __syncthreads();
    }
  });
}

CASE(busy_lane_holds_up_its_neighbour, "lockstep-hang --schedules 2") {
  wait_on_gpu(false, 1, 2, [] __device__(int* flags) {
    for (int i = 0; threadIdx.x == 0 && peek(flags + i) == 0;) i = 1 - i;
    if (threadIdx.x == 1) post(flags + 1);
  });
}

CASE(busy_wait_reaches_its_deadline, "clean --schedules 2") {
  wait_on_gpu(false, 1, 1, [] __device__(int* flags) {
    const long long start = wall_clock64();
    for (int i = 0; peek(flags + i) == 0 && wall_clock64() - start < 360'000'000'000;) i = 1 - i;
  });
}

// Every bit goes through the same two values again and again, and no register holds the count.
CASE(odometer_in_memory_ends, "clean --schedules 1") {
  int* bits = zeros(18);
  launch(0, 1, 1, [=] __device__ {
    while (peek(bits + 17) == 0) {
      int i = 0;
      for (; bits[i] != 0; ++i) bits[i] = 0;
      bits[i] = 1;
    }
  });
}

// Each workgroup holds one bit, and hands a carry on to the next.
CASE(odometer_across_workgroups_ends, "clean --schedules 1") {
  constexpr int kBits = 17;
  int* carries = zeros(kBits + 1);
  launch(0, kBits, 1, [=] __device__ {
    int* own = carries + blockIdx.x;
    for (bool bit = false; peek(carries + kBits) == 0;) {
      if (peek(own + 1) != 0 || (blockIdx.x != 0 && atomicExch(own, 0) == 0)) continue;
      if (bit) post(own + 1);
      bit = !bit;
    }
  });
}

CASE(server_outlasts_a_long_client, "clean --schedules 2") {
  int* words = zeros(2);
  launch(0, 1, 1, [=] __device__ {
    for (int request = 0; request >= 0; request = peek(words)) post(words + 1, request);
  });
  launch(1, 1, 1, [=] __device__ {
    for (int i = 1; i < 2000; ++i) {
      post(words, i % 2);
      while (peek(words + 1) != i % 2) {
      }
    }
    post(words, -1);
  });
}

CASE(host_copies_the_flag_for_ever, "deadlock") {
  int* flag = zeros();
  const hipStream_t stream = new_stream();
  for (int seen = 0; seen == 0; (void)hipStreamSynchronize(stream))
    (void)hipMemcpyAsync(&seen, flag, sizeof seen, hipMemcpyDeviceToHost, stream);
}

CASE(host_copies_into_a_new_vector_for_ever, "deadlock") {
  int* flags = zeros(64);
  while (true) {
    std::vector<int> seen(64);
    (void)hipMemcpy(seen.data(), flags, seen.size() * sizeof(int), hipMemcpyDeviceToHost);
    if (seen[3] != 0) break;
  }
}

CASE(host_counts_in_a_new_vector, "clean --schedules 1") {
  int* count = zeros();
  while (true) {
    std::vector<int> seen(2);
    (void)hipMemcpy(seen.data(), count, sizeof(int), hipMemcpyDeviceToHost);
    if (++seen[0] == 10'000) break;
    (void)hipMemcpy(count, seen.data(), sizeof(int), hipMemcpyHostToDevice);
  }
}

CASE(retries_of_a_timed_poll_end, "clean --schedules 1") {
  wait_on_gpu(false, 1, 1, [] __device__(int* flags) {
    for (int retry = 0; retry < 200; ++retry) {
      const long long start = wall_clock64();
      for (int i = 0; peek(flags + i) == 0 && wall_clock64() - start < 100'000'000;) i = 1 - i;
    }
  });
}

CASE(kernel_counts_its_ticks, "clean --schedules 1") {
  wait_on_gpu(false, 1, 1, [] __device__(int* flag) {
    long long last = wall_clock64();
    for (int ticks = 0; peek(flag) == 0 && ticks < 1000;) {
      const long long now = wall_clock64();
      if (now - last < 100'000'000) continue;
      last = now;
      ++ticks;
    }
  });
}

void hang() {
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ { await(flag); });
}

CASE(host_queries_all_streams, "deadlock/writer-finished") {
  hang();
  const std::vector<hipStream_t> streams{new_stream(), nullptr};
  std::vector<bool> done(streams.size());
  for (size_t left = streams.size(); left > 0; std::this_thread::yield()) {
    for (size_t i = 0; i < streams.size(); ++i) {
      if (done[i] || hipStreamQuery(streams[i]) != hipSuccess) continue;
      done[i] = true;
      --left;
    }
  }
}

void beside_a_hang(const std::function<void(std::atomic<bool>&)>& helper) {
  std::atomic<bool> stop{false};
  std::thread thread([&] { helper(stop); });
  hang();
  finish_all();
  stop = true;
  thread.join();
}

CASE(proxy_that_has_slept_once, "deadlock/writer-finished") {
  int* fifo = zeros(4);
  beside_a_hang([=](std::atomic<bool>& stop) {
    sleep(1);
    for (int slot = 0; !stop; slot = (slot + 1) % 4) assert(peek(fifo + slot) == 0);
  });
}

CASE(progress_thread, "deadlock/writer-finished") {
  beside_a_hang([](std::atomic<bool>& stop) {
    const auto start = std::chrono::steady_clock::now();
    for (int beats = 0; !stop; std::this_thread::sleep_for(1s)) {
      const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - start;
      if (++beats % 60 == 0) std::cerr << beats << ": " << waited.count() << " s" << std::endl;
    }
  });
}

CASE(watchdog_on_a_condition_variable, "deadlock/writer-finished") {
  beside_a_hang([](std::atomic<bool>& stop) {
    std::mutex mutex;
    std::condition_variable wake;
    while (!stop) {
      std::unique_lock lock(mutex);
      wake.wait_for(lock, 100ms, [&] { return stop.load(); });
    }
  });
}

CASE(proxy_that_calls_back, "deadlock/writer-finished") {
  int* fifo = zeros(4);
  beside_a_hang([=](std::atomic<bool>& stop) {
    size_t slot = 0;
    const std::vector<std::function<void()>> tasks{[&] { slot = (slot + 1) % 4; },
                                                   [&] { assert(peek(fifo + slot) == 0); }};
    while (!stop) {
      for (const auto& task : tasks) task();
    }
  });
}

// A thread beats, and a monitor looks at the count once a minute.
template <class Look>
void beat_beside_a_wait(Look look) {
  int* flag = zeros();
  std::atomic<bool> stop{false};
  std::atomic<uint64_t> beats{0};
  std::thread heart([&] {
    for (; !stop; usleep(100'000)) ++beats;
  });
  std::thread monitor([&] {
    for (uint64_t last = 0; !stop;) {
      sleep(60);
      const uint64_t now = beats;
      look(now, last, flag);
      last = now;
    }
  });
  launch(0, 1, 1, [=] __device__ { await(flag); });
  finish_all();
  stop = true;
  heart.join();
  monitor.join();
}

CASE(monitor_prints_the_heartbeat, "deadlock/writer-finished") {
  beat_beside_a_wait([](uint64_t now, uint64_t, int*) { std::printf("%lu\n", now); });
}

CASE(monitor_compares_the_heartbeat, "deadlock/writer-finished") {
  beat_beside_a_wait([](uint64_t now, uint64_t last, int*) { assert(now != last); });
}

CASE(monitor_acts_on_the_size_of_the_heartbeat, "clean --schedules 1") {
  beat_beside_a_wait([](uint64_t now, uint64_t last, int* flag) {
    if (now != last && now > 20'000) post(flag);
  });
}

CASE(monitor_gives_up_after_an_hour, "clean --schedules 2") {
  const auto deadline = std::chrono::steady_clock::now() + 1h;
  beat_beside_a_wait([=](uint64_t now, uint64_t last, int* flag) {
    assert(now != last);
    if (std::chrono::steady_clock::now() > deadline) post(flag);
  });
}

CASE(alarm_ends_the_wait, "clean --schedules 2") {
  static int* const kFlag = zeros();
  launch(0, 1, 1, [flag = kFlag] __device__ { await(flag); });
  std::signal(SIGALRM, [](int) { post(kFlag); });
  alarm(100);
  assert(alarm(8) == 100);
  finish_all();
}

CASE(alarm_without_a_handler_leaves_the_hang, "deadlock/writer-finished") {
  alarm(8);
  hang();
}

CASE(watchdog_ends_the_wait_after_an_hour, "clean --schedules 2") {
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ { await(flag); });
  const auto deadline = std::chrono::steady_clock::now() + 1h;
  while (hipStreamQuery(nullptr) != hipSuccess) {
    if (std::chrono::steady_clock::now() > deadline) post(flag);
    std::this_thread::sleep_for(10ms);
    std::cout << std::flush;
  }
}

template <class Tick>
void tick_while_it_runs(Tick tick) {
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ { await(flag); });
  for (auto last = std::chrono::steady_clock::now(); hipStreamQuery(nullptr) != hipSuccess;) {
    const auto now = std::chrono::steady_clock::now();
    if (now - last < 1s) continue;
    last = now;
    tick(flag);
  }
}

CASE(watchdog_counts_its_ticks, "clean --schedules 2") {
  tick_while_it_runs([ticks = 0](int* flag) mutable {
    if (++ticks == 1000) post(flag);
  });
}

CASE(watchdog_looks_at_each_tick, "deadlock/writer-finished") {
  tick_while_it_runs([](int* flag) { assert(peek(flag) == 0); });
}

// The generator's state is in the C library, where nothing sees it change.
CASE(library_decides_when_to_stop, "clean --schedules 1") {
  int* flag = zeros();
  while (peek(flag) == 0) {
    if (std::rand() % 300'000 == 0) post(flag);
  }
}
