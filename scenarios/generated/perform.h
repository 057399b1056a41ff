// Enqueues a generated program on one rank, and compares its buffers with the reference.
#pragma once

#include <fenceline/kernels/exchanges.h>
#include <fenceline/kernels/reductions.h>

#include <cstdio>

#include "patterns.h"

namespace fenceline::scenario::generated {

inline const Integer kProgram{"program", "Which sequence", 100000, {0, 1 << 30}};
inline const Integer kSteps{"steps", "Its length", 8, {1, 200}};

inline Program program_of(const Arguments& arguments) {
  return {static_cast<uint64_t>(arguments[kProgram]), arguments[kSteps], arguments.ranks()};
}

class Performance {
 public:
  // Whatever is collective happens here, so that nothing but its own edges orders the program.
  Performance(World& world, const Program& program) : world_(world), program_(program) {
    for (const std::vector<float>& values : program.first_values(world.rank().index()))
      buffers_.push_back(world.generate<float>(count_, [&](size_t i) { return values[i]; }));
    for (int stream = 0; stream < kStreams; ++stream) {
      (void)world.stream(stream);  // While no rank's kernel can be waiting.
      mailboxes_.push_back(world.zeros<float>(count_));
      barriers_.emplace_back(world);
    }
    flags_ = world.zeros<uint64_t>(2 * program.steps.size());
    for (const Step& step : program.steps) {
      if (!plans_.contains(key_of(step))) add_plan(step);
      check(hipEventCreateWithFlags(&events_.emplace_back(), hipEventDisableTiming));
    }
  }
  Performance(const Performance&) = delete;
  Performance& operator=(const Performance&) = delete;
  ~Performance() {
    for (hipEvent_t event : events_) (void)hipEventDestroy(event);
  }

  void enqueue() {
    for (size_t index = 0; index < program_.steps.size(); ++index) {
      const Step& step = program_.steps[index];
      hipStream_t stream = world_.stream(step.stream);
      for (const Wait& wait : step.waits) {
        check(wait.on_host ? hipEventSynchronize(events_[wait.step])
                           : hipStreamWaitEvent(stream, events_[wait.step], 0));
      }
      enqueue(step, flags_ + 2 * index, stream);
      check(hipEventRecord(events_[index], stream));
    }
  }

  void verify(Run& run) const {
    const Values expected = program_.last_values(world_.rank().index());
    for (int buffer = 0; buffer < kBuffers; ++buffer)
      run.expect("buffer " + std::to_string(buffer), buffers_[buffer], count_,
                 [&](size_t i) { return expected[buffer][i]; });
  }

 private:
  static constexpr int kThreads = Wavefront::kLanes + 6;
  // So few workgroups that those of all streams fit on one compute unit.
  static constexpr kernels::Config kConfig{
      .tile_m = 3, .tile_n = 4, .comm_workgroups = 2, .threads = 8};

  // Calls of one plan must be ordered, so each stream has its own.
  using Key = std::tuple<Action, int, int, int>;
  static Key key_of(const Step& step) {
    return {step.action, step.variant, step.action == Action::kBroadcast ? step.root : 0,
            step.stream};
  }

  template <class Operation>
  void add_plan(const Step& step, Operation operation) {
    operation.variant = static_cast<Operation::Variant>(step.variant);
    operation.config = kConfig;
    plans_.try_emplace(key_of(step), world_, operation);
  }

  void add_plan(const Step& step) {
    switch (step.action) {
      case Action::kAllReduce: return add_plan(step, kernels::AllReduce{rows_, columns_});
      case Action::kReduceScatter: return add_plan(step, kernels::ReduceScatter{rows_, columns_});
      case Action::kAllGather: return add_plan(step, kernels::AllGather{kRows, columns_});
      case Action::kAllToAll: return add_plan(step, kernels::AllToAll{rows_, kColumns});
      case Action::kBroadcast:
        return add_plan(step,
                        kernels::Broadcast{.m = rows_, .n = columns_, .root = Rank(step.root)});
      default: return;
    }
  }

  void enqueue(const Step& step, uint64_t* flags, hipStream_t stream) {
    float* const source = buffers_[step.source];
    float* const destination = buffers_[step.destination];
    if (const auto plan = plans_.find(key_of(step)); plan != plans_.end()) {
      const auto matrix = [&](float* data, bool one_share) {
        return Tile<float>{data, one_share ? kRows : rows_, columns_, columns_};
      };
      return plan->second.run(stream, matrix(source, step.action == Action::kAllGather),
                              matrix(destination, step.action == Action::kReduceScatter));
    }
    const Pattern pattern{
        step.action, step.omitted, source,    destination,           mailboxes_[step.stream],
        count_,      flags,        flags + 1, barriers_[step.stream]};
    if (step.action == Action::kLocal) {
      FENCELINE_LAUNCH(local, 1, kThreads, 0, stream, pattern);
    } else if (step.action < Action::kGet) {
      FENCELINE_LAUNCH(push, 1, kThreads, 0, stream, world_.heap(), pattern);
    } else {
      FENCELINE_LAUNCH(pull, 1, kThreads, 0, stream, world_.heap(), pattern);
    }
  }

  World& world_;
  const Program& program_;
  int rows_ = program_.ranks * kRows;
  int columns_ = program_.ranks * kColumns;
  int count_ = rows_ * columns_;
  std::vector<float*> buffers_;
  std::vector<float*> mailboxes_;
  std::vector<shmem::Barrier> barriers_;
  uint64_t* flags_ = nullptr;
  std::map<Key, kernels::Plan<float>> plans_;
  std::vector<hipEvent_t> events_;
};

inline void perform(Run& run, const Program& program) {
  if (run.world.rank().index() == 0) std::fputs(program.describe().c_str(), stdout);
  Performance performance(run.world, program);
  performance.enqueue();
  performance.verify(run);
}

}  // namespace fenceline::scenario::generated
