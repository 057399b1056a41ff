#include "sim/engine/memory/coalescer.h"

#include "sim/engine/memory/memory.h"

namespace fenceline {

namespace {

// How many accesses of a stride, at most `most`, need nothing but a report. It may say 0 instead.
uint32_t free_accesses(const Allocation& allocation, const Access& first, int64_t step,
                       uint32_t most) {
  const uint64_t room = step < 0 ? first.offset : allocation.size - first.offset - first.size;
  const uint32_t count = step == 0 ? most : std::min<uint64_t>(most, room / std::abs(step) + 1);
  const Access span = Repeats{step, count}.span_of(first);
  const WrittenBytes& written = allocation.written();
  const bool is_written = written.is_complete() || (span.size <= kWaveSize * kLineBytes &&
                                                    written.all(span.offset, span.size));
  return is_written && !(first.writes && allocation.has_signals()) ? count : 0;
}

}  // namespace

bool Coalescer::add(Thread by, SiteId site, Allocation& allocation, uintptr_t address,
                    uint64_t size, bool writes) {
  const uint32_t lane = by.id().lane;
  Stride* stride = next_of(lane);
  if (stride && stride->key == key_of(lane, site, size, writes) &&
      stride->first.region == &allocation && (stride->lanes() == 1 || address == stride->next)) {
    if (stride->lanes() == 1) {
      stride->step = static_cast<int64_t>(address - stride->next);
      stride->free_below =
          lane - 1 + free_accesses(allocation, stride->first, stride->step, kWaveSize + 1 - lane);
    }
    ++stride->key;
    stride->next = address + stride->step;
    ++next_;
    return true;
  }
  if (size >= kWidest || next_ == kMostStrides) return false;
  if (stride) {
    report(*stride);
  } else if (++used_ > strides_.size()) {
    strides_.emplace_back();
  }
  strides_[next_++] = {.key = key_of(lane + 1, site, size, writes),
                       .next = address,
                       .first = {by, site, writes, &allocation, address - allocation.base, size}};
  return true;
}

void Coalescer::report(const Stride& stride) {
  memory_.report_wave({stride.first, stride.step, stride.lanes()});
}

// A report may end the run, which comes here again.
void Coalescer::report_all() {
  next_ = 0;
  for (const Stride& stride : std::span(strides_).first(std::exchange(used_, 0))) report(stride);
}

}  // namespace fenceline
