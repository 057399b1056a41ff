#include "checkers/causes/rounds.h"

#include "checkers/causes/chain.h"
#include "checkers/causes/plain_flags.h"

namespace fenceline {
namespace {

// The same thread of successive launches plays one part.
bool same_part(const Trace& trace, const Step& a, const Step& b) {
  const GroupRecord& x = trace.registry[a.group()];
  const GroupRecord& y = trace.registry[b.group()];
  return x.timeline == y.timeline && x.index == y.index && a.thread().index() == b.thread().index();
}

bool on_same_timeline(const Trace& trace, const Moment& a, const Moment& b) {
  return trace.registry[a.group()].timeline == trace.registry[b.group()].timeline;
}

// Whether a signal or wait is close enough to an access to have been meant for it. Two threads of
// one workgroup, or of one launch, do not leave their order to anything outside that.
bool is_about(const Trace& trace, const Step& step, const Moment& access, const Moment& other) {
  if (access.group() == other.group()) return step.group() == access.group();
  const ActivityId own = trace.registry[access.group()].activity;
  return own != trace.registry[other.group()].activity ||
         trace.registry[step.group()].activity == own;
}

// No other launch of their stream lies between the two.
bool are_adjacent(const Trace& trace, const Moment& a, const Moment& b) {
  const Activity& first = trace.registry.activity_of(a.group());
  for (uint32_t id = raw(trace.registry[a.group()].activity) + 1;
       id < raw(trace.registry[b.group()].activity); ++id) {
    const Activity& between = trace.registry[ActivityId{id}];
    if (between.kernel && between.timeline == first.timeline) return false;
  }
  return true;
}

// The writer's next signal to another flag beside the one that is waited on, if nothing reads that.
const Step* unheard_signal(const Trace& trace, const Step& wait, const Moment& write) {
  for (const uint32_t index : trace.steps_by_group.at(write.group())) {
    const Step& signal = trace.steps[index];
    if (!signal.signals() || !trace.happens_before(write, signal)) continue;
    const auto reads_it = [&](const Step& step) {
      return step.address == signal.address && is_wait(trace, step);
    };
    return signal.region == wait.region && std::ranges::none_of(trace.steps, reads_it) ? &signal
                                                                                       : nullptr;
  }
  return nullptr;
}

std::optional<RoundMismatch> compare_rounds(const Trace& trace, const Step& wait,
                                            const Moment& read, const Moment& write,
                                            RegionKey region) {
  uint64_t waits = 0;
  uint64_t signals = 0;
  const Step* before = nullptr;
  const Step* after = nullptr;
  for (const Step& step : trace.steps) {
    if (step.address != wait.address) continue;
    if (same_part(trace, step, wait)) {
      if (&step <= &wait && is_wait(trace, step) && !step.repeats_poll) ++waits;
    } else if (step.signals() && on_same_timeline(trace, step, write)) {
      if (trace.happens_before(write, step)) {
        if (!after) after = &step;
      } else if (trace.happens_before(step, write) || step.group() == write.group()) {
        // Several threads may signal in one round, so only the first one's signals count.
        if (before && !same_part(trace, step, *before)) continue;
        ++signals;
        before = &step;
      }
    }
  }
  const Step* seen = trace.writer_of(wait.atomic->read_from);
  if (after && waits > signals && is_about(trace, *after, write, read)) {
    // A first wait that ends on a count of other arrivals has no earlier round to be stale from.
    const bool counts = waits == 1 && after->reads() && seen && seen->reads();
    return RoundMismatch{
        counts ? RoundMismatch::Kind::kTooFewArrivals : RoundMismatch::Kind::kStaleFlag, after,
        &wait};
  }
  if (!before) return std::nullopt;
  const auto own = trace.plain_writes.find({trace.registry[write.group()].timeline, region,
                                            trace.registry.activity_of(write.group()).kind});
  const bool wrote_before = own != trace.plain_writes.end() &&
                            trace.happens_before(own->second.first, *before) &&
                            own->second.rewriters.contains(write.where.site);
  const bool is_related =
      is_about(trace, *before, write, read) &&
      (wrote_before || (are_adjacent(trace, *before, write) && are_adjacent(trace, wait, read)));
  // To take a lock is no signal.
  if (!is_related || (before->where.site == wait.where.site && takes_lock(trace, *before)))
    return std::nullopt;
  if (!wrote_before && after && after->where.site == before->where.site) {
    if (!trace.happens_before(*before, write))
      return RoundMismatch{RoundMismatch::Kind::kSentByAnother, before, &wait};
    // The writer's own signal came in time, and another has replaced it.
    if (waits < signals && seen && seen > after && seen->where.site == after->where.site &&
        seen->group() == write.group() && seen->thread() != write.thread())
      return RoundMismatch{RoundMismatch::Kind::kSentByAnother, seen, &wait};
  }
  if (const Step* unheard = wrote_before || before->group() != write.group()
                                ? nullptr
                                : unheard_signal(trace, wait, write))
    return RoundMismatch{RoundMismatch::Kind::kNotAwaited, unheard, &wait};
  return RoundMismatch{
      wrote_before ? RoundMismatch::Kind::kReusedTooEarly : RoundMismatch::Kind::kSignalBeforeData,
      before, &wait};
}

}  // namespace

std::optional<RoundMismatch> find_round_mismatch(const Trace& trace, const Moment& read,
                                                 const Moment& write, RegionKey region) {
  constexpr size_t kMaxFlags = 64;
  std::set<uintptr_t> tried;
  for (auto wait = trace.steps.rbegin(); wait != trace.steps.rend() && tried.size() < kMaxFlags;
       ++wait) {
    if (!is_wait(trace, *wait) || !on_same_timeline(trace, *wait, read) ||
        !is_about(trace, *wait, read, write) || !trace.happens_before(*wait, read) ||
        !tried.insert(wait->address).second) {
      continue;
    }
    if (auto mismatch = compare_rounds(trace, *wait, read, write, region)) return mismatch;
  }
  return std::nullopt;
}

}  // namespace fenceline
