// The checkers under free-running threads. A workgroup of one thread needs no executor.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "sim/threaded/calls.h"
#include "sim/threaded/sites.h"

extern "C" {
void __tsan_read4(const void* address);
void __tsan_write4(const void* address);
}

namespace fenceline::threaded {
namespace {

void start(int gpu, std::function<void()> kernel, uint32_t threads = 1) {
  set_gpu(gpu);
  launch({"kernel",
          {1, 1, 1},
          {threads, 1, 1},
          0,
          std::move(kernel),
          [](const Launch&, const Extent&, const std::function<void()>& item) { item(); },
          [] {}},
         nullptr);
}

void await_one(int* flag, OrderCode order) {
  while (atomic({.order = order, .address = flag, .size = sizeof(int)}) == 0) {
  }
}

// GPU 0 sends a word to GPU 1.
[[noreturn]] void pass_message(OrderCode release, OrderCode acquire, ScopeCode scope,
                               int signal = 1) {
  int* data = static_cast<int*>(allocate(2 * sizeof(int)));
  start(1, [=] {
    await_one(data + 1, acquire);
    __tsan_read4(data);
  });
  start(0, [=] {
    __tsan_write4(data);
    atomic({Atomic::Kind::kStore, release, scope, data + 1, sizeof(int),
            static_cast<uint64_t>(signal)});
  });
  for (const int gpu : {0, 1}) {
    set_gpu(gpu);
    synchronize_gpu();
  }
  deallocate(data);
  std::exit(0);
}

using enum OrderCode;
using testing::ExitedWithCode;

TEST(ThreadedDeathTest, JudgesAMessageByItsOrdersAndScope) {
  EXPECT_EXIT(pass_message(kRelease, kAcquire, ScopeCode::kSystem), ExitedWithCode(0), "^$");
  EXPECT_EXIT(pass_message(kRelaxed, kAcquire, ScopeCode::kSystem), ExitedWithCode(1),
              "does not release");
  EXPECT_EXIT(pass_message(kRelease, kRelaxed, ScopeCode::kSystem), ExitedWithCode(1),
              "does not acquire");
  EXPECT_EXIT(pass_message(kRelease, kAcquire, ScopeCode::kAgent), ExitedWithCode(1),
              "scope does not include");
}

TEST(ThreadedDeathTest, FindsAHang) {
  EXPECT_EXIT(pass_message(kRelease, kAcquire, ScopeCode::kSystem, 0), ExitedWithCode(1),
              "deadlock: .*it holds 0");
}

// The waiter polls for longer than a hang takes to be reported.
[[noreturn]] void wait_for_slow_work() {
  int* flag = static_cast<int*>(allocate(sizeof(int)));
  start(0, [=] {
    std::this_thread::sleep_for(std::chrono::seconds(2));
    atomic({.kind = Atomic::Kind::kStore, .address = flag, .size = sizeof(int), .operand = 1});
  });
  start(1, [=] { await_one(flag, kRelaxed); });
  synchronize_gpu();
  std::exit(0);
}

TEST(ThreadedDeathTest, TakesSlowWorkForNoHang) {
  EXPECT_EXIT(wait_for_slow_work(), ExitedWithCode(0), "^$");
}

[[noreturn]] void write_twice(bool with_event, int index = 0) {
  int* word = static_cast<int*>(allocate(sizeof(int)));
  Stream* other = make_stream();
  Event* filled = make_event();
  fill(word, 0, 0, sizeof(int), 1, other);
  record(filled, other);
  if (with_event) wait_in(nullptr, filled);
  start(0, [=] { __tsan_write4(word + index); });
  synchronize_gpu();
  std::exit(0);
}

[[noreturn]] void store_many_zeros() {
  constexpr int kFlags = 4000;
  int* flags = static_cast<int*>(allocate(kFlags * sizeof(int)));
  start(0, [=] {
    for (int i = 0; i < kFlags; ++i)
      atomic({.kind = Atomic::Kind::kStore, .address = flags + i, .size = sizeof(int)});
  });
  synchronize_gpu();
  std::exit(0);
}

TEST(ThreadedDeathTest, TakesAtomicsThatChangeNothingForNoHang) {
  EXPECT_EXIT(store_many_zeros(), ExitedWithCode(0), "^$");
}

// The host learns that the first fill is over by looking at the word, which orders nothing.
[[noreturn]] void fill_in_successive_streams() {
  int* word = static_cast<int*>(allocate(sizeof(int)));
  Stream* first = make_stream();
  fill(word, 0, 1, sizeof(int), 1, first);
  retire_stream(first);
  while (__atomic_load_n(word, __ATOMIC_RELAXED) == 0) std::this_thread::yield();
  Stream* second = make_stream();
  if (second != first) std::abort();
  fill(word, 0, 2, sizeof(int), 1, second);
  std::exit(0);
}

TEST(ThreadedDeathTest, ANewStreamKnowsNothingOfAnOldOne) {
  EXPECT_EXIT(fill_in_successive_streams(), ExitedWithCode(1), "race");
}

TEST(ThreadedDeathTest, OrdersStreamsByEventsAndChecksBounds) {
  EXPECT_EXIT(write_twice(true), ExitedWithCode(0), "^$");
  EXPECT_EXIT(write_twice(false), ExitedWithCode(1), "nothing orders work in two streams");
  EXPECT_EXIT(write_twice(true, 1), ExitedWithCode(1), "out-of-bounds write");
  EXPECT_EXIT(write_twice(true, -1), ExitedWithCode(1), "out-of-bounds write");
}

// Frees a word, allocates some more, and then uses the word.
[[noreturn]] void after_freeing(int allocations, void (*use)(int* word)) {
  int* word = static_cast<int*>(allocate(sizeof(int)));
  deallocate(word);
  for (int i = 0; i < allocations; ++i) allocate(sizeof(int));
  use(word);
  std::exit(0);
}

TEST(ThreadedDeathTest, FindsAUseAfterFree) {
  const auto write = [](int* word) { start(0, [=] { __tsan_write4(word); }); };
  EXPECT_EXIT(after_freeing(0, write), ExitedWithCode(1), "after it was freed");
  EXPECT_EXIT(after_freeing(1, write), ExitedWithCode(1), "after it was freed");
  EXPECT_EXIT(after_freeing(1, [](int* word) { deallocate(word); }), ExitedWithCode(1),
              "not a live allocation");
}

// Together the heaps are larger than all the addresses that there are for them.
[[noreturn]] void allocate_heaps_in_turn() {
  constexpr size_t kHeapBytes = size_t{1} << 30;
  int* kept = static_cast<int*>(allocate(sizeof(int)));
  *kept = 1;
  for (int i = 0; i < 4200; ++i) {
    void* heap = allocate(kHeapBytes);
    if (!heap) std::abort();
    deallocate(heap);
  }
  if (*kept != 1) std::abort();
  deallocate(kept);
  std::exit(0);
}

TEST(ThreadedDeathTest, UsesFreedAddressesWhenNoOthersAreLeft) {
  EXPECT_EXIT(allocate_heaps_in_turn(), ExitedWithCode(0), "^$");
}

TEST(ThreadedDeathTest, RefusesABlockThatIsTooLarge) {
  EXPECT_EXIT(start(0, [] {}, 1025), ExitedWithCode(1), "1 to 1024 threads");
}

TEST(Threaded, TellsHipsHeadersFromAUsersOwn) {
  std::string prefix = testing::TempDir() + "fenceline-XXXXXX";
  ASSERT_TRUE(mkdtemp(prefix.data()));
  std::filesystem::create_directories(prefix + "/include/hip");
  EXPECT_FALSE(is_hip_header(prefix + "/include/hip/ring.h"));
  std::ofstream(prefix + "/include/hip/hip_runtime.h").close();
  EXPECT_TRUE(is_hip_header(prefix + "/include/hip/hip_api.h"));
  EXPECT_TRUE(is_hip_header(prefix + "/src/include/hip/detail/api.hpp"));
  std::filesystem::remove_all(prefix);
}

}  // namespace
}  // namespace fenceline::threaded
