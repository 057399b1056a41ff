// Where the ranks' threads meet for a collective call, and learn of each other's ends.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "../error.h"

namespace fenceline::device::detail {

class Rendezvous {
 public:
  struct Call {
    std::string what;  // Must be the same on every rank: "allocates 8 x float".
    Caller caller;
    std::shared_ptr<const void> offer;
  };

  explicit Rendezvous(int ranks) : calls_(ranks), ended_(ranks) {}

  // Waits for every rank, and returns what one of them offered. Throws on every rank if their
  // calls differ, or if one has left.
  std::shared_ptr<const void> arrive_and_wait(int rank, Call call);

  // The rank will make no more calls. `failure` is empty if it has simply returned.
  void leave(int rank, const std::string& failure);
  // Its GPU has finished too.
  void end(int rank);

  struct Outcome {
    std::string failure;     // The first, or empty.
    std::vector<int> stuck;  // The ranks that have not ended.
  };
  // Waits until all ranks have ended, but no longer than this after a failure.
  Outcome await_end(std::chrono::seconds patience);

 private:
  void conclude();

  std::mutex mutex_;
  std::condition_variable met_;
  std::condition_variable ending_;

  std::vector<Call> calls_;
  size_t arrived_ = 0;
  uint64_t meetings_ = 0;
  // Of the latest meeting. The next cannot replace them until every rank has looked.
  std::string disagreement_;
  std::shared_ptr<const void> offer_;

  std::optional<int> first_to_leave_;
  std::string failure_;
  std::vector<bool> ended_;
};

}  // namespace fenceline::device::detail
