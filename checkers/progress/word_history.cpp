#include "checkers/progress/word_history.h"

#include <bit>
#include <cstring>
#include <utility>

namespace fenceline {
namespace {

// Beyond these a deadlock gets a less specific cause.
constexpr size_t kMaxKnownWords = 250'000;
constexpr size_t kMaxWritesOfAWord = 4096;
constexpr uint64_t kMaxWordBytes = 8;

using How = WordHistory::Write::How;

uint64_t value_in_memory(const WordHistory::Word& word) {
  uint64_t value = 0;
  std::memcpy(&value,
              std::bit_cast<const void*>(word.address -
                                         (word.region->is_ordinary ? word.region->to_origin : 0)),
              word.size);
  return value;
}

How how_of(const Site& site) {
  if (site.op == Op::kStore || (site.op == Op::kRmw && site.rmw == Rmw::kExchange))
    return How::kOverwrite;
  return site.adds() ? How::kAdd : How::kUpdate;
}

}  // namespace

WordHistory::Part WordHistory::part_of(ThreadId thread) const {
  const GroupRecord& group = registry_[thread.group()];
  return {group.timeline, group.index, index_in_group(thread.wave)};
}

WordHistory::Round WordHistory::round_of(const ThreadAt& writer) const {
  const Activity& activity = registry_.activity_of(writer.thread.group());
  return {activity.timeline, activity.site, writer.site};
}

WordHistory::Launch WordHistory::launch_of(ActivityId id) const {
  const Activity& activity = registry_[id];
  return {activity.timeline, activity.site, activity.kernel};
}

void WordHistory::note_seen(Word& word) {
  if (!std::exchange(word.is_seen, true) && !word.writes.empty())
    heard_.insert(word.writes.back().who.site);
}

const WordHistory::Word* WordHistory::find(const Stall::Word& word) const {
  const auto found = words_.find({word.address(), word.size});
  return found == words_.end() ? nullptr : &found->second;
}

bool WordHistory::began_before(ActivityId activity, const Write& write) const {
  const auto start = starts_.find(activity);
  return start == starts_.end() || start->second < write.tick;
}

bool WordHistory::varies(SiteId site) const {
  const auto found = stored_.find(site);
  return found != stored_.end() && !found->second;
}

void WordHistory::add(Word& word, Write write) {
  if (write.after == write.before) {
    if (write.how == How::kOverwrite) word.rewrite = std::move(write);
    return;
  }
  word.rewrite = word.failed_maximum = std::nullopt;
  word.value = write.after;
  write.replaces_seen = std::exchange(word.is_seen, false);
  if (write.how == How::kOverwrite) write.readers = std::exchange(word.readers, {});
  word.writes.push_back(std::move(write));
  if (word.writes.size() <= kMaxWritesOfAWord) return;
  word.writes.pop_front();
  word.is_cut_short = true;
}

// Accesses are reported before memory changes, so only the next one shows what has come of a write.
void WordHistory::settle(Word& word) {
  const uint64_t value = value_in_memory(word);
  if (std::optional<Write> plain = std::exchange(word.unsettled, std::nullopt)) {
    plain->after = value;
    add(word, std::move(*plain));
  } else if (const size_t count = word.writes.size();
             value != word.value && count >= 2 && word.writes[count - 2].after == value) {
    // The latest store has been overtaken by the one before it.
    Write& first = word.writes[count - 2];
    Write& second = word.writes[count - 1];
    std::swap(first.who, second.who);
    std::swap(first.after, second.after);
    second.before = first.after;
    second.replaces_seen = false;
  }
  word.value = value;
}

void WordHistory::note_plain_write(const Access& access) {
  const ThreadAt who{access.thread.id(), access.site};
  const uintptr_t first = access.region->origin() + access.offset;
  if (!registry_.activity_of(who.thread.group()).kernel) rounds_.insert(round_of(who));
  for (auto entry = words_.lower_bound({first - first % kMaxWordBytes, 0});
       entry != words_.end() && entry->first.first < first + access.size; ++entry) {
    Word& word = entry->second;
    if (word.address + word.size <= first) continue;
    // Memory that processes share can be read only where the writer has it.
    if (access.region->is_ordinary)
      word.region =
          &regions_.insert_or_assign(RegionKey(*access.region), *access.region).first->second;
    settle(word);
    word.unsettled = Write{who, How::kOverwrite, word.value, 0, ++ticks_};
    rounds_.insert(round_of(who));
  }
}

void WordHistory::note_atomic_write(Word& word, const Access& access) {
  const Site& site = sites_[access.site];
  const AtomicDetail& atomic = *access.atomic;
  const Write write{
      {access.thread.id(), access.site}, how_of(site), word.value, atomic.value_written, ++ticks_};
  add(word, write);
  if (write.after != write.before || write.how == How::kOverwrite)
    rounds_.insert(round_of(write.who));
  if (site.op == Op::kStore) {
    std::optional<uint64_t>& only = stored_.try_emplace(access.site, write.after).first->second;
    if (only != write.after) only.reset();
  }
  const bool is_maximum =
      site.op == Op::kRmw && (site.rmw == Rmw::kMax || site.rmw == Rmw::kUnsignedMax);
  if (is_maximum && write.after == write.before &&
      as_number(atomic.operand - write.before, 8 * word.size, true) > 0)
    word.failed_maximum = Write{write.who, write.how, write.before, atomic.operand};
}

void WordHistory::on_access(const Access& access) {
  if (!access.atomic) {
    if (access.writes && !access.only_claims && !is_closed_) note_plain_write(access);
    return;
  }
  const Site& site = sites_[access.site];
  const bool looks = access.atomic->reads && site.observes();
  const std::pair key(access.region->origin() + access.offset, static_cast<uint32_t>(access.size));
  auto entry = words_.find(key);
  if (is_closed_ || (entry == words_.end() && words_.size() >= kMaxKnownWords)) {
    if (entry != words_.end() && looks) note_seen(entry->second);
    return;
  }
  if (entry == words_.end())
    entry = words_.emplace(key, Word{nullptr, key.first, key.second}).first;
  Word& word = entry->second;
  word.region = &regions_.insert_or_assign(RegionKey(*access.region), *access.region).first->second;
  settle(word);
  if (looks) {
    word.readers[part_of(access.thread.id())].value = access.atomic->value_read;
    if (access.atomic->value_read == word.value) note_seen(word);
    if (site.is_tested) last_tested_[access.thread.id().wave] = key;
  }
  if (access.writes) note_atomic_write(word, access);
}

void WordHistory::on_region_destroyed(const Region& region, const Thread* /*by*/) {
  if (is_closed_) return;
  words_.erase(words_.lower_bound({region.origin(), 0}),
               words_.lower_bound({region.origin() + region.size, 0}));
}

void WordHistory::on_activity_started(ActivityId activity, const VectorClock& /*start*/) {
  starts_[activity] = ++ticks_;
  if (!is_closed_ && registry_[activity].kernel) launches_.insert(launch_of(activity));
}

void WordHistory::on_wait_passed(ThreadId thread, SiteId /*back_edge*/, uint64_t wanted) {
  const auto tested = last_tested_.find(thread.wave);
  const auto word =
      is_closed_ || tested == last_tested_.end() ? words_.end() : words_.find(tested->second);
  if (word != words_.end()) word->second.readers[part_of(thread)].passed = wanted;
}

// Ordinary host memory that nobody waits for may have been freed, and another process's cannot be
// read.
void WordHistory::on_stall(const Stall& stall) {
  const auto is_readable = [&](const Word& word) {
    return !word.region->is_ordinary || !registry_.has_ranks;
  };
  for (auto& [key, word] : words_) {
    if (word.region->device != kHost && is_readable(word)) settle(word);
  }
  for (const Stall::Poll& poll : stall.polls) {
    for (const Stall::Word& awaited : poll.words) {
      if (const auto word = words_.find({awaited.address(), awaited.size});
          word != words_.end() && is_readable(word->second))
        settle(word->second);
    }
  }
}

}  // namespace fenceline
