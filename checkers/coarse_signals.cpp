#include "checkers/coarse_signals.h"

#include <fmt/format.h>

namespace fenceline {

// Between GPUs it works on MI300X, although HIP does not promise that. A kernel's cached line of
// such memory is never refreshed for the host's sake.
void CoarseSignalChecker::report(const Access& access, const ThreadAt& writer) {
  const Region& region = *access.region;
  const Activity& a = findings_.roster.activity_of(writer.thread.group());
  const Activity& b = findings_.roster.activity_of(access.thread.group().id);
  const bool with_host = (a.device == kHost && b.kernel) || (b.device == kHost && a.kernel);
  Finding* finding =
      findings_.add(Kind::kCoarseGrainedSignal, writer.site, access.site, with_host ? "host" : "");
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
  finding->faults = {
      fmt::format("coarse {} {}", finding->cause,
                  region.name ? *region.name : findings_.line_of(region.allocated_at))};
}

}  // namespace fenceline
