// One run of a program: its host threads, GPUs and memory under one scheduler.
#pragma once

#include <csignal>
#include <deque>
#include <functional>
#include <set>
#include <typeindex>

#include "sim/engine/device.h"
#include "sim/engine/host_thread.h"
#include "sim/engine/lane_ops.h"
#include "sim/engine/options.h"
#include "sim/engine/port.h"
#include "sim/engine/stalls.h"

namespace fenceline {

class Machine {
 public:
  // Becomes the current run, with the calling thread as its first host thread. `finish` is called
  // when the run ends for any reason, and must end the process.
  Machine(Image& image, Roster& roster, MachineOptions options, Strategy& strategy,
          Observer& observer, std::function<void()> finish);

  // The run in progress, or null before it begins and once it is ending.
  static Machine* current() { return fenceline_port.machine; }

  HostThread& host() { return *host_; }
  void set_host(HostThread& host) { host_ = &host; }
  HostThread& add_host_thread();

  // Counts the events that a host thread in a polling loop might notice, and wakes such threads.
  void note_progress();
  uint64_t progress() const { return progress_; }

  // Counts against the budget; `where` is the loop to blame if that runs out.
  void spend_iterations(uint64_t count, const ThreadAt& where);
  // Returns its argument. They cost next to nothing, but a loop that skips for ever has to end too.
  uint64_t skip_iterations(uint64_t count) {
    iterations += std::min<uint64_t>(count, 1024);
    return count;
  }
  void spend_threads(const Dim3& grid, const Dim3& block);
  void require_roster_room();
  Block& allocate_or_stop(const Region& region);
  void create_managed(const ManagedVariable& variable);

  // Makes the running host thread wait for all work so far on the GPU.
  void drain(Device& device, std::string_view call);

  // Whoever is running: a lane or a host thread.
  ThreadAt running(SiteId site = kNoSite);

  // Calls back just before the run ends, with whether the program failed.
  void at_end(std::function<void(bool)> callback) { at_end_.push_back(std::move(callback)); }
  [[noreturn]] void exit_program(int status);
  // Ends the run because it has reached something that cannot be modelled.
  [[noreturn]] void refuse(std::string what, SiteId site = kNoSite);
  [[noreturn]] void stop_on_request();
  [[noreturn]] void stop(const Incident& incident);
  [[noreturn]] void stop();

  // State that a layer above the engine keeps for the run, made on first use.
  template <class State>
  State& attached() {
    std::shared_ptr<void>& slot = attached_[typeid(State)];
    if (!slot) slot = std::make_shared<State>();
    return *static_cast<State*>(slot.get());
  }

  Image& image;
  const SiteTable& sites;
  Roster& roster;
  const MachineOptions options;
  Strategy& strategy;
  Observer& observer;
  Scheduler scheduler;
  Memory memory;
  Stalls stalls;
  std::deque<Device> devices;
  std::deque<HostThread> hosts;
  Wavefront* wavefront = nullptr;        // The one that is being stepped.
  std::set<std::string> module_kernels;  // The symbols that the program has looked up in modules.
  SharedValues shared_values;
  bool succeeded() const { return reached_exit && !failed_; }
  bool reached_exit = false;        // As opposed to being stopped by a finding.
  std::optional<Incident> failure;  // Why the program says that it is going to exit with an error.
  volatile std::sig_atomic_t stop_requested = 0;  // By a signal. The run ends at its next step.
  uint64_t iterations = 0;
  uint64_t accesses = 0;

 private:
  HostThread* host_ = nullptr;
  uint64_t progress_ = 0;
  uint64_t threads_ = 0;
  bool failed_ = false;
  std::function<void()> finish_;
  std::vector<std::function<void(bool)>> at_end_;
  std::map<std::type_index, std::shared_ptr<void>> attached_;
};

}  // namespace fenceline
