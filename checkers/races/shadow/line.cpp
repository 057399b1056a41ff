#include "checkers/races/shadow/line.h"

namespace fenceline {
namespace {

// The shift of the widest cells that can hold the strided access.
int cell_shift_for(const StridedAccess& strided) {
  uint64_t places = uint64_t{1} << strided.shift;
  for (ByteMask edges = strided.bytes ^ strided.bytes << 1; edges != 0; edges &= edges - 1)
    places |= std::countr_zero(edges);
  return std::countr_zero(places);
}

bool subsumes(const StridedAccess& later, const StridedAccess& read) {
  return later.wave == read.wave && later.time >= read.time && later.shift == read.shift &&
         (read.lanes & ~later.lanes) == 0;
}

// Drops the reads of each byte that follow those of two workgroups.
void keep_two_workgroups(std::span<StridedAccess*> reads) {
  ByteMask twice = 0;
  for (size_t i = 0; i < reads.size(); ++i) {
    reads[i]->bytes &= ~twice;
    for (const StridedAccess* earlier : reads.first(i)) {
      if (group_of(earlier->wave) != group_of(reads[i]->wave))
        twice |= earlier->bytes & reads[i]->bytes;
    }
  }
}

}  // namespace

void Line::restore(const StridedAccess& one, const Group& group) {
  if (!cells_) return add_strided(one, group);
  for_each_cell(one.bytes, [&](Cell& cell, uint64_t /*first*/, uint64_t /*width*/) {
    cell.restore({one.lanes, one.wave, one.time, one.site}, one.writes);
  });
}

void Line::add_lanes(const StridedAccess& several, const Group& group) {
  FENCELINE_DCHECK(is_well_formed() && !cells_ && several.bytes != 0);
  if (several.writes) overwrite(several.bytes);
  for (StridedAccess& strided : strided_) {
    if (!strided.same_instruction(several) || strided.shift != several.shift ||
        strided.lanes != several.lanes)
      continue;
    strided.bytes |= several.bytes;
    return;
  }
  push(several, false, group);
}

bool Line::is_well_formed() const {
  if (cells_)
    return strided_.empty() && std::has_single_bit(cells_->size()) && cells_->size() <= kLineBytes;
  ByteMask written = 0;
  for (const StridedAccess& one : strided_) {
    if (one.bytes == 0 || one.lanes == 0 || (one.writes && (one.bytes & written) != 0))
      return false;
    if (one.writes) written |= one.bytes;
  }
  return strided_.size() <= kMaxStrided;
}

void Line::drop_empty() {
  std::erase_if(strided_, [](const StridedAccess& strided) { return strided.bytes == 0; });
}

// Lanes run one after another, so those that read the same bytes start with a strided access each.
void Line::join_sibling(std::vector<StridedAccess>::iterator strided) {
  const auto sibling = std::find_if(strided_.begin(), strided, [&](const StridedAccess& other) {
    return other.bytes == strided->bytes && other.shift == strided->shift &&
           other.same_instruction(*strided);
  });
  if (sibling == strided) return;
  sibling->lanes |= strided->lanes;
  strided_.erase(strided);
}

void Line::push(const StridedAccess& one, bool has_sibling, const Group& group) {
  if (strided_.size() == strided_.capacity() && !one.writes && strided_.size() > 1)
    tidy(one, group);
  if (strided_.size() == strided_.capacity())
    strided_.reserve(strided_.size() < 2 ? strided_.size() + 1 : strided_.size() * 3 / 2 + 2);
  strided_.push_back(one);
  strided_.back().has_sibling = has_sibling;
  if (strided_.size() > kMaxStrided) make_cells(kLineShift);
}

// Drops the reads that others subsume. It asks no thread's clock, which may have moved on
// since an access that is being restored.
void Line::tidy(const StridedAccess& incoming, const Group& group) {
  const ThreadRegistry& registry = group.registry;
  const ActivityId launch = registry[group.id].activity;
  std::array<StridedAccess*, kMaxStrided> own;
  size_t count = 0;
  ByteMask read_again = incoming.bytes;
  for (auto strided = strided_.begin(); strided != strided_.end(); ++strided) {
    if (strided->writes || registry[group_of(strided->wave)].activity != launch) continue;
    for (const StridedAccess& later : std::span(strided + 1, strided_.end())) {
      if (!later.writes && subsumes(later, *strided)) strided->bytes &= ~later.bytes;
    }
    if (subsumes(incoming, *strided)) strided->bytes &= ~incoming.bytes;
    read_again |= strided->bytes;
    own[count++] = &*strided;
  }
  if (two_readers_suffice(registry[launch])) keep_two_workgroups(std::span(own).first(count));

  for (StridedAccess& strided : strided_) {
    if (!strided.writes && (strided.bytes & read_again) != 0 &&
        registry.knows_finished(group_of(strided.wave), group.start.before))
      strided.bytes &= ~read_again;
  }
  drop_empty();
}

void Line::make_cells(int shift) {
  for (const StridedAccess& strided : strided_) shift = std::min(shift, cell_shift_for(strided));
  const size_t count = kLineBytes >> shift;
  auto cells = std::make_unique<std::vector<Cell>>();
  cells->reserve(count);
  for (size_t i = 0; i < count; ++i) {
    cells->push_back(cells_ ? Cell((*cells_)[i * cells_->size() / count]) : Cell());
    const int byte = static_cast<int>(i << shift);
    // A byte's write came before its reads, even if they joined an older strided access.
    for (const bool writes : {true, false}) {
      for (const StridedAccess& strided : strided_) {
        if (strided.writes != writes || (strided.bytes >> byte & 1) == 0) continue;
        cells->back().restore({strided.lanes_at(byte), strided.wave, strided.time, strided.site},
                              writes);
      }
    }
  }
  cells_ = std::move(cells);
  strided_ = std::vector<StridedAccess>();
}

void Line::for_each_write(ByteMask bytes, const std::function<void(const Record&)>& visit) const {
  for (const StridedAccess& one : strided_) {
    if (one.writes && (one.bytes & bytes) != 0)
      visit({one.lanes_of(one.bytes & bytes), one.wave, one.time, one.site});
  }
  const uint64_t width = cells_ ? kLineBytes / cells_->size() : 0;
  for (size_t i = 0; cells_ && i < cells_->size(); ++i) {
    const Cell& cell = (*cells_)[i];
    if ((bytes & bytes_from(i * width, width)) == 0) continue;
    if (cell.write.lanes != 0) visit(cell.write);
    for (size_t k = 0; cell.more && k < cell.more->buckets.size(); ++k) {
      const Bucket& bucket = cell.more->buckets[k];
      if (bucket.kind.writes && !bucket.records.empty()) visit(bucket.records.back());
    }
  }
}

void Line::list_unordered(Thread thread, std::vector<RacingAccess>& found) const {
  for (const StridedAccess& strided : strided_) {
    if (thread.group().registry.knows_finished(group_of(strided.wave), thread.clock().before))
      continue;
    const LaneMask lanes =
        thread.unordered({strided.lanes_of(strided.bytes), strided.wave, strided.time});
    if (lanes != 0)
      found.push_back(
          {{{strided.wave, first_lane(lanes)}, strided.site}, strided.time, strided.writes});
  }
  if (!cells_) return;
  for (const Cell& cell : *cells_) cell.list_unordered(thread, found);
}

}  // namespace fenceline
