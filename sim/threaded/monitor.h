// What all threads share, under one lock: the model, the checkers, and who waits for what.
#pragma once

#include <condition_variable>
#include <mutex>
#include <set>

#include "checkers/all_checkers.h"
#include "sim/threaded/memory.h"
#include "sim/threaded/sites.h"

namespace fenceline::threaded {

using Lock = std::unique_lock<std::mutex>;

// A host thread, a stream or a workgroup.
class Participant {
 public:
  virtual ~Participant() = default;

  // Whether it cannot go on unless another does. If so, it says where it stands.
  virtual bool is_stalled(Stall& stall) const = 0;
};

class Monitor {
 public:
  // It is made on first use, and lasts as long as the process.
  static Monitor& get();

  // Memory has changed, or some work has ended.
  void note_progress();
  uint64_t progress() const { return progress_; }

  // These print the report, and end the process.
  [[noreturn]] void stop(const Diagnostic& diagnostic);
  [[noreturn]] void stop();

  std::mutex mutex;
  std::condition_variable progressed;
  std::condition_variable work_changed;  // For streams and host threads.
  Sites sites;
  ThreadRegistry registry;
  AllCheckers checkers{sites.table(), registry, Detail::kCauses, [](const FindingKey&) {}};
  Memory memory{checkers};
  std::set<const Participant*> participants;
  std::optional<Diagnostic> failure;

 private:
  Monitor();

  // Returns the exit status.
  int report();
  void watch();

  uint64_t progress_ = 0;
};

}  // namespace fenceline::threaded
