// The memory model as its rules are worded: a full vector clock for each thread, and a list of
// everything that ever happened. It shares no logic with sim/model.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sim/model/scope.h"

namespace fenceline::test {

class Reference {
 public:
  using ThreadIndex = size_t;
  using VectorClock = std::vector<uint32_t>;

  struct Event {
    ThreadIndex thread = 0;
    uint32_t time = 0;
  };
  struct Access {
    Event event;
    uint64_t offset = 0;
    uint64_t size = 0;
    bool writes = false;
    bool atomic = false;
    Scope scope = Scope::kThread;
  };
  struct Position {
    int gpu = 0;
    int workgroup = 0;  // Unique over all launches.
    int wavefront = 0;
  };

  ThreadIndex add_thread(Position position, const VectorClock& start, bool in_kernel);
  // The thread's clock, with all that it has done so far.
  VectorClock release(ThreadIndex thread);
  void acquire(ThreadIndex thread, const VectorClock& clock);
  // What the end of its kernel passes on.
  VectorClock finish(ThreadIndex thread);

  void fence(const std::vector<ThreadIndex>& lanes, Order order, Scope scope);
  void bare_barrier(const std::vector<ThreadIndex>& threads);

  // Each of these adds an access, and returns the indices of the earlier ones that race with it.
  std::vector<size_t> plain(ThreadIndex thread, uint64_t offset, uint64_t size, bool writes);
  // `from` is the store that it reads, if it does; 0 is the value that plain writes left. `id`
  // names the store that it makes, if it does.
  std::vector<size_t> atomic(ThreadIndex thread, uint64_t offset, Order order, Scope scope,
                             std::optional<uint64_t> from, std::optional<uint64_t> id);

  // The same for an access that is not made.
  std::vector<size_t> races_of(const Access& access) const;

  bool happens_before(const Event& event, ThreadIndex thread) const;
  // Whether a write or read of the store happens before the thread.
  bool has_seen(ThreadIndex thread, uint64_t store) const;
  const std::vector<Access>& accesses() const { return accesses_; }

  static void join(VectorClock& into, const VectorClock& other);

 private:
  struct Release {
    ThreadIndex thread;
    Scope scope;  // The narrowest of its fence and its atomic.
    VectorClock clock;
  };
  struct Store {
    ThreadIndex thread = 0;
    Scope scope = Scope::kSystem;
    std::vector<Release> heads;
    std::vector<Event> witnesses;
  };
  struct Thread {
    Position position;
    VectorClock clock;
    std::vector<Release> fences;
    std::vector<Release> read;  // Heads that it has read from, narrowed by the read's scope.
    VectorClock from_barriers;  // For an acquire fence of at least workgroup scope.
  };

  bool includes(Scope scope, ThreadIndex a, ThreadIndex b) const;
  void acquire_reads(ThreadIndex thread, Scope scope);
  std::vector<size_t> add(const Access& access);

  std::vector<Thread> threads_;
  std::map<uint64_t, Store> stores_;
  std::vector<Access> accesses_;
};

}  // namespace fenceline::test
