// Each function is compiled twice. Its twin follows unwritten values, and runs in its place in a
// run that tracks them, so that other runs pay nothing for that.
#pragma once

#include <llvm/IR/ValueHandle.h>

#include "sim/compiler/ir.h"

namespace fenceline::compiler {

// An exact copy, or null for a function that cannot have one.
llvm::Function* make_twin(llvm::Function& function);
bool has_twin(const llvm::Function& function);
// Until it is optimised a twin is external, so that it is linked although nothing calls it.
bool is_twin(const llvm::Function& function);
// For functions that have been made anew.
void pair_up(llvm::Function& function, llvm::Function& twin);

// Twins seldom run, and are not worth optimising. The others are optimised as if there were none.
class Twins {
 public:
  // Before the module is optimised.
  explicit Twins(llvm::Module& module);
  // After it: each function that code elsewhere can call hands over to its twin when the run
  // tracks.
  void connect();

 private:
  llvm::Module& module_;
  std::vector<std::pair<llvm::WeakVH, llvm::Function*>> pairs_;
};

}  // namespace fenceline::compiler
