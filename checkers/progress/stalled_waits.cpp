#include "checkers/progress/stalled_waits.h"

#include <fmt/core.h>

namespace fenceline {

StalledWaits::StalledWaits(const Findings& findings, const Stall& stall) : findings_(findings) {
  for (const Stall::Poll& poll : stall.polls) add(poll);
  // A wavefront that polls only LDS, through a barrier, is waiting for one of the others.
  const auto is_relay = [](const Wait& wait) {
    return wait.word && wait.word->region && wait.word->region->kind == RegionKind::kShared &&
           !wait.atomic;
  };
  if (!std::ranges::all_of(waits_, is_relay)) std::erase_if(waits_, is_relay);
}

void StalledWaits::add(const Stall::Poll& poll) {
  const auto atomic = std::ranges::find_if(poll.words, [&](const Stall::Word& word) {
    return is_atomic(findings_.sites[word.site].op);
  });
  const Site& loop = findings_.sites[poll.who.site];
  Wait wait{findings_.registry[group_of(poll.who.wave)].activity,
            {poll.who.first_thread(), poll.who.site},
            &poll};
  wait.atomic = atomic != poll.words.end();
  if (!poll.words.empty()) wait.word = wait.atomic ? &*atomic : &poll.words.back();
  if (wait.word && findings_.sites.user_frame(wait.word->site)) wait.where.site = wait.word->site;
  wait.may_signal = !findings_.registry[wait.activity].kernel || loop.signal_follows;
  wait.overshot = wait.word && wait.word->last_writer && poll.wanted != 0 &&
                  loop.test.relation == Relation::kEqual && wait.word->value > poll.wanted;

  auto same = std::ranges::find_if(waits_, [&](const Wait& other) {
    return other.activity == wait.activity && other.where.site == wait.where.site;
  });
  if (same == waits_.end()) same = waits_.insert(same, wait);
  ++same->wavefronts;
  same->threads += std::popcount(poll.who.lanes);
}

std::string StalledWaits::describe(const Wait& wait) const {
  if (!wait.word) return "is in a loop that reads nothing which could end it";
  const Stall::Word& word = *wait.word;
  std::string text = "waits for ";
  text += word.region
              ? findings_.describe(*word.region, static_cast<int64_t>(word.offset), word.size)
              : "a host variable";
  const std::string_view test = name(findings_.sites[wait.poll->who.site].test.relation);
  text += test.empty() ? " to change" : fmt::format(" to be {} {}", test, wait.poll->wanted);
  text += fmt::format("; it holds {}", word.value);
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
           wait.word->region->base + wait.word->offset - queued.destination < queued.size;
  });
}

std::string StalledWaits::name_of(ActivityId id) const {
  const Activity& activity = findings_.registry[id];
  if (activity.kernel)
    return fmt::format("{} on GPU {}", activity.kernel->name, raw(activity.device));
  if (activity.kind == ActivityKind::kStreamOperation)
    return "the stream operation at " + findings_.line_of(activity.site);
  return activity.kind == ActivityKind::kCopy ? "a copy" : "a memset";
}

}  // namespace fenceline
