// An operation that has been checked and given its memory, ready to be enqueued again and again.
#pragma once

#include "../device/world.h"
#include "recipe.h"

namespace fenceline::kernels {
namespace detail {

struct Matrix {
  const void* data;
  int rows;
  int columns;
  int64_t stride;
};

class UntypedPlan {
 public:
  UntypedPlan(device::World& world, Recipe recipe, const std::type_info& type, size_t element_bytes,
              device::Caller caller);
  UntypedPlan(const UntypedPlan&) = delete;
  UntypedPlan& operator=(const UntypedPlan&) = delete;
  ~UntypedPlan();

  // `job` is a whole Job, whose context this fills in.
  void enqueue(hipStream_t stream, Context& job, const Matrix& a, const Matrix& b,
               const Matrix& output, device::Caller caller);
  void free(device::Caller caller);

 private:
  void require_agreement(const std::type_info& type, device::Caller caller);
  void allocate(device::Caller caller);
  void check_matrix(const char* name, const Matrix& matrix, const Operand& operand,
                    device::Caller caller) const;
  size_t extent(const Matrix& matrix) const;
  void launch(const Launch& launch, hipStream_t stream, Context& job, device::Caller caller) const;

  device::World& world_;
  Recipe recipe_;
  size_t element_bytes_;
  std::vector<Launch> launches_;

  hipEvent_t fork_ = nullptr;
  hipEvent_t join_ = nullptr;
};

}  // namespace detail

// T is Half, Bfloat16 or float.
template <class T>
class Plan {
 public:
  // Collective. Throws an Error that says why, if the operation cannot run on this GPU.
  template <class Operation>
  Plan(device::World& world, const Operation& operation,
       device::Caller caller = device::Caller::current())
      : plan_(world, operation.template recipe<T>(world.rank(), world.size()), typeid(T), sizeof(T),
              caller) {}

  // Enqueues one call, and returns without waiting. Every rank makes the same calls, and each call
  // of a plan must be ordered after the one before it, as in one stream.
  //
  // To its own rank it is like any kernel: no peer touches its matrices before the stream reaches
  // it, or after it has ended. Symmetric matrices are at the same place, with the same stride, on
  // every rank.
  void run(hipStream_t stream, Tile<const T> a, Tile<const T> b, Tile<T> output,
           device::Caller caller = device::Caller::current()) {
    detail::Job<T> job{{}, a, b, output};
    plan_.enqueue(stream, job, erase(a), erase(b), erase(output), caller);
  }
  void run(hipStream_t stream, Tile<const T> input, Tile<T> output,
           device::Caller caller = device::Caller::current()) {
    run(stream, input, {}, output, caller);
  }

  // Collective. Without it, the plan's memory stays until the world ends.
  void free(device::Caller caller = device::Caller::current()) { plan_.free(caller); }

 private:
  static detail::Matrix erase(Tile<const T> tile) {
    return {tile.data, tile.rows, tile.columns, tile.stride};
  }

  detail::UntypedPlan plan_;
};

// Why the operation cannot run on that many GPUs like the current one, or nothing. It needs no
// world.
template <class T, class Operation>
std::string objection(const Operation& operation, int ranks) {
  try {
    detail::Recipe recipe = operation.template recipe<T>(Rank(0), ranks);
    detail::size_launches(recipe);
    return {};
  } catch (const device::Error& error) {
    return error.what();
  }
}

}  // namespace fenceline::kernels
