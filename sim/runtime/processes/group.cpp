#include "sim/runtime/processes/group.h"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "sim/runtime/allocator.h"
#include "sim/runtime/endings.h"
#include "sim/runtime/io/channels.h"
#include "sim/runtime/libc/syscall.h"
#include "sim/runtime/libc/uncontrolled.h"
#include "sim/runtime/processes/system.h"
#include "sim/runtime/watchdog.h"

namespace fenceline {

namespace {

// A process has one program after another, and each takes an id.
constexpr size_t kMaxPrograms = 4096;

// How many changes of mappings this process has made. A forked child inherits both.
size_t remappings_known = 0;

}  // namespace

ProcessGroup::ProcessGroup(Machine& machine, LoadedProgram& program, std::function<void()> finish,
                           int result_descriptor)
    : machine(machine), result_descriptor(result_descriptor), finish_(std::move(finish)) {
  program.image.override_sites(machine.options().overrides);
  Process& first = add_process(lineages_.emplace_back(), program);
  first.lineage.pid = getpid();
  first.first_turn = &add_turn(first, 0);
  first.first_turn->take();
  watch_process();
  start_ticks();
  machine.start(first);
  first.begin();
}

bool ProcessGroup::is_reserved(int descriptor) const {
  return file_ && (file_->has(descriptor) ||
                   (descriptor == result_descriptor && machine.process().rank == 0));
}

Process* ProcessGroup::find(pid_t pid) {
  const auto found = std::ranges::find_if(latest_, [&](const Process* one) {
    return one->lineage.pid == pid && !one->lineage.is_reaped;
  });
  return found == latest_.end() ? nullptr : *found;
}

void ProcessGroup::share() {
  if (is_shared()) return;
  std::optional<RunFile> file = RunFile::create();
  if (!file || !machine.memory().address_space.share(file->memory) || !share_arena(file->memory))
    machine.stop_at({LimitReached::Which::kSharedMemory});
  file_ = file;
  holder_ = &Process::of(machine);
  catch_up();
  for (auto& [ordinal, turn] : turns_) turn.share();
  route_streams();
  // Orphans then come to this process, which collects all at the end.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

Process& ProcessGroup::add_process(Lineage& lineage, LoadedProgram& program) {
  if (processes_.size() == kMaxPrograms) machine.stop_at({LimitReached::Which::kRegistry});
  Process& process =
      processes_.emplace_back(*this, static_cast<ProcessId>(processes_.size()), lineage, program);
  latest_.resize(lineages_.size());
  return *(latest_[lineage.rank] = &process);
}

Process& ProcessGroup::add(Lineage* parent, LoadedProgram& program) {
  share();
  machine.registry().has_ranks = true;
  Process& process = add_process(lineages_.emplace_back(lineages_.size(), parent), program);
  process.first_turn = process.add_thread().second;
  return process;
}

Process& ProcessGroup::replace(Process& process, LoadedProgram& program) {
  Process& next = add_process(process.lineage, program);
  machine.abandon_threads(process, machine.host());
  machine.host().process = &next;
  machine.host().device = {};
  next.first_turn = &turn_of(machine.host());
  next.first_turn->move_to(next);
  return next;
}

Turn& ProcessGroup::add_turn(Process& process, uint32_t ordinal) {
  Turn& turn = turns_.try_emplace(ordinal, process).first->second;
  if (is_shared()) turn.share();
  return turn;
}

void ProcessGroup::save_globals() {
  port_ = fenceline_port;
  pool_lists_ = pool_lists;
  is_in_transit_ = true;
}

void ProcessGroup::hand_to(Process& process) {
  if (&process == holder_) return;
  save_globals();
  ++handovers_;
  holder_ = &process;
}

void ProcessGroup::arrive_in(Process& process) {
  if (!std::exchange(is_in_transit_, false)) return;
  fenceline_port = port_;
  pool_lists = pool_lists_;
  holder_ = &process;
  machine.enter(process);
  catch_up();
  process.write_printed();
}

void ProcessGroup::catch_up() {
  if (is_shared() && !machine.memory().address_space.catch_up(file_->memory, remappings_known))
    machine.stop_at({LimitReached::Which::kSharedMemory});
}

// One that ends by itself has handed the turn on before.
bool ProcessGroup::has_lost_turn() const {
  const uint64_t before = handovers_;
  const pid_t holder = holder_.load()->lineage.pid;
  return holder != 0 && is_dead(holder) && handovers_ == before;
}

void ProcessGroup::recover(Process& first) {
  const Process& lost = *holder_;
  lost.lineage.status = 0;
  // The free lists that it had are lost with it.
  pool_lists_ = {};
  is_in_transit_ = true;
  arrive_in(first);
  const auto& hosts = machine.hosts();
  const HostThread& thread = machine.host().process == &lost
                                 ? machine.host()
                                 : *std::ranges::find(hosts, &lost, &HostThread::process);
  first.stop({.kind = Diagnostic::Kind::kProgramFailed,
              .what = lost.name() + " was killed",
              .where = {thread.where().thread}});
}

uint64_t ProcessGroup::microseconds() const {
  uint64_t sum = 0;
  for (const Lineage& lineage : lineages_) sum += lineage.microseconds;
  return sum;
}

// The first process stays, to end the run. Under a debugger all do, because it would stop at each
// exit.
void ProcessGroup::leave(Process& process, int status) {
  process.lineage.status = status;
  if (std::ranges::all_of(lineages_, [](const Lineage& one) { return one.status.has_value(); })) {
    if (!is_shared()) require_control(process);
    reached_exit = true;
    machine.stop();
  }
  HostThread& self = machine.host();
  const bool stays = process.rank == 0 || is_debugged;
  machine.strategy().touch({Resource::Kind::kMappings});
  process.lineage.at_end = release(self.thread());
  if (process.lineage.parent) {
    for (Task* waiter : process.lineage.parent->waiters) waiter->wake();
  }
  close_all_descriptors(process);
  machine.abandon_threads(process, self);
  self.exit();
  if (stays) Turn::own().await();
  exit_process_now(status);
}

void ProcessGroup::end_others() {
  for (const Lineage& lineage : lineages_) {
    if (lineage.rank != 0 && lineage.pid != 0 && !lineage.is_reaped)
      raw_syscall(SYS_kill, lineage.pid.load(), SIGKILL);
  }
  while (raw_syscall(SYS_wait4, -1, 0, __WALL, 0) != -ECHILD) {
  }
}

void ProcessGroup::end() {
  for (const auto& callback : at_end_) callback(failed);
  for (Process* process : latest_) {
    // A process that has not had the turn yet has only what its parent has left in its buffers.
    if (!process->lineage.status && !process->contexts().empty() &&
        (!is_shared() || !is_dead(process->lineage.pid)))
      process->visit(flush_streams);
  }
  latest_.front()->visit([this] {
    if (is_shared()) end_others();
    finish_();
  });
  __builtin_trap();
}

}  // namespace fenceline
