// The kinds of finding.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "sim/support/raw.h"

namespace fenceline {

enum class Kind : uint8_t {
  kRace,
  kDeadlock,
  kBarrierDivergence,
  kOutOfBounds,
  kUseAfterFree,
  kUninitialized,
  kInvalidAccess,
  kApiMisuse,
  kProgramFailed,
  kUnsupported,
  kLimit,
  kLockstepHang,
  kSharedQueueHang,
  kCoarseGrainedSignal,
  kOutputDiffers,
};

constexpr std::array<std::string_view, 15> kKindNames{"race",
                                                      "deadlock",
                                                      "barrier-divergence",
                                                      "out-of-bounds",
                                                      "use-after-free",
                                                      "uninitialized",
                                                      "invalid-access",
                                                      "api-misuse",
                                                      "program-failed",
                                                      "unsupported",
                                                      "limit",
                                                      "lockstep-hang",
                                                      "shared-queue-hang",
                                                      "coarse-grained-signal",
                                                      "output-differs"};

constexpr std::string_view name(Kind kind) { return kKindNames[raw(kind)]; }

}  // namespace fenceline
