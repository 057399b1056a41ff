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
inline bool has_scope_bits(std::string_view target) { return target.starts_with("gfx94"); }

// The one that is checked when a build names several: the default if it is among them, or if clang
// knows none of them.
std::string choose_target(const std::vector<std::string>& named);

}  // namespace fenceline
