#include "sim/compiler/loops/rounds.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <cstddef>

#include "sim/compiler/atomics.h"
#include "sim/compiler/loops/growing_counts.h"
#include "sim/compiler/plain_access.h"
#include "sim/compiler/runtime_access.h"

namespace fenceline::compiler {
using namespace llvm;
using namespace PatternMatch;

namespace {

constexpr uint64_t kMaxLocalBytes = 1024;

// Whether the user's value is that of `counter`, moved by a fixed amount or in another type.
bool shifts(const Instruction& user, const Value* counter, const Loop& loop) {
  if (isa<TruncInst, ZExtInst, SExtInst>(user)) return true;
  const Value* amount = nullptr;
  if (user.getOpcode() == Instruction::Add || user.getOpcode() == Instruction::Sub)
    amount = user.getOperand(user.getOperand(0) == counter ? 1 : 0);
  return amount && loop.isLoopInvariant(amount);
}

bool is_remainder(const Use& use, const Loop& loop) {
  auto* user = cast<Instruction>(use.getUser());
  if (use.getOperandNo() != 0 || !isa<BinaryOperator>(user)) return false;
  const APInt* mask = nullptr;
  if (match(user, m_And(m_Value(), m_APInt(mask)))) return mask->isMask();
  return match(user, m_IRem(m_Value(), m_Value())) && loop.isLoopInvariant(user->getOperand(1));
}

// Each new value of a counter that is stored whole is seen by the runtime, if anyone reads it.
bool only_stores(const Use& use, Unit& unit, RoleOf role_of) {
  auto& user = *cast<Instruction>(use.getUser());
  if (isa<StoreInst>(user)) return use.getOperandNo() == 0 && role_of(user).acts;
  return is_stored_value(unit, use);
}

// Follows a variable through merges and fixed shifts, and returns whether all its other uses in the
// slice are accepted.
bool has_only_uses(PHINode& phi, const Loop& loop, const Slice& slice,
                   function_ref<bool(const Use&)> accepts) {
  SmallPtrSet<const Value*, 8> forms{&phi};
  SmallVector<Instruction*> next{&phi};
  while (!next.empty()) {
    for (const Use& use : next.pop_back_val()->uses()) {
      auto& user = *cast<Instruction>(use.getUser());
      if (!slice.contains(&user) || forms.contains(&user) || accepts(use)) continue;
      const bool merges = (isa<SelectInst>(user) && use.getOperandNo() != 0) ||
                          (isa<PHINode>(user) && user.getParent() != loop.getHeader());
      if (!merges && !shifts(user, use.get(), loop)) return false;
      forms.insert(&user);
      next.push_back(&user);
    }
  }
  return true;
}

// The remainders of a counter that steers the loop by nothing else. Empty for any other variable.
std::optional<std::vector<BinaryOperator*>> remainders_of(Unit& unit, PHINode& phi,
                                                          const Loop& loop, const Slice& slice,
                                                          RoleOf role_of) {
  std::vector<BinaryOperator*> remainders;
  const auto accepts = [&](const Use& use) {
    if (role_of(*cast<Instruction>(use.getUser())).prints) return true;
    if (!is_remainder(use, loop)) return only_stores(use, unit, role_of);
    remainders.push_back(cast<BinaryOperator>(use.getUser()));
    return true;
  };
  if (!phi.getType()->isIntegerTy() || !has_only_uses(phi, loop, slice, accepts))
    return std::nullopt;
  return remainders;
}

bool comes_from_clock(Value* value, const Loop& loop, RoleOf role_of, int depth = 6) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || !loop.contains(instruction) || depth == 0) return false;
  return role_of(*instruction).tells_time ||
         (isa<BinaryOperator, CastInst, IntrinsicInst>(instruction) &&
          any_of(instruction->operands(), [&](Value* operand) {
            return comes_from_clock(operand, loop, role_of, depth - 1);
          }));
}

