// What ends or endangers a run, and needs no checker to see it.
#pragma once

#include <variant>

#include "sim/model/events.h"

namespace fenceline {

// A run cannot go on, through no fault that has been found in the program.
struct LimitReached {
  enum class Which : uint8_t {
    kIterations,
    kThreads,
    kSeconds,
    kMemory,
    kOutput,
    kRegistry,  // No id is left for another workgroup, stream or host thread.
                // The computer has refused these five.
    kSystemSeconds,
    kAddressSpace,
    kSystemMemory,
    kSystemThread,
    kSharedMemory,
    kStopRequest,
    kSignal,
    kSimulatorCrash,
  };

  Which which = Which::kIterations;
  uint64_t limit = 0;      // As the options, or the computer, give it.
  __uint128_t amount = 0;  // The threads or bytes that were asked for, or the signal's number.
};

// A wait has ended only because the lanes of its wavefront were let out of lockstep.
struct LockstepHang {
  ThreadAt waiter;
};

// A wait has ended only because a launch was let past another in their hardware queue.
struct SharedQueueHang {
  ThreadAt waiter;
  ActivityId held{};
};

// A copy has come to run after the life of its ordinary host memory has ended.
struct FreedHostBuffer {
  bool is_source = false;
  bool is_local = false;
  SiteId allocated_at = kNoSite;
  SiteId freed_at = kNoSite;
};

// An access to LDS comes after a load to the same bytes, and not after the wait for it.
struct LdsLoadInFlight {
  ThreadAt load;
  const Region* variable = nullptr;
  bool writes = false;
};

// It is legal on the hardware, and not modelled.
struct MisalignedCacheBits {};

struct Incident {
  std::variant<LimitReached, LockstepHang, SharedQueueHang, FreedHostBuffer, LdsLoadInFlight,
               MisalignedCacheBits>
      fact;
  ThreadAt where;
  std::vector<uint64_t> return_addresses;  // After a signal, whose line only debug info knows.
};

// A complaint in the words of a HIP call, the C library, the device library or the program itself.
// The engine makes none.
struct Diagnostic {
  enum class Kind : uint8_t {
    kUnsupported,
    kProgramFailed,
    kApiMisuse,
    kApiOutOfBounds,
    kApiUseAfterFree,
  };

  Kind kind = Kind::kUnsupported;
  std::string what;
  ThreadAt where;
  std::vector<uint64_t> return_addresses;
  std::string cause;
  const Region* region = nullptr;  // What a misused pointer points into.
  SiteId allocated_at = kNoSite;   // These two are of ordinary host memory.
  SiteId freed_at = kNoSite;
  ThreadAt other;  // The call that it does not fit.
};

}  // namespace fenceline
