#include "checkers/progress/stalled_waits.h"

#include <fmt/core.h>

namespace fenceline {

StalledWaits::StalledWaits(const Findings& findings, const Stall& stall) : findings_(findings) {
  for (const Stall::Poll& poll : stall.polls) each_.push_back(wait_of(poll));
  // A wavefront that polls only LDS, through a barrier, is waiting for one of the others.
  const auto is_relay = [](const Wait& wait) {
    return wait.word && wait.word->region && wait.word->region->kind == RegionKind::kShared &&
           !wait.atomic;
  };
  if (!std::ranges::all_of(each_, is_relay)) std::erase_if(each_, is_relay);
  for (const Wait& wait : each_) {
    const auto same = std::ranges::find_if(waits_, [&](const Wait& other) {
      return other.activity == wait.activity && other.where.site == wait.where.site;
    });
    if (same == waits_.end()) {
      waits_.push_back(wait);
      continue;
    }
    ++same->wavefronts;
    same->threads += wait.threads;
  }
}

// A loop may read the address of its flag, and a lock around it, as well.
int StalledWaits::rank_of(const Stall::Word& word, const Site& loop) const {
  const Site& read = findings_.sites[word.site];
  if (read.is_tested && loop.test.is_known()) return 4;
  if (word.keeps_changing) return 1;
  if (is_atomic(read.op)) return 3;
  return word.value - abi::kHeapBase < abi::kHeapSize ? 0 : 2;
}

StalledWaits::Wait StalledWaits::about(Wait wait, const Stall::Word& word) const {
  const Site& read = findings_.sites[word.site];
  const ExitTest& test = findings_.sites[wait.poll->who.site].test;
  wait.word = &word;
  wait.test = read.is_tested ? test : ExitTest{.float_zero = test.float_zero};
  wait.atomic = is_atomic(read.op);
  wait.takes_lock = read.op == Op::kCas || (read.op == Op::kRmw && read.rmw == Rmw::kExchange);
  wait.where.site = findings_.sites.user_frame(word.site) ? word.site : wait.poll->who.site;
  return wait;
}

StalledWaits::Wait StalledWaits::wait_of(const Stall::Poll& poll) const {
  const Site& loop = findings_.sites[poll.who.site];
  Wait wait{findings_.registry[group_of(poll.who.wave)].activity,
            {poll.who.first_thread(), poll.who.site},
            &poll};
  wait.key = poll.who.site;
  wait.may_signal = !findings_.registry[wait.activity].kernel || loop.signal_follows;
  wait.threads = std::popcount(poll.who.lanes);
  if (poll.words.empty()) return wait;

  const auto atomic = std::ranges::find_if(poll.words, [&](const Stall::Word& word) {
    return is_atomic(findings_.sites[word.site].op);
  });
  wait.key = about(wait, atomic == poll.words.end() ? poll.words.back() : *atomic).where.site;
  const Stall::Word* best = &poll.words.front();
  for (const Stall::Word& word : poll.words) {
    const int lead = rank_of(word, loop) - rank_of(*best, loop);
    // Of flags that are polled in turn, the lowest is the one that has not come.
    const Site& read = findings_.sites[word.site];
    const bool is_behind = word.site == best->site && !read.is_tested && word.value < best->value;
    if (lead > 0 || (lead == 0 && (!is_atomic(read.op) || is_behind))) best = &word;
  }
  return about(wait, *best);
}

std::string StalledWaits::describe(const Wait& wait) const {
  if (!wait.word) {
    return findings_.registry[wait.activity].kernel
               ? "is in a loop that reads nothing which could end it"
               : "polls, and nothing that it looks at can change";
  }
  const Stall::Word& word = *wait.word;
  const WordFormat format = wait.format();
  std::string text = "waits for ";
  if (wait.reads_packet()) text += fmt::format("the low {} bits of ", wait.test.read_bits);
  text += word.region ? findings_.describe_word(*word.region, word.offset, word.size)
                      : "a host variable";
  text += wait.test.is_known() ? fmt::format(" to be {} {}", name(wait.test.relation),
                                             format.wanted(wait.poll->wanted))
                               : " to change";
  if (word.keeps_changing) {
    text += "; the waiting loops only pass it through the same values";
  } else if (wait.reads_packet()) {
    text += "; they hold " + format.wanted(static_cast<uint64_t>(wait.test.left(word.value)));
  } else {
    text += "; it holds " + format(word.value);
    ExitTest unwrapped = wait.test;
    unwrapped.wraps = false;
    if (wait.test.wraps && unwrapped.passes(word.value, wait.poll->wanted))
      text += ", which is on the other side of the wrap";
  }
  if (wait.threads > 1) text += fmt::format(" ({} threads wait here)", wait.threads);
  return text;
}

bool StalledWaits::may_write(const Stall::Queued& queued) const {
  if (const KernelInfo* kernel = findings_.registry[queued.activity].kernel) {
    return kernel->signals ||
           std::ranges::any_of(waits_, [](const Wait& wait) { return !wait.atomic; });
  }
  return std::ranges::any_of(waits_, [&](const Wait& wait) {
    return wait.word && wait.word->region &&
           wait.word->region->origin() + wait.word->offset - queued.destination < queued.size;
  });
}

std::string StalledWaits::name_of(ActivityId id) const {
  const Activity& activity = findings_.registry[id];
  if (activity.kernel)
    return fmt::format("{} on GPU {}", activity.kernel->name, raw(activity.device));
  if (activity.kind == ActivityKind::kHostThread)
    return fmt::format("host thread {}", activity.ordinal);
  if (activity.kind == ActivityKind::kStreamOperation)
    return "the stream operation at " + findings_.line_of(activity.site);
  return activity.kind == ActivityKind::kCopy ? "a copy" : "a memset";
}

}  // namespace fenceline