// Whether the variable steers the loop only by its distance from the present. Its value is then no
// state, any more than the clock's is.
bool is_time_stamp(PHINode& phi, const Loop& loop, const Slice& slice, RoleOf role_of) {
  bool is_compared = false;
  const auto compares_with_clock = [&](const Use& use) {
    const auto& user = *cast<Instruction>(use.getUser());
    const bool compares = (isa<CmpInst>(user) || user.getOpcode() == Instruction::Sub ||
                           user.getOpcode() == Instruction::FSub) &&
                          comes_from_clock(user.getOperand(1 - use.getOperandNo()), loop, role_of);
    is_compared |= compares;
    return compares;
  };
  return has_only_uses(phi, loop, slice, compares_with_clock) && is_compared;
}

bool never_returns(PHINode& phi, const Loop& loop) {
  const auto* next = dyn_cast<Instruction>(phi.getIncomingValueForBlock(loop.getLoopLatch()));
  if (!next || next->getNumOperands() == 0 || next->getOperand(0) != &phi) return false;
  return (next->getOpcode() == Instruction::Add || isa<GetElementPtrInst>(next)) &&
         all_of(drop_begin(next->operands()),
                [&](const Value* step) { return loop.isLoopInvariant(step); });
}

bool lives_within(const AllocaInst& local, const Loop& loop) {
  return any_of(local.users(), [&](const User* user) {
    return match(user, m_Intrinsic<Intrinsic::lifetime_start>()) &&
           loop.contains(cast<Instruction>(user));
  });
}

// Returns false if they are too large to be looked at in each round.
bool add_locals(Rounds& rounds, const Loop& loop, const Slice& slice, RoleOf role_of) {
  uint64_t bytes = 0;
  for (Instruction* write : slice.private_writes()) {
    if (role_of(*write).acts) continue;
    SmallVector<const Value*> objects;
    getUnderlyingObjects(plain_access(*write)->to, objects, nullptr, 0);
    for (const Value* object : objects) {
      auto* local = const_cast<AllocaInst*>(dyn_cast<AllocaInst>(object));
      if (!local || !local->isStaticAlloca()) return false;
      if (lives_within(*local, loop) || is_contained(rounds.locals, local)) continue;
      rounds.locals.push_back(local);
      bytes += local->getAllocationSize(local->getDataLayout())->getFixedValue();
    }
  }
  return bytes <= kMaxLocalBytes;
}

abi::LoopId id_of(const Loop& loop) {
  const Function& function = *loop.getHeader()->getParent();
  const auto place =
      std::distance(function.begin(), std::as_const(*loop.getHeader()).getIterator());
  return abi::LoopId{xxh3_64bits(function.getName()) + place};
}

void emit_state(Builder& builder, Value* value) {
  if (value->getType()->isAggregateType()) {
    for (unsigned i = 0; i < element_count(value->getType()); ++i)
      emit_state(builder, builder.CreateExtractValue(value, i));
    return;
  }
  Value* bits = to_integer(builder, builder.CreateFreeze(value));
  for (unsigned shift = 0; shift < bits->getType()->getIntegerBitWidth(); shift += 64) {
    mark_own(*call_hook(builder, "fenceline_loop_state", builder.getVoidTy(),
                        {to_bits(builder, builder.CreateLShr(bits, shift))}));
  }
}

// It goes by way of the port, because a local whose address is passed on cannot be optimised.
void emit_local_state(Builder& builder, AllocaInst& local) {
  const uint64_t size = local.getAllocationSize(local.getDataLayout())->getFixedValue();
  for (uint64_t offset = 0; offset < size; offset += abi::kStagingBytes) {
    const uint64_t bytes = std::min<uint64_t>(size - offset, abi::kStagingBytes);
    Value* piece = load_own(builder, FixedVectorType::get(builder.getInt8Ty(), bytes),
                            builder.CreateConstGEP1_64(builder.getInt8Ty(), &local, offset));
    store_own(builder, piece, port_field(builder, offsetof(abi::Port, staging)));
    call_hook(builder, "fenceline_loop_staged", builder.getVoidTy(), {builder.getInt64(bytes)});
  }
}

