// One process of the checked program during one run: all that is its own and not the machine's.
#pragma once

#include <sys/types.h>

#include <deque>
#include <functional>

#include "sim/engine/machine.h"
#include "sim/engine/streams/context.h"
#include "sim/runtime/port.h"
#include "sim/runtime/program.h"
#include "sim/runtime/states.h"
#include "sim/runtime/turn.h"

namespace fenceline {

class ProcessGroup;

// What the system knows a process by, and keeps when it runs another program.
struct Lineage {
  uint32_t rank = 0;
  Lineage* parent = nullptr;  // Null for the first, and for those that a launcher would start.
  std::atomic<pid_t> pid{0};  // Until the system has started it, 0.
  std::atomic<uint64_t> microseconds{0};  // Of processor time, as of its latest tick.
  std::optional<int> status;              // Once it has ended.
  VectorClock at_end;
  bool is_reaped = false;
  std::vector<Task*> waiters;  // For its children.
};

class Process final : public HostProcess, public States {
 public:
  Process(ProcessGroup& group, ProcessId id, Lineage& lineage, LoadedProgram& program);

  static Process& of(const Machine& machine) { return static_cast<Process&>(machine.process()); }
  // The one that has the turn. Null before the run begins and once it is ending.
  static Process* current() { return current_machine() ? &of(*current_machine()) : nullptr; }

  Machine& machine() const { return machine_; }
  LoadedProgram& program() const { return program_; }
  Image& image() const { return program_.image; }
  GpuContext& context(DeviceId gpu) { return contexts_[raw(gpu)]; }
  const std::deque<GpuContext>& contexts() const { return contexts_; }
  // Python's threads then yield only where they have let go of its global lock: in a call of HIP's,
  // or in one that blocks. So a stream can always run Python code.
  bool is_interpreter() const { return program_.is_interpreter; }
  // "the program", or its rank if there are several.
  std::string name() const;

  // The new real thread has to await the turn before it does anything else.
  std::pair<HostThread*, Turn*> add_thread();
  // What belongs to one of its threads, and goes with it.
  States& states_of(const HostThread& thread) { return thread_states_[thread.id]; }
  // Its real thread is gone.
  void remove_thread(const HostThread& thread);
  // On its first thread, once that has the turn for the first time.
  void begin();
  // Runs `work` in this process, from whichever has the turn. It must not yield.
  void visit(std::function<void()> work);
  bool watches_others(const Turn& turn) const { return lineage.rank == 0 && &turn == first_turn; }

  void add_managed(const ManagedVariable& variable);
  // The program has looked up this kernel in a module, and so can launch it.
  void note_module_kernel(std::string symbol);
  // What a kernel prints goes into its own process's streams, when that next runs.
  void print(bool is_error, std::string text);
  void write_printed();

  // Why the program is going to exit with an error. The first reason counts.
  void expect_failure(Diagnostic reason);
  // Calls back as it is about to exit with success.
  void at_exit(std::function<void()> callback) { at_exit_.push_back(std::move(callback)); }
  // Waits for all its GPUs' work.
  void drain(std::string_view call);
  // `flushes` says whether its C streams are written out.
  [[noreturn]] void exit(int status, bool flushes = true);

  // These end the run.
  [[noreturn]] void stop(const Diagnostic& diagnostic);
  // It has reached something that cannot be modelled.
  [[noreturn]] void refuse(std::string what, SiteId site = kNoSite);

  ProcessGroup& group;
  Lineage& lineage;
  Turn* first_turn = nullptr;  // Its thread lives as long as the process, and runs errands.
  // It has called HIP or MPI. Any other is a helper, whose exit status is its parent's business.
  bool is_rank = false;
  bool has_used_hip = false;
  bool was_forked_after_hip = false;
  bool runs_first_program = true;  // So its addresses are those of the checked executable.

 private:
  void pass_turn(const HostThread* self, Task& next) override;
  void start_thread(void* (*routine)(void*), void* argument) override;
  bool has_loaded(const LoadedModule& module) const override { return program_.is_open(module); }
  bool has_constant(uintptr_t address, uint64_t size) const override {
    return program_.any_module(
        [&](const LoadedModule& one) { return one.is_constant(address, size); });
  }
  bool has_device_function(const void* address) const override {
    return program_.any_module(
        [&](const LoadedModule& one) { return one.functions.contains(address); });
  }
  bool take_break_request() override;
  void on_refusal(SiteId site) override;
  void end_run() override;
  void create_managed(ManagedVariable variable);

  Machine& machine_;
  LoadedProgram& program_;
  std::map<TaskId, States> thread_states_;
  std::deque<GpuContext> contexts_;
  std::vector<std::pair<bool, std::string>> printed_;
  std::vector<std::function<void()>> at_exit_;
  std::optional<Diagnostic> expected_failure_;
};

}  // namespace fenceline
