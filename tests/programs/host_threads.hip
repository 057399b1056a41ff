// Ranks as host threads. Each way of meeting must order one rank's kernel before the other's.
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <barrier>
#include <cerrno>
#include <condition_variable>
#include <future>
#include <latch>
#include <mutex>
#include <semaphore>
#include <shared_mutex>
#include <thread>

#include "cases.h"

using namespace std::chrono_literals;

__global__ void increment(int* word) { *word += 1; }

// One thread uses a word and calls `give`; another calls `take` and uses the word.
template <class Give, class Take>
void hand_over(Give give, Take take) {
  int* word = zeros();
  const auto use = [word](int gpu) {
    (void)hipSetDevice(gpu);
    increment<<<1, 1>>>(word);
    (void)hipDeviceSynchronize();
  };
  std::thread first([&] {
    use(0);
    give();
  });
  std::thread second([&] {
    take();
    use(1);
  });
  first.join();
  second.join();
}

CASE(a_sleep_orders_nothing, "race/missing-host-dependency") {
  hand_over([] {}, [] { std::this_thread::sleep_for(10s); });
}

CASE(condition_variable, "clean") {
  std::mutex mutex;
  std::condition_variable changed;
  bool ready = false;
  hand_over(
      [&] {
        const std::lock_guard lock(mutex);
        ready = true;
        changed.notify_one();
      },
      [&] {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return ready; });
      });
}

CASE(std_barrier, "clean") {
  std::barrier both(2);
  hand_over([&] { both.arrive_and_wait(); }, [&] { both.arrive_and_wait(); });
}

CASE(pthread_barrier, "clean") {
  pthread_barrier_t both;
  pthread_barrier_init(&both, nullptr, 2);
  hand_over([&] { pthread_barrier_wait(&both); }, [&] { pthread_barrier_wait(&both); });
}

CASE(latch, "clean") {
  std::latch done(1);
  hand_over([&] { done.count_down(); }, [&] { done.wait(); });
}

CASE(promise, "clean") {
  std::promise<void> done;
  const std::future<void> future = done.get_future();
  hand_over([&] { done.set_value(); }, [&] { future.wait(); });
}

CASE(posix_semaphore, "clean") {
  sem_t done;
  sem_init(&done, 0, 0);
  hand_over([&] { sem_post(&done); }, [&] { sem_wait(&done); });
}

CASE(atomic_wait, "clean") {
  std::atomic<int> done{0};
  hand_over(
      [&] {
        done = 1;
        done.notify_all();
      },
      [&] { done.wait(0); });
}

template <std::memory_order Order>
void through_flag() {
  std::atomic<bool> done{false};
  hand_over([&] { done.store(true, Order); },  // <- relaxed_flag
            [&] {
              while (!done.load(std::memory_order_acquire)) std::this_thread::yield();
            });
}
CASE(release_flag, "clean") { through_flag<std::memory_order_release>(); }
CASE(relaxed_flag, "race/missing-release") { through_flag<std::memory_order_relaxed>(); }

CASE(polling_under_a_lock, "clean") {
  std::shared_mutex mutex;
  bool ready = false;
  hand_over(
      [&] {
        const std::unique_lock lock(mutex);
        ready = true;
      },
      [&] {
        for (bool seen = false; !seen; usleep(100)) {
          const std::shared_lock lock(mutex);
          seen = ready;
        }
      });
}

CASE(async_and_local_statics, "clean") {
  const auto read_shared = [](int gpu) {
    static int* const word = zeros();
    static std::once_flag once;
    std::call_once(once, [] { *word = 5; });
    thread_local int own = 0;
    own += gpu;
    return *word + own;
  };
  std::future<int> first = std::async(std::launch::async, read_shared, 1);
  std::future<int> second = std::async(std::launch::async, read_shared, 2);
  assert(first.get() == 6 && second.get() == 7);
}

CASE(two_hosts_write_pinned_memory, "race") {
  int* word = zeros();
  const std::jthread other([=] { *word = 1; });  // <- two_hosts_write_pinned_memory
  *word = 2;                                     // <- two_hosts_write_pinned_memory
}

CASE(time_is_virtual, "clean") {
  const auto start = std::chrono::steady_clock::now();
  std::this_thread::sleep_for(1h);
  std::mutex mutex;
  std::unique_lock lock(mutex);
  assert(!std::condition_variable().wait_for(lock, 1h, [] { return false; }));
  while (std::chrono::steady_clock::now() - start < 3h) {
  }
  assert(std::chrono::steady_clock::now() - start < 4h);
}

