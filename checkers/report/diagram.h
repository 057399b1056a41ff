// A timeline or a wait-for graph, as data.
#pragma once

#include "checkers/report/location.h"

namespace fenceline {

struct Mark {
  enum class Type : uint8_t {
    kStart,  // Of a launch, a copy or a fill.
    kEnd,
    kSignal,
    kWait,
    kFence,
    kBarrier,
    kAccess,
    // Only in a wait-for graph, beside kWait.
    kBlockedHost,
    kHeldWork,
    kWriter,  // Stands for all who could end a wait, or for the lack of any.
  };

  Type type = Type::kAccess;
  Location what;       // Its stack has one frame at most.
  bool named = false;  // It is one of a finding's locations.
};

struct Arrow {
  enum class Type : uint8_t {
    kSeen,     // From a signal to a wait that read it.
    kMissing,  // Between two accesses that nothing orders.
    kWaitsFor,
    kMayWaitFor,  // To one that might write what is waited on, if it could run.
  };

  Type type = Type::kSeen;
  uint32_t from = 0;  // Indices of marks.
  uint32_t to = 0;
};

struct Diagram {
  std::vector<Mark> marks;  // A timeline's are in the order of the run.
  std::vector<Arrow> arrows;
  uint64_t left_out = 0;  // Marks beyond a limit.
};

}  // namespace fenceline
