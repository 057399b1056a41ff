#include "sim/compiler/wave_code/engine_calls.h"

#include <numeric>

#include "sim/compiler/device/suspension.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// A suspension's first operand is its site.
Value* operand_for(const Instruction& suspension, abi::Wave::RowName row) {
  return suspension.getOperand(1 + row);
}

}  // namespace

EngineCalls::EngineCalls(Unit& unit, WaveBuilder& builder, Function& original)
    : unit_(unit), b_(builder) {
  for (const Instruction* instruction : instructions_of(original)) {
    const auto site = suspension_site(*instruction);
    if (!site || unit[*site].op != Op::kBackEdge) continue;
    const auto* unchanged = dyn_cast<Constant>(operand_for(*instruction, abi::Wave::kValues));
    const bool is_rare = unit.rare_back_edges.contains(*site);
    uses_fuel_ |= is_rare;
    may_wait_ |= !is_rare && !(unchanged && unchanged->isNullValue());
  }
}

Value* EngineCalls::live() {
  return load_own(b_, b_.getInt64Ty(), b_.wave_field(offsetof(abi::Wave, live)));
}

void EngineCalls::emit_lane_field(Instruction& access, size_t field) {
  const size_t into_ids = field - offsetof(abi::Lane, local_id);
  if (isa<StoreInst>(access)) {
    if (field != offsetof(abi::Lane, lds_pending)) throw OnlyForLanes();
    b_.update(b_.wave_field(offsetof(abi::Wave, lds_pending)), Instruction::And,
              b_.CreateNot(b_.active));
  } else if (field == offsetof(abi::Lane, saturates)) {
    b_.define(access, b_.getInt8(0));
  } else if (field == offsetof(abi::Lane, lane)) {
    std::array<uint8_t, kWaveSize> lanes{};
    std::iota(lanes.begin(), lanes.end(), 0);
    b_.define(access, ConstantDataVector::get(b_.getContext(), lanes));
  } else if (into_ids < sizeof(abi::Lane::local_id)) {
    Value* ids = load_own(b_, b_.getPtrTy(), b_.wave_field(offsetof(abi::Wave, local_ids)));
    b_.define(access, load_own(b_, b_.wide_type(access.getType()),
                               b_.CreatePtrAdd(ids, b_.getInt64(into_ids * kWaveSize))));
  } else {
    throw OnlyForLanes();
  }
}

// A counter is changed once for the wavefront, and another field then has the sum over its lanes.
void EngineCalls::emit_port_field(Instruction& access, size_t field) {
  Value* address = getLoadStorePointerOperand(&access);
  Value* free_edges = b_.wave_field(offsetof(abi::Wave, free_back_edges));
  const auto may_skip = [&] {
    return b_.CreateIsNotNull(load_own(b_, b_.getInt64Ty(), free_edges));
  };
  const bool is_staged = field - offsetof(abi::Port, staging) < abi::kStagingBytes;
  if (isa<LoadInst>(access)) {
    if (is_staged) throw OnlyForLanes();
    if (field == offsetof(abi::Port, skips_back_edges))
      return b_.define(access, b_.CreateZExt(may_skip(), access.getType()));
    b_.repeat(access);
  } else if (field == offsetof(abi::Port, skipped_back_edges)) {
    Value* skips = b_.CreateZExt(may_skip(), b_.getInt64Ty());
    b_.update(address, Instruction::Add,
              b_.CreateTrunc(b_.CreateMul(skips, b_.count_active()), b_.getInt32Ty()));
    b_.update(free_edges, Instruction::Sub, skips);
  } else if (field == offsetof(abi::Port, fuel)) {
    b_.repeat(access);
    b_.update(port_field(b_, offsetof(abi::Port, used_fuel)), Instruction::Add, b_.count_active());
    b_.update(b_.wave_field(offsetof(abi::Wave, in_step)), Instruction::And, b_.active);
  } else if (field == offsetof(abi::Port, unwritten_local) ||
             field == offsetof(abi::Port, private_change)) {
    Value* any = b_.CreateIsNotNull(b_.active_where(access.getOperand(0)));
    store_own(b_, b_.CreateZExt(any, b_.getInt8Ty()), address);
  } else if (!is_staged) {
    throw OnlyForLanes();
  }
}

void EngineCalls::emit_for_each_lane(CallInst& hook) {
  loop_states_.push_back(&hook);
  if (callee_name(hook) == "fenceline_loop_state") return;
  b_.for_each_active([&](Value* lane) {
    store_own(b_, b_.CreateTrunc(lane, b_.getInt8Ty()), lane_field(b_, offsetof(abi::Lane, lane)));
    for (const CallInst* call : std::exchange(loop_states_, {})) {
      SmallVector<Value*> arguments;
      for (Value* one : call->args()) {
        arguments.push_back(b_.varies(one) ? b_.CreateExtractElement(b_.wide(one), lane)
                                           : b_.translated(one));
      }
      call_hook(b_, callee_name(*call), b_.getVoidTy(), arguments);
    }
  });
}

// As each lane gets when it suspends.
void EngineCalls::note_fresh_fuel() {
  if (!uses_fuel_) return;
  Value* fuel = port_field(b_, offsetof(abi::Port, fuel));
  Value* in_step = b_.wave_field(offsetof(abi::Wave, in_step));
  Value* are_all = b_.CreateICmpEQ(b_.active, live());
  store_own(b_,
            b_.CreateSelect(are_all, b_.getInt64(abi::kFuel), load_own(b_, b_.getInt64Ty(), fuel)),
            fuel);
  Value* others = b_.CreateAnd(load_own(b_, b_.getInt64Ty(), in_step), b_.CreateNot(b_.active));
  store_own(b_, b_.CreateSelect(are_all, b_.active, others), in_step);
}

