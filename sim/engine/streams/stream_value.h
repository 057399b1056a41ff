// A stream's own write of a value, or its wait for one.
#pragma once

#include "sim/engine/poller.h"
#include "sim/engine/streams/command.h"
#include "sim/model/group.h"

namespace fenceline {

class Machine;

class StreamValue {
 public:
  StreamValue(Machine& machine, Task& stream, ActivityId activity, const ValueOperation& operation,
              const VectorClock& start);

  // Carries out the atomic, and returns whether that was all. Otherwise a change wakes the stream.
  bool attempt();
  void stop_watching() { poller_.unwatch(stream_); }
  VectorClock final_clock() const;

  ThreadAt where() const { return {{wave_of(group_.id, 0), 0}, operation_.site}; }
  void describe(Stall& stall) const;

 private:
  Machine& machine_;
  Task& stream_;
  const ValueOperation& operation_;
  Group group_;
  Poller poller_;
};

}  // namespace fenceline
