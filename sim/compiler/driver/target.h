// The GPU that a program is compiled for.
#pragma once

#include <string>
#include <vector>

namespace fenceline {

constexpr const char* kDefaultTarget = "gfx942";

// These have wavefronts of 32 lanes, unless they are told otherwise.
inline bool is_rdna(std::string_view target) { return target.starts_with("gfx1"); }
// RDNA counts stores apart, in vscnt.
inline bool vmcnt_covers_stores(std::string_view target) { return !is_rdna(target); }
// These have sc0 and sc1, where others have glc.
inline bool has_scope_bits(std::string_view target) {
  return target == "gfx942" || target == "gfx950";
}
// Their 8-bit floats are those of the OCP standard, where gfx942 has its own.
inline bool has_ocp_fp8(std::string_view target) {
  return target == "gfx950" || target.starts_with("gfx12");
}

// The one that is checked when a build names several: the default if it is among them, and
// otherwise the first that can be. Throws CompileError if none can.
std::string choose_target(const std::vector<std::string>& named);

}  // namespace fenceline
