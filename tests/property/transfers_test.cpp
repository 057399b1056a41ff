// Runs random puts, gets, fences, quiets and signals through the clocks and the transfer checker,
// and through a reference that keeps a plain set of transfers for everything that a thread knows.
#include "checkers/transfers/transfers.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

#include "sim/model/store_history.h"
#include "tests/property/digits.h"

namespace fenceline::test {
namespace {

constexpr uint32_t kGpus = 3;
constexpr uint32_t kGroupSize = kWaveSize + 1;  // Its first and last threads take part.
constexpr uint32_t kThreads = 2 * kGpus;
constexpr uint64_t kBytes = 6;

using Ids = std::set<size_t>;

struct Knowledge {
  Ids issued;
  Ids fenced;
  Ids arrived;
  Ids complete;

  void learn(const Knowledge& other) {
    issued.insert(other.issued.begin(), other.issued.end());
    fenced.insert(other.fenced.begin(), other.fenced.end());
    arrived.insert(other.arrived.begin(), other.arrived.end());
    complete.insert(other.complete.begin(), other.complete.end());
  }
};

struct Range {
  uint32_t gpu = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
  bool writes = false;

  bool conflicts_with(const Range& other) const {
    return (writes || other.writes) && gpu == other.gpu && offset < other.offset + other.size &&
           other.offset < offset + size;
  }
};

struct Held {
  size_t transfer;
  Range range;
  bool put_destination;
};

class TransferTwins {
 public:
  TransferTwins() {
    for (uint32_t gpu = 0; gpu < kGpus; ++gpu) {
      const DeviceId device{static_cast<uint16_t>(gpu)};
      const ActivityId launch = registry_.add_activity({.kind = ActivityKind::kKernel,
                                                        .timeline = registry_.add_timeline(),
                                                        .device = device,
                                                        .kernel = &kernel_});
      groups_.emplace_back(registry_, launch, 0, kGroupSize, VectorClock{});
      regions_.push_back({.id = RegionId{gpu + 1}, .device = device, .size = kBytes});
      flags_.emplace_back(0);
    }
  }

  // Returns false once the program has had a race of either kind, after which anything goes.
  bool step(uint64_t digits) {
    digits_ = Digits(digits);
    self_ = below(kThreads);
    expected_ = racy_ = false;
    switch (below(12)) {
      case 0:
      case 1:
      case 2: transfer(); break;
      case 3: access(); break;
      case 4: fence_or_quiet(); break;
      case 5: barrier(); break;
      case 6:
      case 7: signal(below(kGpus), std::nullopt); break;
      default: wait();
    }
    if (!racy_) RC_ASSERT((findings_.size() != 0) == expected_);
    return !racy_ && !expected_;
  }

 private:
  uint64_t below(uint64_t count) { return digits_.below(count); }
  uint32_t gpu() const { return self_ / 2; }
  Thread thread() { return {groups_[gpu()], self_ % 2 * kWaveSize}; }
  Knowledge& known() { return known_[self_]; }

  Range pick(uint32_t on, uint64_t size, bool writes) {
    return {on, below(kBytes - size + 1), size, writes};
  }

  void judge(const Range& use, bool fence_orders_it) {
    for (const Held& held : held_) {
      if (!held.range.conflicts_with(use)) continue;
      const size_t id = held.transfer;
      const bool in_order = fence_orders_it && issuers_[id] == gpu() && known().fenced.contains(id);
      racy_ |= !known().issued.contains(id);
      expected_ |= !known().complete.contains(id) &&
                   !(held.put_destination && (in_order || known().arrived.contains(id)));
    }
  }

  void access() {
    const Range use = pick(below(kGpus), 1 + below(2), below(2) == 0);
    judge(use, use.writes);
    checker_.on_access({thread(), kNoSite, use.writes, &regions_[use.gpu], use.offset, use.size});
  }

  void transfer() {
    const bool is_put = below(4) != 0;
    const bool blocking = is_put && below(2) == 0;
    const bool signalled = is_put && below(2) == 0;
    const uint32_t peer = below(kGpus);
    const uint64_t size = 1 + below(3);
    const Range from = pick(is_put ? gpu() : peer, size, false);
    const Range to = pick(is_put ? peer : gpu(), size, true);
    if (from.conflicts_with(to)) return;
    judge(from, false);
    judge(to, is_put);

    const size_t id = issuers_.size();
    issuers_.push_back(gpu());
    targets_.push_back(to.gpu);
    known().issued.insert(id);
    if (!blocking) held_.push_back({id, from, false});
    held_.push_back({id, to, is_put});
    checker_.on_transfer({thread(),
                          kNoSite,
                          issue_transfer(thread(), regions_[to.gpu].device, signalled),
                          is_put,
                          blocking,
                          {&regions_[from.gpu], from.offset},
                          {&regions_[to.gpu], to.offset},
                          size});
    if (signalled) signal(peer, id);
  }

  void fence_or_quiet() {
    const bool quiet = below(2) == 0;
    for (const size_t id : known().issued) {
      if (issuers_[id] == gpu()) (quiet ? known().complete : known().fenced).insert(id);
    }
    if (quiet) return complete_transfers(thread(), thread().group().device);
    fence_transfers(thread());
  }

  void barrier() {
    known_[self_ ^ 1].learn(known());
    known() = known_[self_ ^ 1];
    const std::array<BarrierArrival, 2> waves{{{~LaneMask{0}, ~LaneMask{0}, true}, {1, 1, true}}};
    fenceline::barrier(groups_[gpu()], waves);
  }

  void signal(uint32_t to, std::optional<size_t> payload) {
    const bool adds = below(2) == 0;
    Knowledge& implied = implied_[to];
    if (!adds) implied = {};
    implied.learn(known());
    for (const size_t id : known().fenced) {
      if (issuers_[id] == gpu() && targets_[id] == to) implied.arrived.insert(id);
    }
    if (payload) implied.arrived.insert(*payload);
    flags_[to].append(
        flags_[to].newest().value + 1, StoreId{++stores_}, adds,
        {thread(), kNoSite, Order::kRelease, Scope::kSystem, false, regions_[to].device}, seq_cst_);
  }

  void wait() {
    known().learn(implied_[gpu()]);
    flags_[gpu()].acquire(flags_[gpu()].size() - 1, {thread(), kNoSite, Order::kAcquire});
  }

  KernelInfo kernel_;
  SiteTable sites_;
  ThreadRegistry registry_;
  Findings findings_{sites_, registry_};
  TransferChecker checker_{findings_};
  SeqCstOrder seq_cst_;
  std::deque<Group> groups_;
  std::vector<Region> regions_;
  std::vector<StoreHistory> flags_;
  uint64_t stores_ = 0;

  std::array<Knowledge, kThreads> known_;
  std::array<Knowledge, kGpus> implied_;  // By each GPU's flag.
  std::vector<uint32_t> issuers_;
  std::vector<uint32_t> targets_;
  std::vector<Held> held_;

  Digits digits_{0};
  uint32_t self_ = 0;
  bool expected_ = false;
  bool racy_ = false;
};

// A step that would end the program is tried and then left out, so that programs get long.
TEST(Transfers, AgreeWithTheReference) {
  EXPECT_TRUE(rc::check([] {
    std::vector<uint64_t> kept;
    auto twins = std::make_unique<TransferTwins>();
    for (const uint64_t step : *instructions(1)) {
      if (twins->step(step)) {
        kept.push_back(step);
        continue;
      }
      twins = std::make_unique<TransferTwins>();
      for (const uint64_t earlier : kept) twins->step(earlier);
    }
  }));
}

}  // namespace
}  // namespace fenceline::test