// A negative counter has other signed remainders than it will have later, so it counts whole.
Value* emit_remainder(Builder& builder, PHINode& phi, const BinaryOperator& remainder) {
  Value* counter = builder.CreateFreeze(builder.CreateSExtOrTrunc(&phi, remainder.getType()));
  Value* operand = builder.CreateFreeze(remainder.getOperand(1));
  if (remainder.getOpcode() == Instruction::And) return builder.CreateAnd(counter, operand);
  // The program may never get to its own division.
  Value* rest = builder.CreateURem(
      counter, builder.CreateBinaryIntrinsic(Intrinsic::umax, operand,
                                             ConstantInt::get(operand->getType(), 1)));
  if (remainder.getOpcode() == Instruction::URem) return rest;
  return builder.CreateSelect(builder.CreateIsNeg(counter), counter, rest);
}

void enter_if_watching(Builder& builder, BasicBlock& block) {
  builder.SetInsertPoint(&*block.getFirstInsertionPt());
  enter_rare_branch(builder, builder.CreateIsNotNull(
                                 load_own(builder, builder.getInt8Ty(),
                                          port_field(builder, offsetof(abi::Port, watching)))));
}

}  // namespace

std::optional<Rounds> plan_rounds(Unit& unit, Loop& loop, const PostDominatorTree& post_dominators,
                                  RoleOf role_of) {
  const auto plain_role = [&](Instruction& instruction) {
    Role role = role_of(instruction);
    role.observes |= role.opaque;
    role.acts |= role.opaque;
    return role;
  };
  // Its counts are not watched, so it must not seem to repeat itself. The loop around it tells.
  if (mark_ticket_wait(unit, loop)) return std::nullopt;
  const std::vector<const PHINode*> heartbeats = mark_heartbeats(unit, loop, role_of);
  Slice slice(loop, post_dominators, plain_role);
  slice.add_exits();
  if (!slice.observes() && !loop.hasNoExitBlocks()) return std::nullopt;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : *block) {
      if (plain_role(instruction).acts) slice.add(&instruction);
    }
  }
  slice.close();

  Rounds rounds{id_of(loop), loop.getHeader()};
  for (PHINode& phi : loop.getHeader()->phis()) {
    if (!slice.contains(&phi) || is_contained(heartbeats, &phi) ||
        is_time_stamp(phi, loop, slice, plain_role))
      continue;
    if (const auto remainders = remainders_of(unit, phi, loop, slice, plain_role)) {
      for (BinaryOperator* remainder : *remainders) rounds.variables.push_back({&phi, remainder});
    } else if (never_returns(phi, loop)) {
      return std::nullopt;
    } else {
      rounds.variables.push_back({&phi});
    }
  }
  if (!add_locals(rounds, loop, slice, plain_role)) return std::nullopt;
  loop.getUniqueExitBlocks(rounds.exits);
  return rounds;
}

void emit_rounds(const Rounds& rounds, std::optional<LocalSite> back_edge) {
  Builder builder(rounds.header->getContext());
  Value* id = builder.getInt64(raw(rounds.id));
  enter_if_watching(builder, *rounds.header);
  for (const auto& [phi, remainder] : rounds.variables)
    emit_state(builder, remainder ? emit_remainder(builder, *phi, *remainder) : phi);
  for (AllocaInst* local : rounds.locals) emit_local_state(builder, *local);
  call_hook(builder, "fenceline_loop_round", builder.getVoidTy(),
            {id, back_edge ? emit_site_id(builder, *back_edge) : builder.getInt32(raw(kNoSite))});
  for (BasicBlock* exit : rounds.exits) {
    enter_if_watching(builder, *exit);
    call_hook(builder, "fenceline_loop_left", builder.getVoidTy(), {id});
  }
}

}  // namespace fenceline::compiler
