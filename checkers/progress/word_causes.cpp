#include "checkers/progress/word_causes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>
#include <span>

namespace fenceline {
namespace {

using WriteHow = WordHistory::Write::How;

constexpr size_t kMaxWaitsTried = 4096;
constexpr size_t kMaxWritesShown = 3;
// A stored value that is at most this far ahead of the one before, around the top, has wrapped.
constexpr int kMaxStoredStep = 8;

constexpr const char* kWipedCause = "signal-wiped";
constexpr const char* kWrappedCause = "counter-wrapped";

bool counts_up(const ExitTest& test) {
  return test.relation == Relation::kGreater || test.relation == Relation::kGreaterOrEqual;
}

__int128_t step_of(const WordHistory::Write& write, uint32_t size) {
  return as_number(write.after - write.before, 8 * size, true);
}

// Whether the store has put one zero of a float or a double in the place of the other.
bool flips_zero(const WordHistory::Write& write, uint32_t size) {
  const auto flips = [&](uint32_t bits, uint32_t shift) {
    const auto part = [&](uint64_t value) { return as_number(value >> shift, bits, false); };
    return part(write.before) + part(write.after) == __int128_t{1} << (bits - 1) &&
           (part(write.before) == 0 || part(write.after) == 0);
  };
  return (size >= 4 && flips(32, 0)) || (size == 8 && (flips(32, 32) || flips(64, 0)));
}

}  // namespace

Location WordCauses::at(const char* role, const Write& write, const Wait& wait) const {
  const WordFormat format = wait.format();
  const __int128_t step = step_of(write, wait.word->size);
  std::string note = fmt::format("writes {} over {}", format(write.after), format(write.before));
  if (write.after == write.before)
    note = fmt::format("writes {}, which it holds already", format(write.after));
  if (write.how == WriteHow::kAdd) {
    note = fmt::format("{} {}, which makes {}", step < 0 ? "takes" : "adds",
                       step < 0 ? -step : step, format(write.after));
  }
  return findings_.at(role, write.who, note);
}

std::vector<Location> WordCauses::latest_writes(const Wait& wait) const {
  const Word* word = wait.word && !wait.word->keeps_changing ? history_.find(*wait.word) : nullptr;
  if (!word) return {};
  std::vector<Location> shown;
  const size_t count = std::min(word->writes.size(), kMaxWritesShown);
  for (size_t i = word->writes.size() - count; i < word->writes.size(); ++i)
    shown.push_back(at(roles::kWrite, word->writes[i], wait));
  if (word->rewrite && !wait.takes_lock) shown.push_back(at(roles::kWrite, *word->rewrite, wait));
  return shown;
}

const WordHistory::Reader* WordCauses::reader_in(const WordHistory::Readers& readers,
                                                 const Wait& wait) const {
  const auto found = readers.find(history_.part_of(wait.where.thread));
  return found == readers.end() ? nullptr : &found->second;
}

std::optional<uint64_t> WordCauses::latest_passed(const Wait& wait, const Word& word) const {
  if (const auto* reader = reader_in(word.readers, wait); reader && reader->passed)
    return reader->passed;
  for (const Write& write : std::views::reverse(word.writes)) {
    if (const auto* reader = reader_in(write.readers, wait); reader && reader->passed)
      return reader->passed;
  }
  return std::nullopt;
}

bool WordCauses::is_running(GroupId group) const {
  const auto is_in = [&](const LanesAt& lanes) { return group_of(lanes.wave) == group; };
  return std::ranges::any_of(stall_.polls, is_in, &Stall::Poll::who) ||
         std::ranges::any_of(stall_.at_barriers, is_in) ||
         std::ranges::any_of(stall_.hosts, [&](const Stall::Blocked& host) {
           return host.who.thread.group() == group;
         });
}

bool WordCauses::follows_in_stream(const Write& first, const Write& second) const {
  const GroupRecord& a = findings_.registry[first.who.thread.group()];
  const GroupRecord& b = findings_.registry[second.who.thread.group()];
  return a.timeline == b.timeline && a.activity != b.activity;
}

std::optional<Explanation> WordCauses::out_of_range(const Wait& wait, const Word& /*word*/) const {
  const uint64_t sign = uint64_t{1} << (wait.test.read_bits - 1);
  const std::array extremes{wait.poll->wanted, uint64_t{0}, ~uint64_t{0}, sign, sign - 1};
  if (!wait.test.is_known() || wait.test.wraps ||
      std::ranges::any_of(extremes, [&](uint64_t value) { return wait.accepts(value); }))
    return std::nullopt;
  return Explanation{
      "value-out-of-range",
      fmt::format("no value of the {}-bit word passes the test of the wait", wait.test.read_bits),
      {wait},
      latest_writes(wait),
      "give the wanted value the type of the word, so that both wrap together, or widen the word",
      true};
}

std::optional<Explanation> WordCauses::wrapped(const Wait& wait, const Word& word) const {
  const ExitTest& test = wait.test;
  const WordFormat format = wait.format();
  if (word.failed_maximum && test.is_known() && wait.accepts(word.failed_maximum->after) &&
      (test.wraps || test.relation == Relation::kEqual)) {
    const std::string note = fmt::format("keeps {} as the maximum, although {} comes after it",
                                         format(word.value), format(word.failed_maximum->after));
    return Explanation{kWrappedCause,
                       "a count has wrapped around, and a maximum keeps its value from before that",
                       {wait},
                       {as_culprit(findings_.at(roles::kUpdate, word.failed_maximum->who, note))},
                       "in place of the maximum, use a compare-and-swap loop that stores the new "
                       "value while its signed difference from the old is positive"};
  }
  if (!counts_up(test) || test.wraps) return std::nullopt;
  for (const Write& write : std::views::reverse(word.writes)) {
    const __int128_t step = step_of(write, word.size);
    const bool drops = test.left(write.after) < test.left(write.before);
    if (!drops) continue;
    if (step <= 0 || (write.how != WriteHow::kAdd && step > kMaxStoredStep)) break;
    return Explanation{kWrappedCause,
                       "the counter has wrapped around, and is now below the wanted value",
                       {wait},
                       {as_culprit(at(roles::kSignal, write, wait))},
                       "test the signed difference of the value and the wanted one, which survives "
                       "a wrap, or use a 64-bit counter"};
  }
  return std::nullopt;
}

// A wait for a higher round would not help, since any data has gone with the flag.
Explanation WordCauses::replaced(const Wait& wait, const Write& lost, const Write& next) const {
  return {"value-overwritten",
          "a later round's value has replaced the one that is waited for, before that was seen",
          {wait},
          {at(roles::kSignal, lost, wait), as_culprit(at(roles::kWrite, next, wait))},
          "give rounds that can overlap different slots, or send only once the receiver has taken "
          "the value before"};
}

std::optional<Explanation> WordCauses::packet_replaced(const Wait& wait, const Word& word) const {
  if (!wait.reads_packet() || wait.test.relation != Relation::kEqual) return std::nullopt;
  for (size_t i = word.writes.size(); i-- > 1;) {
    const Write& write = word.writes[i];
    if (!wait.accepts(write.before)) continue;
    const auto* reader = reader_in(write.readers, wait);
    const bool has_data = (write.before | write.after) >> wait.test.read_bits != 0;
    if (write.how != WriteHow::kOverwrite || !has_data ||
        (reader && reader->value == write.before) ||
        as_number(write.after - write.before, wait.test.read_bits, true) <= 0)
      break;
    return replaced(wait, word.writes[i - 1], write);
  }
  return std::nullopt;
}

// A value that would have ended the wait has been replaced before the waiter read it.
std::optional<Explanation> WordCauses::wiped(const Wait& wait, const Word& word) const {
  if (const auto* reader = reader_in(word.readers, wait);
      wait.takes_lock || (reader && reader->passed))
    return std::nullopt;
  for (size_t i = word.writes.size(); i-- > 1;) {
    const Write& write = word.writes[i];
    const auto* reader = reader_in(write.readers, wait);
    const bool has_seen_it = reader && reader->value == write.before;
    if (write.how != WriteHow::kOverwrite || !wait.accepts(write.before) ||
        wait.accepts(write.after)) {
      if (reader && reader->passed) break;
      continue;
    }
    // Others have used the signal, in a round that the waiter had no part in.
    const bool was_for_others =
        !reader && write.replaces_seen && !history_.began_before(wait.activity, write);
    if (has_seen_it || was_for_others || (reader && wait.accepts(reader->value))) break;
    if (!wait.test.is_known() && write.who.thread.wave == wait.where.thread.wave) break;
    // What the same line sends is no reset.
    if (!wait.test.is_known() && write.after != 0 && write.who.site == word.writes[i - 1].who.site)
      return replaced(wait, word.writes[i - 1], write);
    const Location signal = at(roles::kSignal, word.writes[i - 1], wait);
    if (wait.test.relation == Relation::kEqual && write.after != 0 && step_of(write, word.size) > 0)
      break;
    return Explanation{
        kWipedCause,
        "a signal has been overwritten before the wait saw it",
        {wait},
        {signal, as_culprit(at("reset", write, wait))},
        fmt::format(
            "reset the word at {} only once every waiter has left its wait and before the next "
            "signal can come, or never reset it and wait for a higher value each round",
            findings_.line_of(write.who.site))};
  }
  return std::nullopt;
}

// A reset has taken more from a count than the waiter had waited for: signals for later waits.
std::optional<Explanation> WordCauses::surplus_wiped(const Wait& wait, const Word& word) const {
  if (!counts_up(wait.test) && wait.test.relation != Relation::kEqual) return std::nullopt;
  uint64_t lost = 0;
  std::optional<size_t> latest;
  for (size_t i = word.writes.size(); i-- > 1;) {
    const Write& write = word.writes[i];
    const auto* reader = reader_in(write.readers, wait);
    if (!reader || !reader->passed || word.writes[i - 1].how != WriteHow::kAdd ||
        step_of(write, word.size) >= 0 || follows_in_stream(word.writes[i - 1], write))
      continue;
    const __int128_t surplus = wait.test.distance(write.before, *reader->passed) -
                               (wait.test.relation == Relation::kGreater ? 1 : 0);
    if (surplus <= 0) continue;
    lost += static_cast<uint64_t>(surplus);
    latest = latest.value_or(i);
    if (!wait.accepts(word.value + lost)) continue;
    const Write& reset = word.writes[*latest];
    Location culprit = as_culprit(at("reset", reset, wait));
    culprit.note +=
        fmt::format(", when the waits before it had needed only {}",
                    wait.format().wanted(reader_in(reset.readers, wait)->passed.value_or(0)));
    return Explanation{kWipedCause,
                       "a reset has wiped out a signal that had already come for a later wait",
                       {wait},
                       {at(roles::kSignal, word.writes[*latest - 1], wait), culprit},
                       fmt::format("do not reset the count at {}: let it run on and keep raising "
                                   "the wanted value, or subtract only what has been waited for",
                                   findings_.line_of(reset.who.site))};
  }
  return std::nullopt;
}

std::optional<Explanation> WordCauses::overshot(const Wait& wait, const Word& word) const {
  if (wait.test.relation != Relation::kEqual || wait.takes_lock ||
      wait.test.distance(word.value, wait.poll->wanted) <= 0)
    return std::nullopt;
  if (const std::optional<uint64_t> passed = latest_passed(wait, word);
      passed && wait.test.distance(*passed, wait.poll->wanted) >= 0) {
    for (const uint32_t bits : {8, 16}) {
      if (bits >= wait.test.read_bits ||
          as_number(*passed + 1, bits, false) != as_number(wait.poll->wanted, bits, false) ||
          *passed == wait.poll->wanted)
        continue;
      return Explanation{
          kWrappedCause,
          fmt::format("the wanted value has wrapped around at {} bits, and the word has not", bits),
          {wait},
          latest_writes(wait),
          "give the wanted value the type of the word",
          true};
    }
    if (word.writes.empty() || word.writes.back().how != WriteHow::kAdd || wait.poll->wanted == 0)
      return std::nullopt;
    return Explanation{
        "count-not-reset",
        "the count has gone on from an earlier round, and the wait wants that round's value again",
        {wait},
        latest_writes(wait),
        "wait for a higher count each round, or reset the count between rounds",
        true};
  }
  for (size_t i = word.writes.size(); i-- > 1;) {
    const Write& write = word.writes[i];
    if (!wait.accepts(write.before)) continue;
    if (step_of(write, word.size) < 0 || wait.poll->wanted == 0) break;
    if (const ThreadAt& last = word.writes[i - 1].who;
        write.how == WriteHow::kAdd && last.site == write.who.site &&
        last.thread.wave == write.who.thread.wave && last.thread != write.who.thread) {
      return Explanation{
          "too-many-arrivals",
          "several lanes of a wavefront add to the count, and take it past the value that is "
          "waited for",
          {wait},
          {as_culprit(at(roles::kSignal, write, wait))},
          "let only as many threads add as the wait counts on, or wait for all that do"};
    }
    return Explanation{
        "value-overwritten",
        "the flag has gone past the value that is waited for, before that was seen",
        {wait},
        {at(roles::kSignal, word.writes[i - 1], wait), as_culprit(at(roles::kWrite, write, wait))},
        "wait with >= instead of ==, or give successive rounds different flags"};
  }
  return std::nullopt;
}

std::optional<Explanation> WordCauses::taken_for_empty(const Wait& wait, const Word& word) const {
  const auto is_data = [&](const Write& write) {
    return write.who.thread != wait.where.thread && history_.varies(write.who.site);
  };
  if (wait.test.float_zero && !word.rewrite && !word.writes.empty() &&
      is_data(word.writes.back()) && flips_zero(word.writes.back(), word.size)) {
    return Explanation{
        "payload-equals-mark",
        "a zero has arrived, and the wait cannot tell it from the empty mark, because 0.0 == -0.0",
        {wait},
        {at(roles::kWrite, word.writes.back(), wait)},
        "compare the bits with those of the mark, for example by __float_as_uint, and not the "
        "floats",
        true};
  }
  const bool waits_for_change = wait.test.relation == Relation::kNotEqual || !wait.test.is_known();
  if (!waits_for_change || wait.takes_lock || !word.rewrite || !is_data(*word.rewrite) ||
      &word != history_.find(*wait.word))
    return std::nullopt;
  return Explanation{"payload-equals-mark",
                     "a value has arrived that equals the empty mark, so the wait does not see it",
                     {wait},
                     {as_culprit(at(roles::kWrite, *word.rewrite, wait))},
                     "replace that value before it is sent, choose a mark that no data can equal, "
                     "or send a flag with the data"};
}

std::optional<Explanation> WordCauses::lost_signal() const {
  const std::span waits =
      std::span(waits_.each()).first(std::min(waits_.each().size(), kMaxWaitsTried));
  for (const auto cause :
       {&WordCauses::out_of_range, &WordCauses::wrapped, &WordCauses::packet_replaced,
        &WordCauses::wiped, &WordCauses::surplus_wiped, &WordCauses::overshot,
        &WordCauses::taken_for_empty}) {
    for (const Wait& wait : waits) {
      for (const Stall::Word& awaited : wait.poll->words) {
        // Of several words, some may hold what the loop wants. Only a zero tells by itself.
        const bool decides = &awaited == wait.word ||
                             (cause == &WordCauses::taken_for_empty && wait.test.float_zero);
        const Word* word = decides && !awaited.keeps_changing ? history_.find(awaited) : nullptr;
        if (auto found = word ? (this->*cause)(waits_.about(wait, awaited), *word) : std::nullopt)
          return found;
      }
    }
  }
  return std::nullopt;
}

std::optional<Explanation> WordCauses::misdirected_signal(const Wait& wait) const {
  const Word* awaited =
      wait.word && wait.word->region && !wait.takes_lock ? history_.find(*wait.word) : nullptr;
  if (!awaited || awaited->rewrite || (!awaited->writes.empty() && !latest_passed(wait, *awaited)))
    return std::nullopt;
  const Region& region = *wait.word->region;
  const Word* stray = nullptr;
  for (const auto& [key, word] : history_.words()) {
    // It may have gone to the wrong element, or to the wrong GPU's copy.
    const bool is_near =
        word.region->origin() == region.origin() ||
        (word.region->device != region.device && word.region->size == region.size &&
         word.address - word.region->origin() == wait.word->offset &&
         word.region->allocated_at == region.allocated_at && word.region->name == region.name);
    if (!is_near || &word == awaited || word.size != awaited->size || word.is_seen ||
        word.writes.empty() ||
        !are_alike(region, wait.word->offset, word.address - word.region->origin(), word.size))
      continue;
    const Write& write = word.writes.back();
    const Site& site = findings_.sites[write.who.site];
    // A site whose other signals do arrive may only be signalling to a peer that is absent.
    if (!is_atomic(site.op) || write.who.thread == wait.where.thread || !wait.accepts(word.value) ||
        (site.adds() && (!wait.test.is_known() || is_running(write.who.thread.group()))) ||
        history_.has_been_heard(write.who.site))
      continue;
    if (stray && stray->writes.back().who.site != write.who.site) return std::nullopt;
    if (!stray) stray = &word;
  }
  if (!stray) return std::nullopt;
  const Write& write = stray->writes.back();
  const std::string note =
      fmt::format("sets {} to {}, and nothing reads that",
                  findings_.describe_word(*stray->region, stray->address - stray->region->origin(),
                                          stray->size),
                  wait.format()(stray->value));
  return Explanation{
      "signal-misdirected",
      "a signal has gone to a word that nothing waits on",
      {wait},
      {as_culprit(findings_.at(roles::kSignal, write.who, note))},
      fmt::format("make the signal at {} and the wait at {} agree on the word",
                  findings_.line_of(write.who.site), findings_.line_of(wait.where.site))};
}

std::optional<Explanation> WordCauses::lock_held(const Wait& wait, const Word& word) const {
  if (!wait.takes_lock || word.writes.empty()) return std::nullopt;
  const Write& taking = word.writes.back();
  const Op op = findings_.sites[taking.who.site].op;
  const bool is_own = taking.who.thread == wait.where.thread;
  // A lock is free at first, unlike a mailbox.
  const bool began_free = word.is_cut_short || wait.accepts(word.writes.front().before);
  if (op != findings_.sites[wait.word->site].op || !wait.test.is_known() || !began_free ||
      !wait.accepts(taking.before) || (!is_own && is_running(taking.who.thread.group())))
    return std::nullopt;
  return Explanation{
      "lock-not-released",
      is_own ? "a thread waits for a lock that it holds itself"
             : "a thread has taken the lock, and has ended without releasing it",
      {wait},
      {as_culprit(at("lock", taking, wait))},
      fmt::format("release the lock on every path from {}", findings_.line_of(taking.who.site))};
}

std::optional<Explanation> WordCauses::too_few_arrivals(const Wait& wait, const Word& word) const {
  const ExitTest& test = wait.test;
  if ((!counts_up(test) && test.relation != Relation::kEqual) || word.writes.empty())
    return std::nullopt;
  const Write& last = word.writes.back();
  const __int128_t missing =
      (test.relation == Relation::kGreater ? 1 : 0) - test.distance(word.value, wait.poll->wanted);
  if (last.how != WriteHow::kAdd || step_of(last, word.size) <= 0 || missing <= 0)
    return std::nullopt;
  std::set<GroupId> groups;
  for (const Write& write : word.writes) {
    if (write.how == WriteHow::kOverwrite) groups.clear();
    if (write.how == WriteHow::kAdd) groups.insert(write.who.thread.group());
  }
  std::string message =
      fmt::format("the count is {} short, and nothing is left to add to it", missing);
  if (!word.is_cut_short)
    message +=
        fmt::format("; {} {} added", groups.size(),
                    groups.size() == 1 ? "workgroup or thread has" : "workgroups or threads have");
  return Explanation{"too-few-arrivals",
                     message,
                     {wait},
                     latest_writes(wait),
                     "make every workgroup that the wait counts on add, or wait for as many as do",
                     true};
}

// That stream has added less often than another.
bool WordCauses::lacks_share_of(const Wait& wait, const Wait& other, Evidence evidence) const {
  const Word* word = wait.word ? history_.find(*wait.word) : nullptr;
  if (!word || !other.word || other.word->address() == wait.word->address()) return false;
  const ThreadRegistry& registry = findings_.registry;
  std::map<TimelineId, size_t> adds;
  std::set<const KernelInfo*> kernels;
  size_t most = 0;
  for (const Write& write : word->writes) {
    if (write.how != WriteHow::kAdd) continue;
    const Activity& adder = registry.activity_of(write.who.thread.group());
    most = std::max(most, ++adds[adder.timeline]);
    if (adder.kernel) kernels.insert(adder.kernel);
  }
  const TimelineId stream = registry[other.activity].timeline;
  const auto would_add = [&](const Stall::Queued& queued) {
    const Activity& later = registry[queued.activity];
    return later.timeline == stream && kernels.contains(later.kernel);
  };
  return adds[stream] < most &&
         (evidence == Evidence::kHasAdded ? adds[stream] > 0
                                          : std::ranges::any_of(stall_.queued, would_add));
}

std::optional<Explanation> WordCauses::missing_signal(const Wait& wait) const {
  const Word* word = wait.word && !wait.word->keeps_changing ? history_.find(*wait.word) : nullptr;
  if (!word) return std::nullopt;
  if (auto found = lock_held(wait, *word)) return found;
  return too_few_arrivals(wait, *word);
}

}  // namespace fenceline
