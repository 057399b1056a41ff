// A user's test program. The tests named Failing.* must fail, and the others pass.
#include <fenceline/device/device.h>
#include <fenceline/testing/gtest.h>
#include <rapidcheck/gtest.h>
#include <unistd.h>

#include <sys/syscall.h>
#include <thread>

using fenceline::testing::finds;
using fenceline::testing::is_clean;
using namespace fenceline::device;

namespace {

constexpr fenceline::testing::Options kSmall{.gpus = 2, .schedules = 11};

__device__ int calls;

// Above 64 threads, two of them share a slot.
__global__ void fill(int* slots) {
  slots[threadIdx.x % 64] = 1;
  if (threadIdx.x == 0) ++calls;
}

__global__ void wait_forever(int* flag) {
  while (atomicAdd(flag, 0) == 0) {
  }
}

void fill_with(int threads) {
  run_world({}, [&](World& world) {
    int* slots = world.zeros<int>(64);
    fill<<<1, threads, 0, world.stream()>>>(slots);
    EXPECT_EQ(world.read(slots, 64)[63], 1);
  });
}

void hang() {
  run_world({}, [](World& world) { wait_forever<<<1, 1>>>(world.zeros<int>(1)); });
}

bool says(const fenceline::testing::Result& result, const char* words) {
  return !result && std::string(result.message()).find(words) != std::string::npos;
}

TEST(Assertions, TellCleanFromFaulty) {
  EXPECT_TRUE(is_clean([] { fill_with(64); }));
  EXPECT_TRUE(finds("race", [] { fill_with(65); }, kSmall));
  EXPECT_TRUE(finds("deadlock", hang, kSmall));
  EXPECT_TRUE(says(finds("race", hang, kSmall), "expected a finding of kind 'race'"));
  EXPECT_TRUE(says(finds("race", [] { fill_with(64); }, kSmall), "clean"));
  EXPECT_TRUE(says(finds("racy", hang), "no such kind"));
  EXPECT_TRUE(says(is_clean(hang, {.gpus = 0}), "gpus must be"));
  EXPECT_TRUE(says(is_clean([] { fill_with(64); }, {.max_iterations = 1}), "inconclusive"));
  EXPECT_TRUE(says(is_clean([] { fill_with(64); }, {.max_threads = 1}), "max-threads"));
}

TEST(Assertions, TakeAJudge) {
  constexpr fenceline::testing::Options kOnMi300x{
      .gpus = 1, .schedules = 4, .judge = fenceline::testing::Judge::kGfx942};
  EXPECT_TRUE(is_clean([] { fill_with(65); }, kOnMi300x));  // The two store equal values.
  EXPECT_TRUE(finds("deadlock", hang, kOnMi300x));
}

TEST(Assertions, SeeWhatGoesWrongInTheBody) {
  EXPECT_TRUE(says(is_clean([] { fill_with(63); }, kSmall), "world.read(slots, 64)[63]"));
  EXPECT_TRUE(says(is_clean([] { throw Error("no luck"); }, kSmall), "no luck"));
  EXPECT_TRUE(says(is_clean([] { RC_ASSERT(false); }, kSmall), "RC_ASSERT"));
  const auto fails_and_exits = [] {
    ADD_FAILURE() << "seen at once";
    std::exit(0);
  };
  EXPECT_TRUE(says(is_clean(fails_and_exits, kSmall), "seen at once"));
  EXPECT_TRUE(says(is_clean([] { std::abort(); }, kSmall), "aborted"));
  const auto nests = [] { EXPECT_TRUE(is_clean([] {})); };
  EXPECT_TRUE(says(is_clean(nests, kSmall), "inside another"));
  EXPECT_TRUE(
      says(is_clean(nests, {.schedules = 1, .max_iterations = UINT64_MAX}), "inside another"));
}

TEST(Assertions, GiveEachScheduleFreshGpusAndVariables) {
  int runs = 0;
  const auto body = [&] {
    fill_with(64);
    int count = 0;
    check(hipMemcpyFromSymbol(&count, HIP_SYMBOL(calls), sizeof count));
    EXPECT_EQ(count + ++runs, 2);
    check(hipGetDeviceCount(&count));
    EXPECT_EQ(count, 2);
  };
  EXPECT_TRUE(is_clean(body, kSmall));
  EXPECT_EQ(runs, 0);
}

TEST(Assertions, RefuseWhatABodyCouldNotTakeAlong) {
  int* outside = nullptr;
  check(hipMalloc(&outside, sizeof(int)));
  EXPECT_TRUE(says(is_clean([] {}), "in use outside the body"));
  check(hipFree(outside));
  hipStream_t stream = nullptr;
  check(hipStreamCreate(&stream));
  EXPECT_TRUE(says(is_clean([] {}), "alive outside the body"));
  check(hipStreamDestroy(stream));
  std::thread([] { EXPECT_TRUE(says(is_clean([] {}), "another thread")); }).join();
  EXPECT_TRUE(is_clean([] {}, kSmall));
}

RC_GTEST_PROP(Assertions, WorkInProperties, ()) {
  const int extra = *rc::gen::inRange(1, 100);
  RC_ASSERT(finds("race", [&] { fill_with(64 + extra); }, {.gpus = 1, .schedules = 1}));
}

// It is idle for 14 s, which is the shortest wait that there is.
TEST(Slow, GivesUpOnABodyThatIsBlocked) {
  const auto reads_for_ever = [] {
    int ends[2];
    char byte = 0;
    ASSERT_EQ(syscall(SYS_pipe, ends), 0);  // The run does not know this one.
    EXPECT_EQ(read(ends[0], &byte, 1), 1);
  };
  EXPECT_TRUE(says(is_clean(reads_for_ever, {.max_seconds = 1}), "blocked outside the simulator"));
}

TEST(Failing, AfterSettingAVariable) {
  const int one = 1;
  check(hipMemcpyToSymbol(HIP_SYMBOL(calls), &one, sizeof one));
  EXPECT_TRUE(is_clean([] {}));
}

TEST(Failing, Plainly) {
  EXPECT_TRUE(is_clean([] { fill_with(65); }, kSmall));
}

RC_GTEST_PROP(Failing, InAProperty, ()) {
  const int threads = *rc::gen::inRange(64, 1024).as("threads");
  RC_ASSERT(is_clean([&] { fill_with(threads); }, {.gpus = 1, .schedules = 1}));
}

}  // namespace
