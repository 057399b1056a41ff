#include "checkers/progress/probe_results.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace fenceline {

using HeldBy = ProbeResults::HeldWriter::Why;

ProbeResults::ProbeResults(const Findings& findings, const Stall& stall, const StalledWaits& waits,
                           const WordHistory& history)
    : findings_(findings),
      stall_(stall),
      history_(history),
      known_activities_(findings.registry.activities()) {
  for (const Wait& wait : waits.each()) {
    const GroupId group = wait.where.thread.group();
    waiting_.insert(group);
    for (const Stall::Word& word : wait.poll->words) {
      const Wait one = waits.about(wait, word);
      const bool is_alike = one.test.is_known() == wait.test.is_known() && one.atomic &&
                            wait.atomic && word.keeps_changing == wait.word->keeps_changing;
      if ((&word == wait.word || is_alike) && waiting_on_.emplace(group, word.address()).second)
        awaited_.emplace(word.address(), Awaited{one, word.value});
    }
  }
}

void ProbeResults::on_step(ProbeStep step) {
  // There are more workgroups than could be tried, and those that were have gone on counting.
  if (step == ProbeStep::kOutOfRoom && !is_complete()) held_writer_ = arrival_;
  step_ = step;
}

std::optional<uint64_t> ProbeResults::value_after(const Access& access,
                                                  const Awaited& awaited) const {
  const Stall::Word& word = *awaited.wait.word;
  const uintptr_t first = access.region->origin() + access.offset;
  const uintptr_t from = std::max(first, word.address());
  const uintptr_t to = std::min(first + access.size, word.address() + word.size);
  if (!access.data || from >= to) return std::nullopt;
  if (const AtomicDetail* atomic = access.atomic; atomic && atomic->reads) {
    const Site& site = findings_.sites[access.site];
    const bool exchanges = site.op == Op::kRmw && site.rmw == Rmw::kExchange;
    if (!exchanges && atomic->value_read == atomic->value_written) return std::nullopt;
    if (site.adds() && access.size == word.size)
      return as_number(awaited.value + atomic->value_written - atomic->value_read, 8 * word.size,
                       false);
  }
  uint64_t value = awaited.value;
  std::memcpy(reinterpret_cast<std::byte*>(&value) + (from - word.address()),
              static_cast<const std::byte*>(access.data) + (from - first), to - from);
  return value;
}

// Not one that hands on a lock or a turn that it was never given, nor an arrival for a later round.
bool ProbeResults::counts_in_cycle(const Access& access, const Awaited& awaited) const {
  const ThreadId writer = access.thread.id();
  if (!waiting_.contains(writer.group())) return false;
  if (!findings_.sites[access.site].adds() || !awaited.wait.test.is_known() ||
      awaited.wait.word->keeps_changing)
    return !waiting_on_.contains({writer.group(), awaited.wait.word->address()});
  const WordHistory::Word* past = history_.find(*awaited.wait.word);
  const auto is_own = [&](const WordHistory::Write& write) {
    return write.who.thread.wave == writer.wave;
  };
  const auto has_passed = [](const auto& reader) { return reader.second.passed.has_value(); };
  const bool takes_turns = past && waiting_on_.contains({writer.group(), past->address}) &&
                           std::ranges::any_of(past->readers, has_passed);
  return !past || (!takes_turns && std::ranges::none_of(past->writes, is_own));
}

void ProbeResults::on_write(const Access& access) {
  const uintptr_t first = access.region->origin() + access.offset;
  for (auto entry = awaited_.lower_bound(first - first % sizeof(uint64_t));
       entry != awaited_.end() && entry->first < first + access.size && !is_complete(); ++entry) {
    Awaited& awaited = entry->second;
    const std::optional<uint64_t> value =
        awaited.has_ended ? std::nullopt : value_after(access, awaited);
    if (!value || (has_released() && !counts_in_cycle(access, awaited))) continue;
    const Ending ending{awaited.wait, {access.thread.id(), access.site}};
    // The waiting loops themselves may take a lock, or take a token and put it back.
    if (awaited.wait.word->keeps_changing && waiting_.contains(ending.writer.thread.group()))
      continue;
    // A memset of more than the word prepares memory for something else.
    if (access.size > awaited.wait.word->size &&
        findings_.registry.activity_of(ending.writer.thread.group()).kind == ActivityKind::kFill) {
      is_spoiled_ = awaited.wait.accepts(*value);
      continue;
    }
    const bool changes = std::exchange(awaited.value, *value) != *value;
    awaited.has_ended = awaited.wait.accepts(*value);
    if (awaited.has_ended) {
      has_released() ? note_release(ending) : note_held_work(ending);
    } else if (changes && step_ == ProbeStep::kMoreRoom && findings_.sites[access.site].adds()) {
      note_arrival(ending, *value);
    }
  }
}

