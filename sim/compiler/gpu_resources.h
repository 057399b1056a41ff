// Builds the device code for real, to learn the registers and LDS that decide residency.
#pragma once

#include "sim/compiler/toolchain.h"
#include "sim/model/program.h"

namespace fenceline {

class GpuBuild {
 public:
  // Starts in the background.
  GpuBuild(const std::filesystem::path& device_bitcode, const std::filesystem::path& scratch);

  // Waits for the build. Throws CompileError if the code is invalid for gfx942.
  void apply_to(std::vector<KernelInfo>& kernels);

 private:
  std::filesystem::path assembly_;
  Clang clang_;
};

}  // namespace fenceline
