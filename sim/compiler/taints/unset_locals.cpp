#include "sim/compiler/taints/unset_locals.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "sim/compiler/runtime_access.h"
#include "sim/compiler/taints/choices.h"
#include "sim/compiler/taints/notes.h"
#include "sim/compiler/taints/propagation.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

bool derives_pointer(const Value& value) {
  return isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(value);
}

// Each local in memory whose accesses can all be seen has a mirror, which holds its unwritten bits.
class Mirrors {
 public:
  explicit Mirrors(Function& function) {
    for (Instruction* instruction : instructions_of(function)) {
      const auto* local = dyn_cast<AllocaInst>(instruction);
      if (local && local->isStaticAlloca()) locals_.insert(local);
    }
    while (locals_.remove_if([&](const Value* local) {
      SmallPtrSet<const Value*, 16> seen;
      return escapes(*local, seen);
    })) {
    }
  }

  bool covers(const Value* pointer) const {
    SmallVector<const Value*> objects;
    getUnderlyingObjects(pointer, objects, nullptr, 0);
    return all_of(objects, [&](const Value* object) { return locals_.contains(object); });
  }

  // The same place in the mirror.
  Value* of(Value* pointer) {
    if (Value* known = mirrors_.lookup(pointer)) return known;
    auto* original = cast<Instruction>(pointer);
    Instruction* mirror = mirrors_[pointer] = original->clone();
    mirror->insertBefore(original->getIterator());
    if (auto* local = dyn_cast<AllocaInst>(mirror)) {
      Builder builder(original);
      builder.CreateMemSet(local, builder.getInt8(0),
                           *local->getAllocationSize(local->getDataLayout()), {});
    }
    for (Use& operand : mirror->operands()) {
      if (operand->getType()->isPointerTy()) operand = of(operand);
    }
    return mirror;
  }

 private:
  bool escapes(const Value& pointer, SmallPtrSetImpl<const Value*>& seen) const {
    return seen.insert(&pointer).second && any_of(pointer.users(), [&](const User* one) {
             const auto& user = *cast<Instruction>(one);
             if (derives_pointer(user)) return !covers(&user) || escapes(user, seen);
             if (isa<StoreInst>(user)) return user.getOperand(0) == &pointer;
             return !isa<LoadInst, MemIntrinsic, ICmpInst, PtrToIntInst>(user) &&
                    !is_arithmetic_call(user) && !is_own(user) &&
                    !callee_name(user).starts_with("fenceline_");
           });
  }

  SmallPtrSet<const Value*, 16> locals_;
  DenseMap<Value*, Instruction*> mirrors_;
};

class Noticing {
 public:
  explicit Noticing(Function& function) : function_(function), mirrors_(function) {}

  void run(const std::vector<Instruction*>& unset) {
    bool stored = false;
    const auto flows = [&](Instruction& user) {
      stored |= isa<StoreInst, MemSetInst>(user);
      return only_moves(user);
    };
    for (Instruction* source : unset) taints_.spread(*source, flows);
    const std::vector<Instruction*> own = in_reverse_post_order(function_);
    for (Instruction* instruction : own) {
      if (stored && is_mirrored(*instruction)) mirrored_.insert(instruction);
    }
    for (Instruction* access : mirrored_) {
      if (isa<LoadInst>(access)) taints_.spread(*access, flows);
    }
    for (Instruction* instruction : own) visit(*instruction);
    taints_.complete_phis();
  }

 private:
  bool is_mirrored(Instruction& instruction) const {
    return !is_own(instruction) &&
           (isa<LoadInst, StoreInst, MemIntrinsic>(instruction) ||
            is_arithmetic_call(instruction)) &&
           any_of(instruction.operands(), [&](const Value* operand) {
             return operand->getType()->isPointerTy() && mirrors_.covers(operand);
           });
  }

  static void notice_if_any(Builder& builder, Value* bits) {
    Value* flag = port_field(builder, offsetof(abi::Port, unwritten_local));
    Value* any = builder.CreateZExt(emit_any(builder, bits), builder.getInt8Ty());
    store_own(builder, builder.CreateOr(load_own(builder, builder.getInt8Ty(), flag), any), flag);
  }

  Value* bits_of(Value* value) const {
    const Taint taint = taints_.of(value);
    return taint ? taint.bits
                 : Constant::getNullValue(bits_type(value->getType(), function_.getDataLayout()));
  }

