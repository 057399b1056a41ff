#include "sim/runtime/openmp/teams.h"

#include <cstdarg>

#include "sim/model/synchronize.h"
#include "sim/runtime/libc/clocks.h"
#include "sim/runtime/libc/threads.h"
#include "sim/runtime/process.h"

namespace fenceline::openmp {
namespace {

// The variables that a region uses are passed one by one.
constexpr size_t kMostVariables = 128;

struct ParallelRegion {
  void* code = nullptr;
  std::array<void*, kMostVariables> variables{};
};

// It keeps its current GPU and its thread_local variables from one region to the next.
struct Worker {
  bool is_dismissed = false;
  std::optional<Member> member;
  const ParallelRegion* region = nullptr;
  VectorClock start;
  std::vector<Task*> waiters;
};

struct ThreadPlace {
  std::deque<Member> members{1};  // The innermost is last.
  std::vector<Worker*> workers;
};

ThreadPlace& place_of_thread() {
  return Process::current()->states_of(current_machine()->host()).state<ThreadPlace>();
}

// One for each GPU stands in for one for each core, so that a run is the same on every computer.
uint32_t processors() { return std::max<uint32_t>(current_machine()->devices().size(), 2); }

uint32_t default_team_size() {
  const char* setting = std::getenv("OMP_NUM_THREADS");
  const long given = setting ? std::strtol(setting, nullptr, 10) : 0;
  if (member().threads_wanted != 0) return member().threads_wanted;
  return given > 0 ? given : processors();
}

Member first_of_team(uint32_t size) {
  const Member& outer = member();
  return {
      std::make_shared<Team>(size, outer.team->level + 1, size > 1 || outer.team->is_in_parallel),
      0, outer.threads_wanted};
}

void note_use(const void* object, Resource::Use use) {
  current_machine()->strategy().touch(
      {Resource::Kind::kHostObject, reinterpret_cast<uintptr_t>(object), use});
}

// The callee ignores the arguments that it does not have.
void run_as(Member own, const ParallelRegion& region) {
  auto number = static_cast<int32_t>(own.number);
  place_of_thread().members.push_back(std::move(own));
  std::apply(
      [&](auto... variables) {
        reinterpret_cast<void (*)(int32_t*, int32_t*, decltype(variables)...)>(region.code)(
            &number, &number, variables...);
      },
      region.variables);
  place_of_thread().members.pop_back();
}

void* work(void* pointer) {
  const std::unique_ptr<Worker> owned(static_cast<Worker*>(pointer));
  Worker& worker = *owned;
  HostThread& self = current_machine()->host();
  while (true) {
    self.wait_until({.waiters = &worker.waiters},
                    [&] { return worker.member || worker.is_dismissed; });
    note_use(&worker, Resource::Use::kAwait);
    acquire(self.thread(), worker.start);
    if (!worker.member) return nullptr;
    const Member own = *std::exchange(worker.member, std::nullopt);
    run_as(own, *worker.region);
    ++own.team->ended;
    own.team->at_end.join(release(self.thread()));
    note_use(own.team.get(), Resource::Use::kSignal);
    for (Task* waiter : own.team->waiters) waiter->wake();
  }
}

void wake(Worker& worker) {
  note_use(&worker, Resource::Use::kSignal);
  worker.start = release(current_machine()->host().thread());
  for (Task* waiter : worker.waiters) waiter->wake();
}

// It ends after the calling thread. Nobody waits for that, in libomp or in libgomp.
Worker* start_worker() {
  auto* worker = new Worker;  // Its thread owns it.
  at_end_of_thread([worker] {
    worker->is_dismissed = true;
    wake(*worker);
  });
  pthread_t handle{};
  pthread_create(&handle, nullptr, work, worker);
  pthread_detach(handle);
  return worker;
}

// A region inside another has one thread, as by default in libomp.
void run_in_parallel(const ParallelRegion& region) {
  Machine& machine = *current_machine();
  const uint32_t call_site = machine.port().call_site;
  const uint32_t once = std::exchange(member().threads_once, 0);
  const uint32_t size = member().team->is_in_parallel ? 1 : once != 0 ? once : default_team_size();
  const Member first = first_of_team(size);
  std::vector<Worker*>& workers = place_of_thread().workers;
  while (workers.size() + 1 < size) workers.push_back(start_worker());
  for (uint32_t number = 1; number < size; ++number) {
    Worker& worker = *workers[number - 1];
    worker.member.emplace(first).number = number;
    worker.region = &region;
    wake(worker);
  }
  if (size > 1) machine.host().spin();
  run_as(first, region);
  Team& team = *first.team;
  machine.port().call_site = call_site;
  machine.host().wait_until({"the end of a parallel region", &team.waiters},
                            [&] { return team.ended + 1 == size; });
  if (size > 1) machine.host().spin();
  note_use(&team, Resource::Use::kAwait);
  acquire(machine.host().thread(), team.at_end);
}

}  // namespace

Member& member() { return place_of_thread().members.back(); }

void barrier() {
  Team& team = *member().team;
  if (team.size == 1) return;
  HostThread& self = current_machine()->host();
  const uint64_t number = team.barriers;
  note_use(&team, Resource::Use::kSignal);
  team.at_barrier[number % 2].join(release(self.thread()));
  if (++team.arrived == team.size) {
    team.arrived = 0;
    ++team.barriers;
    for (Task* waiter : team.waiters) waiter->wake();
  }
  self.wait_until({"an OpenMP barrier", &team.waiters}, [&] { return team.barriers != number; });
  self.spin();
  note_use(&team, Resource::Use::kAwait);
  acquire(self.thread(), team.at_barrier[number % 2]);
}

FENCELINE_EXPORT void fenceline_kmpc_fork_call(void* /*place*/, int32_t count, void* code, ...) {
  if (std::cmp_greater(count, kMostVariables))
    Process::current()->refuse("a parallel region that uses more than 128 variables");
  ParallelRegion region{code};
  va_list variables;
  va_start(variables, code);
  for (void*& variable : std::span(region.variables).first(count))
    variable = va_arg(variables, void*);
  va_end(variables);
  run_in_parallel(region);
}

FENCELINE_EXPORT int32_t fenceline_kmpc_global_thread_num(void* /*place*/) {
  return static_cast<int32_t>(member().number);
}

FENCELINE_EXPORT void fenceline_kmpc_push_num_threads(void* /*place*/, int32_t /*thread*/,
                                                      int32_t count) {
  member().threads_once = std::max(count, 0);
}

FENCELINE_EXPORT void fenceline_kmpc_push_proc_bind(void* /*place*/, int32_t /*thread*/,
                                                    int /*policy*/) {}

FENCELINE_EXPORT void fenceline_kmpc_serialized_parallel(void* /*place*/, int32_t /*thread*/) {
  member().threads_once = 0;
  place_of_thread().members.push_back(first_of_team(1));
}

FENCELINE_EXPORT void fenceline_kmpc_end_serialized_parallel(void* /*place*/, int32_t /*thread*/) {
  place_of_thread().members.pop_back();
}

FENCELINE_EXPORT void fenceline_kmpc_barrier(void* /*place*/, int32_t /*thread*/) { barrier(); }

FENCELINE_EXPORT int fenceline_omp_get_thread_num() { return static_cast<int>(member().number); }
FENCELINE_EXPORT int fenceline_omp_get_num_threads() {
  return static_cast<int>(member().team->size);
}
FENCELINE_EXPORT int fenceline_omp_get_max_threads() {
  return static_cast<int>(default_team_size());
}
FENCELINE_EXPORT void fenceline_omp_set_num_threads(int count) {
  member().threads_wanted = std::max(count, 1);
}
FENCELINE_EXPORT int fenceline_omp_get_num_procs() { return static_cast<int>(processors()); }
FENCELINE_EXPORT int fenceline_omp_in_parallel() { return member().team->is_in_parallel ? 1 : 0; }
FENCELINE_EXPORT int fenceline_omp_get_level() { return static_cast<int>(member().team->level); }

// A team always has the size that is asked for, which the standard allows.
FENCELINE_EXPORT void fenceline_omp_set_dynamic(int /*may_shrink*/) {}
FENCELINE_EXPORT int fenceline_omp_get_dynamic() { return 0; }

FENCELINE_EXPORT double fenceline_omp_get_wtick() { return 1e-9; }
FENCELINE_EXPORT double fenceline_omp_get_wtime() { return seconds_now(); }

}  // namespace fenceline::openmp
