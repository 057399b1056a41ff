// The descriptors that hold a run of several processes together.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>

namespace fenceline {

// They have the same numbers in all processes, above those that a program expects to get.
struct RunFile {
  // In the first process. Empty if this computer refuses.
  static std::optional<RunFile> create();
  // In a program that another has started: takes the first process's file, under its number there.
  static bool reopen(pid_t first, int descriptor);

  bool has(int descriptor) const { return descriptor == memory || descriptor == lifeline; }
  // In any other process: the system is to kill it when the first one ends, however that happens.
  void hold_lifeline() const;
  // Says whether they stay open in the first process's next program.
  void keep_across_exec(bool keeps) const;
  uint64_t bytes() const;

  pid_t first = 0;
  int memory = -1;
  int lifeline = -1;  // A pipe that only the first process can write to.
};

}  // namespace fenceline
