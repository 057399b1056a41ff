// An operation that has been checked and given its memory, ready to be enqueued again and again.
#pragma once

#include "../device/backend/backend.h"
#include "../device/group.h"
#include "untyped_plan.h"

namespace fenceline::kernels {

template <class T>
class Plan {
  static_assert(std::is_same_v<T, device::Half> || std::is_same_v<T, device::Bfloat16> ||
                    std::is_same_v<T, float>,
                "the collectives sum in fp32, so they take Half, Bfloat16 and float only");

 public:
  // Collective over the whole world, though each group plans an operation of its own. Throws an
  // Error that says why, if the operation cannot run on this GPU.
  template <class Operation>
  Plan(const device::Group& group, const Operation& operation,
       device::Caller caller = device::Caller::current())
      : plan_(std::make_unique<detail::UntypedPlan>(
            group, [&] { return detail::Recipes::of<T>(operation, group.rank(), group.size()); },
            typeid(T), caller)) {}

  // Enqueues one call, and returns without waiting. Every rank makes the same calls in the same
  // order, and each call of a plan must be ordered after the one before it, as in one stream.
  // It may be captured into a graph, each launch of which is then a call.
  //
  // To its own rank it is like any kernel: no peer touches its matrices before the stream reaches
  // it, or after it has ended. Symmetric matrices are at the same place, with the same stride, on
  // every rank.
  template <template <class> class OperandSet>
  void run(hipStream_t stream, const OperandSet<T>& operands,
           device::Caller caller = device::Caller::current()) {
    detail::JobOn<OperandSet<T>> job{{}, operands};
    plan_->enqueue(stream, job, typeid(operands), operands.matrices(), caller);
  }
  void run(hipStream_t stream, Tile<const T> a, Tile<const T> b, Tile<T> output,
           device::Caller caller = device::Caller::current()) {
    run(stream, detail::Operands<T>{a, b, output}, caller);
  }
  void run(hipStream_t stream, Tile<const T> input, Tile<T> output,
           device::Caller caller = device::Caller::current()) {
    run(stream, input, {}, output, caller);
  }

  // Collective. Without it, the plan's memory stays until the world ends.
  void free(device::Caller caller = device::Caller::current()) { plan_->free(caller); }

 private:
  std::unique_ptr<detail::UntypedPlan> plan_;
};

// Why the operation cannot run with that many ranks on this machine's GPUs, or nothing. It needs no
// world. Unless it is told how many ranks share a GPU, it takes them for a world of threads.
template <class T, class Operation>
std::string objection(const Operation& operation, int ranks, int ranks_per_gpu = 0) {
  try {
    detail::Recipe recipe = detail::Recipes::of<T>(operation, Rank(0), ranks);
    detail::size_launches(recipe,
                          ranks_per_gpu != 0 ? ranks_per_gpu : device::ranks_per_gpu(ranks));
    return {};
  } catch (const device::Error& error) {
    return error.what();
  }
}

}  // namespace fenceline::kernels
