// The total order of seq_cst operations and fences, kept for each scope instance.
#pragma once

#include <map>

#include "sim/model/synchronize.h"

namespace fenceline {

// An atomic access that wrote or read a store.
struct Witness {
  Stamp stamp;
  SiteId site = kNoSite;
  Time seq_cst_number = 0;  // Its place in the total order, or 0 if it is not seq_cst.
  DeviceId device{};
  Scope scope = Scope::kThread;

  Place place() const { return {device, stamp.first_thread()}; }
};

// The order is that of execution. It adds no happens-before edge; it only forbids stale values,
// by the four coherence conditions of C++20 [atomics.order].
class SeqCstOrder {
 public:
  Time next_number() { return ++count_; }

  // Does all that `fence` does, and enters the fence in the order.
  void seq_cst_fence(const Lanes& lanes, Scope scope);

  // Whether a load by `reader` must return the store that `witness` saw, or a later one.
  bool binds(const Witness& witness, Thread reader, Order order, Scope scope) const;

  // Forgets the detail of groups that have finished.
  void tidy();

 private:
  Time count_ = 0;
  // What happens before the fences so far, for agent and system instances.
  std::map<uint64_t, TimeMap> fenced_;
};

}  // namespace fenceline
