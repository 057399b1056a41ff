#include "checkers/uninitialized.h"

namespace fenceline {

void UninitializedChecker::on_region_created(const Region& region) {
  if (written_.size() <= raw(region.id)) written_.resize(raw(region.id) + 1);
  written_[raw(region.id)] = {region.size, region.initialized};
}

void UninitializedChecker::on_region_destroyed(const Region& region, const Thread* /*by*/) {
  written_[raw(region.id)] = {};
}

// A library may fill a buffer on the host; one that is given a device pointer only passes it on.
void UninitializedChecker::on_region_escaped(const Region& region, uint64_t offset) {
  if (region.kind != RegionKind::kDevice)
    written_[raw(region.id)].set(offset, region.size - offset, true);
}

void UninitializedChecker::check(const Access& first, Repeats repeats) {
  const Access span = repeats.span_of(first);
  if (!written_[raw(first.region->id)].all(span.offset, span.size))
    repeats.for_each(first, [&](const Access& access) { check(access); });
}

void UninitializedChecker::check(const Access& access) {
  WrittenBytes& written = written_[raw(access.region->id)];
  if (access.typed && !written.all(access.offset, access.size)) report(access);
  if (!access.writes || access.only_claims) return;
  if (access.source && !written_[raw(access.source->id)].all(access.source_offset, access.size)) {
    return written.copy(access.offset, access.size, written_[raw(access.source->id)],
                        access.source_offset);
  }
  written.set(access.offset, access.size, true);
}

void UninitializedChecker::report(const Access& access) {
  Finding* finding = findings_.add(Kind::kUninitialized, access.site);
  if (!finding) return;
  const Region& region = *access.region;
  finding->cause = "never-written";
  finding->message = "uninitialised read of " +
                     findings_.describe(region, static_cast<int64_t>(access.offset), access.size);
  finding->locations = {findings_.at(roles::kRead, {access.thread.id(), access.site})};
  findings_.add_allocation(*finding, region);
  finding->fixes = {region.kind == RegionKind::kShared
                        ? "write it first; LDS holds whatever an earlier workgroup left"
                        : "write or hipMemset it first; new memory holds whatever it held before"};
}

}  // namespace fenceline
