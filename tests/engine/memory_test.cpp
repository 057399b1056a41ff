// Allocations, atomics and what they order.
#include "tests/engine/rig.h"

namespace fenceline::test {
namespace {

// One workgroup writes data and then a flag. Another waits for the flag and reads the data.
int unordered_reads_of_message(Order signal, Order wait, uint64_t schedule) {
  Rig rig({}, schedule);
  int& data = *rig.zeros(1);
  int& flag = *rig.zeros(1);
  rig.launch(rig.new_stream(), {atomic(Op::kLoad, wait, flag), repeat_while_zero(),
                                plain([&](const Running& at) { at.load(data); })});
  rig.launch(rig.new_stream(), {plain([&](const Running& at) { at.store(data, 7); }),
                                atomic(Op::kStore, signal, flag, 1)});
  EXPECT_TRUE(rig.drains());
  return rig.unordered_reads;
}

TEST(Memory, AFlagOrdersDataOnlyWithReleaseAndAcquire) {
  for (uint64_t schedule = 0; schedule < kSchedules; ++schedule) {
    EXPECT_EQ(unordered_reads_of_message(Order::kRelease, Order::kAcquire, schedule), 0);
    EXPECT_EQ(unordered_reads_of_message(Order::kRelaxed, Order::kAcquire, schedule), 1);
    EXPECT_EQ(unordered_reads_of_message(Order::kRelease, Order::kRelaxed, schedule), 1);
  }
}

TEST(Memory, NoAtomicAddIsLost) {
  for (uint64_t schedule = 0; schedule < kSchedules; ++schedule) {
    Rig rig({}, schedule);
    int& counter = *rig.zeros(1);
    rig.launch(rig.new_stream(), {atomic(Op::kRmw, Order::kRelaxed, counter, 2)}, 3, 70);
    ASSERT_TRUE(rig.drains());
    EXPECT_EQ(counter, 420);
  }
}

// Each of two threads stores to one word and loads the other.
std::set<int> outcomes_of_store_buffering(Order order) {
  std::set<int> outcomes;
  for (uint64_t schedule = 0; schedule < 4 * kSchedules; ++schedule) {
    Rig rig({}, schedule);
    int* words = rig.zeros(2);
    int sum = 0;
    for (const int own : {0, 1}) {
      rig.launch(rig.new_stream(), {atomic(Op::kStore, order, words[own], 1),
                                    atomic(Op::kLoad, order, words[1 - own]),
                                    plain([&](const Running& at) { sum += at.lane.value; })});
    }
    EXPECT_TRUE(rig.drains());
    outcomes.insert(sum);
  }
  return outcomes;
}

TEST(Memory, OnlySeqCstKeepsBothLoadsFromBeingStale) {
  EXPECT_EQ(outcomes_of_store_buffering(Order::kRelaxed), (std::set{0, 1, 2}));
  EXPECT_EQ(outcomes_of_store_buffering(Order::kSeqCst), (std::set{1, 2}));
}

TEST(Memory, StrayAccessesAreToldApart) {
  using enum StrayAccess::Why;
  Rig rig;
  int* live = rig.zeros(4);
  Allocation& freed = rig.allocate(4);
  rig.machine.memory().address_space.free(freed, rig.machine.host().thread(), kNoSite);
  const auto read = [](const int* address) {
    return plain([=](const Running& at) { at.load(*address); });
  };
  rig.launch(rig.gpu(0).null_stream(),
             {read(live + 3), read(live + 4), read(live - 1), read(Rig::ints(freed))});
  ASSERT_TRUE(rig.drains());
  EXPECT_EQ(std::exchange(rig.strays, {}), (std::vector{kOutside, kOutside, kFreed}));

  for (const bool has_access : {false, true}) {
    rig.gpu(1).peers[0] = has_access;
    rig.launch(rig.gpu(1).null_stream(), {read(live)});
    ASSERT_TRUE(rig.drains());
    EXPECT_EQ(rig.strays, std::vector{kNoPeerAccess});
  }
}

TEST(Memory, AnAddressIsNeverReused) {
  Rig rig;
  Allocation& first = rig.allocate(1);
  AddressSpace& space = rig.machine.memory().address_space;
  space.free(first, rig.machine.host().thread(), kNoSite);
  EXPECT_NE(rig.allocate(1).base, first.base);
  EXPECT_EQ(space.find(first.base), &first);
  EXPECT_EQ(space.find_holding(first.base, 1), nullptr);
}

TEST(Memory, AnUnwrittenReadEndsARunThatDoesNotTrack) {
  Rig rig;
  int* fresh = Rig::ints(rig.allocate(2, false));
  rig.launch(rig.gpu().null_stream(), {plain([=](const Running& at) {
               at.store(fresh[0], 1);
               at.load(fresh[0]);
             })});
  ASSERT_TRUE(rig.drains());
  rig.launch(rig.gpu().null_stream(), {plain([=](const Running& at) { at.load(fresh[1]); })});
  EXPECT_FALSE(rig.drains());
  EXPECT_TRUE(rig.machine.memory().unwritten.noticed);
}

}  // namespace
}  // namespace fenceline::test
