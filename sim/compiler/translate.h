// From the two halves of a translation unit, as clang emits them, to one native object.
#pragma once

#include <filesystem>

namespace fenceline {

class GpuBuild;

struct UnitFiles {
  std::filesystem::path device_bitcode;
  std::filesystem::path host_bitcode;
  std::filesystem::path object;
};

void translate(const UnitFiles& files, GpuBuild& gpu_build);

}  // namespace fenceline
