// Wave code for what lanes tell the engine: their suspensions, their loops, and their fields in the
// port.
#pragma once

#include "sim/compiler/wave_code/wave_builder.h"

namespace fenceline::compiler {

class EngineCalls {
 public:
  EngineCalls(Unit& unit, WaveBuilder& builder, llvm::Function& original);

  // Returns false if it is none of those.
  bool emit(llvm::Instruction& instruction);

 private:
  void emit_lane_field(llvm::Instruction& access, size_t field);
  void emit_port_field(llvm::Instruction& access, size_t field);
  void emit_for_each_lane(llvm::CallInst& hook);
  void emit_suspension(llvm::CallInst& call, const Site& site);
  void suspend(llvm::CallInst& call);
  llvm::Value* gather(llvm::CallInst& call);
  void note_fresh_fuel();
  llvm::Value* live();

  Unit& unit_;
  WaveBuilder& b_;
  bool uses_fuel_ = false;
  bool may_wait_ = false;  // The engine then has to hear of every suspension point.
  uint32_t position_ = 0;
  llvm::SmallVector<llvm::CallInst*> loop_states_;  // They go with the round that follows.
};

}  // namespace fenceline::compiler
