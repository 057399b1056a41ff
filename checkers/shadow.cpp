#include "checkers/shadow.h"

namespace fenceline {

Shadow::Page& Shadow::refine(uint64_t index, int shift) {
  const uint64_t pages = (size_ + page_bytes() - 1) / page_bytes();
  tables_.resize((pages + kTablePages - 1) / kTablePages);
  std::vector<Page>& table = tables_[index / kTablePages];
  table.resize(std::min(kTablePages, pages - index / kTablePages * kTablePages));

  Page& page = table[index % kTablePages];
  const uint64_t bytes = std::min(page_bytes(), size_ - index * page_bytes());
  const uint64_t count = ((bytes - 1) >> shift) + 1;
  std::vector<Cell> cells;
  cells.reserve(count);
  for (uint64_t i = 0; i < count; ++i) {
    if (page.cells.empty()) {
      cells.emplace_back();
    } else {
      cells.push_back(page.cells[i >> (page.shift - shift)]);
    }
  }
  page = {std::move(cells), shift};
  return page;
}

}  // namespace fenceline
