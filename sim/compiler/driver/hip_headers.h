// The HIP headers that a program is compiled with.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace fenceline {

struct HipHeaders {
  // Under `root` if it is not empty, or else under ROCM_PATH if that has any, or else the system's.
  static HipHeaders find(std::filesystem::path root = {});

  // Flags that make clang take these, and no others.
  std::vector<std::string> flags() const;
  std::string version_text() const;

  std::filesystem::path root;
  uint32_t version = 0;  // As HIP_VERSION has it, or 0 if there are no headers.
};

// What a hip_version.h defines, or 0.
uint32_t hip_version_in(const std::filesystem::path& header);

}  // namespace fenceline
