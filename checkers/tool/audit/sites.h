// The sites that an audit weakens, each as its author would change it.
#pragma once

#include <map>

#include "checkers/report/audit.h"

namespace fenceline::audit {

// One call path: all instances of a template, or all that is inside one SHMEM-style fence or quiet.
struct Target {
  std::vector<Override> changes_for(const SyncForm& form) const;

  SyncSite site;
  std::vector<SiteId> members;
};

// In the order of the source. Those that the device library's SHMEM-style calls and barrier have
// inside them are left out, unless `library` is set.
std::vector<Target> targets_among(const std::map<SiteId, SyncSite>& executed, bool library);

}  // namespace fenceline::audit
