// flags: -fopenmp
// OpenMP's host threads, and what its constructs order.
#include <omp.h>

#include <functional>
#include <mutex>
#include <thread>

#include "cases.h"

template <bool HasBarrier>
void read_neighbours() {
  int* words = zeros(3);
  int sum = 0;
#pragma omp parallel num_threads(3) reduction(+ : sum)
  {
    const int own = omp_get_thread_num();
    launch(own, 1, 1, [=] __device__ { words[own] = own + 1; });  // <- no_barrier_between_gpus
    (void)hipDeviceSynchronize();
    if (HasBarrier) {
#pragma omp barrier
    }
    sum += words[(own + 1) % omp_get_num_threads()];  // <- no_barrier_between_gpus
  }
  assert(!HasBarrier || sum == 6);
}

CASE(barrier_between_gpus, "clean") { read_neighbours<true>(); }
CASE(no_barrier_between_gpus, "race/missing-host-dependency") { read_neighbours<false>(); }

CASE(each_iteration_runs_once, "clean") {
  int* runs = zeros(11);
  int last = 0;
#pragma omp parallel num_threads(3)
  {
#pragma omp for lastprivate(last)
    for (int i = 0; i < 11; ++i) ++runs[last = i];
#pragma omp for schedule(static, 2)
    for (size_t i = 11; i > 0; --i) ++runs[i - 1];
#pragma omp for schedule(dynamic, 4)
    for (long i = -5; i < 6; ++i) ++runs[i + 5];
#pragma omp for
    for (unsigned i = 0; i < 2; ++i) ++runs[i];
  }
  for (int i = 0; i < 11; ++i) assert(runs[i] == (i < 2 ? 4 : 3) && last == 10);
}

CASE(nowait_leaves_out_the_barrier, "race") {
  int* word = zeros();
#pragma omp parallel num_threads(2)
  {
#pragma omp single nowait
    *word = 1;  // <- nowait_leaves_out_the_barrier
#pragma omp master
    *word = 2;  // <- nowait_leaves_out_the_barrier
  }
}

CASE(locks_and_single, "clean") {
  int* counts = zeros(3);
  omp_lock_t lock;
  omp_init_lock(&lock);
  omp_set_num_threads(3);
#pragma omp parallel
  {
    int shared = 0;
#pragma omp single copyprivate(shared)
    shared = ++counts[0];
#pragma omp critical
    counts[1] += shared;
    omp_set_lock(&lock);
    ++counts[2];
    omp_unset_lock(&lock);
#pragma omp flush
#pragma omp parallel
    assert(omp_get_num_threads() == 1 && omp_get_level() == 2);
  }
  assert(counts[0] == 1 && counts[1] == 3 && counts[2] == 3);
}

CASE(threads_keep_their_gpus, "clean") {
#pragma omp parallel num_threads(3)
  (void)hipSetDevice(omp_get_thread_num());
#pragma omp parallel num_threads(3)
  {
    int gpu = -1;
    assert(hipGetDevice(&gpu) == hipSuccess && gpu == omp_get_thread_num());
  }
}

CASE(teams_of_many_joined_threads, "clean --max-memory 30 --schedules 1") {
  for (int i = 0; i < 2000; ++i) {
    int count = 0;
    std::thread([&] {
#pragma omp parallel num_threads(2) reduction(+ : count)
      ++count;
    }).join();
    assert(count == 2);
  }
}

CASE(teams_of_two_threads_share_no_order, "race") {
  int* word = zeros();
  const auto write_in_team = [=](int value) {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) *word = value;  // <- teams_of_two_threads_share_no_order
  };
  const std::jthread first(write_in_team, 1);
  const std::jthread second(write_in_team, 2);
}

// The team's second thread runs `last` as it ends.
void start_team_whose_worker_ends_with(const std::function<void()>& last) {
  struct Local {
    ~Local() { last(); }

    std::function<void()> last;
  };
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) {
    thread_local const Local kLocal{last};
  }
}

CASE(join_does_not_wait_for_workers, "clean") {
  static std::mutex mutex;
  const std::scoped_lock held(mutex);
  std::thread(start_team_whose_worker_ends_with, [] { const std::scoped_lock too(mutex); }).join();
}

CASE(join_is_not_after_the_end_of_workers, "race") {
  int* word = zeros();
  std::thread(start_team_whose_worker_ends_with, [=] { *word = 1; }).join();
  *word = 2;  // <- join_is_not_after_the_end_of_workers
  std::thread([] {}).join();
}

CASE(team_in_a_keys_destructor, "clean") {
  const auto run_team = [](void* count) {
#pragma omp parallel num_threads(2)
#pragma omp atomic
    ++*static_cast<int*>(count);
  };
  int count = 0;
  run_team(&count);
  pthread_key_t key{};
  pthread_key_create(&key, run_team);
  std::thread([&] { pthread_setspecific(key, &count); }).join();
  run_team(&count);
  assert(count == 6);
}

CASE(barrier_that_one_thread_skips, "deadlock") {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
#pragma omp barrier  // <- barrier_that_one_thread_skips
  }
}

CASE(tasks, "unsupported") {
#pragma omp taskwait
}
