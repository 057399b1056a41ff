// Host threads are real threads, of which only the one that has the turn runs.
#pragma once

#include <atomic>
#include <cstdint>

namespace fenceline {

// One for each host thread.
class Turn {
 public:
  // By the thread that has the turn.
  void give();
  // These two run on its own thread.
  void await();
  void take();

  static bool is_callers();
  // The system's id of the thread that has it, or 0 while it is being passed.
  static int holder();

 private:
  std::atomic<uint32_t> given_{0};
  int system_id_ = 0;
};

}  // namespace fenceline
