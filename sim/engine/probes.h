// Goes on after a deadlock as no hardware would, so that observers see what would have ended it.
#pragma once

#include "sim/model/events.h"

namespace fenceline {

class Machine;

class Probes {
 public:
  explicit Probes(Machine& machine) : machine_(machine) {}

  bool has_begun() const { return has_begun_; }
  bool is_adding_room() const { return added_units_ != 0 && times_set_aside_ == 0; }
  // Nothing can run. Takes the next step of the probe that the options name, if one is left.
  bool go_on(const Stall& stall);

 private:
  void begin(ProbeStep step);
  void add_room();
  bool set_aside();
  void release(const Stall::Poll& poll);

  Machine& machine_;
  bool has_begun_ = false;
  bool has_released_hosts_ = false;
  uint32_t added_units_ = 0;
  uint32_t times_set_aside_ = 0;
};

}  // namespace fenceline
