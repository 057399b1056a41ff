#include "sim/engine/memory/unwritten.h"

#include "sim/engine/machine.h"
#include "sim/engine/memory/rmw.h"
#include "sim/schedule/policy.h"

namespace fenceline {
namespace {

// Beyond this many, an origin no longer says which bytes of its region were read.
constexpr size_t kMaxExactOrigins = size_t{1} << 18;

uint64_t bits_of_bytes(uint64_t first, uint64_t count) {
  return low_bytes(~uint64_t{0}, count) << 8 * first;
}

}  // namespace

void Unwritten::stop_to_track() {
  noticed = true;
  machine_.stop();
}

TaintMap& Unwritten::taints_at(uintptr_t& address) {
  const AddressSpace& space = machine_.memory().address_space;
  if (!space.spans(address) && address - abi::kArenaBase >= abi::kArenaSize)
    return space.ordinary().taints;
  address = space.first_address_of(address);
  return taints_;
}

// No byte is zero, nor a character that a library might write over it unseen.
uint64_t Unwritten::garbage(uint64_t key) const {
  return fenceline::scramble(fenceline::scramble(seed_) + key) | 0x8080808080808080;
}

void Unwritten::scramble_gap(uintptr_t address, uint64_t size) const {
  for (uintptr_t byte = address; byte < address + size; ++byte)
    *static_cast<uint8_t*>(to_pointer(byte)) = garbage(byte / 8) >> 8 * (byte % 8);
}

uint64_t Unwritten::scramble(const Allocation& allocation, uint64_t offset, uint64_t size) const {
  if (allocation.written().all(offset, size)) return 0;
  uint64_t bits = 0;
  allocation.written().for_each_gap(offset, size, [&](uint64_t first, uint64_t count) {
    scramble_gap(allocation.base + first, count);
    bits |= bits_of_bytes(first - offset, count);
  });
  return bits;
}

abi::Origin Unwritten::list(const UnwrittenSource& source) {
  const auto [known, is_new] = origins_.try_emplace(
      {source.where.site, source.region.id, source.region.name,
       source.size == 0 && source.kind == UnwrittenSource::Kind::kMemory ? UINT64_MAX
                                                                         : source.offset},
      abi::kListed | sources_.size());
  if (is_new) sources_.push_back(source);
  return known->second;
}

abi::Origin Unwritten::origin_in(const ThreadAt& by, const Allocation& allocation, uint64_t offset,
                                 uint64_t size) {
  return list({UnwrittenSource::Kind::kMemory, by, static_cast<const Region&>(allocation), offset,
               sources_.size() < kMaxExactOrigins ? size : 0});
}

abi::Origin Unwritten::origin_at(UnwrittenSource::Kind kind, const ThreadAt& where,
                                 uint32_t serial) {
  return list({.kind = kind, .where = where, .offset = serial});
}

std::optional<uint32_t> Unwritten::serial_of(abi::Origin origin) const {
  if ((origin & (abi::kListed | abi::kComputed)) != abi::kListed) return std::nullopt;
  const UnwrittenSource& source = sources_[origin - abi::kListed];
  if (source.kind != UnwrittenSource::Kind::kLoadInFlight) return std::nullopt;
  return source.offset;
}

abi::Taint Unwritten::load(const ThreadAt& by, const Allocation* allocation, uintptr_t address,
                           uint64_t size) {
  const uint64_t fresh = allocation ? scramble(*allocation, address - allocation->base, size) : 0;
  uintptr_t listed = address;
  TaintMap& taints = taints_at(listed);
  const abi::Taint taint = taints.get(listed, size);
  if (fresh == 0) return taint;
  const uint64_t first = std::countr_zero(fresh) / 8;
  const abi::Origin origin = origin_in(by, *allocation, address - allocation->base + first,
                                       std::bit_width(fresh) / 8 - first);
  return {taint.bits | fresh, (taint.bits & ~fresh) == 0 ? origin : std::max(taint.origin, origin)};
}

void Unwritten::check_store(const ThreadAt& by, const Allocation* allocation, abi::Origin origin) {
  if ((origin & abi::kComputed) != 0 && allocation && allocation->kind != RegionKind::kShared)
    use(by, abi::Use::kStore, origin);
}

void Unwritten::store(const ThreadAt& by, Allocation* allocation, uintptr_t address, uint64_t size,
                      abi::Taint taint) {
  if (allocation) allocation->written().set(address - allocation->base, size, true);
  if (taint.bits == 0) return overwrite(address, size);
  check_store(by, allocation, taint.origin);
  TaintMap& taints = taints_at(address);
  taints.set(address, size, taint, to_pointer(address));
}

std::vector<Unwritten::Run> Unwritten::runs_in(const ThreadAt& by, const Allocation* source,
                                               uintptr_t from, uint64_t size) {
  std::vector<Run> runs;
  uintptr_t start = from;
  TaintMap& taints = taints_at(start);
  for (uintptr_t byte = start; (byte = taints.find(byte, start + size - byte)) < start + size;
       ++byte) {
    const abi::Taint taint = taints.get(byte, 1);
    if (runs.empty() || runs.back().offset + runs.back().size != byte - start ||
        runs.back().taint.bits != taint.bits || runs.back().taint.origin != taint.origin)
      runs.push_back({byte - start, 0, taint});
    ++runs.back().size;
  }
  if (source) {
    source->written().for_each_gap(from - source->base, size, [&](uint64_t first, uint64_t count) {
      scramble_gap(source->base + first, count);
      runs.push_back(
          {source->base + first - from, count, {0xff, origin_in(by, *source, first, count)}});
    });
  }
  return runs;
}

void Unwritten::copy(const ThreadAt& by, Allocation* target, uintptr_t to, const Allocation* source,
                     uintptr_t from, uint64_t size) {
  const std::vector<Run> runs = runs_in(by, source, from, size);
  overwrite(to, size);
  if (target) target->written().set(to - target->base, size, true);
  TaintMap& taints = taints_at(to);
  for (const Run& run : runs) {
    check_store(by, target, run.taint.origin);
    for (uint64_t at = run.offset; at < run.offset + run.size; at += kWordBytes) {
      taints.set(to + at, std::min(kWordBytes, run.offset + run.size - at),
                 {run.taint.bits * 0x0101010101010101, run.taint.origin}, to_pointer(from + at));
    }
  }
}

void Unwritten::use(const ThreadAt& where, abi::Use use, abi::Origin origin) {
  if (origin == 0) return;
  origin &= ~abi::kComputed;
  machine_.observer().on_unwritten_use(
      {where, use,
       (origin & abi::kListed) != 0
           ? sources_[origin - abi::kListed]
           : UnwrittenSource{UnwrittenSource::Kind::kLocal, {.site = SiteId{origin}}}});
  if (use == abi::Use::kAddress) machine_.stop();
}

void Unwritten::use_bytes(const ThreadAt& where, const Allocation* allocation, uintptr_t address,
                          uint64_t size, bool to_file) {
  constexpr uint64_t kLargestStruct = 256;
  const std::vector<Run> runs = runs_in(where, allocation, address, size);
  // Padding follows a member, ends at an alignment that is larger than itself, and recurs.
  const bool may_be_structs = to_file && runs.size() * kLargestStruct >= size;
  for (const Run& run : runs) {
    if (!may_be_structs || run.offset == 0 || run.size >= kWordBytes ||
        (run.offset + run.size) % std::bit_ceil(run.size + 1) != 0)
      return use(where, abi::Use::kCall, run.taint.origin);
  }
}

}  // namespace fenceline
