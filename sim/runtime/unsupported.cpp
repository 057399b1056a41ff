#include "sim/runtime/unsupported.h"

#include <dlfcn.h>

#include "sim/abi/exported_name.h"

namespace fenceline {

void list_unsupported(const Image& image, std::set<std::string> launchable, SiteId reached,
                      std::string_view reached_call, Observer& observer) {
  for (const LoadedModule& module : image.modules())
    launchable.insert(module.manifest.named_kernels.begin(), module.manifest.named_kernels.end());
  // A call with no line of its own is listed only if its name is nowhere else.
  std::set<std::string_view> placed{reached_call};
  for (const LoadedModule& module : image.modules()) {
    for (uint32_t i = 0; i < module.sites; ++i) {
      const SiteId id{module.first_site + i};
      if (image.sites[id].op == Op::kHipCall && image.sites.user_frame(id))
        placed.insert(image.sites[id].text);
    }
  }
  for (const LoadedModule& module : image.modules()) {
    for (uint32_t i = 0; i < module.sites; ++i) {
      const SiteId id{module.first_site + i};
      const Site& site = image.sites[id];
      const bool missing =
          site.op == Op::kHipCall && !dlsym(RTLD_DEFAULT, abi::exported_name(site.text).c_str());
      if ((site.op != Op::kUnsupported && !missing) || id == reached) continue;
      if (missing && !image.sites.user_frame(id) && placed.contains(site.text)) continue;
      const auto is_idle_owner = [&](const KernelInfo& kernel) {
        return raw(id) - kernel.first_site < kernel.sites && !launchable.contains(kernel.symbol);
      };
      if (std::ranges::any_of(module.manifest.kernels, is_idle_owner)) continue;
      observer.on_diagnostic({.kind = Diagnostic::Kind::kUnsupported,
                              .what = site.text,
                              .where = {.site = id},
                              .cause = "not-reached"});
    }
  }
}

}  // namespace fenceline
