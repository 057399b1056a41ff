#include "sim/compiler/device/quick_checks.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// A kernel with more would take much longer to compile.
constexpr size_t kMostShortcuts = 200;
constexpr uint64_t kWidestClaim = 16;

uint64_t fixed_size_of(const Instruction& instruction) {
  if (!is_contained({"fenceline_read", "fenceline_read_strided", "fenceline_write"},
                    callee_name(instruction)))
    return 0;
  const auto* size = dyn_cast<ConstantInt>(instruction.getOperand(kCheckSize));
  return size ? size->getZExtValue() : 0;
}

// One call of those three.
class QuickCheck {
 public:
  QuickCheck(Unit& unit, CallInst& call)
      : call_(call),
        builder_(&call),
        size_(fixed_size_of(call)),
        variable_(unit[local_site_of(*call.getOperand(kCheckSite))].shared_variable),
        writes_(callee_name(call) == "fenceline_write"),
        is_strided_(call.arg_size() > kCheckCount) {}

  void quicken(bool may_inline) {
    const bool claims = writes_ || in_lds();
    const bool fits = !claims || (!is_strided_ && has_single_bit(size_) && size_ <= kWidestClaim);
    SmallVector<Value*> arguments(call_.args());
    if (in_lds()) arguments.push_back(builder_.getInt32(variable_));
    shortcut_ =
        may_inline && fits ? make_shortcut() : ConstantPointerNull::get(builder_.getPtrTy());
    if (!is_strided_ || !in_lds()) arguments.push_back(shortcut_);
    if (may_inline && fits) emit_shortcut(claims);
    // The original would be computed even where the shortcut is taken.
    arguments[kCheckSite] = emit_site_id(builder_, local_site_of(*arguments[kCheckSite]));
    call_hook(builder_, (callee_name(call_) + (in_lds() ? "_lds" : "_global")).str(),
              builder_.getVoidTy(), arguments);
    call_.eraseFromParent();
  }

 private:
  bool in_lds() const { return variable_ >= 0; }

  Constant* make_shortcut() {
    Type* type = ArrayType::get(builder_.getInt64Ty(), sizeof(abi::Shortcut) / sizeof(uint64_t));
    return new GlobalVariable(*call_.getModule(), type, false, GlobalValue::InternalLinkage,
                              Constant::getNullValue(type), "fenceline.shortcut", nullptr,
                              GlobalValue::NotThreadLocal, 0);
  }
  Value* own(Type* type, size_t offset) {
    return load_own(builder_, type,
                    builder_.CreateConstGEP1_64(builder_.getInt8Ty(), shortcut_, offset));
  }
  Value* screening(Type* type, size_t offset) {
    const size_t start = in_lds() ? offsetof(abi::Port, lds) : offsetof(abi::Port, global);
    return load_own(builder_, type, port_field(builder_, start + offset));
  }

  BasicBlock* new_block() {
    return BasicBlock::Create(call_.getContext(), "", call_.getFunction(), slow_);
  }
  // Goes on only if the condition holds, and otherwise to the call.
  void require(Value* condition) {
    BasicBlock* next = new_block();
    builder_.CreateCondBr(condition, next, slow_,
                          MDBuilder(call_.getContext()).createLikelyBranchWeights());
    builder_.SetInsertPoint(next);
  }

  // Leaves the builder where the call belongs.
  void emit_shortcut(bool claims) {
    auto* staging = dyn_cast_or_null<StoreInst>(call_.getPrevNode());
    BasicBlock* before = call_.getParent();
    slow_ = before->splitBasicBlock(&call_);
    BasicBlock* after = slow_->splitBasicBlock(call_.getNextNode());
    before->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(before);

    Type* word = builder_.getInt64Ty();
    require(builder_.CreateICmpEQ(own(word, offsetof(abi::Shortcut, key)),
                                  screening(word, offsetof(abi::Screening, key))));
    Value* place =
        builder_.CreateSub(builder_.CreatePtrToInt(call_.getOperand(kCheckAddress), word),
                           own(word, offsetof(abi::Shortcut, start)));
    Value* starts = own(word, offsetof(abi::Shortcut, starts));
    require(builder_.CreateICmpULT(place, starts));
    Value* count = is_strided_ ? call_.getOperand(kCheckCount) : builder_.getInt64(1);
    if (is_strided_) {
      // The count is small, so a step that fits 32 bits cannot overflow.
      Value* step = call_.getOperand(kCheckStride);
      require(builder_.CreateICmpEQ(
          step, builder_.CreateSExt(builder_.CreateTrunc(step, builder_.getInt32Ty()), word)));
      Value* way = builder_.CreateMul(step, builder_.CreateSub(count, builder_.getInt64(1)));
      require(builder_.CreateICmpULT(builder_.CreateAdd(place, way), starts));
    }
    if (claims) emit_claim(place);
    if (writes_) mark_as_written(place);
    Value* taken = port_field(builder_, offsetof(abi::Port, shortcuts));
    store_own(builder_, builder_.CreateAdd(load_own(builder_, word, taken), count), taken);
    builder_.CreateBr(after);
    builder_.SetInsertPoint(&call_);
    if (staging && is_own(*staging) && is_contained(call_.args(), staging->getPointerOperand()))
      staging->moveBefore(call_.getIterator());
  }

