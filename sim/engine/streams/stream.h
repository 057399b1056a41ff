// A stream runs its commands in order, each once its dependencies are done.
#pragma once

#include <deque>

#include "sim/engine/gpu/occupancy.h"
#include "sim/engine/streams/command.h"
#include "sim/model/events.h"

namespace fenceline {

class Device;
class GpuContext;
class Launch;
class CallbackThread;
class StreamValue;

// Kernels of streams that share one may be forced to run in the order of their launches.
struct HardwareQueue {
  uint32_t users = 0;
  std::shared_ptr<Completion> last;
};

// The last runs a branch of a graph, and is told which hardware queue to use.
enum class StreamKind : uint8_t { kNull, kBlocking, kNonBlocking, kBranch };

class Stream final : public Task {
 public:
  Stream(Machine& machine, GpuContext& context, StreamKind kind, int priority);
  ~Stream() override;

  // Adds work for the running host thread, under the null stream's rules.
  std::shared_ptr<Completion> enqueue(Work work, SiteId site, std::vector<Dependency> after = {},
                                      CaptureTie tie = {});

  // Its latest command, or null if it has had none.
  const std::shared_ptr<Completion>& last() const { return last_; }
  // Adds the latest work that the null stream's rules make this stream wait for.
  void add_null_stream_dependencies(std::vector<Dependency>& after) const;
  // Gives up its share of a hardware queue. Work already in it still runs.
  void close();
  // With null, it takes the least used.
  void use_queue_of(const Stream* other);
  // Its kernels run only on these compute units, from a hardware queue of its own.
  void restrict_to(std::vector<bool> units);
  bool may_use(ComputeUnitId unit) const { return units_.empty() || units_[raw(unit)]; }
  uint32_t compute_units() const;

  void step() override;
  void wake() override;

  // The running launch, or null.
  Launch* launch() const { return launch_.get(); }

  // If only another stream's use of their hardware queue holds this one up, lets it go and
  // returns the held launch. With `holder`, only if that launch is the one in its way.
  std::optional<ActivityId> leave_shared_queue(std::optional<ActivityId> holder = {});
  // For a probe: goes on as if the launch or wait that it is stuck in had ended. Returns whether
  // there was one.
  bool set_aside();
  ThreadAt waiting_for_value() const;
  void describe(Stall& stall) const;

  GpuContext& context;
  Device& gpu;
  StreamKind stream_kind;
  int priority;

 private:
  struct Command {
    Work work;
    SiteId site = kNoSite;
    std::optional<ActivityId> activity;
    std::vector<Dependency> after;
    std::shared_ptr<Completion> ahead_in_queue;
    StreamClock known;  // By the host thread that enqueued it.
    std::shared_ptr<Completion> completion;
  };

  // Work takes its threads and memory as soon as it is enqueued, by a call or by a graph.
  void account_for(const Work& work);
  std::optional<ActivityId> register_activity(const Work& work, SiteId site, CaptureTie tie);
  static Completion* unfinished_dependency(const Command& command);
  void start(Command& command);
  void attempt_value();
  void attempt_exchange();
  bool running() const;
  void finish_launch();
  void finish();

  Machine& machine_;
  uint32_t index_;  // Among its GPU's.
  HardwareQueue* queue_ = nullptr;
  std::vector<bool> units_;  // Empty for all.
  std::deque<Command> commands_;
  std::shared_ptr<Completion> last_;
  StreamClock known_;
  std::unique_ptr<Launch> launch_;
  std::vector<std::unique_ptr<Launch>> set_aside_;
  std::unique_ptr<StreamValue> value_;
  std::unique_ptr<Exchange::Attempt> exchange_;
  std::unique_ptr<Group> exchanger_;
  std::unique_ptr<CallbackThread> callbacks_;
};

}  // namespace fenceline
