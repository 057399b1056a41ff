#include "sim/compiler/atomics.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "sim/compiler/plain_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

constexpr uint64_t kMaxAtomicBytes = 8;
constexpr uint64_t kMaxVolatileBytes = 1024;

// By Scope.
constexpr auto kScopeNames =
    std::to_array<StringRef>({"singlethread", "wavefront", "workgroup", "agent", ""});

Order order_of(AtomicOrdering ordering) {
  switch (ordering) {
    case AtomicOrdering::Acquire: return Order::kAcquire;
    case AtomicOrdering::Release: return Order::kRelease;
    case AtomicOrdering::AcquireRelease: return Order::kAcqRel;
    case AtomicOrdering::SequentiallyConsistent: return Order::kSeqCst;
    default: return Order::kRelaxed;
  }
}

StringRef scope_name_of(const Instruction& instruction) {
  SmallVector<StringRef> names;
  instruction.getContext().getSyncScopeNames(names);
  return names[getAtomicSyncScopeID(&instruction).value_or(SyncScope::System)];
}

std::optional<Rmw> rmw_of(AtomicRMWInst::BinOp op) {
  switch (op) {
    case AtomicRMWInst::Xchg: return Rmw::kExchange;
    case AtomicRMWInst::Add: return Rmw::kAdd;
    case AtomicRMWInst::Sub: return Rmw::kSub;
    case AtomicRMWInst::And: return Rmw::kAnd;
    case AtomicRMWInst::Nand: return Rmw::kNand;
    case AtomicRMWInst::Or: return Rmw::kOr;
    case AtomicRMWInst::Xor: return Rmw::kXor;
    case AtomicRMWInst::Max: return Rmw::kMax;
    case AtomicRMWInst::Min: return Rmw::kMin;
    case AtomicRMWInst::UMax: return Rmw::kUnsignedMax;
    case AtomicRMWInst::UMin: return Rmw::kUnsignedMin;
    case AtomicRMWInst::FAdd: return Rmw::kFloatAdd;
    case AtomicRMWInst::FSub: return Rmw::kFloatSub;
    case AtomicRMWInst::FMax: return Rmw::kFloatMax;
    case AtomicRMWInst::FMin: return Rmw::kFloatMin;
    case AtomicRMWInst::UIncWrap: return Rmw::kIncrementWrap;
    case AtomicRMWInst::UDecWrap: return Rmw::kDecrementWrap;
    default: return std::nullopt;
  }
}

FloatType float_type_of(const Type* type) {
  const Type* element = type->getScalarType();
  if (element->isHalfTy()) return FloatType::kHalf;
  if (element->isBFloatTy()) return FloatType::kBfloat;
  return element->isDoubleTy() ? FloatType::kDouble : FloatType::kFloat;
}

// HIP 5 writes these two with an intrinsic that LLVM now upgrades to seq_cst. They are relaxed.
bool is_upgraded_wrap(Unit& unit, const AtomicRMWInst& rmw) {
  const DILocation* location = rmw.getDebugLoc().get();
  if (!location || !unit.file_of(*location).is_system()) return false;
  const StringRef function = location->getScope()->getSubprogram()->getName();
  return (rmw.getOperation() == AtomicRMWInst::UIncWrap && function == "atomicInc") ||
         (rmw.getOperation() == AtomicRMWInst::UDecWrap && function == "atomicDec");
}

class Lowering {
 public:
  Lowering(Unit& unit, Instruction& instruction, EmitOperation emit)
      : unit_(unit), instruction_(instruction), builder_(&instruction), emit_(emit) {}

  void fence(FenceInst& fence) {
    if (fence.hasMetadata(LLVMContext::MD_mmra) &&
        !isa<MDNode>(fence.getMetadata(LLVMContext::MD_mmra)->getOperand(0))) {
      return refuse("a fence that is limited to one address space");
    }
    const Scope scope = *scope_of(fence);
    if (scope != Scope::kThread) {
      emit_(builder_, {.op = Op::kFence, .order = order_of(fence.getOrdering()), .scope = scope},
            {});
    }
    fence.eraseFromParent();
  }

