// The pages of one region that have marks, and which of them the checkers have not seen in full.
#pragma once

#include <memory>

#include "checkers/describer.h"
#include "checkers/settled/marks.h"

namespace fenceline {

struct MarkedPage {
  // Whether the checkers have seen all here that the thread could race with.
  bool is_whole_for(Thread thread) const;

  Marks marks;
  uint64_t first_access = 0;  // By its number in the run.
  uint32_t allowance = 0;     // Of accesses that the checkers are still to get.
  bool has_had_allowance = false;
  bool has_lost_marks = false;
  std::optional<ActivityId> passing;  // The latest launch to have been passed over.
  std::vector<GroupId> passed;        // One of each such launch, or of a later one.
};

class MarkedPages {
 public:
  static constexpr uint64_t kBytes = Marks::kPageBytes;

  [[gnu::always_inline]] MarkedPage* find(uint64_t offset) const {
    const uint64_t index = offset / kBytes;
    if (index / kInChunk >= chunks_.size()) return nullptr;
    const Chunk& chunk = chunks_[index / kInChunk];
    return index % kInChunk < chunk.size() ? chunk[index % kInChunk].get() : nullptr;
  }
  MarkedPage& add(uint64_t offset, uint64_t first_access);

  // The group's launch is passed over from now on in the page that has this offset.
  void pass_over(uint64_t offset, Group& group);
  // Bytes in which it is, among them these.
  ByteSpan passed_around(ByteSpan bytes, ActivityId launch) const;
  // Calls back with each page among these bytes that is not whole for the thread.
  void for_each_broken(uint64_t begin, uint64_t end, Thread thread,
                       const std::function<void(const MarkedPage&)>& visit) const;

 private:
  using Chunk = std::vector<std::unique_ptr<MarkedPage>>;
  static constexpr uint64_t kInChunk = 256;

  std::vector<Chunk> chunks_;
  std::optional<ActivityId> passing_;  // These three are of the latest launch to be passed over.
  ByteSpan passed_;
  uint64_t passed_bytes_ = 0;
};

}  // namespace fenceline