CASE(locks_in_two_orders, "deadlock/host-wait") {
  std::mutex locks[2];
  const auto take_both = [&](int first) {
    const std::lock_guard outer(locks[first]);
    const std::lock_guard inner(locks[1 - first]);  // <- locks_in_two_orders
  };
  const std::jthread other(take_both, 1);
  take_both(0);
}

// The second thread may take the first one's place in memory, and is not the lock's owner for that.
CASE(lock_of_a_joined_thread, "deadlock/host-wait") {
  std::recursive_mutex lock;
  std::thread([&] { lock.lock(); }).join();
  std::thread([&] {
    lock.lock();  // <- lock_of_a_joined_thread
  }).join();
}

CASE(barrier_one_short, "deadlock/host-wait") {
  std::barrier three(3);
  hand_over([&] { three.arrive_and_wait(); }, [&] { three.arrive_and_wait(); });
}

CASE(host_polls_for_ever, "deadlock") {
  std::atomic<bool> done{false};
  while (!done) std::this_thread::sleep_for(1ms);  // <- host_polls_for_ever
}

CASE(host_and_kernel_take_turns, "clean") {
  int* words = zeros(3);
  launch(0, 1, 1, [=] __device__ {
    await(words);
    words[2] += 1;
    post(words + 1);
  });
  words[2] = 1;
  post(words);
  await(words + 1);
  assert(words[2] == 2);
}

CASE(main_thread_exits_alone, "unsupported") { pthread_exit(nullptr); }

CASE(loop_counts_in_a_shared_local, "clean") {
  std::mutex mutex;
  std::atomic<bool> stop{false};
  int ticks = 0;
  const std::jthread watcher([&] {
    while (!stop) {
      const std::lock_guard lock(mutex);
      if (ticks > 20) stop = true;
    }
  });
  while (!stop) {
    const std::lock_guard lock(mutex);
    ++ticks;
  }
}

CASE(try_lock_in_a_loop, "clean") {
  static std::mutex mutex;
  static bool ready = false;
  const std::jthread other([] {
    while (!mutex.try_lock()) {
    }
    ready = true;
    mutex.unlock();
  });
  while (true) {
    const std::lock_guard lock(mutex);
    if (ready) break;
  }
}

CASE(volatile_local_stops_a_loop, "clean") {
  volatile bool stop = false;
  const std::jthread other([&] { stop = true; });
  for (std::string text; !stop;) text = text.empty() ? "a" : "";
}

// `join` returns 0 once it has joined the thread, and `not_yet` while the thread sleeps.
template <class Join>
void join_by(int not_yet, Join join) {
  int* word = zeros();
  const auto write = [](void* target) -> void* {
    std::this_thread::sleep_for(2s);
    *static_cast<int*>(target) = 1;
    return target;
  };
  pthread_t thread{};
  void* result = nullptr;
  pthread_create(&thread, nullptr, write, word);
  assert(join(thread, &result) == not_yet);
  while (join(thread, &result) != 0) std::this_thread::sleep_for(400ms);
  assert(result == word && *word == 1);
}

timespec next_second(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return {time.tv_sec + 1, 0};
}

CASE(try_join, "clean") { join_by(EBUSY, pthread_tryjoin_np); }

CASE(timed_join, "clean") {
  join_by(ETIMEDOUT, [](pthread_t thread, void** result) {
    const timespec deadline = next_second(CLOCK_REALTIME);
    return pthread_timedjoin_np(thread, result, &deadline);
  });
}

CASE(clock_join, "clean") {
  join_by(ETIMEDOUT, [](pthread_t thread, void** result) {
    const timespec deadline = next_second(CLOCK_MONOTONIC);
    return pthread_clockjoin_np(thread, result, CLOCK_MONOTONIC, &deadline);
  });
}

CASE(try_join_in_a_loop, "clean") {
  int* word = zeros();
  const auto write = [](void* target) -> void* {
    *static_cast<int*>(target) = 1;
    return nullptr;
  };
  pthread_t thread{};
  pthread_create(&thread, nullptr, write, word);
  while (pthread_tryjoin_np(thread, nullptr) != 0) {
  }
  assert(*word == 1);
}
