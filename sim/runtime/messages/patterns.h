// Who gives what to whom in the collectives that MPI and RCCL both have.
#pragma once

#include "sim/runtime/messages/meeting.h"

namespace fenceline {

struct Pattern {
  using Bytes = std::vector<Stretch>;
  // The bytes for, or from, one rank. Each of these is called only in a rank that needs them.
  using Slices = std::function<Bytes(uint32_t rank)>;
  using Whole = std::function<Bytes()>;

  Share broadcast(const Whole& from, const Whole& to, uint32_t root) const;
  // The root may be kEveryRank. A reduction is a gather whose slices are all the same.
  Share gather(const Whole& from, const Slices& to, uint32_t root) const;
  Share scatter(const Slices& from, const Whole& to, uint32_t root) const;
  Share exchange(const Slices& from, const Slices& to) const;

  uint32_t rank = 0;
  uint32_t ranks = 0;
};

}  // namespace fenceline
