#include "checkers/shadow/line.h"

namespace fenceline {
namespace {

// The shift of the widest cells that can hold the strip.
int cell_shift_for(const Strip& strip) {
  uint64_t places = uint64_t{1} << strip.shift;
  for (ByteMask edges = strip.bytes ^ strip.bytes << 1; edges != 0; edges &= edges - 1)
    places |= std::countr_zero(edges);
  return std::countr_zero(places);
}

bool stands_in_for(const Strip& later, const Strip& read) {
  return later.wave == read.wave && later.time >= read.time && later.shift == read.shift &&
         (read.lanes & ~later.lanes) == 0;
}

// Drops the reads of each byte that follow those of two workgroups.
void keep_two_workgroups(std::span<Strip*> reads) {
  ByteMask twice = 0;
  for (size_t i = 0; i < reads.size(); ++i) {
    reads[i]->bytes &= ~twice;
    for (const Strip* earlier : reads.first(i)) {
      if (group_of(earlier->wave) != group_of(reads[i]->wave))
        twice |= earlier->bytes & reads[i]->bytes;
    }
  }
}

}  // namespace

void Line::restore(const Strip& one, const Group& group) {
  if (!cells_) return add_strip(one, group);
  for_each_cell(one.bytes, [&](Cell& cell, uint64_t /*first*/, uint64_t /*width*/) {
    cell.restore({one.lanes, one.wave, one.time, one.site}, one.writes);
  });
}

void Line::drop_empty_strips() {
  std::erase_if(strips_, [](const Strip& strip) { return strip.bytes == 0; });
}

// Lanes run one after another, so those that read the same bytes start with a strip each.
void Line::join_sibling(std::vector<Strip>::iterator strip) {
  const auto sibling = std::find_if(strips_.begin(), strip, [&](const Strip& other) {
    return other.bytes == strip->bytes && other.shift == strip->shift &&
           other.same_instruction(*strip);
  });
  if (sibling == strip) return;
  sibling->lanes |= strip->lanes;
  strips_.erase(strip);
}

void Line::push(const Strip& one, bool has_sibling, const Group& group) {
  if (strips_.size() == strips_.capacity() && !one.writes && strips_.size() > 1) tidy(one, group);
  if (strips_.size() == strips_.capacity()) strips_.reserve(strips_.size() * 5 / 4 + 1);
  strips_.push_back(one);
  strips_.back().has_sibling = has_sibling;
  if (strips_.size() > kMaxStrips) make_cells(kLineShift);
}

// Drops the reads that others stand in for. It asks no thread's clock, which may have moved on
// since an access that is being restored.
void Line::tidy(const Strip& incoming, const Group& group) {
  const Roster& roster = group.roster;
  const ActivityId launch = roster[group.id].activity;
  std::array<Strip*, kMaxStrips> own;
  size_t count = 0;
  ByteMask read_again = incoming.bytes;
  for (auto strip = strips_.begin(); strip != strips_.end(); ++strip) {
    if (strip->writes || roster[group_of(strip->wave)].activity != launch) continue;
    for (const Strip& later : std::span(strip + 1, strips_.end())) {
      if (!later.writes && stands_in_for(later, *strip)) strip->bytes &= ~later.bytes;
    }
    if (stands_in_for(incoming, *strip)) strip->bytes &= ~incoming.bytes;
    read_again |= strip->bytes;
    own[count++] = &*strip;
  }
  if (two_readers_suffice(roster[launch])) keep_two_workgroups(std::span(own).first(count));

  for (Strip& strip : strips_) {
    if (!strip.writes && (strip.bytes & read_again) != 0 &&
        roster.knows_finished(group_of(strip.wave), group.start.before))
      strip.bytes &= ~read_again;
  }
  drop_empty_strips();
}

void Line::make_cells(int shift) {
  for (const Strip& strip : strips_) shift = std::min(shift, cell_shift_for(strip));
  const size_t count = kLineBytes >> shift;
  auto cells = std::make_unique<std::vector<Cell>>();
  cells->reserve(count);
  for (size_t i = 0; i < count; ++i) {
    cells->push_back(cells_ ? Cell((*cells_)[i * cells_->size() / count]) : Cell());
    const int byte = static_cast<int>(i << shift);
    // A byte's write came before its reads, even if they joined an older strip.
    for (const bool writes : {true, false}) {
      for (const Strip& strip : strips_) {
        if (strip.writes != writes || (strip.bytes >> byte & 1) == 0) continue;
        cells->back().restore({strip.lanes_at(byte), strip.wave, strip.time, strip.site}, writes);
      }
    }
  }
  cells_ = std::move(cells);
  strips_ = std::vector<Strip>();
}

void Line::list_unordered(Thread thread, std::vector<RacingAccess>& found) const {
  for (const Strip& strip : strips_) {
    if (thread.group().roster.knows_finished(group_of(strip.wave), thread.clock().before)) continue;
    const LaneMask lanes = thread.unordered({strip.lanes_of(strip.bytes), strip.wave, strip.time});
    if (lanes != 0)
      found.push_back({{{strip.wave, first_lane(lanes)}, strip.site}, strip.time, strip.writes});
  }
  if (!cells_) return;
  for (const Cell& cell : *cells_) cell.list_unordered(thread, found);
}

}  // namespace fenceline
