#include "sim/compiler/taints/loads_in_flight.h"

#include "sim/compiler/taints/notes.h"

namespace fenceline::compiler {

using namespace llvm;

LoadsInFlight::LoadsInFlight(Builder& builder, std::vector<Value*>& registers)
    : builder_(builder), registers_(registers), issued_as_(registers.size()) {
  pin();
}

// Whether another statement's load has arrived is known only at run time.
void LoadsInFlight::pin() {
  for (auto [value, issued_as] : zip(registers_, issued_as_)) {
    if (issued_as == 0 && !isa<Constant>(value))
      value = emit_note(builder_, TaintNote::kPinned, value);
  }
}

void LoadsInFlight::issue(const std::vector<Value*>& earlier) {
  emit_note(builder_, TaintNote::kIssue, builder_.getFalse());
  ++issued_;
  for (auto [value, before, issued_as] : zip(registers_, earlier, issued_as_)) {
    if (value == before) continue;
    value = emit_note(builder_, TaintNote::kInFlight, value);
    issued_as = issued_;
  }
}

void LoadsInFlight::wait(std::optional<uint32_t> vmcnt) {
  if (!vmcnt) return;
  pin();
  for (auto [value, issued_as] : zip(registers_, issued_as_)) {
    if (issued_as == 0 || issued_ - issued_as < *vmcnt) continue;
    if (note_of(*value) == TaintNote::kInFlight) value = cast<Instruction>(value)->getOperand(0);
    issued_as = 0;
  }
}

void drop_needless_notes(Function& function) {
  const std::vector<Instruction*> all = instructions_of(function);
  const bool needed = any_of(all, [](const Instruction* one) {
    return note_of(*one) == TaintNote::kInFlight && !one->use_empty();
  });
  for (Instruction* instruction : all) {
    const auto note = note_of(*instruction);
    if (note == TaintNote::kInFlight ? instruction->use_empty()
                                     : note > TaintNote::kUnsetLocal && !needed)
      replace(*instruction, instruction->getOperand(0));
  }
}

}  // namespace fenceline::compiler
