// The result of a load in assembly has no value until an s_waitcnt has covered it. The compiler
// knows nothing of that, and may use or move the register as soon as the statement ends.
#pragma once

#include <optional>

#include "sim/compiler/ir.h"

namespace fenceline::compiler {

// Leaves notes for the twin, on the registers of one asm statement.
class LoadsInFlight {
 public:
  LoadsInFlight(Builder& builder, std::vector<llvm::Value*>& registers);

  // After a memory instruction. `earlier` has what the registers held before it.
  void issue(const std::vector<llvm::Value*>& earlier);
  // After an s_waitcnt.
  void wait(std::optional<uint32_t> vmcnt);

 private:
  void pin();

  Builder& builder_;
  std::vector<llvm::Value*>& registers_;
  std::vector<uint32_t> issued_as_;  // By register. 0 unless this statement has it in flight.
  uint32_t issued_ = 0;
};

// In most functions each load has its wait in its own statement, and nothing need be followed.
void drop_needless_notes(llvm::Function& function);

}  // namespace fenceline::compiler