  // As Claimant::take does for a piece that no other thread has touched.
  void emit_claim(Value* place) {
    Type* type = builder_.getInt32Ty();
    require(builder_.CreateIsNull(builder_.CreateAnd(place, size_ - 1)));
    Value* piece =
        builder_.CreateGEP(type, own(builder_.getPtrTy(), offsetof(abi::Shortcut, claims)),
                           builder_.CreateLShr(place, countr_zero(size_)));
    Value* lane =
        load_own(builder_, builder_.getInt8Ty(), lane_field(builder_, offsetof(abi::Lane, lane)));
    Value* reader = builder_.CreateAdd(screening(type, offsetof(abi::Screening, first_lanes_claim)),
                                       builder_.CreateShl(builder_.CreateZExt(lane, type), 1));
    Value* old = load_own(builder_, type, piece);
    Value* floor = own(type, offsetof(abi::Shortcut, floor));
    Value* is_alone = builder_.CreateOr(
        builder_.CreateICmpULT(old, floor),
        builder_.CreateICmpULE(builder_.CreateXor(old, reader), builder_.getInt32(1)));
    Value* claim = builder_.CreateOr(reader, 1);
    if (writes_) {
      require(is_alone);
    } else {
      // Only reads of LDS come here, whose floor is the claim of several readers.
      require(builder_.CreateOr(is_alone, builder_.CreateICmpEQ(old, floor)));
      claim = builder_.CreateSelect(builder_.CreateICmpULT(old, floor), reader, old);
    }
    store_own(builder_, claim, piece);
    if (!in_lds()) return;
    static_assert(offsetof(abi::Lane, lds_unsettled) == offsetof(abi::Lane, lds_pending) + 1);
    store_own(builder_, builder_.getInt16(0x101),
              lane_field(builder_, offsetof(abi::Lane, lds_pending)));
  }

  // As WrittenBytes::write_quickly does.
  void mark_as_written(Value* place) {
    Type* word = builder_.getInt64Ty();
    const auto marks = [&](size_t field) {
      return own(builder_.getPtrTy(), offsetof(abi::Shortcut, written) + field);
    };
    BasicBlock* done = new_block();
    const auto skip_if = [&](Value* condition) {
      BasicBlock* next = new_block();
      builder_.CreateCondBr(condition, done, next);
      builder_.SetInsertPoint(next);
    };
    Value* count = marks(offsetof(abi::WrittenMarks, missing));
    skip_if(builder_.CreateIsNull(count));
    Value* missing = load_own(builder_, word, count);
    require(builder_.CreateICmpUGT(missing, builder_.getInt64(size_)));
    Value* line = builder_.CreateGEP(word, marks(offsetof(abi::WrittenMarks, bits)),
                                     builder_.CreateLShr(place, 6));
    Value* mask = builder_.CreateShl(builder_.getInt64(maskTrailingOnes<uint64_t>(size_)),
                                     builder_.CreateAnd(place, 63));
    Value* bits = load_own(builder_, word, line);
    Value* known = builder_.CreateAnd(bits, mask);
    skip_if(builder_.CreateICmpEQ(known, mask));
    require(builder_.CreateIsNull(known));
    store_own(builder_, builder_.CreateOr(bits, mask), line);
    store_own(builder_, builder_.CreateSub(missing, builder_.getInt64(size_)), count);
    builder_.CreateBr(done);
    builder_.SetInsertPoint(done);
  }

  CallInst& call_;
  Builder builder_;
  uint64_t size_;
  int32_t variable_;
  bool writes_;
  bool is_strided_;
  Constant* shortcut_ = nullptr;
  BasicBlock* slow_ = nullptr;
};

}  // namespace

void quicken_checks(Unit& unit, Function& function) {
  std::vector<Instruction*> checks = instructions_of(function);
  std::erase_if(checks, [](const Instruction* one) { return fixed_size_of(*one) == 0; });
  for (Instruction* check : checks)
    QuickCheck(unit, cast<CallInst>(*check)).quicken(checks.size() <= kMostShortcuts);
}

}  // namespace fenceline::compiler
