#include "checkers/settled/pages.h"

namespace fenceline {

// What a kernel acquires does not count: its read may be made early, or find an old copy in a
// cache.
bool MarkedPage::is_whole_for(Thread thread) const {
  const Group& own = thread.group();
  const VectorClock& known = own.registry.activity_of(own.id).kernel ? own.start : thread.clock();
  return std::ranges::all_of(
      passed, [&](GroupId group) { return own.registry.knows_finished(group, known.before); });
}

MarkedPage& MarkedPages::add(uint64_t offset, uint64_t first_access) {
  const uint64_t index = offset / kBytes;
  chunks_.resize(std::max(chunks_.size(), index / kInChunk + 1));
  Chunk& chunk = chunks_[index / kInChunk];
  chunk.resize(std::max(chunk.size(), index % kInChunk + 1));
  MarkedPage& page = *(chunk[index % kInChunk] = std::make_unique<MarkedPage>());
  page.first_access = first_access;
  // Now and then one starts afresh, or all would inherit what only one has needed.
  if (const MarkedPage* before = index % 16 == 0 ? nullptr : find(offset - kBytes))
    page.marks.prepare_like(before->marks);
  return page;
}

void MarkedPages::pass_over(uint64_t offset, Group& group) {
  const ActivityId launch = group.registry[group.id].activity;
  MarkedPage& page = *find(offset);
  page.passing = launch;
  std::erase_if(page.passed, [&](GroupId other) {
    return group.registry[other].activity == launch || group.has_started_after(other);
  });
  page.passed.push_back(group.id);
  if (std::exchange(passing_, launch) != launch) {
    passed_ = {};
    passed_bytes_ = 0;
  }
  passed_.add(offset - offset % kBytes, kBytes);
  passed_bytes_ += kBytes;
}

ByteSpan MarkedPages::passed_around(ByteSpan bytes, ActivityId launch) const {
  const bool has_no_gap = passing_ == launch && passed_.end - passed_.first == passed_bytes_;
  return has_no_gap && passed_.first <= bytes.first && bytes.end <= passed_.end ? passed_ : bytes;
}

void MarkedPages::for_each_broken(uint64_t begin, uint64_t end, Thread thread,
                                  const std::function<void(const MarkedPage&)>& visit) const {
  for (uint64_t index = begin / kBytes;
       passing_ && index * kBytes < end && index / kInChunk < chunks_.size(); ++index) {
    const Chunk& chunk = chunks_[index / kInChunk];
    if (index % kInChunk >= chunk.size()) {
      index |= kInChunk - 1;
    } else if (const auto& page = chunk[index % kInChunk]; page && !page->is_whole_for(thread)) {
      visit(*page);
    }
  }
}

}  // namespace fenceline
