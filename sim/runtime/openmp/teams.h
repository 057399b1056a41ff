// OpenMP's teams of host threads. Clang calls these parts as it would call LLVM's libomp.
#pragma once

#include "sim/runtime/libc/objects.h"
#include "sim/runtime/port.h"

namespace fenceline::openmp {

// One loop or `single` that the team's threads share out as they come.
struct Worksharing {
  uint64_t taken = 0;
  uint32_t finished = 0;  // Threads.
};

struct Team {
  uint32_t size = 1;
  uint32_t level = 0;
  bool is_in_parallel = false;
  uint32_t arrived = 0;
  uint64_t barriers = 0;
  std::array<VectorClock, 2> at_barrier;  // Of the even ones, and of the odd ones.
  uint32_t ended = 0;
  VectorClock at_end;
  std::vector<Task*> waiters;
  std::map<uint64_t, Worksharing> constructs;
  void* broadcast = nullptr;
};

// The iterations that a thread is taking from its team, in the type of the loop's variable.
struct DynamicLoop {
  uint64_t first = 0;
  int64_t step = 0;
  uint64_t count = 0;
  uint64_t chunk = 1;
};

// A thread's place in its innermost team.
struct Member {
  std::shared_ptr<Team> team = std::make_shared<Team>();
  uint32_t number = 0;
  uint32_t threads_wanted = 0;  // For its own regions, or 0 for the default.
  uint32_t threads_once = 0;
  uint64_t constructs = 0;
  DynamicLoop loop;
};

Member& member();
void barrier();

}  // namespace fenceline::openmp
