// Wavefronts, workgroups and residency.
#include "tests/engine/rig.h"

namespace fenceline::test {
namespace {

TEST(Gpu, RunsEveryThreadOnce) {
  Rig rig;
  int* out = rig.zeros(300);
  rig.launch(rig.new_stream(), {plain([=](const Running& at) {
               int& own = out[at.workgroup() * 100 + at.thread()];
               at.store(own, at.load(own) + 1);
             })},
             3, 100);
  ASSERT_TRUE(rig.drains());
  EXPECT_EQ(std::count(out, out + 300, 1), 300);
}

TEST(Gpu, ABarrierOrdersTheWavefrontsOfAWorkgroup) {
  for (uint64_t schedule = 0; schedule < kSchedules; ++schedule) {
    Rig rig({}, schedule);
    int* out = rig.zeros(128);
    rig.launch(rig.new_stream(),
               {plain([](const Running& at) { at.store(at.shared(at.thread()), at.thread()); }),
                syncthreads(), plain([=](const Running& at) {
                  at.store(out[at.thread()], at.load(at.shared(127 - at.thread())));
                })},
               1, 128);
    ASSERT_TRUE(rig.drains());
    EXPECT_EQ(rig.unordered_reads, 0);
    for (int i = 0; i < 128; ++i) ASSERT_EQ(out[i], 127 - i);
  }
}

TEST(Gpu, LanesOfAWavefrontShareABallot) {
  Rig rig;
  int* out = rig.zeros(8);
  rig.launch(rig.new_stream(),
             {{{.op = Op::kBallot}, [](const Running& at) { at.lane.value = at.thread() % 2; }},
              plain([=](const Running& at) { at.store(out[at.thread()], at.lane.value); })},
             1, 8);
  ASSERT_TRUE(rig.drains());
  EXPECT_EQ(std::count(out, out + 8, 0b10101010), 8);
}

// Two workgroups of 1,024 threads fill a compute unit.
TEST(Gpu, AWorkgroupWaitsForRoom) {
  for (const uint32_t units : {1, 2}) {
    Rig rig({.compute_units = units});
    int& flag = *rig.zeros(1);
    const auto is_last = [](const Running& at) { return at.workgroup() == 2; };
    rig.launch(rig.new_stream(),
               {only_if(is_last, atomic(Op::kStore, Order::kRelease, flag, 1)),
                atomic(Op::kLoad, Order::kAcquire, flag), repeat_while_zero()},
               3, 1024);
    ASSERT_EQ(rig.drains(), units == 2);
    if (units == 2) continue;
    ASSERT_EQ(rig.stall.value().not_resident.size(), 1);
    EXPECT_EQ(rig.stall->not_resident[0].started, 2);
    EXPECT_EQ(rig.stall->not_resident[0].limited_by, Scarce::kWavefrontSlots);
  }
}

TEST(Gpu, AWaitThatOnlyALaneBehindItCanEndIsAHang) {
  Rig rig;
  int& flag = *rig.zeros(1);
  const auto is_first = [](const Running& at) { return at.thread() == 0; };
  const auto is_second = [](const Running& at) { return at.thread() == 1; };
  const auto goes_round = [](const Running& at) { return at.thread() == 0 && at.lane.value == 0; };
  rig.launch(rig.new_stream(),
             {only_if(is_first, atomic(Op::kLoad, Order::kAcquire, flag)),
              only_if(goes_round, repeat_while_zero()),
              only_if(is_second, atomic(Op::kStore, Order::kRelease, flag, 1))},
             1, 2);
  ASSERT_TRUE(rig.drains());
  EXPECT_EQ(rig.only_incident<LockstepHang>().waiter.thread.lane, 0);
  EXPECT_EQ(rig.incidents[0].where.thread.lane, 1);
}

}  // namespace
}  // namespace fenceline::test
