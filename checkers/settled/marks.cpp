#include "checkers/settled/marks.h"

#include <algorithm>

namespace fenceline {

Reach Marks::uneven_reach(Mark mark, Thread from, Reach at_most) {
  if (mark.spread() != Reach::kNoRace) return Reach::kUnsure;
  const bool races = from.unordered({lane_bit(mark.lane()), mark.wave, mark.time}) != 0;
  return races ? at_most : Reach::kNoRace;
}

bool Marks::add_to_full(Marker by, uint32_t offset) {
  if (depth_ < kMostUses) {
    reshape(width_, depth_ + 1);
    marks_at(offset).back() = {by, by.use, Reach::kNoRace};
    return true;
  }
  for (Mark& mark : marks_at(offset)) {
    const Reach reach = reach_of(mark, by);
    if (is_write(by.use) || is_write(mark.use()) || reach == Reach::kOtherLaunch) continue;
    mark = {by, use_of(kSeveralSites, false), spread_for(reach)};
    return true;
  }
  return false;
}

void Marks::refine(uint32_t offset) { reshape(1U << std::countr_zero(offset), depth_); }

void Marks::reshape(uint32_t width, uint32_t depth) {
  std::vector<Mark> all(size_t{kPageBytes / width} * depth);
  for (uint32_t i = 0; i < depth_; ++i) {
    for (uint32_t piece = 0; piece < kPageBytes / width; ++piece)
      all[size_t{piece} * depth + i] = marks_at(piece * width)[i];
  }
  all_ = std::move(all);
  width_ = width;
  depth_ = depth;
}

}  // namespace fenceline
