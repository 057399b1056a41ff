#include "sim/engine/image.h"

#include "sim/engine/manifest.h"

namespace fenceline {

void Image::load(abi::Module& module) {
  if (find(&module)) return;
  modules_.push_back({&module, decode_manifest({module.manifest, module.manifest_size})});
  Manifest& manifest = modules_.back().manifest;
  for (size_t i = 0; i < manifest.kernels.size(); ++i)
    modules_.back().kernel_indices[manifest.kernels[i].symbol] = i;
  module.first_site = raw(sites.add(std::move(manifest.sites), std::move(manifest.frames)));
  for (KernelInfo& kernel : manifest.kernels) kernel.first_site += module.first_site;
  for (size_t i = 0; i < manifest.constant_sizes.size(); ++i) {
    uint64_t& size = constants_[reinterpret_cast<uintptr_t>(module.constants[i])];
    size = std::max(size, manifest.constant_sizes[i]);
  }
}

const LoadedModule* Image::find(const abi::Module* module) const {
  const auto found = std::ranges::find(modules_, module, &LoadedModule::abi);
  return found == modules_.end() ? nullptr : &*found;
}

bool Image::is_constant(uintptr_t address, uint64_t size) const {
  auto next = constants_.upper_bound(address);
  if (next == constants_.begin()) return false;
  const auto& [base, constant_size] = *--next;
  return size <= constant_size && address - base <= constant_size - size;
}

}  // namespace fenceline
