// A stream: a thread that carries out commands in order.
#pragma once

#include <variant>

#include "sim/threaded/monitor.h"

namespace fenceline::threaded {

struct Completion {
  bool done = false;
  VectorClock known;
  std::optional<ActivityId> activity;  // The last at or before it in its stream.
};

struct Gpu {
  DeviceId id{};
  int free_slots = kComputeUnits * kWorkgroupsPerUnit;
  uint32_t launches = 0;
  std::vector<Stream*> streams;  // The first is the null stream.
  std::vector<Stream*> spare;
  VectorClock destroyed;  // What the streams that are no more had done.
};

struct Command {
  // Reports its accesses as the given thread, and carries them out.
  using Transfer = std::function<void(Thread, SiteId)>;

  std::variant<std::monostate, Transfer, Launch> work;
  std::optional<ActivityId> activity;
  VectorClock known;
  std::shared_ptr<Completion> after;
  std::shared_ptr<Completion> completion = std::make_shared<Completion>();
};

// Its thread never ends, and neither does it. Callers hold the monitor's lock.
class Stream final : public Participant {
 public:
  explicit Stream(Gpu& gpu);

  void enqueue(Command command);
  // Makes an idle stream a new one, which knows nothing of the old.
  void renew();
  bool is_stalled(Stall& stall) const override;

  Gpu& gpu;
  TimelineId timeline = Monitor::get().registry.add_timeline();
  std::shared_ptr<Completion> last;

 private:
  void serve();
  void run(Lock& lock, const Launch& launch, ActivityId activity);
  void wait(Lock& lock, std::function<bool()> until);

  Monitor& monitor_ = Monitor::get();
  std::deque<Command> commands_;
  VectorClock known_;
  std::function<bool()> waits_until_;
  std::optional<uint64_t> started_;  // Workgroups, during a launch.
};

}  // namespace fenceline::threaded
