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

  struct Variable {
    bool contains(uint64_t offset, uint64_t bytes) const {
      return offset < size && bytes <= size - offset;
    }

    uintptr_t base;
    uint64_t size;  // 0 if it is not screened.
    Allocation* memory;
    WrittenBytes* written;
    Claims claims;
    bool is_written = false;     // Since the barrier.
    std::vector<Reads> put_off;  // They need claims only if a write follows them.
    size_t put_off_count = 0;    // The rest are spare, so that adding one makes no call.
  };

  // It ends the shortcuts that `screening` allows, whenever it has to.
  LdsScreen(std::span<Allocation> variables, uint32_t threads, abi::Screening& screening);

  Variable& operator[](uint32_t index) { return variables_[index]; }
  // The one that holds the address, or null.
  Variable* find(uintptr_t address) {
    for (Variable& one : variables_) {
      if (address - one.base < one.size) return &one;
    }
    return nullptr;
  }

  // If this fails, the access may race.
  bool take(ClaimKind kind, uint32_t variable, uint32_t thread, uint64_t offset, uint64_t size);
  bool take(uint32_t variable, const Reads& reads);
  // These two make no call, and may also fail where the others would not.
  template <ClaimKind kKind>
  [[gnu::always_inline]] bool take_quickly(Variable& variable, uint32_t thread, uint64_t offset,
                                           uint64_t size) {
    return (kKind == ClaimKind::kRead || variable.is_written) &&
           variable.claims.take<kKind>(claimant(thread), offset, size);
  }
  [[gnu::always_inline]] static bool take_quickly(Variable& variable, const Reads& reads) {
    Reads* room = room_to_put_off(variable, 1);
    if (room) *room = reads;
    return room != nullptr;
  }
  // Null if there is none. Otherwise the caller must fill it.
  [[gnu::always_inline]] static Reads* room_to_put_off(Variable& variable, size_t count) {
    if (variable.is_written || variable.put_off_count + count > variable.put_off.size())
      return nullptr;
    return &variable.put_off[std::exchange(variable.put_off_count, variable.put_off_count + count)];
  }

  Claimant claimant(uint32_t thread) const {
    return {first_, first_, count_, first_ + static_cast<Claim>(Claimant::claims_for(thread))};
  }
  Claim first_claim() const { return first_; }
  // All accesses so far come before all that follow.
  void settle();

 private:
  static constexpr size_t kMostPutOff = 1 << 14;

  void refine(Variable& variable, uint64_t places);
  bool claim(Variable& variable, const Reads& reads);

  Claim first_ = kFirstClaim;
  Claim count_;
  std::vector<Variable> variables_;
  abi::Screening& screening_;
};

}  // namespace fenceline
