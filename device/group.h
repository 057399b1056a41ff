// A subset of a world's ranks, as tensor and expert parallelism use.
#pragma once

#include "world.h"

namespace fenceline::device {

// Its ranks are numbered from 0, in the world's order. Memory is still allocated by the whole
// world.
class Group {
 public:
  // All ranks, so that a world serves wherever a group does.
  // NOLINTNEXTLINE(google-explicit-constructor)
  Group(World& world);
  // Collective over the world. Ranks that give the same colour make one group.
  Group(World& world, int color, Caller caller = Caller::current());
  // Collective over the world. Its heap() is then of no use, but its plans still work.
  void free(Caller caller = Caller::current()) const { world_->free(table_, caller); }

  World& world() const { return *world_; }
  Rank rank() const { return heap_.rank; }
  int size() const { return heap_.ranks; }
  // With this in place of the world's, a kernel's ranks are the group's.
  const Heap& heap() const { return heap_; }
  Rank rank_in_world(Rank member) const;

  // As the world's, but the other groups take no part.
  void barrier(Caller caller = Caller::current()) const;
  void agree(const std::string& what, Caller caller = Caller::current()) const;

 private:
  World* world_;
  Heap heap_;
  uint64_t members_ = 0;
  const void* table_ = nullptr;
};

}  // namespace fenceline::device