  // No origin is needed here, but a taint has one.
  void taint(Builder& builder, Value& value, Value* bits) {
    taints_.set(value, emit_taint(builder, bits, builder.getInt32(1)));
  }

  void mirror_copy(Builder& builder, MemTransferInst& copy) {
    constexpr uint64_t kMaxInRegisters = 256;
    Value* to = copy.getRawDest();
    Value* size = copy.getLength();
    if (!mirrors_.covers(copy.getRawSource())) {
      builder.CreateMemSet(mirrors_.of(to), builder.getInt8(0), size, {});
      return;
    }
    Value* from = mirrors_.of(copy.getRawSource());
    const auto* fixed = dyn_cast<ConstantInt>(size);
    if (mirrors_.covers(to)) {
      builder.CreateMemMove(mirrors_.of(to), {}, from, {}, size);
    } else if (fixed && fixed->getZExtValue() - 1 < kMaxInRegisters) {
      notice_if_any(builder, load_own(builder, builder.getIntNTy(8 * fixed->getZExtValue()), from));
    } else {
      notice_if_any(builder, call_hook(builder, "fenceline_has_bits", builder.getInt32Ty(),
                                       {to_flat(builder, from), to_bits(builder, size)}));
    }
  }

  // Returns the operand whose bits have gone into a mirror, if any.
  Value* mirror(Builder& builder, Instruction& access) {
    const DataLayout& layout = access.getDataLayout();
    if (auto* load = dyn_cast<LoadInst>(&access)) {
      taint(builder, *load,
            load_own(builder, bits_type(load->getType(), layout),
                     mirrors_.of(load->getPointerOperand())));
    } else if (auto* store = dyn_cast<StoreInst>(&access)) {
      store_own(builder, bits_of(store->getValueOperand()),
                mirrors_.of(store->getPointerOperand()));
      return store->getValueOperand();
    } else if (auto* fill = dyn_cast<MemSetInst>(&access)) {
      builder.CreateMemSet(mirrors_.of(fill->getRawDest()), bits_of(fill->getValue()),
                           fill->getLength(), {});
      return fill->getValue();
    } else if (auto* copy = dyn_cast<MemTransferInst>(&access)) {
      mirror_copy(builder, *copy);
    } else {
      // A math function hands a second result back through a local.
      for (Value* operand : cast<CallBase>(access).args()) {
        auto* local = operand->getType()->isPointerTy()
                          ? dyn_cast<AllocaInst>(getUnderlyingObject(operand, 0))
                          : nullptr;
        if (local && mirrors_.covers(local))
          builder.CreateMemSet(mirrors_.of(local), builder.getInt8(0),
                               *local->getAllocationSize(layout), {});
      }
    }
    return nullptr;
  }

  void visit(Instruction& instruction) {
    Builder builder(&instruction);
    const auto note = note_of(instruction);
    if (note == TaintNote::kUnsetLocal) {
      return taint(
          builder, instruction,
          Constant::getAllOnesValue(bits_type(instruction.getType(), instruction.getDataLayout())));
    }
    if (only_moves(instruction)) return taints_.propagate(instruction);
    const Value* kept = mirrored_.contains(&instruction) ? mirror(builder, instruction) : nullptr;
    for (Value* operand : instruction.operands()) {
      if (const Taint taint = taints_.of(operand); taint && operand != kept)
        notice_if_any(builder, taint.bits);
    }
  }

  Function& function_;
  Mirrors mirrors_;
  Taints taints_;
  SmallPtrSet<Instruction*, 32> mirrored_;
};

}  // namespace

void notice_unset_locals(Function& function) {
  EliminateUnreachableBlocks(function);
  std::vector<Instruction*> unset;
  for (Instruction* instruction : instructions_of(function)) {
    const auto note = note_of(*instruction);
    if (note == TaintNote::kUnsetLocal) unset.push_back(instruction);
    if (note != TaintNote::kInFlight) continue;
    Builder builder(instruction);
    store_own(builder, builder.getInt8(1),
              port_field(builder, offsetof(abi::Port, unwritten_local)));
  }
  if (unset.empty()) return;
  Noticing(function).run(unset);
  for (Instruction* value : unset) {
    for (User* user : make_early_inc_range(value->users())) {
      if (isa<MemSetInst>(user)) cast<Instruction>(user)->eraseFromParent();
    }
  }
}

}  // namespace fenceline::compiler
