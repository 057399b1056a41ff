// Holds programs to the SHMEM contract, which promises less than the device library happens to do.
#pragma once

#include "checkers/findings.h"
#include "sim/model/observer.h"

namespace fenceline {

// One buffer of a put or get.
struct BufferInUse {
  enum class Role : uint8_t { kPutSource, kPutDestination, kGetSource, kGetDestination };

  Transfer transfer;
  SiteId site = kNoSite;
  Role role = Role::kPutSource;

  ThreadAt where() const { return {transfer.issued.first_thread(), site}; }
};

// The first use of such a buffer, by one line, that came too early.
struct EarlyUse {
  BufferInUse buffer;
  ThreadAt where;
  Time time = 0;
  Time last_barrier = 0;
  VectorClock known;
  bool fence_orders_it = false;  // It is a put, or a kernel's store or atomic.
  Region region;
  ByteSpan bytes;  // Of all such uses in that region.
};

// Looks only at accesses that come after the transfer's issue. Any other conflict is an ordinary
// race with the accesses that carry the transfer out.
class TransferChecker final : public Observer {
 public:
  explicit TransferChecker(Findings& findings) : findings_(findings) {}

  void on_access(const Access& access) override {
    if (!regions_.empty()) check_access(access);
  }
  void on_reads(const Access& first, Repeats repeats) override {
    if (regions_.contains(first.region->id)) Observer::on_reads(first, repeats);
  }
  void on_settled(const SettledBatch& batch) override {
    if (!regions_.empty()) Observer::on_settled(batch);
  }
  void on_wave_access(const WaveAccess& access) override {
    if (regions_.contains(access.first.region->id)) Observer::on_wave_access(access);
  }
  void on_transfer(const TransferIssue& issue) override;
  void on_quiet(Thread thread) override {
    all_quiets_.join({.transfers = thread.clock().transfers});
  }
  void on_region_destroyed(const Region& region, const Thread* by) override;

  // By the key of their finding.
  const std::map<FindingKey, EarlyUse>& early_uses() const { return early_uses_; }

 private:
  // Bytes with the same transfers. A later write subsumes all of those before it.
  struct Stretch {
    uint64_t end = 0;
    std::optional<BufferInUse> written;
    std::vector<BufferInUse> read;
  };
  using Stretches = std::map<uint64_t, Stretch>;  // By offset. They do not overlap.

  void check_access(const Access& access);
  void check(const Access& use, const char* role, bool fence_orders_it);
  void report(const BufferInUse& buffer, const Access& use, const char* role, bool fence_orders_it);
  void record(const Access& range, const BufferInUse& buffer);
  void check_end_of_workgroup(const Region& region, const Stretches& stretches);

  Findings& findings_;
  std::map<RegionId, Stretches> regions_;
  VectorClock all_quiets_;
  std::map<FindingKey, EarlyUse> early_uses_;
};

}  // namespace fenceline
