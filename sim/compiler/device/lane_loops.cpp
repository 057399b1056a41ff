#include "sim/compiler/device/lane_loops.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

constexpr const char* kLaneCode = "fenceline.lane-code";

bool is_at_port_field(const Instruction& access, size_t field) {
  const Value* address = getLoadStorePointerOperand(&access);
  return address && port_offset_of(*address, access.getDataLayout()) == field;
}

bool may_use_fuel(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  return is_at_port_field(instruction, offsetof(abi::Port, fuel)) ||
         (call && (!callee || !callee->isDeclaration()));
}

bool grows_stack(const Instruction& instruction) {
  const auto* local = dyn_cast<AllocaInst>(&instruction);
  return local && !local->isStaticAlloca();
}

class LaneLoop {
 public:
  explicit LaneLoop(Function& function) : function_(function), builder_(function.getContext()) {}

  void add() {
    const std::vector<Instruction*> body = instructions_of(function_);
    begin();
    BasicBlock* next = new_block();
    for (Instruction* one : body) {
      if (isa<LoadInst>(one) && one->getType()->isPointerTy() &&
          is_at_port_field(*one, offsetof(abi::Port, lane))) {
        replace(*one, lane_);
      } else if (isa<ReturnInst>(one)) {
        Builder(one).CreateBr(next);
        one->eraseFromParent();
      }
    }
    builder_.SetInsertPoint(next);
    leave_ = new_block();
    if (any_of(instructions(function_), may_use_fuel)) refuel();
    go_to_next_lane();
  }

 private:
  BasicBlock* new_block() { return BasicBlock::Create(function_.getContext(), "", &function_); }
  Value* port(Type* type, size_t field) {
    return load_own(builder_, type, port_field(builder_, field));
  }
  void set_port(size_t field, Value* value) {
    store_own(builder_, value, port_field(builder_, field));
  }
  PHINode* carried(Value* first) {
    PHINode* phi = PHINode::Create(first->getType(), 2, "", head_->begin());
    phi->addIncoming(first, &function_.front());
    return phi;
  }
  void leave_unless(Value* condition) {
    BasicBlock* next = new_block();
    builder_.CreateCondBr(condition, next, leave_,
                          MDBuilder(function_.getContext()).createLikelyBranchWeights());
    builder_.SetInsertPoint(next);
  }

  void begin() {
    BasicBlock& entry = function_.front();
    head_ = entry.splitBasicBlock(gather_locals(function_));
    builder_.SetInsertPoint(entry.getTerminator());
    if (DISubprogram* source = function_.getSubprogram())
      builder_.SetCurrentDebugLocation(DILocation::get(function_.getContext(), 0, 0, source));
    lane_ = carried(port(builder_.getPtrTy(), offsetof(abi::Port, lane)));
    later_ = carried(port(builder_.getInt64Ty(), offsetof(abi::Port, later_lanes)));
    lanes_ = port(builder_.getPtrTy(), offsetof(abi::Port, lanes));
    if (!function_.getName().ends_with(".resume")) return;
    frame_ = carried(function_.getArg(0));
    function_.getArg(0)->replaceAllUsesWith(frame_);
    frame_->setIncomingValue(0, function_.getArg(0));
    function_.setAttributes(
        function_.getAttributes().removeParamAttributes(function_.getContext(), 0));
  }

  // The engine has to hear of a lane that has run dry.
  void refuel() {
    Type* word = builder_.getInt64Ty();
    Value* left = port(word, offsetof(abi::Port, fuel));
    leave_unless(builder_.CreateICmpSGT(left, builder_.getInt64(0)));
    Value* used = builder_.CreateSub(builder_.getInt64(abi::kFuel), left);
    set_port(offsetof(abi::Port, used_fuel),
             builder_.CreateAdd(port(word, offsetof(abi::Port, used_fuel)), used));
    set_port(offsetof(abi::Port, fuel), builder_.getInt64(abi::kFuel));
  }

  void go_to_next_lane() {
    leave_unless(builder_.CreateIsNotNull(later_));
    later_->addIncoming(
        builder_.CreateAnd(later_, builder_.CreateSub(later_, builder_.getInt64(1))),
        builder_.GetInsertBlock());
    Value* index = builder_.CreateBinaryIntrinsic(Intrinsic::cttz, later_, builder_.getTrue());
    Value* lane =
        builder_.CreateGEP(ArrayType::get(builder_.getInt8Ty(), sizeof(abi::Lane)), lanes_, index);
    set_port(offsetof(abi::Port, lane), lane);
    lane_->addIncoming(lane, builder_.GetInsertBlock());
    static_assert(offsetof(abi::Lane, frame) == 0);
    if (frame_)
      frame_->addIncoming(load_own(builder_, builder_.getPtrTy(), lane), builder_.GetInsertBlock());
    builder_.CreateBr(head_);
    builder_.SetInsertPoint(leave_);
    set_port(offsetof(abi::Port, later_lanes), later_);
    builder_.CreateRetVoid();
  }

  Function& function_;
  Builder builder_;
  BasicBlock* head_ = nullptr;
  BasicBlock* leave_ = nullptr;
  Value* lanes_ = nullptr;
  PHINode* later_ = nullptr;
  PHINode* lane_ = nullptr;
  PHINode* frame_ = nullptr;  // Null in an entry.
};

}  // namespace

void mark_as_lane_code(Function& entry) {
  entry.addFnAttr(kLaneCode);
  entry.setLinkage(GlobalValue::ExternalLinkage);  // Nothing refers to it until it is linked.
}

void add_lane_loops(Module& module) {
  for (Function* function : definitions_in(module)) {
    if (!function->hasFnAttribute(kLaneCode) || function->getName().ends_with(".destroy") ||
        any_of(instructions(*function), grows_stack))
      continue;
    // What the optimiser has inferred held for one lane.
    function->removeFnAttr(Attribute::Memory);
    LaneLoop(*function).add();
  }
}

}  // namespace fenceline::compiler
