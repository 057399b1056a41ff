// Raw buffer accesses, loads to LDS, scoped 16-byte accesses, and cache invalidation.
#include <llvm/Analysis/ValueTracking.h>

#include "sim/compiler/address_spaces.h"
#include "sim/compiler/atomics.h"
#include "sim/compiler/builtins/builtin.h"
#include "sim/compiler/builtins/cache_bits.h"
#include "sim/compiler/builtins/lds_loads.h"
#include "sim/compiler/driver/target.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

constexpr uint64_t kAddressMask = (uint64_t{1} << 48) - 1;

// A descriptor's 128 bits:
//
//   127    96 95      64 63    48 47    0
//     flags  |  bytes   | stride | base
//
// LLVM may hold one in a pointer, which is followed back to where it was made. Null if it cannot
// be.
Value* descriptor_of(Value* resource, DenseMap<Value*, Value*>& known) {
  auto* made = dyn_cast<Instruction>(resource);
  if (!made) return nullptr;
  if (Value* same = known.lookup(made)) return same;
  Builder builder(made);
  Type* wide = builder.getInt128Ty();
  if (callee_name(*made).starts_with("llvm.amdgcn.make.buffer.rsrc")) {
    const auto field = [&](unsigned index, unsigned shift) {
      return builder.CreateShl(builder.CreateZExt(to_bits(builder, made->getOperand(index)), wide),
                               shift);
    };
    Value* bytes = builder.CreateAnd(field(2, 64), APInt::getBitsSet(128, 64, 96));
    return builder.CreateOr({field(0, 0), field(1, 48), bytes, field(3, 96)});
  }
  if (isa<IntToPtrInst>(made)) return builder.CreateZExtOrTrunc(made->getOperand(0), wide);
  if (auto* choice = dyn_cast<SelectInst>(made)) {
    Value* a = descriptor_of(choice->getTrueValue(), known);
    Value* b = descriptor_of(choice->getFalseValue(), known);
    return a && b ? builder.CreateSelect(choice->getCondition(), a, b) : nullptr;
  }
  auto* merge = dyn_cast<PHINode>(made);
  if (!merge) return nullptr;
  PHINode* bits = builder.CreatePHI(wide, merge->getNumIncomingValues());
  known[merge] = bits;
  bool complete = true;
  for (const Use& incoming : merge->incoming_values()) {
    Value* one = descriptor_of(incoming, known);
    complete &= one != nullptr || isa<UndefValue>(incoming);
    bits->addIncoming(one ? one : PoisonValue::get(wide), merge->getIncomingBlock(incoming));
  }
  return complete ? bits : nullptr;
}

// The operands from the descriptor on: it, two offsets and the cache policy.
struct BufferOperands {
  static std::optional<BufferOperands> of(BuiltinCall& c, unsigned first, Type* type) {
    return of(c, {c[first], c[first + 1], c[first + 2], c[first + 3]}, type);
  }

  static std::optional<BufferOperands> of(BuiltinCall& c, std::array<Value*, 4> operands,
                                          Type* type) {
    const auto [resource, lane_offset, scalar_offset, policy_bits] = operands;
    constexpr uint64_t kSwizzled = 8;
    constexpr uint64_t kAddsLaneIndex = 23;
    DenseMap<Value*, Value*> known;
    Value* descriptor = in_space(resource->getType(), kResourceSpace)
                            ? descriptor_of(resource, known)
                            : to_integer(c, resource);
    const auto* policy = dyn_cast<ConstantInt>(policy_bits);
    if (!descriptor || !policy || (policy->getZExtValue() & kSwizzled) != 0) {
      c.refuse("a buffer access that is swizzled, or whose descriptor or policy is not in view");
      return std::nullopt;
    }
    const APInt structured =
        APInt::getBitsSet(128, 48, 64) | APInt::getOneBitSet(128, 96 + kAddsLaneIndex);
    c.unit.emit_unsupported_if(c, c.CreateIsNotNull(c.CreateAnd(descriptor, structured)),
                               "a buffer with a stride");

    // The range check goes by 4-byte pieces, and leaves out the scalar offset.
    const uint64_t size = c.call.getDataLayout().getTypeStoreSize(type);
    Value* offset = to_bits(c, lane_offset);
    Value* limit = to_bits(c, c.CreateTrunc(c.CreateLShr(descriptor, 64), c.getInt32Ty()));
    Value* left = c.CreateBinaryIntrinsic(Intrinsic::usub_sat, limit, offset);
    Value* base = c.CreateIntToPtr(c.CreateAnd(to_bits(c, descriptor), kAddressMask), c.getPtrTy());
    return BufferOperands{
        c.CreatePtrAdd(base, c.CreateAdd(offset, to_bits(c, scalar_offset))),
        c.CreateBinaryIntrinsic(Intrinsic::umin,
                                c.CreateAnd(c.CreateAdd(left, c.getInt64(3)), ~uint64_t{3}),
                                c.getInt64(size)),
        bits_of(c.unit, policy->getZExtValue())};
  }

