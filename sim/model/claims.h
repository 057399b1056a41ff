// One number for each piece of memory, which shows that its accesses cannot race. It does not say
// where they were made, so a conflict is only a doubt, and no finding.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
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

  // Leaves the piece as it is if that fails.
  template <ClaimKind kKind>
  bool take(Claim& piece) const {
    const bool is_alone = piece < floor || (piece ^ own) <= 1;
    if constexpr (kKind == ClaimKind::kRead) {
      if (piece == first) return true;
      if (is_alone) {
        piece = std::max(piece, own);
        return true;
      }
      if (piece - first >= count || piece % 2 == 1) return false;
      piece = first;
    } else if (is_alone) {
      piece = kKind == ClaimKind::kCount && piece < floor ? first + 1 : own + 1;
    } else if (kKind == ClaimKind::kWrite || piece != first + 1) {
      return false;
    }
    return true;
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
    bool has_all = true;
    if (threads == 1 || !has_pieces_of(size) || !fits(offset)) {
      for (; threads > 0 && has_all; --threads, offset += size, by.own += 2)
        has_all = take<kKind>(by, offset, size);
      return has_all;
    }
    Claim* pieces = &pieces_[offset >> shift_];
#pragma clang loop interleave_count(1)
    for (uint32_t i = 0; i < threads; ++i, by.own += 2) {
      Claim piece = pieces[i];
      has_all &= by.take<kKind>(piece);
      pieces[i] = piece;
    }
    return has_all;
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
