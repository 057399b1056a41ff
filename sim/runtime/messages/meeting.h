// One collective call of all ranks of a communicator.
#pragma once

#include "sim/runtime/messages/reduction.h"
#include "sim/runtime/process.h"

namespace fenceline {

// A part that goes to this rank goes to each.
constexpr uint32_t kEveryRank = UINT32_MAX;

// What one rank does in it.
struct Share {
  struct Part {
    uint32_t peer = 0;
    std::vector<Stretch> bytes;
  };

  struct Elements {
    std::string_view name;
    Number number{};
  };

  std::string_view call;
  std::string
      terms;  // Its arguments that must be the same in all ranks, as words that follow `call`.
  std::vector<Part> gives;
  std::vector<Part> takes;
  // If it is set, all that the rank takes is combined in the order of the ranks, and goes where the
  // first part says.
  std::function<void(const Accessor& by, Payload& into, Payload& other)> combine;
  std::function<void(Payload& given)> prepare;
  std::function<void(Payload& result)> finish;
  bool is_barrier = false;
  // If both sides of a part name them, they must match.
  std::optional<Elements> given_as;
  std::optional<Elements> taken_as;
};

class Meeting {
 public:
  explicit Meeting(uint32_t ranks) : seats_(ranks) {}

  // Reads what the rank gives. It ends the run if the share does not fit those of the others.
  void arrive(Machine& machine, const Accessor& by, uint32_t rank, Share share);
  // Whether all are there from whom the rank takes something.
  bool can_leave(uint32_t rank) const;
  bool is_complete() const { return arrived_ == seats_.size(); }
  // Whether the rank's buffers still hold what it gave.
  bool has_kept_gifts(uint32_t rank) const;
  // Writes what the rank takes. Its thread is then ordered after the arrivals of those who gave it.
  void leave(const Accessor& by, uint32_t rank);
  // Such as "ranks 1 and 3".
  std::string absent() const;

 private:
  struct Seat {
    Share share;
    ThreadAt where;
    VectorClock clock;
    std::map<uint32_t, std::shared_ptr<Payload>> given;  // By the rank that it is for.
    std::map<uint32_t, uint64_t> wanted;                 // Bytes, by the rank that they are from.

    std::shared_ptr<Payload> gift_for(uint32_t rank) const;
  };

  void check_against(Machine& machine, uint32_t rank, uint32_t other) const;

  std::vector<std::optional<Seat>> seats_;
  uint32_t arrived_ = 0;
};

// Those of one communicator. Each rank's nth collective call meets the nth of every other.
class Meetings {
 public:
  explicit Meetings(uint32_t ranks) : calls_(ranks) {}

  std::shared_ptr<Meeting> next(uint32_t rank);
  // One that some rank has come to and another has not, or null.
  const Meeting* unfinished() const {
    return open_.empty() ? nullptr : open_.begin()->second.first.get();
  }

 private:
  std::vector<uint64_t> calls_;
  std::map<uint64_t, std::pair<std::shared_ptr<Meeting>, size_t>>
      open_;  // With how many have come.
};

}  // namespace fenceline
