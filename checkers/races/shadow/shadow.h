// A region's lines, which take no room until they are accessed.
#pragma once

#include "checkers/races/shadow/line.h"
#include "sim/support/dcheck.h"

namespace fenceline {

// While every access to a page has covered all of it, as copies and fills do, one line stands for
// the whole page.
class Shadow {
 public:
  static constexpr uint64_t kPageBytes = 4096;

  Shadow() = default;
  explicit Shadow(uint64_t size) : size_(size) {}

  Line& line_at(uint64_t offset) {
    std::vector<Line>& lines = page_at(offset);
    if (lines.size() <= 1) split(lines, offset);
    const size_t index = offset % kPageBytes / kLineBytes;
    // The next lanes of the wavefront are likely to need the next line.
    if (offset % kLineBytes == 0 && index + 1 < lines.size()) lines[index + 1].prefetch();
    return lines[index];
  }

  // The one line of the page that begins here, or null if it has been split.
  Line* whole_page_at(uint64_t offset) {
    std::vector<Line>& lines = page_at(offset);
    if (lines.empty()) lines.resize(1);
    return lines.size() == 1 ? lines.data() : nullptr;
  }

  void replace_page(uint64_t offset, const Line& whole) { page_at(offset) = std::vector{whole}; }

  template <class Visit>
  void for_each_line(const Visit& visit) const {
    for (const auto& table : tables_) {
      for (const std::vector<Line>& lines : table) std::ranges::for_each(lines, visit);
    }
  }

 private:
  static constexpr uint64_t kTablePages = 512;
  static constexpr uint64_t kTableBytes = kTablePages * kPageBytes;

  std::vector<Line>& page_at(uint64_t offset) {
    FENCELINE_DCHECK(offset < size_);
    const uint64_t index = offset / kTableBytes;
    if (index >= tables_.size() || tables_[index].empty()) add_table(index);
    return tables_[index][offset / kPageBytes % kTablePages];
  }
  void add_table(uint64_t index);
  void split(std::vector<Line>& lines, uint64_t offset) const;

  uint64_t size_ = 0;
  std::vector<std::vector<std::vector<Line>>> tables_;
};

}  // namespace fenceline
