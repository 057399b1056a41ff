#include "sim/compiler/driver/target.h"

#include <llvm/TargetParser/TargetParser.h>

namespace fenceline {

std::string choose_target(const std::vector<std::string>& named) {
  std::string chosen;
  for (const std::string& one : named) {
    const std::string target = one.substr(0, one.find(':'));
    if (target == kDefaultTarget) return kDefaultTarget;
    const bool known =
        llvm::AMDGPU::getIsaVersion(target).Major >= 9 && !target.ends_with("generic");
    if (known && chosen.empty()) chosen = target;
  }
  return chosen.empty() ? kDefaultTarget : chosen;
}

}  // namespace fenceline
