// How a run waits, stalls and ends.
#include "tests/engine/rig.h"

namespace fenceline::test {
namespace {

TEST(Scheduling, AWaitThatNobodyEndsIsAStallThatNamesItsWord) {
  Rig rig;
  int* flags = rig.zeros(2);
  rig.launch(rig.new_stream(), {atomic(Op::kLoad, Order::kAcquire, flags[1]), repeat_while_zero()});
  ASSERT_FALSE(rig.drains());
  const Stall& stall = rig.stall.value();
  EXPECT_EQ(stall.polls.at(0).words.at(0).offset, sizeof(int));
  EXPECT_EQ(stall.hosts.at(0).call, "drain");
  EXPECT_EQ(rig.run_ends, 1);
}

TEST(Scheduling, VirtualTimeJumpsToADeadline) {
  constexpr Nanoseconds kHour = 3'600'000'000'000;
  Rig rig;
  EXPECT_FALSE(rig.machine.host().wait_until({.call = "sleep", .deadline = kHour, .is_sleep = true},
                                             [] { return false; }));
  EXPECT_EQ(rig.machine.scheduler().now(), kHour);
}

std::vector<uint32_t> order_of_workgroups(uint64_t schedule) {
  Rig rig({}, schedule);
  std::vector<uint32_t> order;
  rig.launch(rig.new_stream(), {plain([&](const Running& at) { order.push_back(at.workgroup()); })},
             6);
  EXPECT_TRUE(rig.drains());
  return order;
}

TEST(Scheduling, AScheduleRepeatsAndOthersDiffer) {
  std::set<std::vector<uint32_t>> orders;
  for (uint64_t schedule = 0; schedule < kSchedules; ++schedule) {
    EXPECT_EQ(order_of_workgroups(schedule), order_of_workgroups(schedule));
    orders.insert(order_of_workgroups(schedule));
  }
  EXPECT_GT(orders.size(), 4);
}

TEST(Scheduling, AnEndlessLoopReachesItsLimit) {
  Rig rig({.max_iterations = 1000});
  rig.launch(rig.new_stream(), {plain([](const Running&) {}), repeat_for_ever()});
  ASSERT_FALSE(rig.drains());
  EXPECT_EQ(rig.only_incident<LimitReached>().which, LimitReached::Which::kIterations);
  EXPECT_EQ(rig.machine.sites()[rig.incidents[0].where.site].op, Op::kBackEdge);
  EXPECT_FALSE(rig.stall);
}

TEST(Scheduling, ThreadsCountOverAllLaunches) {
  Rig rig({.max_threads = 100});
  const auto launch = [&] { rig.launch(rig.gpu().null_stream(), {}, 2, 30); };
  EXPECT_TRUE(rig.completes(launch));
  EXPECT_FALSE(rig.completes(launch));
  EXPECT_EQ(rig.only_incident<LimitReached>().which, LimitReached::Which::kThreads);
  EXPECT_TRUE(rig.only_incident<LimitReached>().amount == 120);
}

TEST(Scheduling, ARequestStopsTheRunBetweenSteps) {
  Rig rig;
  int ran = 0;
  rig.launch(rig.new_stream(), {plain([&](const Running& at) {
               ++ran;
               at.machine.request_stop();
             })},
             2, 64);
  ASSERT_FALSE(rig.drains());
  EXPECT_EQ(ran, 64);
  EXPECT_EQ(rig.only_incident<LimitReached>().which, LimitReached::Which::kStopRequest);
}

TEST(Assertions, ABrokenInvariantEndsTheProcess) {
  if (!kAssertions) GTEST_SKIP() << "assertions are off; the sanitize preset has them";
  Rig rig;
  EXPECT_DEATH(rig.machine.device(DeviceId{0}).give_back({}, Room()), "broken invariant");
}

}  // namespace
}  // namespace fenceline::test