// At their rate, would all workgroups of the launch bring the count to the wanted value?
void ProbeResults::note_arrival(const Ending& ending, uint64_t count) {
  constexpr uint64_t kFewestArrivals = 16;
  const std::optional<HeldWriter> held = arrival_ ? std::nullopt : hold_on(ending);
  if (!held || held->why != HeldBy::kNotResident || !ending.wait.test.is_known()) return;
  const Stall::NotResident& launch =
      *std::ranges::find(stall_.not_resident, held->holder, &Stall::NotResident::launch);
  const uint64_t tried =
      findings_.registry[ending.writer.thread.group()].index + 1 - launch.started;
  const uint64_t all = findings_.registry[held->holder].grid.volume() - launch.started;
  const ExitTest& test = ending.wait.test;
  const __int128_t gained = test.distance(count, ending.wait.word->value);
  const __int128_t needed = -test.distance(ending.wait.word->value, ending.wait.poll->wanted);

  if (needed > 0 && gained * all >= needed * tried && tried >= kFewestArrivals) arrival_ = held;
}

void ProbeResults::note_release(const Ending& ending) {
  const GroupId first = ending.wait.where.thread.group();
  if (!released_by_.emplace(first, ending).second) return;
  std::vector<Ending> path;
  for (auto next = released_by_.find(first); next != released_by_.end();
       next = released_by_.find(path.back().writer.thread.group())) {
    if (!path.empty() && next->first == first) {
      cycle_ = std::move(path);
      return;
    }
    path.push_back(next->second);
  }
}

const ThreadAt* ProbeResults::awaited_from(const Wait& wait) const {
  const auto found = released_by_.find(wait.where.thread.group());
  return found == released_by_.end() ? nullptr : &found->second.writer;
}

std::optional<ProbeResults::HeldWriter> ProbeResults::hold_on(const Ending& ending) const {
  const GroupRecord& group = findings_.registry[ending.writer.thread.group()];
  const auto launch =
      std::ranges::find(stall_.not_resident, group.activity, &Stall::NotResident::launch);
  if (launch != stall_.not_resident.end() && group.index >= launch->started)
    return HeldWriter{HeldBy::kNotResident, ending, group.activity};

  std::optional<ActivityId> holder;
  ActivityId held = group.activity;
  for (size_t link = 0; link < stall_.queued.size(); ++link) {
    const auto queued = std::ranges::find(stall_.queued, held, &Stall::Queued::activity);
    if (queued == stall_.queued.end() || !queued->behind) break;
    holder = held = *queued->behind;
  }
  if (holder) return HeldWriter{HeldBy::kQueued, ending, *holder};

  const Activity& activity = findings_.registry[group.activity];
  const bool is_host = activity.kind == ActivityKind::kHostThread;
  if (!is_host && raw(group.activity) < known_activities_) return std::nullopt;
  const auto issuer_at = [&](ThreadId thread) -> std::optional<HeldWriter> {
    const GroupRecord& host = findings_.registry[thread.group()];
    if (host.timeline != (is_host ? activity.timeline : activity.issuer)) return std::nullopt;
    return HeldWriter{HeldBy::kHostWaits, ending, host.activity};
  };
  for (const Stall::Blocked& host : stall_.hosts) {
    if (auto found = issuer_at(host.who.thread)) return found;
  }
  for (const Stall::Poll& poll : stall_.polls) {
    if (auto found = poll.words.empty() ? issuer_at(poll.who.first_thread()) : std::nullopt)
      return found;
  }
  return std::nullopt;
}

// Otherwise it has only ended the wait of a bystander, such as a proxy thread that is told to stop.
bool ProbeResults::has_gone_on(const HeldWriter& held) const {
  return std::ranges::any_of(ended_, [&](ActivityId id) {
    const DeviceId device = findings_.registry[id].device;
    if (held.why == HeldBy::kQueued) return id == held.holder;
    return held.why == HeldBy::kHostWaits ? device != kHost
                                          : device == findings_.registry[held.holder].device;
  });
}

void ProbeResults::note_held_work(const Ending& ending) {
  if (const std::optional<HeldWriter> held = hold_on(ending)) {
    // Any count is reached, and any flag is set again, if the program only goes on for long enough.
    const ActivityId writer = findings_.registry[ending.writer.thread.group()].activity;
    is_spoiled_ = (held->why != HeldBy::kNotResident && history_.is_later_round(ending.writer)) ||
                  (held->why == HeldBy::kHostWaits && history_.is_launched_again(writer));
    if (is_spoiled_) return;
    const auto is_same = [&](const HeldWriter& one) {
      return one.why == held->why && one.holder == held->holder;
    };
    if (std::ranges::none_of(candidates_, is_same)) candidates_.push_back(*held);
  }
  ended_.insert(ending.wait.activity);
  const auto found =
      std::ranges::find_if(candidates_, [&](const HeldWriter& one) { return has_gone_on(one); });
  if (found != candidates_.end()) held_writer_ = *found;
}

}  // namespace fenceline
