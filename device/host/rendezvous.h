// Where ranks meet for a collective call, and learn of each other's ends.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "ledger.h"

namespace fenceline::device::detail {

using RankMask = uint64_t;

constexpr RankMask first_ranks(int count) { return ~RankMask{0} >> (64 - count); }

class Rendezvous {
 public:
  struct Call {
    RankMask members = 0;
    std::string what;  // Must be the same on all of them: "allocates 8 x float".
    std::string place;
    std::string bytes;
    std::shared_ptr<const void> object;  // From at most one of them, and only between threads.
  };
  struct Meeting {
    std::vector<std::string> bytes;  // Of each member.
    std::shared_ptr<const void> object;
  };
  struct Outcome {
    std::string failure;     // The first, or empty.
    std::vector<int> stuck;  // The ranks that have not ended.
  };

  virtual ~Rendezvous() = default;

  // Waits for the members. Throws on all of them if their calls differ, if one has left, or if any
  // rank has failed.
  virtual std::shared_ptr<const Meeting> arrive_and_wait(int rank, Call call) = 0;
  // The rank will make no more calls. `failure` is empty if it has simply returned.
  virtual void leave(int rank, const std::string& failure) = 0;
  // Its GPU has finished too.
  virtual void end(int rank) = 0;
  // Waits until all ranks have ended, but no longer than this after a failure.
  virtual Outcome await_end(std::chrono::seconds patience) = 0;

  virtual Ledger& ledger() = 0;
  virtual bool spans_processes() const = 0;
};

}  // namespace fenceline::device::detail