  void atomic(Op op, AtomicOrdering ordering, Value* pointer, Type* type, Value* operand) {
    const uint64_t size = instruction_.getDataLayout().getTypeStoreSize(type);
    if (size > kMaxAtomicBytes) return refuse("an atomic of more than 8 bytes");
    Site site{.op = op,
              .order = order_of(ordering),
              .scope = *scope_of(instruction_),
              .float_type = float_type_of(type),
              .size = static_cast<uint8_t>(size),
              .tallies = is_tally(instruction_)};
    Operands operands{address(pointer, 0), operand ? to_bits(builder_, operand) : nullptr};
    if (auto* rmw = dyn_cast<AtomicRMWInst>(&instruction_)) {
      const std::optional<Rmw> operation = rmw_of(rmw->getOperation());
      if (!operation)
        return refuse("the atomic operation " +
                      AtomicRMWInst::getOperationName(rmw->getOperation()).str());
      site.rmw = *operation;
      site.result_ignored = rmw->use_empty();
      if (is_upgraded_wrap(unit_, *rmw)) site.order = Order::kRelaxed;
    }
    auto* cas = dyn_cast<AtomicCmpXchgInst>(&instruction_);
    if (cas) {
      site.failure_order = order_of(cas->getFailureOrdering());
      operands.compare = to_bits(builder_, cas->getCompareOperand());
    }
    Value* bits = emit_(builder_, site, operands);
    Value* result = op == Op::kStore ? nullptr : from_bits(builder_, bits, type);
    if (cas) return replace_pair(result, builder_.CreateICmpEQ(bits, operands.compare));
    replace(instruction_, result);
  }

  // A wide one is a run of atomics, each as wide as its alignment allows.
  void volatile_access(const PlainAccess& access) {
    auto* bytes = dyn_cast<ConstantInt>(access.size);
    Type* type = access.value ? access.value->getType() : instruction_.getType();
    if (!bytes || bytes->getZExtValue() > kMaxVolatileBytes || type->isAggregateType()) {
      return refuse("a volatile access to a large or variable-sized object");
    }
    const uint64_t size = bytes->getZExtValue();
    Type* whole = builder_.getIntNTy(8 * size);
    Value* value = nullptr;
    if (access.from) {
      value = load_volatile(access.from, whole);
    } else if (auto* fill = dyn_cast<MemSetInst>(&instruction_)) {
      value = builder_.CreateBitCast(builder_.CreateVectorSplat(size, fill->getValue()), whole);
    } else {
      value = builder_.CreateZExt(to_integer(builder_, access.value), whole);
    }
    if (access.to) store_volatile(access.to, value);
    replace(instruction_, isa<LoadInst>(instruction_) ? from_bits(builder_, value, type) : nullptr);
  }

  void refuse(const std::string& what) {
    unit_.emit_unsupported(builder_, what);
    replace(instruction_, nullptr);
  }

 private:
  Value* address(Value* pointer, uint64_t offset) {
    Value* start = to_bits(builder_, to_flat(builder_, pointer));
    return offset == 0 ? start : builder_.CreateAdd(start, builder_.getInt64(offset));
  }

  void replace_pair(Value* old, Value* succeeded) {
    for (User* user : make_early_inc_range(instruction_.users())) {
      if (auto* part = dyn_cast<ExtractValueInst>(user)) {
        part->replaceAllUsesWith(part->getIndices()[0] == 0 ? old : succeeded);
      }
    }
    Value* pair = builder_.CreateInsertValue(PoisonValue::get(instruction_.getType()), old, 0);
    replace(instruction_, builder_.CreateInsertValue(pair, succeeded, 1));
  }

  uint64_t piece_size(uint64_t size, bool source) const {
    Align alignment(1);
    if (auto* copy = dyn_cast<MemTransferInst>(&instruction_); copy && source) {
      alignment = copy->getSourceAlign().valueOrOne();
    } else if (auto* bulk = dyn_cast<MemIntrinsic>(&instruction_)) {
      alignment = bulk->getDestAlign().valueOrOne();
    } else {
      alignment = getLoadStoreAlignment(&instruction_);
    }
    return MinAlign(std::min(alignment.value(), kMaxAtomicBytes), size);
  }

  bool is_private_side_of_copy(const Value* pointer) const {
    return isa<MemIntrinsic>(instruction_) && is_private(pointer);
  }

  Site volatile_site(Op op, uint64_t size) const {
    return {.op = op,
            .size = static_cast<uint8_t>(size),
            .is_volatile = true,
            .tallies = is_tally(instruction_)};
  }

