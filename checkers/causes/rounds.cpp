#include "checkers/causes/rounds.h"

#include "checkers/causes/chain.h"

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

std::optional<RoundMismatch> compare_rounds(const Trace& trace, const Step& wait,
                                            const Moment& write, RegionKey region) {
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
  if (after && waits > signals) {
    // A first wait that ends on a count of other arrivals has no earlier round to be stale from.
    const Step* seen = trace.writer_of(wait.atomic->read_from);
    const bool counts = waits == 1 && after->reads() && seen && seen->reads();
    return RoundMismatch{
        counts ? RoundMismatch::Kind::kTooFewArrivals : RoundMismatch::Kind::kStaleFlag, after,
        &wait};
  }
  if (!before) return std::nullopt;
  const auto first = trace.first_writes.find({trace.registry[write.group()].timeline, region,
                                              trace.registry.activity_of(write.group()).kind});
  const bool wrote_before =
      first != trace.first_writes.end() && trace.happens_before(first->second, *before);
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
        !trace.happens_before(*wait, read) || !tried.insert(wait->address).second) {
      continue;
    }
    if (auto mismatch = compare_rounds(trace, *wait, write, region)) return mismatch;
  }
  return std::nullopt;
}

}  // namespace fenceline
