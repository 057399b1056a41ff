// How unwritten bits flow through a function's registers.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>

#include "sim/compiler/ir.h"

namespace fenceline::compiler {

// The run-time values of an abi::Taint, for a value of any width. Null if it is certainly written.
struct Taint {
  explicit operator bool() const { return bits != nullptr; }

  llvm::Value* bits = nullptr;  // An integer, or a vector of them for a vector.
  llvm::Value* origin = nullptr;
  bool computed = false;  // The origin is known to be 0 or to have abi::kComputed.
};

// The type of the bits of a value.
llvm::Type* bits_type(llvm::Type* type, const llvm::DataLayout& layout);
llvm::Value* emit_any(Builder& builder, llvm::Value* bits);
// A taint whose origin is 0 if none of the bits is set.
Taint emit_taint(Builder& builder, llvm::Value* bits, llvm::Value* origin);
// That of a result of this type, all of which depends on all of the inputs.
Taint emit_computed(Builder& builder, llvm::Type* type, llvm::ArrayRef<Taint> inputs);
// Both are of one value.
Taint emit_union(Builder& builder, const Taint& a, const Taint& b);

// Whether the instruction only moves or discards bits.
bool only_moves(const llvm::Instruction& instruction);

// Its user first says which values may be tainted, and then visits the instructions in reverse
// post-order, giving each of those a taint.
class Taints {
 public:
  // Adds the value, and all that `flows` passes it on to. That is given each user of such a value.
  void spread(llvm::Value& source, llvm::function_ref<bool(llvm::Instruction&)> flows);
  bool may_be_tainted(const llvm::Value* value) const { return reached_.contains(value); }

  Taint of(llvm::Value* value) const { return taints_.lookup(value); }
  void set(llvm::Value& value, const Taint& taint) { taints_[&value] = taint; }
  // For a phi, or an instruction whose result depends on its operands alone.
  void propagate(llvm::Instruction& instruction);
  // After the last instruction.
  void complete_phis();

 private:
  llvm::SmallPtrSet<const llvm::Value*, 32> reached_;
  llvm::DenseMap<const llvm::Value*, Taint> taints_;
  std::vector<std::pair<llvm::PHINode*, Taint>> phis_;
};

// A copy of the list.
std::vector<llvm::Instruction*> in_reverse_post_order(llvm::Function& function);

}  // namespace fenceline::compiler
