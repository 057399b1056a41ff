#include "checkers/coarse_signals.h"

#include <fmt/core.h>

namespace fenceline {

void CoarseSignalChecker::report(const Access& access, const ThreadAt& writer) {
  const Region& region = *access.region;
  Finding* finding = findings_.add(Kind::kCoarseGrainedSignal, writer.site, access.site);
  if (!finding) return;
  finding->message = fmt::format(
      "signalling through coarse-grained memory: HIP makes {} coherent beyond"
      " one GPU only between kernels",
      findings_.describe(region));
  finding->locations = {findings_.at(roles::kSignal, writer),
                        findings_.at(roles::kWait, {access.thread.id(), access.site})};
  findings_.add_allocation(*finding, region);
  finding->fixes = {region.kind == RegionKind::kPinned
                        ? "allocate it with hipHostMallocCoherent"
                        : "allocate it with hipExtMallocWithFlags and hipDeviceMallocFinegrained"};
  finding->faults = {"coarse " +
                     (region.name ? *region.name : findings_.line_of(region.allocated_at))};
}

}  // namespace fenceline
