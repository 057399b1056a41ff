// The part of a Plan that is the same for every type of element.
#pragma once

#include "../device/group.h"
#include "recipe.h"

namespace fenceline::kernels::detail {

class UntypedPlan {
 public:
  UntypedPlan(const device::Group& group, const std::function<Recipe()>& make_recipe,
              const std::type_info& type, device::Caller caller);
  UntypedPlan(const UntypedPlan&) = delete;
  UntypedPlan& operator=(const UntypedPlan&) = delete;
  ~UntypedPlan();

  // `job` is a whole JobOn those operands, whose context this fills in.
  void enqueue(hipStream_t stream, Context& job, const std::type_info& operands,
               const std::vector<Matrix>& matrices, device::Caller caller);
  void free(device::Caller caller);

 private:
  Recipe prepare(const std::function<Recipe()>& make_recipe, device::Caller caller);
  void in_every_group(const std::function<void()>& step, device::Caller caller) const;
  void require_agreement(const std::type_info& type, device::Caller caller);
  size_t most_of(size_t count, device::Caller caller) const;
  void allocate(device::Caller caller);
  void check_matrices(const std::vector<Matrix>& matrices, device::Caller caller) const;
  void check_matrix(const Matrix& matrix, const Operand& operand, device::Caller caller) const;
  void launch(size_t stage, hipStream_t stream, Context& job, device::Caller caller) const;

  device::Group group_;
  device::World& world_;
  std::vector<Launch> launches_;
  Recipe recipe_;
  uint64_t name_ = 0;      // The same on the ranks of its group, and for no other plan.
  uint64_t enqueued_ = 0;  // A call that a graph replays counts once.
  hipEvent_t fork_ = nullptr;
  hipEvent_t join_ = nullptr;
};

}  // namespace fenceline::kernels::detail
