// Looks after a schedule that runs in another process: its streams, its deadline and its rerun.
#pragma once

#include <chrono>

#include "checkers/tool/worker/input.h"
#include "checkers/tool/worker/messages.h"
#include "checkers/tool/worker/protocol.h"
#include "checkers/tool/worker/transcript.h"

namespace fenceline {

class Supervision {
 public:
  // For a schedule that starts now. `input` may be null.
  Supervision(RunRequest request, Input* input);

  const RunRequest& request() const { return request_; }
  Streams streams() const {
    return {feed_->descriptor(), transcript_.output(), transcript_.errors()};
  }

  // Waits for a moment, and returns whether a message has begun or the other side has gone. After
  // an interrupt or the deadline, it asks `process` to stop and deliver what it has.
  bool await_message(int socket, pid_t process);
  // It has been asked for long enough.
  bool has_given_up() const;

  // Returns whether the schedule has to start again, as `request` now says.
  bool repeats(const RunResult& result);
  // What to make of what was delivered, if anything was. Empty after an interrupt, unless there are
  // findings.
  std::optional<RunResult> conclude(std::optional<RunResult> result);

 private:
  using Time = std::chrono::steady_clock;

  // After an attempt that may have been too large only for its trace.
  void drop_trace(const RunResult& result);
  std::optional<Time::duration> patience() const;
  // Why it has been stopped, unless an interrupt or its schedule's own patience did that.
  std::optional<RunResult> limit() const;

  RunRequest request_;
  Input* input_;
  std::optional<Input::Feed> feed_;
  Transcript transcript_;
  Time::time_point start_ = Time::now();
  Time::time_point looked_at_ = start_;
  std::optional<Time::time_point> first_asked_;
  Time::time_point last_asked_;
  bool by_interrupt_ = false;
  std::vector<Finding> races_;      // Of an attempt that has been given up for them.
  std::vector<Finding> explained_;  // Of one whose trace has been dropped.
};

}  // namespace fenceline
