// Scenarios as a user might write them, for tests/end_to_end/fuzz_test.cpp.
#include <fenceline/scenario/scenario.h>

#include <csignal>

using namespace fenceline::scenario;

const Integer kWorkgroups{"workgroups", "", 8, {1, 600}};
const Integer kValue{"value", "", 0, {-5, 5}};

template <class Launch>
void count_to(Run& run, int total, Launch launch) {
  int* counter = run.world.zeros<int>(1);
  launch(run.world.heap(), counter);
  run.expect("counter", counter, 1, [&](size_t) { return total; });
}

__global__ void meet(Heap heap, int* counter, int total) {
  if (threadIdx.x != 0) return;
  atomic_add(heap, counter, 1, heap.rank);
  shmem::wait_until(heap, Thread{}, counter, shmem::Compare::kEqual, total);
}

__global__ void fence_if_large(int* counter, int value) {
  if (value > 5) __threadfence_system();
  atomicAdd(counter, value);
}

__global__ void spin(int* counter, uint64_t steps) {
  uint64_t state = 1;
  for (uint64_t i = 0; i < steps; ++i) state = state * state + i;
  *counter = state == 0 ? 0 : 1;
}

// A compute unit holds two workgroups of 1,024 threads.
const Scenario kGridBarrier(
    {.name = "grid-barrier", .parameters = {&kWorkgroups}, .body = [](Run& run) {
       const int total = run[kWorkgroups];
       count_to(run, total,
                [&](Heap heap, int* counter) { meet<<<total, 1024>>>(heap, counter, total); });
     }});

const Scenario kTwoStreams({.name = "two-streams", .body = [](Run& run) {
                              count_to(run, 2, [&](Heap heap, int* counter) {
                                for (const int stream : {0, 1})
                                  meet<<<1, 1, 0, run.world.stream(stream)>>>(heap, counter, 2);
                              });
                            }});

const Scenario kDeadCode({.name = "dead-code",
                          .parameters = {&kValue},
                          .refuse =
                              [](const Arguments& arguments) {
                                return std::string(arguments[kValue] % 2 != 0 ? "odd" : "");
                              },
                          .body =
                              [](Run& run) {
                                count_to(run, run[kValue], [&](Heap, int* counter) {
                                  fence_if_large<<<1, 1>>>(counter, run[kValue]);
                                });
                              }});

const Scenario kRefusesAll({.name = "refuses-all",
                            .refuse = [](const Arguments&) { return std::string("no"); },
                            .body = [](Run&) {}});

const Scenario kEndless({.name = "endless", .body = [](Run& run) {
                           count_to(run, 1, [](Heap, int* counter) {
                             spin<<<1, 1>>>(counter, UINT64_MAX);
                           });
                         }});

const Scenario kEndlessIfSmall({.name = "endless-if-small",
                                .parameters = {&kWorkgroups},
                                .body = [](Run& run) {
                                  count_to(run, 1, [&](Heap, int* counter) {
                                    spin<<<1, 1>>>(counter, uint64_t{0} + run[kWorkgroups] - 2);
                                  });
                                }});

const Scenario kSlow({.name = "slow", .parameters = {&kWorkgroups}, .body = [](Run& run) {
                        count_to(run, 1, [&](Heap, int* counter) {
                          spin<<<1, 1>>>(counter, uint64_t{10000} * run[kWorkgroups]);
                        });
                      }});

template <int kFirst>
std::string refuse_gap(const Arguments& arguments) {
  return arguments[kWorkgroups] >= kFirst && arguments[kWorkgroups] < 16 ? "in the gap" : "";
}

void spin_if_large(Run& run) {
  count_to(run, 1, [&](Heap, int* counter) {
    spin<<<1, 1>>>(counter, run[kWorkgroups] > 8 ? UINT64_MAX : 1);
  });
}

// Every large case passes through refused values on its way back to the default.
const Scenario kEndlessIfLarge({.name = "endless-if-large",
                                .parameters = {&kWorkgroups},
                                .refuse = refuse_gap<9>,
                                .body = spin_if_large});

// Here the default is refused too, so nothing stands in for a large case.
const Scenario kEndlessPastAGap({.name = "endless-past-a-gap",
                                 .parameters = {&kWorkgroups},
                                 .refuse = refuse_gap<8>,
                                 .body = spin_if_large});

const Scenario kKilledIfLarge(
    {.name = "killed-if-large", .parameters = {&kWorkgroups}, .body = [](Run& run) {
       if (run[kWorkgroups] > 8) std::raise(SIGKILL);
       count_to(run, 1, [](Heap, int* counter) { spin<<<1, 1>>>(counter, 1); });
     }});
