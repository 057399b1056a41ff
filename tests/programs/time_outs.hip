// Waits that have a bound, which a late peer makes them reach.
#include <unistd.h>

#include <chrono>
#include <future>

#include "cases.h"

struct Box {
  int flag;
  int data;
  int out;
  int abort;
};

Box* pinned_box() {
  Box* box = nullptr;
  (void)hipHostMalloc(&box, sizeof(Box));
  *box = {};
  return box;
}

void produce(Box* box) {
  launch(1, 1, 1, [=] __device__ {
    box->data = 7;
    post(&box->flag);
  });
}

enum class Then { kReadsOn, kLeaves, kTraps };

// `wait` returns whether the flag has come. The host checks the result, as real programs do.
template <class Wait>
void consume(Then then, Wait wait, int threads = 1) {
  Box* box = pinned_box();
  launch(0, 1, threads, [=] __device__ {
    const bool has_come = wait(box);
    if (!has_come && then == Then::kTraps) __builtin_trap();
    if (threadIdx.x == 0 && (has_come || then == Then::kReadsOn)) box->out = box->data;
  });
  produce(box);
  finish_all();
  assert(box->out == 7 || then == Then::kLeaves);
}

void count_down(Then then) {
  consume(then, [] __device__(Box * box) {
    long long left = 10'000'000'000;
    while (peek(&box->flag) == 0 && --left > 0) {  // <- huge_budget_reads_on
    }
    return left > 0;
  });
}
CASE(huge_budget_reads_on, "race/timed-out") { count_down(Then::kReadsOn); }
CASE(huge_budget_leaves, "clean") { count_down(Then::kLeaves); }
CASE(huge_budget_traps, "clean") { count_down(Then::kTraps); }

void try_a_few_times(Then then) {
  consume(then, [] __device__(Box * box) {
    for (int tries = 0; tries < 20; ++tries) {
      if (peek(&box->flag) != 0) return true;
    }
    return false;
  });
}
CASE(small_budget_reads_on, "race/timed-out") { try_a_few_times(Then::kReadsOn); }
CASE(small_budget_traps, "clean") { try_a_few_times(Then::kTraps); }

void look_at_the_clock_now_and_then(Then then) {
  consume(then, [] __device__(Box * box) {
    const long long start = wall_clock64();
    for (unsigned spins = 1; peek(&box->flag) == 0; ++spins) {
      if (spins % 4096 == 0 && wall_clock64() - start > 200'000'000) return false;
    }
    return true;
  });
}
CASE(rare_look_at_the_clock_reads_on, "race/timed-out") {
  look_at_the_clock_now_and_then(Then::kReadsOn);
}
CASE(rare_look_at_the_clock_traps, "clean") { look_at_the_clock_now_and_then(Then::kTraps); }

void wait_as_a_workgroup(Then then) {
  const auto wait = [] __device__(Box * box) {
    __shared__ bool has_come;
    if (threadIdx.x == 0) {
      int spins = 0;
      while (!(has_come = peek(&box->flag) != 0)) {
        if ((++spins & 1023) == 0 && peek(&box->abort) != 0) break;
        if (spins == 1'000'000'000) break;
      }
    }
    __syncthreads();
    return has_come;
  };
  consume(then, wait, 128);
}
CASE(leader_gives_up_and_reads_on, "race/timed-out") { wait_as_a_workgroup(Then::kReadsOn); }
CASE(leader_gives_up_and_leaves, "clean") { wait_as_a_workgroup(Then::kLeaves); }

CASE(time_out_is_tried_again, "clean") {
  consume(Then::kReadsOn, [] __device__(Box * box) {
    while (true) {
      for (int tries = 0; tries < 1000; ++tries) {
        if (peek(&box->flag) != 0) return true;
      }
    }
  });
}

CASE(budget_runs_out_with_nobody_else, "program-failed") {
  int* flag = zeros();
  launch(0, 1, 64, [=] __device__ {
    for (unsigned spins = 0; spins < 4'000'000'000U && peek(flag) == 0;) ++spins;
    assert(peek(flag) != 0);
  });
}

CASE(skipped_spins_are_counted, "clean") {
  int* flag = zeros();
  launch(0, 1, 64, [=] __device__ {
    long long spins = 0;
    long long thirds = 0;
    for (; spins < 3'000'000'000 + threadIdx.x && peek(flag) == 0; ++spins) thirds += 3;
    assert(spins == 3'000'000'000 + threadIdx.x && thirds == 3 * spins);
  });
}

CASE(periodic_checks_are_not_skipped, "clean") {
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ {
    int checks = 0;
    for (int spins = 0; spins < 10'000 && peek(flag) == 0; ++spins) {
      if (spins % 1000 == 999) ++checks;
    }
    assert(checks == 10);
  });
}

CASE(work_with_an_early_exit_is_not_skipped, "clean") {
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ {
    int sum = 0;
    for (int i = 0; i < 1000 && peek(flag) == 0; ++i) sum += i;
    assert(sum == 499'500);
  });
}

CASE(bounded_count_that_only_warns, "deadlock") {
  int* flag = zeros();
  launch(0, 1, 1, [=] __device__ {
    for (int spins = 0; peek(flag) == 0; ++spins) {
      if (spins == 1'000'000) flag[0] = 0;
    }
  });
}

template <class Wait>
void wait_on_the_host(Then then, Wait wait) {
  Box* box = pinned_box();
  produce(box);
  const bool has_come = wait(box);
  if (!has_come && then == Then::kTraps) std::exit(2);
  assert(box->data == 7);
}

bool poll_until_a_deadline(Box* box) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(5);
  while (peek(&box->flag) == 0) {
    if (std::chrono::steady_clock::now() > end) return false;
  }
  return true;
}
CASE(host_deadline_reads_on, "race/timed-out") {
  wait_on_the_host(Then::kReadsOn, poll_until_a_deadline);
}
CASE(host_deadline_fails, "clean") { wait_on_the_host(Then::kTraps, poll_until_a_deadline); }

bool query_many_times(Box* /*box*/) {
  for (int tries = 0; tries < 2'000'000'000; ++tries) {
    if (hipStreamQuery(nullptr) == hipSuccess) return true;
    usleep(10);
  }
  return false;
}
CASE(host_budget_reads_on, "race/timed-out") { wait_on_the_host(Then::kReadsOn, query_many_times); }
CASE(host_budget_fails, "clean") { wait_on_the_host(Then::kTraps, query_many_times); }

bool poll_by_the_c_clock(Box* box) {
  timespec start{};
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &start);
  while (peek(&box->flag) == 0) {
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (now.tv_sec - start.tv_sec > 10) return false;
  }
  return true;
}
CASE(c_deadline_reads_on, "race/timed-out") {
  wait_on_the_host(Then::kReadsOn, poll_by_the_c_clock);
}
CASE(c_deadline_fails, "clean") { wait_on_the_host(Then::kTraps, poll_by_the_c_clock); }

void wait_for_a_future(Then then) {
  std::future<void> done;
  wait_on_the_host(then, [&](Box* box) {
    done = std::async(std::launch::async, [=] { await(&box->flag); });
    return done.wait_for(std::chrono::seconds(30)) == std::future_status::ready;
  });
}
CASE(future_is_ignored, "race/timed-out") { wait_for_a_future(Then::kReadsOn); }
CASE(future_is_heeded, "clean") { wait_for_a_future(Then::kTraps); }
