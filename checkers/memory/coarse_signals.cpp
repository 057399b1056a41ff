#include "checkers/memory/coarse_signals.h"

#include <fmt/format.h>

namespace fenceline {

// Between GPUs it works on MI300X, although HIP does not promise that. A kernel's cached line of
// such memory is never refreshed for the host's sake.
void CoarseSignalChecker::report(const Access& access, const ThreadAt& writer) {
  const Region& region = *access.region;
  const Activity& a = findings_.registry.activity_of(writer.thread.group());
  const Activity& b = findings_.registry.activity_of(access.thread.group().id);
  const bool with_host = (a.device == kHost && b.kernel) || (b.device == kHost && a.kernel);
  Finding* finding =
      findings_.add(Kind::kCoarseGrainedSignal, writer.site, access.site,
                    with_host ? FindingKey::Variant::kWithHost : FindingKey::Variant::kNone);
  if (!finding) return;
  finding->only_warns = !with_host;
  finding->cause = with_host ? "with-host" : "between-gpus";
  finding->message = fmt::format(
      "signalling through coarse-grained memory: HIP makes {} coherent {} only between kernels",
      findings_.describe(region), with_host ? "with the host" : "beyond one GPU");
  finding->locations = {findings_.at(roles::kSignal, writer),
                        findings_.at(roles::kWait, {access.thread.id(), access.site})};
  findings_.add_allocation(*finding, region);
  finding->fixes = {region.kind == RegionKind::kPinned
                        ? "allocate it with hipHostMallocCoherent"
                        : "allocate it with hipExtMallocWithFlags and hipDeviceMallocFinegrained"};
  finding->faults = {{Fault::Type::kCoarseMemory,
                      {findings_.source_line(region.allocated_at)},
                      region.name ? *region.name : "",
                      {with_host ? 1 : 0}}};
}

}  // namespace fenceline
