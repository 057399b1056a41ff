// An MPI call, and the ranks and communicators that it is about.
#pragma once

#include <mpi.h>

#include <list>

#include "sim/runtime/messages/library_call.h"
#include "sim/runtime/messages/meeting.h"

namespace fenceline::mpi {

struct Message;
struct Receive;

// Ranks in MPI_COMM_WORLD.
using Members = std::vector<uint32_t>;

// One rank's memory in a window, and the lock on it.
struct Exposure {
  Stretch bytes;
  uint64_t unit = 1;
  VectorClock made;
  uint32_t sharers = 0;
  bool is_held_alone = false;
  VectorClock after_exclusive;
  VectorClock after_shared;
};

// What all ranks of a communicator share.
struct Context {
  explicit Context(Members ranks)
      : members(std::move(ranks)), meetings(members.size()), inboxes(members.size()) {}

  // What has not been matched yet, the oldest first.
  struct Inbox {
    std::list<std::shared_ptr<Message>> messages;
    std::list<std::shared_ptr<Receive>> receives;
  };

  const Members members;
  Meetings meetings;
  std::vector<Inbox> inboxes;
  std::map<uint32_t, Exposure> exposures;  // Of a window, by rank.
  // Those that are being made from it, by a number for the call and their members. Each has how
  // many are yet to take it.
  std::map<std::pair<int64_t, Members>, std::pair<std::shared_ptr<Context>, size_t>> offspring;
};

struct Communicator {
  int size() const { return static_cast<int>(context->members.size()); }

  std::shared_ptr<Context> context;
  int rank = 0;
  int64_t creations = 0;  // Its collective calls that have made communicators or windows.
  std::map<std::pair<int, Members>, int64_t> partial_creations;  // By MPI_Comm_create_group.
};

struct Rank {
  enum class Phase : uint8_t { kBefore, kRunning, kFinalized };

  Phase phase = Phase::kBefore;
  int thread_level = MPI_THREAD_SINGLE;
  TaskId main_thread{};
  Process* process = nullptr;
  Communicator world;
  Communicator self;
  Handles<MPI_Comm, Communicator> communicators;
  std::vector<Task*> waiters;
};

struct World {
  World();

  std::deque<Rank> ranks;
};

class Call : public LibraryCall {
 public:
  explicit Call(std::string_view name, Kind kind = Kind::kWork);

  Communicator& communicator(MPI_Comm handle) const;
  void require_rank(const Communicator& communicator, int rank) const;
  // Loops that poll have to look again.
  void note_change() const;
  // Lets the rank look again at what it waits for.
  void wake(const Context& context, uint32_t rank) const;
  void wait_until(const std::function<bool()>& done, std::function<std::string()> note) const;
  // In some schedules, each call that the standard allows to wait for other ranks does.
  bool waits_where_it_may() const { return machine.strategy().serializes_queues(); }
  // In those, the first test or probe that could succeed does not.
  bool misses_first_look(bool& has_looked) const;

  World& world;
  Rank& own;
};

// That of the calling process, whether MPI is running or not.
Rank& rank_of(const LibraryCall& call);

constexpr auto kQuery = LibraryCall::Kind::kQuery;

}  // namespace fenceline::mpi
