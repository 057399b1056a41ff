// What a process has loaded and registered. It outlasts a run: a test program lends it to the runs
// that it forks.
#pragma once

#include "sim/engine/gpu/image.h"
#include "sim/runtime/host_allocations.h"

namespace fenceline {

struct LoadedProgram {
  explicit LoadedProgram(Image& image) : image(image) {}

  // Each unit's constructor comes here with all units, in every schedule, so the repeats are cheap.
  const LoadedModule& load(abi::Module& module) {
    const LoadedModule*& loaded = modules[&module];
    // A library that is mapped anew has no sites yet, though it may lie where another did.
    if (!loaded || module.first_site == 0) loaded = &image.load(module);
    open[loaded->number] = true;
    return *loaded;
  }
  bool is_open(const LoadedModule& module) const {
    const auto found = open.find(module.number);
    return found != open.end() && found->second;
  }
  bool any_module(const auto& test) const {
    return std::ranges::any_of(modules, [&](const auto& one) { return test(*one.second); });
  }

  Image& image;                                        // Of all processes.
  std::map<const void*, const LoadedModule*> modules;  // By their descriptors.
  std::map<size_t, bool> open;                         // By their numbers. dlclose makes it false.
  std::vector<ManagedVariable> managed;
  HostAllocations host_allocations;
  bool is_interpreter = false;
  // By the addresses that stand for them on the host.
  std::map<const void*, LoadedKernel> kernels;
  std::map<const void*, LoadedVariable> variables;
};

}  // namespace fenceline
