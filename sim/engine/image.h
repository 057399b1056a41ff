// The program's translation units, decoded once and shared by all schedules.
#pragma once

#include <deque>
#include <map>

#include "sim/model/abi.h"
#include "sim/model/program.h"

namespace fenceline {

struct LoadedModule {
  const abi::Module* abi = nullptr;
  Manifest manifest;  // Without its sites and frames, which are in the image's table.
  std::map<std::string_view, size_t> kernel_indices;  // By symbol.
};

struct LoadedKernel {
  const LoadedModule* module = nullptr;
  const KernelInfo* info = nullptr;
  abi::KernelEntry entry = nullptr;
};

struct LoadedVariable {
  const LoadedModule* module = nullptr;
  size_t index = 0;
};

class Image {
 public:
  // Does nothing if the module is loaded already.
  void load(abi::Module& module);

  const LoadedModule* find(const abi::Module* module) const;

  // Whether the bytes lie inside one read-only constant of the device code.
  bool is_constant(uintptr_t address, uint64_t size) const;

  SiteTable sites;
  // By the addresses that stand for them on the host, once the program has registered them.
  std::map<const void*, LoadedKernel> kernels;
  std::map<const void*, LoadedVariable> variables;

 private:
  std::deque<LoadedModule> modules_;
  std::map<uintptr_t, uint64_t> constants_;  // Sizes by address.
};

}  // namespace fenceline