  Value* load_volatile(Value* pointer, Type* whole) {
    if (is_private_side_of_copy(pointer))
      return builder_.CreateAlignedLoad(whole, pointer, Align(1));
    const uint64_t size = whole->getIntegerBitWidth() / 8;
    const uint64_t piece = piece_size(size, true);
    Value* value = nullptr;
    for (uint64_t offset = 0; offset < size; offset += piece) {
      Value* bits = emit_(builder_, volatile_site(Op::kLoad, piece), {address(pointer, offset)});
      bits = builder_.CreateZExtOrTrunc(bits, whole);
      value = value ? builder_.CreateOr(value, builder_.CreateShl(bits, 8 * offset)) : bits;
    }
    return value;
  }

  void store_volatile(Value* pointer, Value* value) {
    if (is_private_side_of_copy(pointer)) {
      builder_.CreateAlignedStore(value, pointer, Align(1));
      return;
    }
    const uint64_t size = value->getType()->getIntegerBitWidth() / 8;
    const uint64_t piece = piece_size(size, false);
    for (uint64_t offset = 0; offset < size; offset += piece) {
      Value* bits =
          builder_.CreateTrunc(offset == 0 ? value : builder_.CreateLShr(value, 8 * offset),
                               builder_.getIntNTy(8 * piece));
      emit_(builder_, volatile_site(Op::kStore, piece),
            {address(pointer, offset), to_bits(builder_, bits)});
    }
  }

  Unit& unit_;
  Instruction& instruction_;
  Builder builder_;
  EmitOperation emit_;
};

}  // namespace

std::optional<LocalSite> operation_site(const Instruction& instruction) {
  if (callee_name(instruction) != "fenceline_host_atomic") return suspension_site(instruction);
  return local_site_of(*instruction.getOperand(0));
}

SyncScope::ID scope_id(LLVMContext& context, Scope scope) {
  return context.getOrInsertSyncScopeID(kScopeNames[raw(scope)]);
}

// The "-one-as" scopes count as the full ones.
std::optional<Scope> scope_named(StringRef name) {
  if (name == "one-as") return Scope::kSystem;
  if (name != "-one-as") name.consume_back("-one-as");
  const auto* found = find(kScopeNames, name);
  if (found == kScopeNames.end()) return std::nullopt;
  return static_cast<Scope>(found - kScopeNames.begin());
}

std::optional<Scope> scope_of(const Instruction& instruction) {
  return scope_named(scope_name_of(instruction));
}

std::string describe_scope(StringRef name) { return "the scope \"" + name.str() + "\""; }

void lower_atomic(Unit& unit, Instruction& instruction, Side side, EmitOperation emit) {
  if (!instruction.isAtomic() && !instruction.isVolatile()) return;
  Lowering lowering(unit, instruction, emit);
  if (!scope_of(instruction)) return lowering.refuse(describe_scope(scope_name_of(instruction)));
  if (auto* fence = dyn_cast<FenceInst>(&instruction)) return lowering.fence(*fence);
  if (auto* rmw = dyn_cast<AtomicRMWInst>(&instruction)) {
    return lowering.atomic(Op::kRmw, rmw->getOrdering(), rmw->getPointerOperand(), rmw->getType(),
                           rmw->getValOperand());
  }
  if (auto* cas = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
    return lowering.atomic(Op::kCas, cas->getSuccessOrdering(), cas->getPointerOperand(),
                           cas->getNewValOperand()->getType(), cas->getNewValOperand());
  }
  if (auto* load = dyn_cast<LoadInst>(&instruction); load && load->isAtomic()) {
    return lowering.atomic(Op::kLoad, load->getOrdering(), load->getPointerOperand(),
                           load->getType(), nullptr);
  }
  if (auto* store = dyn_cast<StoreInst>(&instruction); store && store->isAtomic()) {
    return lowering.atomic(Op::kStore, store->getOrdering(), store->getPointerOperand(),
                           store->getValueOperand()->getType(), store->getValueOperand());
  }
  const std::optional<PlainAccess> access = plain_access(instruction);
  if (!access) return;
  // Other host threads may see a local, but a whole object that is copied is no flag.
  const auto is_shared = [&](const Value* pointer) {
    return pointer &&
           (!is_private(pointer) || (side == Side::kHost && !isa<MemIntrinsic>(instruction)));
  };
  if (is_shared(access->from) || is_shared(access->to)) {
    lowering.volatile_access(*access);
  }
}

}  // namespace fenceline::compiler
