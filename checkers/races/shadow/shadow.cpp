#include "checkers/races/shadow/shadow.h"

namespace fenceline {

void Shadow::add_table(uint64_t index) {
  if (index >= tables_.size()) tables_.resize(index + 1);
  const uint64_t bytes = std::min(kTableBytes, size_ - index * kTableBytes);
  tables_[index].resize((bytes + kPageBytes - 1) / kPageBytes);
}

void Shadow::split(std::vector<Line>& lines, uint64_t offset) const {
  const uint64_t bytes = std::min(kPageBytes, size_ - offset / kPageBytes * kPageBytes);
  // At least two, to tell it from a page that has not been split.
  const size_t count = std::max<size_t>((bytes + kLineBytes - 1) / kLineBytes, 2);
  lines = std::vector<Line>(count, lines.empty() ? Line() : lines.front());
}

}  // namespace fenceline
