#include "sim/runtime/mpi/call.h"

#include <fmt/format.h>

#include <numeric>

#include "sim/runtime/processes/group.h"

namespace fenceline::mpi {

World::World() {
  Members all(std::max(current_machine()->options().ranks, 1U));
  std::iota(all.begin(), all.end(), 0);
  const auto context = std::make_shared<Context>(all);
  for (const uint32_t rank : all)
    ranks.push_back({.world = {context, static_cast<int>(rank)},
                     .self = {std::make_shared<Context>(Members{rank})}});
}

Rank& rank_of(const LibraryCall& call) {
  std::deque<Rank>& ranks = call.process.group.state<World>().ranks;
  if (call.process.rank >= ranks.size())
    call.refuse("in a process that the program itself has started");
  return ranks[call.process.rank];
}

Call::Call(std::string_view name, Kind kind)
    : LibraryCall(name, kind), world(process.group.state<World>()), own(rank_of(*this)) {
  require(own.phase != Rank::Phase::kBefore, "is called before MPI_Init");
  require(own.phase != Rank::Phase::kFinalized, "is called after MPI_Finalize");
  if (kind == kQuery || own.thread_level == MPI_THREAD_MULTIPLE) return;
  if (!own.waiters.empty())
    fail(
        "is called while another thread is inside MPI; ask MPI_Init_thread for MPI_THREAD_MULTIPLE",
        "thread-level");
  if (own.thread_level < MPI_THREAD_SERIALIZED && host.id != own.main_thread)
    fail(
        "is called by a thread that did not start MPI; ask MPI_Init_thread for "
        "MPI_THREAD_SERIALIZED or more",
        "thread-level");
}

Communicator& Call::communicator(MPI_Comm handle) const {
  if (handle == MPI_COMM_WORLD) return own.world;
  return handle == MPI_COMM_SELF ? own.self : find(own.communicators, handle, "a communicator");
}

void Call::require_rank(const Communicator& communicator, int rank) const {
  if (rank < 0 || rank >= communicator.size())
    fail(fmt::format("names rank {}, and its communicator has {} (see -n)", rank,
                     communicator.size()));
}

void Call::note_change() const {
  machine.livelocks().note_progress();
  machine.note_progress();
}

bool Call::misses_first_look(bool& has_looked) const {
  if (!waits_where_it_may() || std::exchange(has_looked, true)) return false;
  note_change();
  return true;
}

void Call::wake(const Context& context, uint32_t rank) const {
  note_change();
  for (Task* waiter : world.ranks[context.members[rank]].waiters) waiter->wake();
}

void Call::wait_until(const std::function<bool()>& done, std::function<std::string()> note) const {
  host.wait_until({.call = name,
                   .waiters = &own.waiters,
                   .note = std::make_shared<std::function<std::string()>>(std::move(note))},
                  done);
  if (machine.strategy().needs_stable_steps()) host.yield();
  touch();
}

}  // namespace fenceline::mpi
