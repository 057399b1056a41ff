// The part of a Plan that is the same for every type of element.
#pragma once

#include "../device/group.h"
#include "recipe.h"

namespace fenceline::kernels::detail {

struct Matrix {
  const void* data;
  int rows;
  int columns;
  int64_t stride;
};

class UntypedPlan {
 public:
  UntypedPlan(const device::Group& group, Recipe recipe, const std::type_info& type,
              size_t element_bytes, device::Caller caller);
  UntypedPlan(const UntypedPlan&) = delete;
  UntypedPlan& operator=(const UntypedPlan&) = delete;
  ~UntypedPlan();

  // `job` is a whole Job, whose context this fills in.
  void enqueue(hipStream_t stream, Context& job, const Matrix& a, const Matrix& b,
               const Matrix& output, device::Caller caller);
  void free(device::Caller caller);

 private:
  void require_agreement(const std::type_info& type, device::Caller caller);
  size_t most_of(size_t count, device::Caller caller) const;
  void allocate(device::Caller caller);
  void check_matrices(const Matrix& a, const Matrix& b, const Matrix& output,
                      device::Caller caller) const;
  void check_matrix(const char* name, const Matrix& matrix, const Operand& operand,
                    device::Caller caller) const;
  size_t extent(const Matrix& matrix) const;
  void launch(size_t stage, hipStream_t stream, Context& job, device::Caller caller) const;

  device::Group group_;
  device::World& world_;
  Recipe recipe_;
  size_t element_bytes_;
  std::vector<Launch> launches_;
  uint64_t name_ = 0;      // The same on the ranks of its group, and for no other plan.
  uint64_t enqueued_ = 0;  // A call that a graph replays counts once.
  hipEvent_t fork_ = nullptr;
  hipEvent_t join_ = nullptr;
};

}  // namespace fenceline::kernels::detail