void EngineCalls::suspend(CallInst& call) {
  uint8_t filled = 0;
  for (const auto row : {abi::Wave::kAddresses, abi::Wave::kValues, abi::Wave::kOthers}) {
    if (isa<PoisonValue>(operand_for(call, row))) continue;
    store_own(b_, b_.wide(operand_for(call, row)), b_.row(row));
    filled |= 1U << row;
  }
  if (!call.use_empty()) filled |= 1U << abi::Wave::kResults;
  store_own(b_, b_.getInt8(filled), b_.wave_field(offsetof(abi::Wave, operands)));
  store_own(b_, b_.active, b_.wave_field(offsetof(abi::Wave, lanes)));
  Value* none = PoisonValue::get(b_.getInt64Ty());
  b_.CreateCall(call.getCalledFunction(), {call.getOperand(0), none, none, none});
  Value* results = load_own(b_, b_.wide_type(call.getType()), b_.row(abi::Wave::kValues));
  if (b_.varies(&call)) return b_.define(call, results);
  Value* first = b_.CreateBinaryIntrinsic(Intrinsic::cttz, b_.active, b_.getTrue());
  b_.define(call, load_own(b_, call.getType(),
                           b_.CreateGEP(call.getType(), b_.row(abi::Wave::kValues), first)));
}

Value* EngineCalls::gather(CallInst& call) {
  Type* words = b_.wide_type(b_.getInt32Ty());
  Value* given = operand_for(call, abi::Wave::kValues);
  const auto* narrow = dyn_cast<ZExtInst>(given);
  Value* values = b_.wide(given);
  store_own(b_,
            b_.CreateAnd(b_.CreateTrunc(b_.wide(operand_for(call, abi::Wave::kAddresses)), words),
                         unit_.manifest.wave_size - 1),
            b_.row(abi::Wave::kAddresses));
  const auto half = [&](unsigned shift) {
    store_own(b_, b_.CreateTrunc(b_.CreateLShr(values, shift), words), b_.row(abi::Wave::kValues));
    call_hook(b_, "fenceline_wave_gather", b_.getVoidTy(), {b_.active});
    Value* result = load_own(b_, words, b_.row(abi::Wave::kResults));
    return b_.CreateShl(b_.CreateZExt(result, values->getType()), shift);
  };
  Value* low = half(0);
  return narrow ? low : b_.CreateOr(low, half(32));
}

void EngineCalls::emit_suspension(CallInst& call, const Site& site) {
  const bool is_rare = unit_.rare_back_edges.contains(*suspension_site(call));
  if (!is_rare && std::exchange(position_, site.position) >= site.position) throw OnlyForLanes();
  // The race detector asks of a volatile access what the rest of its wavefront has done by then.
  if (site.is_volatile || site.cache_bits ||
      is_contained({Op::kClock, Op::kLoadToLds, Op::kWaitForLoads}, site.op))
    throw OnlyForLanes();
  Value* value = operand_for(call, abi::Wave::kValues);
  if (site.op == Op::kBarrier) b_.leave_if(b_.CreateICmpNE(b_.active, live()));
  if (is_rare) {
    // Lanes that stop here while others go on would not stay together.
    Value* in_step = load_own(b_, b_.getInt64Ty(), b_.wave_field(offsetof(abi::Wave, in_step)));
    b_.leave_if(b_.CreateOr(b_.CreateICmpNE(b_.CreateAnd(b_.active, in_step), live()),
                            b_.CreateIsNotNull(b_.active_where(value))));
    return suspend(call);
  }
  note_fresh_fuel();
  if (may_wait_ ||
      !is_contained({Op::kJoin, Op::kBallot, Op::kGather, Op::kShare, Op::kFirstLane}, site.op))
    return suspend(call);
  if (site.op == Op::kBallot) b_.define(call, b_.active_where(value));
  if (site.op == Op::kGather) b_.define(call, gather(call));
  if (site.op == Op::kShare) {
    store_own(b_, b_.wide(value), call_hook(b_, "fenceline_shared_values", b_.getPtrTy(), {}));
    b_.define(call, b_.active);
  }
  if (site.op != Op::kFirstLane) return;
  Value* first = b_.CreateBinaryIntrinsic(Intrinsic::cttz, b_.active, b_.getTrue());
  b_.define(call, b_.CreateExtractElement(b_.wide(value), first));
}

bool EngineCalls::emit(Instruction& instruction) {
  const Value* address = getLoadStorePointerOperand(&instruction);
  if (const auto site = suspension_site(instruction)) {
    emit_suspension(cast<CallInst>(instruction), unit_[*site]);
  } else if (const auto own = lane_offset_of(instruction)) {
    emit_lane_field(instruction, *own);
  } else if (const auto field =
                 address ? port_offset_of(*address, instruction.getDataLayout()) : std::nullopt) {
    emit_port_field(instruction, *field);
  } else if (is_contained({"fenceline_loop_state", "fenceline_loop_round", "fenceline_loop_left",
                           "fenceline_wait_passed"},
                          callee_name(instruction))) {
    emit_for_each_lane(cast<CallInst>(instruction));
  } else {
    return false;
  }
  return true;
}

}  // namespace fenceline::compiler
