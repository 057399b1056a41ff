#include "sim/engine/gpu/image.h"

#include "sim/abi/manifest.h"

namespace fenceline {
namespace {

std::vector<const void*> addresses_in(const abi::Module& module, const Manifest& manifest) {
  std::vector<const void*> all{&module};
  for (const abi::KernelEntry* entries : {module.kernels, module.wave_kernels}) {
    for (const abi::KernelEntry entry : std::span(entries, manifest.kernels.size()))
      all.push_back(reinterpret_cast<const void*>(entry));
  }
  all.insert(all.end(), module.variable_images, module.variable_images + manifest.variables.size());
  all.insert(all.end(), module.constants, module.constants + manifest.constant_sizes.size());
  all.insert(all.end(), module.functions, module.functions + manifest.functions);
  return all;
}

}  // namespace

std::optional<LoadedKernel> LoadedKernel::find(const LoadedModule& module,
                                               std::string_view symbol) {
  const auto found = module.kernel_indices.find(symbol);
  if (found == module.kernel_indices.end()) return std::nullopt;
  return LoadedKernel{&module, &module.manifest.kernels[found->second],
                      module.abi->kernels[found->second], std::nullopt,
                      module.abi->wave_kernels[found->second]};
}

std::optional<LoadedVariable> LoadedVariable::find(const LoadedModule& module,
                                                   std::string_view symbol) {
  const std::vector<VariableInfo>& variables = module.manifest.variables;
  const auto found = std::ranges::find(variables, symbol, &VariableInfo::symbol);
  if (found == variables.end()) return std::nullopt;
  return LoadedVariable{&module, static_cast<size_t>(found - variables.begin())};
}

const LoadedModule& Image::load(abi::Module& module) {
  const size_t digest = std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(module.manifest), module.manifest_size});
  module.first_site = 0;
  for (const LoadedModule& known : modules_) {
    if (known.digest != digest) continue;
    module.first_site = known.first_site;
    if (known.addresses == addresses_in(module, known.manifest)) return known;
  }
  LoadedModule& loaded =
      modules_.emplace_back(&module, decode_manifest({module.manifest, module.manifest_size}));
  Manifest& manifest = loaded.manifest;
  for (size_t i = 0; i < manifest.kernels.size(); ++i)
    loaded.kernel_indices[manifest.kernels[i].symbol] = i;
  loaded.sites = manifest.sites.size();
  loaded.number = modules_.size() - 1;
  loaded.digest = digest;
  loaded.addresses = addresses_in(module, manifest);
  if (module.first_site == 0)
    module.first_site = raw(sites.add(std::move(manifest.sites), std::move(manifest.frames)));
  loaded.first_site = module.first_site;
  for (KernelInfo& kernel : manifest.kernels) kernel.first_site += module.first_site;
  for (size_t i = 0; i < manifest.constant_sizes.size(); ++i) {
    uint64_t& size = loaded.constants[reinterpret_cast<uintptr_t>(module.constants[i])];
    size = std::max(size, manifest.constant_sizes[i]);
  }
  loaded.functions.insert(module.functions, module.functions + manifest.functions);
  override_sites(std::exchange(overrides_, {}));
  return modules_.back();
}

void Image::override_sites(std::vector<Override> changes) {
  std::erase_if(changes, [&](const Override& change) {
    if (raw(change.site) >= sites.size()) return false;
    apply(change, sites[change.site]);
    return true;
  });
  overrides_ = std::move(changes);
}

const Manifest& Image::main_unit() const {
  if (script) return *script;
  const auto found = std::ranges::find_if(
      modules(), [](const LoadedModule& one) { return !one.manifest.kernels.empty(); });
  if (found != modules().end()) return found->manifest;
  return modules().empty() ? unit_of(kNoSite) : modules().front().manifest;
}

const Manifest& Image::unit_of(SiteId site) const {
  const auto found = std::ranges::find_if(modules_, [&](const LoadedModule& module) {
    return raw(site) - module.first_site < module.sites;
  });
  if (found != modules_.end()) return found->manifest;
  return script ? *script : modules_.front().manifest;
}

bool LoadedModule::is_constant(uintptr_t address, uint64_t size) const {
  auto next = constants.upper_bound(address);
  if (next == constants.begin()) return false;
  const auto& [base, constant_size] = *--next;
  return size <= constant_size && address - base <= constant_size - size;
}

}  // namespace fenceline
