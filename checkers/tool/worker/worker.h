// A process of the program under check that forks once for each schedule it is sent.
#pragma once

#include <functional>

#include "checkers/tool/explore/subject.h"
#include "checkers/tool/worker/protocol.h"

namespace fenceline {

class Worker {
 public:
  explicit Worker(const Subject& subject);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  // Leaves no process behind.
  ~Worker() { end(); }

  bool alive() const { return process_ != 0; }

  // Empty if `is_unwanted` came true first, which also ends the worker. After an interrupt it has
  // what was found so far, and is empty if that is nothing.
  std::optional<RunResult> run(
      const RunRequest& request, const std::function<bool()>& is_unwanted = [] { return false; });

 private:
  void end();

  std::shared_ptr<Input> input_;
  int process_ = 0;
  int socket_ = -1;
};

}  // namespace fenceline
