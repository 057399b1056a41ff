// What a process has loaded and registered. It outlasts a run: a test program lends it to the runs
// that it forks.
#pragma once

#include "sim/engine/gpu/image.h"
#include "sim/runtime/host_allocations.h"

namespace fenceline {

struct LoadedProgram {
  explicit LoadedProgram(Image& image) : image(image) {}

  const LoadedModule& load(abi::Module& module) {
    const LoadedModule& loaded = image.load(module);
    modules[&module] = &loaded;
    numbers.insert(loaded.number);
    return loaded;
  }

  Image& image;                                        // Of all processes.
  std::map<const void*, const LoadedModule*> modules;  // By their descriptors.
  std::set<size_t> numbers;                            // Of the same.
  std::vector<ManagedVariable> managed;
  HostAllocations host_allocations;
  bool is_interpreter = false;
  // By the addresses that stand for them on the host.
  std::map<const void*, LoadedKernel> kernels;
  std::map<const void*, LoadedVariable> variables;
};

}  // namespace fenceline
