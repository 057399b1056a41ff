#include "sim/compiler/driver/target.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/TargetParser.h>

#include "sim/support/compile_error.h"

namespace fenceline {

namespace {

// A generic target stands for GPUs that differ, and gfx1250 has other barriers and waits.
bool can_be_checked(llvm::StringRef target) {
  const llvm::AMDGPU::IsaVersion version = llvm::AMDGPU::getIsaVersion(target);
  return version.Major >= 9 && std::pair(version.Major, version.Minor) <= std::pair(12U, 0U) &&
         !target.ends_with("generic");
}

}  // namespace

std::string choose_target(const std::vector<std::string>& named) {
  std::string chosen;
  for (const std::string& one : named) {
    const std::string target = one.substr(0, one.find(':'));
    if (target == kDefaultTarget || target == "native") return kDefaultTarget;
    if (can_be_checked(target) && chosen.empty()) chosen = target;
  }
  if (chosen.empty() && !named.empty())
    refuse_request("no GPU called " + llvm::join(named, " or ") +
                   " is simulated; --offload-arch=gfx942 is an MI300X, and gfx950 an MI355X");
  return chosen.empty() ? kDefaultTarget : chosen;
}

}  // namespace fenceline
