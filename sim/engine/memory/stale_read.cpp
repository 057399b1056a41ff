#include "sim/engine/memory/stale_read.h"

namespace fenceline {

void StaleValues::note(const Access& access) {
  constexpr size_t kMostLines = 1 << 18;
  auto* const bytes = std::bit_cast<std::byte*>(access.region->base + access.offset);
  const uintptr_t origin = access.region->origin() + access.offset;
  // Calls back with each byte that is among those of the line, and its place there.
  const auto for_each_byte = [&](uintptr_t start, ByteMask those, const auto& visit) {
    for (; those != 0; those &= those - 1)
      visit(bytes[start + std::countr_zero(those) - origin], std::countr_zero(those));
  };
  if (access.writes) {
    // The bytes that a copy has just been said to read are yet to be read.
    if (access.site != wanted_.read) restore();
    if (access.site != wanted_.write) return;
    return for_each_line_of(origin, access.size, [&](uintptr_t start, ByteMask those) {
      if (old_.size() >= kMostLines && !old_.contains(start)) return;
      Line& line = old_[start];
      line.kept |= those;
      for_each_byte(start, those, [&](std::byte now, int place) { line.bytes[place] = now; });
    });
  }
  const Stamp stamp = access.thread.stamp();
  if (access.site != wanted_.read || raw(stamp.wave) != wanted_.wave || stamp.time != wanted_.time)
    return;
  for_each_line_of(origin, access.size, [&](uintptr_t start, ByteMask those) {
    const auto line = old_.find(start);
    if (line == old_.end()) return;
    for_each_byte(start, those & line->second.kept, [&](std::byte& now, int place) {
      displaced_.emplace_back(&now, std::exchange(now, line->second.bytes[place]));
    });
    // Each is given once, or a loop could read it for ever.
    line->second.kept &= ~those;
  });
}

void StaleValues::restore() {
  for (; !displaced_.empty(); displaced_.pop_back())
    *displaced_.back().first = displaced_.back().second;
}

}  // namespace fenceline
