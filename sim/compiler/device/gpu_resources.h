// Builds the device code for real, to learn the registers and LDS that decide residency, and what
// becomes of each access.
#pragma once

#include "sim/compiler/driver/toolchain.h"
#include "sim/compiler/unit.h"

namespace fenceline {

class GpuBuild {
 public:
  // Starts in the background.
  GpuBuild(const std::filesystem::path& device_bitcode, const Manifest& unit,
           const std::filesystem::path& scratch);

  // Waits for the build. Throws CompileError if code from this clang is invalid for the GPU.
  void apply_to(compiler::Unit& unit, bool from_this_clang);

 private:
  std::filesystem::path assembly_;
  Clang clang_;
};

}  // namespace fenceline
