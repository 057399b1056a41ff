// Wave code for the program's loads and stores, and for their checks.
#pragma once

#include "sim/compiler/wave_code/wave_builder.h"

namespace fenceline::compiler {

// An access that follows its check goes to the runtime in the same call.
class WaveAccesses {
 public:
  explicit WaveAccesses(WaveBuilder& builder) : b_(builder) {}

  // Returns false if it is none of those.
  bool emit(llvm::Instruction& instruction);

 private:
  // The sum of a value that all lanes share, and a multiple of a signed index of 32 bits.
  struct Affine {
    llvm::Value* base;
    llvm::Value* index = nullptr;
    int64_t scale = abi::kSameAddress;
  };

  using MaybeAffine = std::optional<Affine>;

  MaybeAffine sum(const MaybeAffine& a, const MaybeAffine& b);
  MaybeAffine times(const MaybeAffine& a, uint64_t factor);
  MaybeAffine as_affine(llvm::Value* original, int depth);
  void call(const char* hook, llvm::Value* site, llvm::Value* address, llvm::Value* size,
            llvm::Value* last);
  void move(llvm::Instruction& access, llvm::Value* site);
  void check(llvm::CallInst& hook, bool writes);

  WaveBuilder& b_;
  llvm::DenseMap<const llvm::Instruction*, llvm::Value*> sites_;  // Of accesses yet to come.
};

}  // namespace fenceline::compiler
