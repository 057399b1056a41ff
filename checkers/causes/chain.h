// Finds the signals and waits that were meant to order two accesses, and what is wrong with them.
#pragma once

#include "checkers/causes/trace.h"

namespace fenceline {

struct Defect {
  // In the order in which they are blamed.
  enum class Kind : uint8_t {
    kNoBarrierBeforeSignal,
    kMissingRelease,
    kMissingAcquire,
    kScopeTooNarrow,
    kNoBarrierAfterWait,
  };

  Kind kind;
  const Step* step;  // The signal, wait or fence to change.
  Scope needed;
  bool bare_barrier = false;  // An s_barrier stands where the __syncthreads should.
};

// A wait that saw a signal, or a read-modify-write that followed it.
struct Link {
  const Step* signal;
  const Step* wait;
};

struct Chain {
  std::vector<Link> links;
  std::vector<Defect> defects;
};

// The chain from `from` to `to` with the fewest links and then the fewest defects. Empty if the
// program has none.
std::optional<Chain> find_chain(const Trace& trace, const Moment& from, const Moment& to);

// Whether the step reads a value that the program looks at.
bool is_wait(const Trace& trace, const Step& step);

}  // namespace fenceline