  static CacheBits bits_of(const Unit& unit, uint64_t policy) {
    const bool first = (policy & 1) != 0;
    const bool is_volatile = (policy >> 31 & 1) != 0;
    const bool mi300 = has_scope_bits(unit.manifest.target);
    return {.sc0 = mi300 && first,
            .sc1 = mi300 && (policy & 16) != 0,
            .glc = is_volatile || (!mi300 && first),
            .nontemporal = (policy & 2) != 0};
  }

  Value* pointer;
  Value* in_range;
  CacheBits bits;
};

Value* buffer_access(BuiltinCall& c) {
  Value* value = c.type()->isVoidTy() ? c[0] : nullptr;
  Type* type = value ? value->getType() : c.type();
  const auto at = BufferOperands::of(c, value ? 1 : 0, type);
  return at ? emit_access(
                  c.unit, c,
                  {at->pointer, type, value, at->bits.scope(), at->bits.nontemporal, at->in_range})
            : nullptr;
}

// In both of these, an offset in the instruction moves the source and the place in LDS alike.
Value* buffer_load_to_lds(BuiltinCall& c) {
  Type* type = c.getIntNTy(8 * c.constant(2));
  if (const auto at = BufferOperands::of(c, {c[0], c.CreateAdd(c[3], c[5]), c[4], c[6]}, type))
    emit_load_to_lds(
        c, {at->pointer, type, nullptr, at->bits.scope(), at->bits.nontemporal, at->in_range},
        c[5]);
  return nullptr;
}

Value* global_load_to_lds(BuiltinCall& c) {
  if (c[0]->getType()->getPointerAddressSpace() > kGlobalSpace)
    return c.refuse("a load to LDS through a buffer pointer");
  const CacheBits bits = BufferOperands::bits_of(c.unit, c.constant(4));
  emit_load_to_lds(c,
                   {c.CreatePtrAdd(c[0], c[3]), c.getIntNTy(8 * c.constant(2)), nullptr,
                    bits.scope(), bits.nontemporal},
                   c[3]);
  return nullptr;
}

template <AtomicRMWInst::BinOp Operation>
Value* buffer_update(BuiltinCall& c) {
  const auto at = BufferOperands::of(c, 1, c.type());
  if (!at) return nullptr;
  return emit_if(c, c.CreateIsNotNull(at->in_range), [&] {
    Value* old = emit_update(c, Operation, at->pointer, c[0], at->bits.scope_of_update());
    return c.call.use_empty() ? nullptr : old;
  });
}

Value* buffer_compare_and_swap(BuiltinCall& c) {
  const auto at = BufferOperands::of(c, 2, c.type());
  if (!at) return nullptr;
  return emit_if(c, c.CreateIsNotNull(at->in_range), [&] {
    return c.CreateExtractValue(
        c.CreateAtomicCmpXchg(at->pointer, c[1], c[0], {}, AtomicOrdering::Monotonic,
                              AtomicOrdering::Monotonic,
                              scope_id(c.getContext(), at->bits.scope_of_update())),
        0);
  });
}

