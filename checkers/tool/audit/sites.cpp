#include "checkers/tool/audit/sites.h"

#include <span>

namespace fenceline::audit {
namespace {

using Path = std::vector<std::tuple<std::string, uint32_t, uint32_t>>;

// Outermost first.
Path path_of(std::span<const Frame> stack) {
  Path path;
  for (size_t i = stack.size(); i-- > 0;)
    path.emplace_back(stack[i].file, stack[i].line, stack[i].column);
  return path;
}

// In the library's other headers, the caller chooses each order and scope.
bool is_librarys_own(std::span<const Frame> stack) {
  return std::ranges::any_of(stack, [](const Frame& frame) {
    return frame.library &&
           (frame.file.ends_with("/shmem.h") || frame.file.ends_with("/barrier.h"));
  });
}

// The sites that have run within the call of the function that makes this fence or quiet.
std::vector<SiteId> inside(const SyncSite& call, const std::map<SiteId, SyncSite>& executed) {
  if (call.stack.empty()) return {};
  const Path outer = path_of(std::span(call.stack).subspan(1));
  std::vector<SiteId> found;
  for (const auto& [id, site] : executed) {
    if (site.op == Op::kOrderTransfers || site.stack.size() <= outer.size()) continue;
    if (path_of(std::span(site.stack).last(outer.size())) == outer) found.push_back(id);
  }
  return found;
}

}  // namespace

std::vector<Override> Target::changes_for(const SyncForm& form) const {
  std::vector<Override> changes;
  for (const SiteId id : members)
    changes.push_back({id, form.order, form.scope, form.failure_order});
  return changes;
}

std::vector<Target> targets_among(const std::map<SiteId, SyncSite>& executed, bool library) {
  std::map<std::tuple<Path, uint32_t, std::string>, Target> by_path;
  for (auto [id, site] : executed) {
    std::vector<SiteId> members;
    if (site.op == Op::kOrderTransfers) {
      members = inside(site, executed);
      if (members.empty()) continue;
      // In shmem.h it stands for the whole call. The barrier's own quiet is only a part of one.
      if (site.stack.front().file.ends_with("/shmem.h")) {
        site.stack.erase(site.stack.begin());
      } else {
        members.clear();
      }
    }
    if (!library && is_librarys_own(site.stack)) continue;
    for (Frame& frame : site.stack) frame.system &= !(library && frame.library);
    members.push_back(id);
    Target& target =
        by_path
            .try_emplace({path_of(site.stack), site.ordinal, describe(site, site.form)},
                         Target{site})
            .first->second;
    target.members.insert(target.members.end(), members.begin(), members.end());
  }
  std::vector<Target> targets;
  for (auto& [path, target] : by_path) targets.push_back(std::move(target));
  return targets;
}

}  // namespace fenceline::audit
