// Host threads are real threads, of which only the one that has the turn runs.
#pragma once

#include <atomic>
#include <cstdint>

namespace fenceline {

class Process;

// One for each host thread.
class Turn {
 public:
  explicit Turn(Process& process) : process_(&process) {}

  // Work for a waiting thread, which then goes on waiting. It has to give the turn away.
  struct Errand {
    void (*run)(void* argument);
    void* argument;  // Not on a stack, which other processes cannot see.
  };

  // By the thread that has the turn.
  void give(Errand errand = {});
  // These two run on its own thread.
  void await();
  void take();

  // Its thread is to be woken from other processes too, from now on.
  void share();
  // Its thread goes on in the process that replaces its own.
  void move_to(Process& process) { process_ = &process; }

  // That of the calling thread.
  static Turn& own();
  // In a forked child, whose thread has only a copy of what its parent knew.
  static void forget();
  static bool is_callers();
  // The system's id of the thread that has it. 0 while it is being passed, or in another process.
  static int holder();

 private:
  enum State : uint32_t { kWaiting, kWaitingShared, kGiven };

  void sleep_until_given();

  Process* process_;
  std::atomic<uint32_t> state_{kWaiting};
  Errand errand_{};
  bool is_shared_ = false;
};

}  // namespace fenceline