// The last operand names the scope, as that of __builtin_amdgcn_fence does.
Value* scoped_access(BuiltinCall& c) {
  Value* value = c.type()->isVoidTy() ? c[1] : nullptr;
  StringRef name;
  if (!getConstantStringInfo(c[c.call.arg_size() - 1], name))
    return c.refuse("a 16-byte access whose scope is not a literal");
  const std::optional<Scope> scope = scope_named(name);
  if (!scope) return c.refuse(describe_scope(name));
  return emit_access(c.unit, c,
                     {c[0], value ? value->getType() : c.type(), value,
                      *scope >= Scope::kWorkgroup ? scope : std::nullopt});
}

Value* invalidate_first_level(BuiltinCall& c) {
  c.CreateFence(AtomicOrdering::Acquire, scope_id(c.getContext(), Scope::kAgent));
  return nullptr;
}

#define FENCELINE_BUFFER(name, lower)                       \
  Builtin{"llvm.amdgcn.raw.buffer." name, lower}, Builtin { \
    "llvm.amdgcn.raw.ptr.buffer." name, lower               \
  }

constexpr auto kBufferBuiltins = std::to_array<Builtin>({
    FENCELINE_BUFFER("load", buffer_access),
    FENCELINE_BUFFER("load.lds", buffer_load_to_lds),
    FENCELINE_BUFFER("store", buffer_access),
    FENCELINE_BUFFER("atomic.swap", buffer_update<AtomicRMWInst::Xchg>),
    FENCELINE_BUFFER("atomic.add", buffer_update<AtomicRMWInst::Add>),
    FENCELINE_BUFFER("atomic.sub", buffer_update<AtomicRMWInst::Sub>),
    FENCELINE_BUFFER("atomic.and", buffer_update<AtomicRMWInst::And>),
    FENCELINE_BUFFER("atomic.or", buffer_update<AtomicRMWInst::Or>),
    FENCELINE_BUFFER("atomic.xor", buffer_update<AtomicRMWInst::Xor>),
    FENCELINE_BUFFER("atomic.smin", buffer_update<AtomicRMWInst::Min>),
    FENCELINE_BUFFER("atomic.smax", buffer_update<AtomicRMWInst::Max>),
    FENCELINE_BUFFER("atomic.umin", buffer_update<AtomicRMWInst::UMin>),
    FENCELINE_BUFFER("atomic.umax", buffer_update<AtomicRMWInst::UMax>),
    FENCELINE_BUFFER("atomic.fadd", buffer_update<AtomicRMWInst::FAdd>),
    FENCELINE_BUFFER("atomic.fmin", buffer_update<AtomicRMWInst::FMin>),
    FENCELINE_BUFFER("atomic.fmax", buffer_update<AtomicRMWInst::FMax>),
    FENCELINE_BUFFER("atomic.cmpswap", buffer_compare_and_swap),
    {"llvm.amdgcn.make.buffer.rsrc", [](BuiltinCall& c) -> Value* { return &c.call; }},
    {"llvm.amdgcn.global.load.lds", global_load_to_lds},
    {"llvm.amdgcn.load.to.lds", global_load_to_lds},
    {"__builtin_amdgcn_global_load_b128", scoped_access},
    {"__builtin_amdgcn_global_store_b128", scoped_access},
    {"llvm.amdgcn.buffer.wbinvl1", invalidate_first_level},
    {"llvm.amdgcn.buffer.wbinvl1.vol", invalidate_first_level},
});

#undef FENCELINE_BUFFER

}  // namespace

std::span<const Builtin> buffer_builtins() { return kBufferBuiltins; }

void remove_buffer_resources(Function& function) {
  for (Instruction* instruction : instructions_of(function)) {
    if (in_space(instruction->getType(), kResourceSpace)) replace(*instruction, nullptr);
  }
}

}  // namespace fenceline::compiler
