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

  bool needs_barrier() const {
    return kind == Kind::kNoBarrierBeforeSignal || kind == Kind::kNoBarrierAfterWait;
  }

  Kind kind;
  const Step* step;  // The signal, wait or fence to change.
  Scope needed;
  bool bare_barrier = false;              // An s_barrier stands where the __syncthreads should.
  const Step* misplaced_fence = nullptr;  // One of the right kind that does not stand between.
  size_t link = 0;                        // Its index in the chain.
};

// A wait that saw a signal, or a read-modify-write that followed it.
struct Link {
  const Step* signal;
  const Step* wait;
};

struct Chain {
  // How far it is from being right. A signal that the accessing thread itself sends, or that is
  // ordered after it, is more likely to be the intended one than a neighbour's.
  size_t cost() const;

  std::vector<Link> links;
  std::vector<Defect> defects;
};

// The chain from `from` to `to` with the fewest links and then the lowest cost. Empty if the
// program has none.
std::optional<Chain> find_chain(const Trace& trace, const Moment& from, const Moment& to);

// Whether the step reads a value that the program looks at.
bool is_wait(const Trace& trace, const Step& step);

}  // namespace fenceline
