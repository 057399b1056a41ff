// The screen of memory/screen.h, for one workgroup's LDS. Nobody else can see that, so each barrier
// of all threads begins a new range of claims.
#pragma once

#include "sim/engine/memory/allocation.h"
#include "sim/model/claims.h"

namespace fenceline {

class LdsScreen {
 public:
  // A loop's reads.
  struct Reads {
    uint32_t offset;
    uint32_t size;
    int32_t stride;
    uint16_t count;
    uint16_t thread;
  };

  LdsScreen(std::span<const Allocation> variables, uint32_t threads);

  // If one of these fails, the accesses may race.
  template <ClaimKind kKind>
  [[gnu::always_inline]] bool take(uint32_t variable, uint32_t thread, uint64_t offset,
                                   uint64_t size) {
    Variable& own = variables_[variable];
    if (kKind != ClaimKind::kRead && !own.is_written && !begin_writes(own)) return false;
    own.claims.refine(offset | size);
    return own.claims.take<kKind>(claimant(thread), offset, size);
  }
  [[gnu::always_inline]] bool take(uint32_t variable, const Reads& reads) {
    Variable& own = variables_[variable];
    if (own.is_written || own.put_off.size() == kMostPutOff) return claim(own, reads);
    own.put_off.push_back(reads);
    latest_[reads.thread] = first_;
    return true;
  }

  bool has_access_since_barrier(uint32_t thread) const { return latest_[thread] == first_; }
  // All accesses so far come before all that follow.
  void settle();

 private:
  static constexpr size_t kMostPutOff = 1 << 14;

  struct Variable {
    Claims claims;
    bool is_written = false;     // Since the barrier.
    std::vector<Reads> put_off;  // They need claims only if a write follows them.
  };

  Claimant claimant(uint32_t thread) {
    latest_[thread] = first_;
    return {first_, first_, count_, first_ + static_cast<Claim>(Claimant::claims_for(thread))};
  }
  bool claim(Variable& variable, const Reads& reads);
  bool begin_writes(Variable& variable);

  Claim first_ = kFirstClaim;
  Claim count_;
  std::vector<Variable> variables_;
  std::vector<Claim> latest_;  // For each thread, `first_` as it was at its latest access.
};

}  // namespace fenceline
