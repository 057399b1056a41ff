// Barriers, and the fences, waits and write-backs whose meaning depends on their neighbours.
#pragma once

#include "sim/compiler/unit.h"

namespace fenceline::compiler {

// What an s_waitcnt waits for. The first two are waited for in full.
struct Waits {
  bool stores = false;  // To global memory.
  bool lds = false;
  std::optional<uint32_t>
      vmcnt;  // How many memory instructions it leaves in flight, if it counts them.
};

// From the operand of s_waitcnt, as that GPU encodes it.
Waits decode_waits(const Unit& unit, uint64_t operand);

// These two leave placeholders for `lower_barriers_and_waits`.
void emit_wait(Builder& builder, Waits waits);
void emit_write_back(Builder& builder, Scope scope);

void lower_barriers_and_waits(Unit& unit, llvm::Function& function);

}  // namespace fenceline::compiler
