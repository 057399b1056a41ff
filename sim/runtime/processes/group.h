// All processes of one run, and the turn as it passes between them.
#pragma once

#include "sim/model/pooled.h"
#include "sim/runtime/process.h"
#include "sim/runtime/processes/run_file.h"

namespace fenceline {

// A run begins as one process with private memory. Before it first starts another, it moves the
// runtime's objects and the simulator's allocations into a file that all map at one address.
class ProcessGroup : public States {
 public:
  // Starts the run, with the calling thread as its first host thread. `finish` is called in the
  // first process when the run ends for any reason, and must end that process. It may write to
  // `result_descriptor`.
  ProcessGroup(Machine& machine, LoadedProgram& program, std::function<void()> finish,
               int result_descriptor);

  static ProcessGroup* current() {
    return current_machine() ? &Process::current()->group : nullptr;
  }

  // Does nothing if it is shared already.
  void share();
  bool is_shared() const { return file_.has_value(); }
  const RunFile& file() const { return *file_; }
  // Whether the descriptor is one that the run needs, and the program must not close.
  bool is_reserved(int descriptor) const;
  const std::deque<Process>& processes() const { return processes_; }
  // The latest program of the process that the system knows by this id, or null.
  Process* find(pid_t pid);

  // A process with one thread, which the caller then has the system start.
  Process& add(Lineage* parent, LoadedProgram& program);
  // The next program of the process that has the turn. Only the calling thread goes on in it.
  Process& replace(Process& process, LoadedProgram& program);
  // Ends the process that has the turn, and with the last one the run.
  [[noreturn]] void leave(Process& process, int status);
  [[noreturn]] void end();

  Turn& add_turn(Process& process, uint32_t ordinal);
  Turn& turn_of(const HostThread& thread) { return turns_.at(thread.ordinal); }
  void remove_turn(const HostThread& thread) { turns_.erase(thread.ordinal); }
  // The turn is about to go to a thread of that process, or has just come to one.
  void hand_to(Process& process);
  void arrive_in(Process& process);
  // Makes the changes of mappings so far take effect in the process that has the turn.
  void catch_up();
  // For the next `arrive_in`: each process has its own copies of them, and loses them in an exec.
  void save_globals();
  // Whether the process that has the turn has died. Any thread may ask.
  bool has_lost_turn() const;
  // The first process then takes the turn, and ends the run.
  [[noreturn]] void recover(Process& first);

  // Calls back just before the run ends, in whichever process, with whether the program failed.
  void at_end(std::function<void(bool)> callback) { at_end_.push_back(std::move(callback)); }
  // Of all processes, as of their latest ticks.
  uint64_t microseconds() const;
  // As opposed to being stopped by a finding.
  bool succeeded() const { return reached_exit && !failed; }

  Machine& machine;
  const int result_descriptor;
  std::set<std::string> module_kernels;
  bool reached_exit = false;
  bool failed = false;
  bool uses_names = false;  // Of sockets, files or shared memory, which another run would take too.
  bool has_new_code =
      false;  // A script has compiled a kernel, whose sites other runs number differently.
  bool is_debugged = false;
  bool break_requested = false;  // A debugger is to stop as the running lane goes on.

 private:
  Process& add_process(Lineage& lineage, LoadedProgram& program);
  void end_others();

  std::function<void()> finish_;
  std::deque<Lineage> lineages_;  // By rank.
  std::deque<Process> processes_;
  std::vector<Process*> latest_;    // By rank.
  std::map<uint32_t, Turn> turns_;  // By the ordinals of the host threads.
  std::vector<std::function<void(bool)>> at_end_;
  std::optional<RunFile> file_;

  // What each process has a copy of, as the last one to have the turn left it.
  abi::Port port_{};
  PoolLists pool_lists_{};
  bool is_in_transit_ = false;
  std::atomic<const Process*> holder_{nullptr};
  std::atomic<uint64_t> handovers_{0};
};

}  // namespace fenceline
