// The program's translation units, decoded once and shared by all schedules.
#pragma once

#include <deque>
#include <list>
#include <map>
#include <optional>
#include <set>

#include "sim/abi/abi.h"
#include "sim/abi/manifest.h"
#include "sim/model/ids.h"
#include "sim/model/site_table.h"

namespace fenceline {

struct LoadedModule {
  // Whether the bytes lie inside one of its read-only constants.
  bool is_constant(uintptr_t address, uint64_t size) const;

  const abi::Module* abi = nullptr;
  Manifest manifest;  // Without its sites and frames, which are in the image's table.
  std::map<std::string_view, size_t> kernel_indices;  // By symbol.
  uint32_t first_site = 0;
  uint32_t sites = 0;
  size_t number = 0;                        // In the image. Instances have that of their module.
  size_t digest = 0;                        // Of the manifest.
  std::vector<const void*> addresses;       // Of all that its descriptor lists.
  std::map<uintptr_t, uint64_t> constants;  // Sizes by address.
  std::set<const void*> functions;
};

struct LoadedKernel {
  static std::optional<LoadedKernel> find(const LoadedModule& module, std::string_view symbol);

  const LoadedModule* module = nullptr;
  const KernelInfo* info = nullptr;
  abi::KernelEntry entry = nullptr;
  std::optional<DeviceId> loaded_on;      // For one of a module, which runs on no other GPU.
  abi::KernelEntry wave_entry = nullptr;  // Null if it has no wave code.
};

struct LoadedVariable {
  static std::optional<LoadedVariable> find(const LoadedModule& module, std::string_view symbol);

  const LoadedModule* module = nullptr;
  size_t index = 0;
};

// A __managed__ variable. Both sides reach it through a pointer that the runtime sets.
struct ManagedVariable {
  LoadedVariable on_device;
  void** on_host = nullptr;
  const void* initial_value = nullptr;  // Null for zeros.
  uint64_t size = 0;
  uintptr_t address = 0;  // Of its allocation, in a run.
};

class Image {
 public:
  // Does nothing if the module is loaded already. One that another process has at another address
  // keeps its sites.
  const LoadedModule& load(abi::Module& module);
  // The same code with variables of its own.
  const LoadedModule& another_instance(const LoadedModule& module) {
    return instances_.emplace_back(module);
  }
  // Applies the changes, now or when their sites are loaded.
  void override_sites(std::vector<Override> changes);
  // The first that has kernels, or else the first. Its target is the program's GPU.
  const Manifest& main_unit() const;
  // The description of the unit that has the site, or else of the first.
  const Manifest& unit_of(SiteId site) const;
  const std::deque<LoadedModule>& modules() const { return modules_; }

  SiteTable sites;
  // Of host code that no unit holds, as a script's. It then counts as the main unit.
  std::optional<Manifest> script;

 private:
  std::deque<LoadedModule> modules_;
  std::list<LoadedModule> instances_;
  std::vector<Override> overrides_;
};

}  // namespace fenceline
