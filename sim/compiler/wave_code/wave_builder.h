// Builds wave code, and knows what has become of each value of the lanes' code.
#pragma once

#include "sim/compiler/wave_code/divergence.h"

namespace fenceline::compiler {

// Thrown at what wave code cannot do.
struct OnlyForLanes {};

// A value that is the same in all lanes keeps its type. Any other becomes *wide*: a truth value is
// a mask of 64 bits, and the rest are vectors. Their lanes that are not active hold anything.
class WaveBuilder : public Builder {
 public:
  WaveBuilder(llvm::LLVMContext& context, Varying varying)
      : Builder(context), varying_(std::move(varying)) {}

  bool varies(const llvm::Value* value) const { return varying_.contains(value); }
  // What one lane holds: an integer, unless it is a float or a double.
  llvm::Type* element_type(llvm::Type* type);
  // An integer of an unusual width. The upper bits of its element hold anything.
  bool is_padded(llvm::Type* type) { return type->isIntegerTy() && element_type(type) != type; }
  llvm::Type* wide_type(llvm::Type* type);
  // Between a scalar and its element.
  llvm::Value* to_element(llvm::Value* value);
  llvm::Value* from_element(llvm::Value* element, llvm::Type* type);

  void define(const llvm::Value& original, llvm::Value* value) { values_[&original] = value; }
  // Wide only if it varies.
  llvm::Value* translated(llvm::Value* original);
  llvm::Value* wide(llvm::Value* original);
  // A copy for values that do not vary.
  llvm::Instruction* repeat(const llvm::Instruction& original);

  // What follows stands for the block, until the next call.
  void begin_block(const llvm::BasicBlock& original) { block_ = &original; }
  // The block's code has ended in `end`, and may have been skipped on the way to `after`.
  void note_skip(llvm::BasicBlock* end, llvm::BasicBlock* after) { skips_[block_] = {end, after}; }
  llvm::BasicBlock* new_block();

  // Between a mask and a vector of truth values.
  llvm::Value* to_mask(llvm::Value* truths);
  llvm::Value* to_truths(llvm::Value* mask);
  llvm::Value* blend(llvm::Value* mask, llvm::Value* chosen, llvm::Value* other);
  // The active lanes in which an integer is not 0.
  llvm::Value* active_where(llvm::Value* original);
  llvm::Value* count_active() { return CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, active); }
  // Emits a loop, whose body gets the lane's index.
  void for_each_active(llvm::function_ref<void(llvm::Value*)> emit);
  // The same for a body that gets the active lanes which are left and the first of them, and
  // returns those that it has dealt with.
  void until_all_are_done(llvm::function_ref<llvm::Value*(llvm::Value*, llvm::Value*)> emit);
  // Emits a test that makes the run start again in lane code.
  void leave_if(llvm::Value* condition);

  // Of the port's abi::Wave.
  llvm::Value* wave_field(size_t offset);
  llvm::Value* row(unsigned index);
  // Replaces a word of the port's by the operation's result.
  void update(llvm::Value* word, llvm::Instruction::BinaryOps operation, llvm::Value* operand);

  llvm::Value* active = nullptr;

 private:
  Varying varying_;
  const llvm::BasicBlock* block_ = nullptr;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> values_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> after_skip_;
  llvm::DenseMap<const llvm::BasicBlock*, std::pair<llvm::BasicBlock*, llvm::BasicBlock*>> skips_;
  llvm::DenseMap<llvm::Value*, llvm::Instruction*> truths_;
};

}  // namespace fenceline::compiler
