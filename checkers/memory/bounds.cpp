#include "checkers/memory/bounds.h"

#include <fmt/core.h>

namespace fenceline {
namespace {

using Why = StrayAccess::Why;

constexpr uintptr_t kNullPage = 1 << 20;

Kind kind_of(Why why) {
  if (why == Why::kOutside) return Kind::kOutOfBounds;
  return why == Why::kFreed ? Kind::kUseAfterFree : Kind::kInvalidAccess;
}

void explain_call(uintptr_t address, Finding& finding) {
  finding.locations.front().role = "call";
  if (address < kNullPage) {
    finding.cause = "null-pointer";
    finding.message = "call through a null pointer";
    return;
  }
  finding.cause = "host-function";
  finding.message = "a kernel calls an address that is no device function";
  finding.fixes = {
      "take the function's address in device code; on the host, even a __host__"
      " __device__ function's address is that of its host form"};
}

void explain_missing_access(const Region& region, const std::string& object, uint32_t gpu,
                            Finding& finding) {
  finding.cause = "no-peer-access";
  finding.message = fmt::format("GPU {} uses {} without peer access", gpu, object);
  finding.fixes = {
      fmt::format("call hipDeviceEnablePeerAccess({}, 0) while GPU {} is current;"
                  " access is one-way",
                  raw(region.device), gpu)};
  finding.faults = {{Fault::Type::kPeerAccess}};
  if (!region.is_mapping) return;
  finding.message = fmt::format("GPU {} uses {} without having been granted access", gpu, object);
  finding.fixes = {
      fmt::format("let hipMemSetAccess grant GPU {} access from hipMemMap until its last use; "
                  "even the owner needs that",
                  gpu)};
}

}  // namespace

void BoundsChecker::on_stray_access(const StrayAccess& access) {
  const SiteId freed_at = access.why == Why::kFreed ? access.region->freed_at : kNoSite;
  Finding* finding = findings_.add(kind_of(access.why), access.site, freed_at);
  if (!finding) return;
  finding->locations = {
      findings_.at(access.writes ? roles::kWrite : roles::kRead, {access.thread, access.site})};
  explain(access, *finding);
  if (access.region) findings_.add_allocation(*finding, *access.region);
}

void BoundsChecker::on_region_destroyed(const Region& region, const Thread* by) {
  if (by) freed_by_[region.id] = {by->id(), by->group().now};
}

Location BoundsChecker::free_of(const Region& region) const {
  const auto found = freed_by_.find(region.id);
  if (found == freed_by_.end()) return findings_.at("free", region.freed_at);
  const auto [thread, time] = found->second;
  return findings_.at("free", {thread, region.freed_at}, {}, time);
}

void BoundsChecker::explain(const StrayAccess& access, Finding& finding) const {
  const std::string what = fmt::format("{} of {} byte{}", access.writes ? "write" : "read",
                                       access.size, access.size == 1 ? "" : "s");
  const Region* region = access.region;
  const auto offset = static_cast<int64_t>(access.address - (region ? region->base : 0));
  const std::string object = region ? findings_.describe(*region) : "a local or constant array";
  const uint32_t gpu = raw(findings_.registry.place_of(access.thread).device);
  switch (access.why) {
    case Why::kOutside:
      finding.cause = offset < 0 ? "before-start" : "past-end";
      // One index that is not checked overruns every array that it is used with.
      if (const KernelInfo* kernel = findings_.registry.activity_of(access.thread.group()).kernel) {
        const int64_t element = std::max<int64_t>(access.size, 1);  // A copy may be of no bytes.
        finding.faults = {
            {Fault::Type::kIndex, {}, kernel->symbol, {offset / element, access.thread.index()}}};
      }
      finding.message = fmt::format("out-of-bounds {} at offset {} of {}, which has {} bytes", what,
                                    offset, object, region ? region->size : access.object_size);
      break;
    case Why::kFreed:
      finding.cause = "freed";
      finding.message =
          fmt::format("{} at offset {} of {} after it was freed", what, offset, object);
      finding.locations.push_back(free_of(*region));
      finding.fixes = {region->is_mapping ? "call hipMemUnmap after the last use, and synchronise "
                                            "the streams that use the mapping first"
                                          : "free the memory after its last use; freeing waits at "
                                            "most for the GPU that owns it"};
      finding.faults = {findings_.fault_at(Fault::Type::kFree, region->freed_at)};
      break;
    case Why::kNoPeerAccess: return explain_missing_access(*region, object, gpu, finding);
    case Why::kMisaligned:
      finding.cause = "misaligned";
      finding.message =
          fmt::format("misaligned atomic {} at offset {} of {}", what, offset, object);
      break;
    case Why::kReadOnly:
      finding.cause = "read-only";
      finding.message =
          what + " to " + (region ? object + ", which this GPU may only read" : "a constant");
      break;
    case Why::kOtherProcess:
      finding.cause = "other-process";
      finding.message =
          fmt::format("{} at an address that {} has in another process", what, object);
      finding.fixes = {"use the address that hipIpcOpenMemHandle gives to this process"};
      break;
    case Why::kNotDeviceCode: return explain_call(access.address, finding);
    case Why::kUnmapped:
      if (access.address < kNullPage) {
        finding.cause = "null-pointer";
        finding.message =
            fmt::format("{} through a null pointer, at address {:#x}", what, access.address);
      } else {
        finding.cause = "wild-pointer";
        finding.message = what + " at an address that is in no HIP allocation";
        finding.notes = {
            "a GPU cannot use ordinary host memory, nor another thread's locals or LDS"};
      }
  }
}

}  // namespace fenceline
