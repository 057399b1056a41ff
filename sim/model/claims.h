// One number for each piece of memory, which shows that its accesses cannot race. It does not say
// where they were made, so a conflict is only a doubt, and no finding.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace fenceline {

// Threads that nothing orders, such as those of a launch, have a range of claims:
//
//   first       several have read the piece
//   first + 1   several have changed it, all by relaxed read-modify-writes
//   first + 2   thread 0 has read it, and no other has touched it
//   first + 3   thread 0 has written it, and no other has touched it
//   first + 4   the same two for thread 1, and so on
//
// Ranges are even, and above 0, which is the claim of a piece that nobody has touched.
using Claim = uint32_t;
constexpr Claim kFirstClaim = 2;

enum class ClaimKind : uint8_t { kRead, kWrite, kCount };

struct Claimant {
  static constexpr uint64_t claims_for(uint64_t threads) { return 2 * (threads + 1); }

  // The thread that many after this one.
  Claimant plus(uint32_t threads) const { return {floor, first, count, own + 2 * threads}; }

  // Leaves the piece as it is if that fails.
  template <ClaimKind kKind>
  [[gnu::always_inline]] bool take(Claim& piece) const {
    Claim taken = own;
    decide<kKind>(piece, taken);
    if (taken != 0) piece = taken;
    return taken != 0;
  }
  // The same for this thread and the 7 after it, which have a piece each.
  template <ClaimKind kKind>
  [[gnu::always_inline]] bool take_eight(Claim* pieces) const {
    using Eight = Claim __attribute__((ext_vector_type(8)));
    Eight old;
    std::memcpy(&old, pieces, sizeof old);
    Eight taken = own + Eight{0, 2, 4, 6, 8, 10, 12, 14};
    decide<kKind>(old, taken);
    if (__builtin_reduce_or(taken == 0) != 0) return false;
    std::memcpy(pieces, &taken, sizeof taken);
    return true;
  }
  // Turns a reader's claim into what the piece is to hold, or into 0 if that thread may not take
  // it. `C` is a claim or a vector of them.
  template <ClaimKind kKind, class C>
  [[gnu::always_inline]] void decide(const C& old, C& claim) const {
    const C none = 0;
    const C several = kKind == ClaimKind::kRead ? first : first + 1;
    const auto is_own = (old ^ claim) <= 1;
    if constexpr (kKind == ClaimKind::kRead) {
      const C shared = old - first < count && old % 2 == 0 ? several : none;
      claim = old < floor ? claim : (is_own ? old : shared);
    } else if constexpr (kKind == ClaimKind::kWrite) {
      claim = old < floor || is_own ? claim + 1 : none;
    } else {
      claim = old < floor || old == several ? several : (is_own ? claim + 1 : none);
    }
  }

  bool take(ClaimKind kind, Claim& piece) const {
    if (kind == ClaimKind::kRead) return take<ClaimKind::kRead>(piece);
    return kind == ClaimKind::kWrite ? take<ClaimKind::kWrite>(piece)
                                     : take<ClaimKind::kCount>(piece);
  }

  Claim floor = 0;  // The accesses of all claims below it happen before the range's threads begin.
  Claim first = 0;
  Claim count = 0;
  Claim own = 0;
};

// Those of some bytes. Its pieces are as wide as the accesses so far allow.
class Claims {
 public:
  explicit Claims(uint32_t size) : size_(size) {}

  // `places` is the bitwise or of offsets and sizes.
  bool fits(uint64_t places) const { return (places & misfit_) == 0; }
  // Returns whether the claims have moved.
  bool refine(uint64_t places) {
    if (fits(places)) return false;
    const bool had_any = !pieces_.empty();
    split(std::countr_zero(places | kWidestPiece));
    return had_any;
  }
  bool has_pieces_of(uint64_t size) const { return size == misfit_ + 1; }
  Claim* data() { return pieces_.data(); }
  void clear() { std::ranges::fill(pieces_, 0); }
  // Those that have any of the bytes.
  std::span<Claim> pieces(uint64_t offset, uint64_t size) {
    if (pieces_.empty()) return {};
    return {&pieces_[offset >> shift_], &pieces_[(offset + size - 1) >> shift_] + 1};
  }

  // Also fails if the bytes do not fit. It may have taken some of them then.
  template <ClaimKind kKind>
  [[gnu::always_inline]] bool take(const Claimant& by, uint64_t offset, uint64_t size) {
    if (!fits(offset | size)) return false;
    Claim* piece = &pieces_[offset >> shift_];
    for (uint64_t left = size >> shift_; by.take<kKind>(*piece); ++piece) {
      if (--left == 0) return true;
    }
    return false;
  }
  // The same for neighbouring threads, each with the bytes after those of the one before.
  template <ClaimKind kKind>
  [[gnu::always_inline]] bool take_each(Claimant by, uint64_t offset, uint64_t size,
                                        uint32_t threads) {
    if (threads >= 8 && has_pieces_of(size) && fits(offset)) {
      Claim* pieces = &pieces_[offset >> shift_];
      // The last eight may overlap those before, as a thread can take its piece again.
      const Claim own = by.own;
      for (uint32_t done = 0; done < threads; done += 8) {
        const uint32_t first = std::min(done, threads - 8);
        by.own = own + 2 * first;
        __builtin_prefetch(pieces + first + threads);  // For the next wavefront.
        if (!by.take_eight<kKind>(pieces + first)) return false;
      }
      return true;
    }
    for (; threads > 0 && take<kKind>(by, offset, size); --threads, offset += size) by = by.plus(1);
    return threads == 0;
  }

 private:
  static constexpr uint64_t kWidestPiece = 16;

  void split(int shift) {
    std::vector<Claim> finer((size_ >> shift) + 1);
    for (size_t i = 0; i < finer.size() && !pieces_.empty(); ++i)
      finer[i] = pieces_[i >> (shift_ - shift)];
    pieces_ = std::move(finer);
    shift_ = shift;
    misfit_ = (uint64_t{1} << shift) - 1;
  }

  uint64_t misfit_ = ~uint64_t{0};
  uint32_t shift_ = 0;
  uint32_t size_;
  std::vector<Claim> pieces_;
};

}  // namespace fenceline
