#include "sim/compiler/loops/slice.h"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>

#include "sim/compiler/plain_access.h"

namespace fenceline::compiler {
using namespace llvm;

namespace {

// A branch that controls more blocks than this is taken to matter.
constexpr size_t kMaxControlledBlocks = 64;

// Whether a read of `read` may see a write to the private object `written`.
bool may_be(const Value* read, const Value* written, const Value* pointer) {
  if (read == written || !isa<AllocaInst>(written)) return true;
  if (isa<AllocaInst>(read) || isa<GlobalValue>(read) || isa<llvm::Argument>(read)) return false;
  return is_private(pointer) || PointerMayBeCaptured(written, true, true);
}

}  // namespace

Slice::Slice(Loop& loop, const PostDominatorTree& post_dominators, RoleOf role_of)
    : loop_(loop), post_dominators_(post_dominators), role_of_(role_of) {
  for (BasicBlock* block : loop.blocks()) {
    if (block->getTerminator()->getNumSuccessors() > 1) branches_.push_back(block);
    for (Instruction& instruction : *block) {
      const std::optional<PlainAccess> access = plain_access(instruction);
      if (access && access->to && is_private(access->to))
        writes_.emplace_back(&instruction, access->to);
    }
  }
}

void Slice::add(Value* value) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction && loop_.contains(instruction) && members_.insert(instruction).second) {
    blocks_.insert(instruction->getParent());
    pending_.push_back(instruction);
  }
}

void Slice::add_exits() {
  SmallVector<BasicBlock*> exiting;
  loop_.getExitingBlocks(exiting);
  for (BasicBlock* block : exiting) add(block->getTerminator());
  close();
}

void Slice::add_all_state() {
  for (PHINode& phi : loop_.getHeader()->phis()) add(&phi);
  for (const auto& [write, pointer] : writes_) add(write);
}

void Slice::close() {
  do {
    while (!pending_.empty()) visit(*pending_.pop_back_val());
    for (BasicBlock* block : branches_) {
      if (!contains(block->getTerminator()) && matters(*block)) add(block->getTerminator());
    }
  } while (!pending_.empty());
}

std::vector<Instruction*> Slice::private_writes() const {
  std::vector<Instruction*> writes;
  for (const auto& [write, pointer] : writes_) {
    if (contains(write)) writes.push_back(write);
  }
  return writes;
}

void Slice::visit(Instruction& instruction) {
  const Role role = role_of_(instruction);
  observes_ |= role.observes;
  if (role.forwards) return add(instruction.getOperand(0));
  for (Value* operand : instruction.operands()) add(operand);
  const std::optional<PlainAccess> access = plain_access(instruction);
  if (!access || !access->from) return;
  const Value* object = getUnderlyingObject(access->from, 0);
  for (const auto& [write, pointer] : writes_) {
    if (!contains(write) && may_be(object, getUnderlyingObject(pointer, 0), access->from))
      add(write);
  }
}

// Whether the way that the branch goes can change anything in the slice.
bool Slice::matters(BasicBlock& branch) const {
  const DomTreeNode* node = post_dominators_.getNode(&branch)->getIDom();
  BasicBlock* join = node ? node->getBlock() : nullptr;
  if (!join || !loop_.contains(join) ||
      any_of(join->phis(), [&](const PHINode& phi) { return contains(&phi); })) {
    return true;
  }
  SmallPtrSet<BasicBlock*, 16> seen{join};
  SmallVector<BasicBlock*> next(successors(&branch));
  while (!next.empty()) {
    BasicBlock* block = next.pop_back_val();
    if (!seen.insert(block).second) continue;
    if (!loop_.contains(block) || block == loop_.getHeader() || blocks_.contains(block) ||
        seen.size() > kMaxControlledBlocks) {
      return true;
    }
    append_range(next, successors(block));
  }
  return false;
}

}  // namespace fenceline::compiler
