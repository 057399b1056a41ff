// The GPU that a program is compiled for, and the HIP headers that it is compiled with.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace fenceline {

constexpr const char* kDefaultTarget = "gfx942";

// These have wavefronts of 32 lanes, unless they are told otherwise.
inline bool is_rdna(std::string_view target) { return target.starts_with("gfx1"); }
// These have sc0 and sc1, where others have glc.
inline bool has_scope_bits(std::string_view target) { return target.starts_with("gfx94"); }

// The one that is checked when a build names several: the default if it is among them, or if clang
// knows none of them.
std::string choose_target(const std::vector<std::string>& named);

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
