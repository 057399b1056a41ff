// The simulated machine of one run: host threads, GPUs and memory under one scheduler.
#pragma once

#include <csignal>
#include <deque>
#include <list>
#include <optional>
#include <unordered_map>

#include "sim/abi/gpu_model.h"
#include "sim/abi/options.h"
#include "sim/engine/budget.h"
#include "sim/engine/gpu/device.h"
#include "sim/engine/gpu/lane_ops.h"
#include "sim/engine/host_process.h"
#include "sim/engine/host_thread.h"
#include "sim/engine/livelocks.h"
#include "sim/engine/memory/memory.h"
#include "sim/engine/scheduler.h"
#include "sim/engine/stalls.h"

namespace fenceline {

class Wavefront;
class LdsScreen;

// Of the running wavefront. It has no screen if its accesses to LDS need more than that.
struct QuickLds {
  LdsScreen* screen = nullptr;
  uint32_t first_thread = 0;
};

class Machine {
 public:
  // All of these outlive the machine.
  struct Connections {
    const SiteTable& sites;
    ThreadRegistry& registry;
    Strategy& strategy;
    Observer& observer;
    abi::Port& port;
    const GpuModel& model = kMi300x;
  };

  // Allocations get addresses in `range`, which nothing else may use.
  Machine(Connections connections, MachineOptions options, AddressRange range = kHeapRange);

  // Makes the caller the first host thread, and points the port at this machine until it stops.
  void start(HostProcess& process);

  const SiteTable& sites() const { return to_.sites; }
  ThreadRegistry& registry() const { return to_.registry; }
  Strategy& strategy() const { return to_.strategy; }
  Observer& observer() const { return to_.observer; }
  abi::Port& port() const { return to_.port; }
  // The one that has the turn.
  HostProcess& process() const { return *process_; }
  void enter(HostProcess& process);
  const GpuModel& model() const { return to_.model; }
  const MachineOptions& options() const { return options_; }

  Scheduler& scheduler() { return scheduler_; }
  Memory& memory() { return memory_; }
  Stalls& stalls() { return stalls_; }
  Livelocks& livelocks() { return livelocks_; }
  WorkBudget& budget() { return budget_; }
  SharedValues& shared_values() { return shared_values_; }
  Device& device(DeviceId id) { return devices_[raw(id)]; }
  const std::deque<Device>& devices() const { return devices_; }

  // The host thread that has the turn. The GPUs are stepped on its stack.
  HostThread& host() const { return *host_; }
  // In the order of creation, less those that have been joined.
  const std::list<HostThread>& hosts() const { return hosts_; }
  uint32_t hosts_started() const { return hosts_started_; }
  // A child of the one that has the turn.
  HostThread& add_host_thread(HostProcess& process);
  // It has exited.
  void remove_host_thread(const HostThread& thread);
  // For a process that ends or runs another program: all its threads but `kept` are gone.
  void abandon_threads(const HostProcess& process, const HostThread& kept);
  // Whether the process that has the turn can step the task.
  bool can_step(const Task& task) const;
  // Runs other tasks, beginning with `first` if it is given, and then hands the turn on.
  void run_others(const HostThread* self, Task* first = nullptr);
  // While all are blocked: none of them runs until they are released.
  void hold_hosts();
  void release_hosts();
  // The one that is being stepped, or null.
  Wavefront* wavefront() const { return wavefront_; }
  const QuickLds& quick_lds() const { return quick_lds_; }
  uint64_t wave_code_starts() const { return wave_code_starts_; }
  // Whoever is running: a lane or a host thread.
  ThreadAt running(SiteId site = kNoSite) const;
  // While the engine works for the GPUs and no kernel's code is on the stack: where a kernel has
  // been last.
  std::optional<ThreadAt> behind_kernel() const {
    return in_kernel_code_ ? std::nullopt : latest_lanes_;
  }

  // The program has done something whose outcome may depend on the order of tasks.
  void note_order_observed() { is_order_observed_ = true; }
  // Its atomics only add and drop the result, so that their order shows in no value.
  void note_sums_in(TimelineId stream);
  // At the end of a run without findings: whether every schedule would do the same.
  bool speaks_for_all() const;

  // Counts the events that a host thread in a polling loop might notice, and wakes such threads.
  void note_progress();
  uint64_t progress() const { return progress_; }

  // It belongs to `owner`, or else to the process that has the turn.
  Allocation& allocate_or_stop(Region region, const HostProcess* owner = nullptr);
  // Ordinary host memory is about to be registered. It may be anywhere, so from now on every host
  // access has to be looked up.
  void expect_adopted_memory();
  // Whether a host access at the address may be to HIP memory.
  bool checks(uintptr_t address) const {
    return adopts_host_memory_ || address - range_.base < range_.size;
  }
  // Has all accesses reported to it, those to ordinary host memory too. Null ends that.
  void watch_memory(Repetition* repetition);

  // Safe in a signal handler. The run ends before its next step.
  void request_stop() { stop_requested_ = 1; }
  bool is_stop_requested() const { return stop_requested_ != 0; }

  // These end the run, through HostProcess::end_run.
  [[noreturn]] void stop();
  [[noreturn]] void stop(const Incident& incident);
  [[noreturn]] void stop_at(const LimitReached& limit) {
    stop({limit, behind_kernel().value_or(running())});
  }

 private:
  // It says when it is running.
  friend class Wavefront;

  void set_reported_range();

  const Connections to_;
  const MachineOptions options_;
  HostProcess* process_ = nullptr;
  Scheduler scheduler_;
  Memory memory_;
  Stalls stalls_{*this};
  Livelocks livelocks_{*this};
  const AddressRange range_;
  bool adopts_host_memory_ = false;
  WorkBudget budget_{*this};
  SharedValues shared_values_;
  std::deque<Device> devices_;
  std::list<HostThread> hosts_;
  std::unordered_map<TaskId, std::list<HostThread>::iterator> places_of_hosts_;
  uint32_t hosts_started_ = 0;
  std::vector<HostThread*> live_hosts_;  // And some that have exited.
  HostThread* host_ = nullptr;
  Wavefront* wavefront_ = nullptr;
  QuickLds quick_lds_;
  uint64_t wave_code_starts_ = 0;
  std::optional<ThreadAt> latest_lanes_;  // Since a host thread last ran.
  bool in_kernel_code_ = false;
  bool is_order_observed_ = false;
  std::optional<TimelineId> stream_with_sums_;
  uint64_t progress_ = 0;
  volatile std::sig_atomic_t stop_requested_ = 0;
};

}  // namespace fenceline
