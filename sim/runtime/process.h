// The checked program's process during one run: all that is its own and not the machine's.
#pragma once

#include <functional>
#include <set>
#include <typeindex>

#include "sim/engine/machine.h"
#include "sim/engine/streams/context.h"
#include "sim/runtime/port.h"
#include "sim/runtime/program.h"
#include "sim/runtime/turn.h"

namespace fenceline {

class Process final : public HostProcess {
 public:
  // Starts the run, with the calling thread as its first host thread. `finish` is called when the
  // run ends for any reason, and must end the process.
  Process(Machine& machine, LoadedProgram& program, std::function<void()> finish);

  static Process& of(const Machine& machine) { return static_cast<Process&>(machine.process()); }
  // Null before the run begins and once it is ending.
  static Process* current() { return current_machine() ? &of(*current_machine()) : nullptr; }

  Machine& machine() const { return machine_; }
  LoadedProgram& program() const { return program_; }
  Image& image() const { return program_.image; }
  GpuContext& context(DeviceId gpu) { return contexts_[raw(gpu)]; }
  const std::deque<GpuContext>& contexts() const { return contexts_; }

  // The state of one part of the runtime, such as HIP's handles or the host's locks, made on first
  // use.
  template <class State>
  State& state() {
    std::shared_ptr<void>& slot = states_[typeid(State)];
    if (!slot) slot = std::make_shared<State>();
    return *static_cast<State*>(slot.get());
  }

  // The new real thread has to await the turn before it does anything else.
  std::pair<HostThread*, Turn*> add_thread();
  void add_managed(const ManagedVariable& variable);
  // The program has looked up this kernel in a module, and so can launch it.
  void note_module_kernel(std::string symbol) { module_kernels_.insert(std::move(symbol)); }
  // A debugger is to stop as the lane whose atomic is being carried out goes on.
  void request_break() { break_requested_ = true; }
  bool take_break_request() override { return std::exchange(break_requested_, false); }

  // Calls back just before the run ends, with whether the program failed.
  void at_end(std::function<void(bool)> callback) { at_end_.push_back(std::move(callback)); }
  // Why the program is going to exit with an error. The first reason counts.
  void expect_failure(Diagnostic reason);

  // These end the run.
  [[noreturn]] void exit(int status);
  [[noreturn]] void stop(const Diagnostic& diagnostic);
  // It has reached something that cannot be modelled.
  [[noreturn]] void refuse(std::string what, SiteId site = kNoSite);

  // As opposed to being stopped by a finding.
  bool reached_exit() const { return reached_exit_; }
  bool succeeded() const { return reached_exit_ && !failed_; }

 private:
  void pass_turn(const HostThread* self, const HostThread& next) override;
  void start_thread(void* (*routine)(void*), void* argument) override;
  void on_refusal(SiteId site) override;
  void end_run() override;
  void create_managed(const ManagedVariable& variable);

  Machine& machine_;
  LoadedProgram& program_;
  std::function<void()> finish_;
  CallbackTurn callback_turn_;
  std::deque<GpuContext> contexts_;
  std::deque<Turn> turns_;  // By the ordinals of the host threads.
  std::map<std::type_index, std::shared_ptr<void>> states_;
  std::set<std::string> module_kernels_;
  std::vector<std::function<void(bool)>> at_end_;
  std::optional<Diagnostic> expected_failure_;
  bool break_requested_ = false;
  bool reached_exit_ = false;
  bool failed_ = false;
};

}  // namespace fenceline
