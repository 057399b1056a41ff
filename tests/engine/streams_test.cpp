// What streams, events and hardware queues order.
#include "tests/engine/rig.h"

namespace fenceline::test {
namespace {

enum class Link : uint8_t { kNone, kSameStream, kEvent, kNullStream, kHostWaits };

// Whether some schedule leaves a reading kernel unordered after a writing one.
bool can_be_unordered(Link link) {
  int unordered = 0;
  for (uint64_t schedule = 0; schedule < kSchedules; ++schedule) {
    Rig rig({}, schedule);
    int& data = *rig.zeros(1);
    Stream& first = rig.gpu().add_stream(
        link == Link::kNullStream ? StreamKind::kBlocking : StreamKind::kNonBlocking, 0);
    Stream& second = link == Link::kSameStream ? first : rig.gpu().null_stream();
    const auto written = rig.launch(first, {plain([&](const Running& at) { at.store(data, 1); })});
    if (link == Link::kEvent) second.enqueue(Marker{}, kNoSite, {{written}});
    if (link == Link::kHostWaits) rig.machine.host().wait_for("wait", {written});
    int seen = 0;
    rig.launch(second, {plain([&](const Running& at) { seen = at.load(data); })});
    EXPECT_TRUE(rig.drains());
    unordered += rig.unordered_reads + (1 - seen);
  }
  return unordered != 0;
}

TEST(Streams, OrderWorkOnlyThroughALink) {
  EXPECT_TRUE(can_be_unordered(Link::kNone));
  for (const Link link : {Link::kSameStream, Link::kEvent, Link::kNullStream, Link::kHostWaits})
    EXPECT_FALSE(can_be_unordered(link)) << +raw(link);
}

TEST(Streams, FillAndCopyRows) {
  Rig rig;
  const Allocation& from = rig.allocate(4, false);
  const Allocation& to = rig.allocate(6);
  Stream& stream = rig.new_stream();
  stream.enqueue(Fill{{from.base}, {from.size}, 9}, kNoSite);
  stream.enqueue(Copy{{to.base, 12}, {from.base, 8}, {8, 2}}, kNoSite);
  ASSERT_TRUE(rig.drains());
  EXPECT_EQ(std::vector(Rig::ints(to), Rig::ints(to) + 6), (std::vector{9, 9, 0, 9, 9, 0}));
}

TEST(Streams, ACopyNoticesThatItsHostMemoryHasGone) {
  Rig rig;
  int local = 0;
  const auto host = std::make_shared<HostAllocation>(HostAllocation::Kind::kLocal);
  rig.new_stream().enqueue(
      Copy{{std::bit_cast<uintptr_t>(&local), 0, 0, host}, {rig.allocate(1).base}, {sizeof local}},
      kNoSite);
  host->freed = true;
  ASSERT_FALSE(rig.drains());
  EXPECT_FALSE(rig.only_incident<FreedHostBuffer>().is_source);
  EXPECT_TRUE(rig.only_incident<FreedHostBuffer>().is_local);
}

TEST(Streams, AWriterBehindItsWaiterInAHardwareQueueIsAHang) {
  for (const uint32_t queues : {1, 2}) {
    Rig rig({.hardware_queues = queues});
    int& flag = *rig.zeros(1);
    rig.launch(rig.new_stream(), {atomic(Op::kLoad, Order::kAcquire, flag), repeat_while_zero()});
    const auto writer =
        rig.launch(rig.new_stream(), {atomic(Op::kStore, Order::kRelease, flag, 1)});
    ASSERT_TRUE(rig.drains());
    ASSERT_EQ(rig.incidents.empty(), queues == 2);
    if (queues == 1) EXPECT_EQ(rig.only_incident<SharedQueueHang>().held, writer->activity);
  }
}

}  // namespace
}  // namespace fenceline::test
