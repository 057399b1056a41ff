#include "sim/engine/unsupported.h"

#include <dlfcn.h>

#include "sim/engine/machine.h"

namespace fenceline {

namespace {

std::set<std::string> launchable_kernels(const Machine& machine) {
  std::set<std::string> symbols = machine.module_kernels;
  for (const LoadedModule& module : machine.image.modules())
    symbols.insert(module.manifest.named_kernels.begin(), module.manifest.named_kernels.end());
  return symbols;
}

}  // namespace

void list_unsupported(Machine& machine, const Incident& reached) {
  const std::set<std::string> launchable = launchable_kernels(machine);
  for (const LoadedModule& module : machine.image.modules()) {
    for (uint32_t i = 0; i < module.sites; ++i) {
      const SiteId id{module.abi->first_site + i};
      const Site& site = machine.sites[id];
      const bool missing = site.op == Op::kHipCall && !dlsym(RTLD_DEFAULT, site.text.c_str());
      if ((site.op != Op::kUnsupported && !missing) || id == reached.where.site) continue;
      const auto is_idle_owner = [&](const KernelInfo& kernel) {
        return raw(id) - kernel.first_site < kernel.sites && !launchable.contains(kernel.symbol);
      };
      if (std::ranges::any_of(module.manifest.kernels, is_idle_owner)) continue;
      machine.observer.on_incident({.kind = Incident::Kind::kUnsupported,
                                    .what = site.text,
                                    .where = {.site = id},
                                    .cause = "not-reached"});
    }
  }
}

}  // namespace fenceline
