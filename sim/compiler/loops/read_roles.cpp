#include "sim/compiler/loops/read_roles.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>

#include "sim/compiler/address_spaces.h"
#include "sim/compiler/atomics.h"
#include "sim/compiler/loops/facts.h"
#include "sim/compiler/plain_access.h"
#include "sim/compiler/runtime_access.h"
#include "sim/compiler/taints/choices.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

using Instructions = SmallPtrSet<const Instruction*, 16>;
constexpr unsigned kAddressOperand = 1;
constexpr unsigned kValueOperand = 2;
constexpr unsigned kCompareOperand = 3;

const Value* without_casts(const Value* value) {
  while (const auto* cast = dyn_cast<CastInst>(value)) value = cast->getOperand(0);
  return value;
}

// Where the value of one read goes.
struct Flow {
  Instructions reached;
  Instructions sinks;    // Those that make data of it.
  bool checked = false;  // A compare-and-swap finds out whether it still holds.
};

class Roles {
 public:
  Roles(Unit& unit, Function& function, std::vector<Instruction*> reads, RoleOf role_of)
      : unit_(unit), facts_(function), reads_(std::move(reads)) {
    for (Instruction* instruction : instructions_of(function)) {
      if (const auto id = operation_site(*instruction);
          id && unit[*id].op == Op::kStore && unit[*id].is_weak())
        stores_[address_of(*instruction)].push_back(instruction);
      const auto access = plain_access(*instruction);
      if (!access || !access->from) continue;
      for (const Value* variable : variables_of(access->from))
        readers_[variable].push_back(instruction);
    }
    const PostDominatorTree post_dominators(function);
    for (Loop* loop : facts_.loops.getLoopsInPreorder()) {
      if (any_of(reads_, [&](const Instruction* read) { return loop->contains(read); }))
        exits_.emplace_back(loop, exit_dependencies(*loop, post_dominators, role_of));
    }
  }

  void run() {
    for (Instruction* read : reads_) {
      const Flow& flow = flows_[read] = flow_of(*read);
      for (const auto& [loop, steering] : exits_) {
        if (is_repeated(*read, *loop) && (steering.contains(read) || meet(flow.reached, steering)))
          polls_[loop].push_back(read);
      }
    }
    // The pieces of a wide access have one place in the source, and one role. So has all of a
    // macro,
    // whose loops must be told apart.
    const auto place_of = [&](const Instruction* read) {
      return std::pair(read->getDebugLoc().get(), facts_.loops.getLoopFor(read->getParent()));
    };
    DenseSet<std::pair<DILocation*, Loop*>> polled;
    for (Instruction* read : reads_) {
      Site& site = site_of(*read);
      site.role = role_of(*read);
      if (site.is_weak()) site.update = update_of(*read);
      if (site.role == ReadRole::kPoll && read->getDebugLoc()) polled.insert(place_of(read));
    }
    for (Instruction* read : reads_) {
      if (polled.contains(place_of(read))) site_of(*read).role = ReadRole::kPoll;
    }
  }

 private:
  Site& site_of(const Instruction& read) const { return unit_[*operation_site(read)]; }

  const SCEV* address_of(Instruction& access) {
    return facts_.evolution.getSCEV(access.getOperand(kAddressOperand));
  }

  static bool meet(const Instructions& a, const Instructions& b) {
    return any_of(a, [&](const Instruction* one) { return b.contains(one); });
  }

  // The locals or LDS variables that the pointer is into. Empty if it may be into anything else.
  static SmallVector<const Value*> variables_of(const Value* pointer) {
    SmallVector<const Value*> objects;
    getUnderlyingObjects(pointer, objects, nullptr, 0);
    const bool are_variables = all_of(objects, [](const Value* object) {
      return isa<AllocaInst>(object) || in_space(object->getType(), kSharedSpace);
    });
    return are_variables ? objects : SmallVector<const Value*>{};
  }

  // Adds what gets the value from `user`, and returns whether `user` makes data of it instead.
  bool pass_on(const Use& use, Flow& flow, SmallVectorImpl<Instruction*>& next) const {
    auto& user = *cast<Instruction>(use.getUser());
    if (const auto id = operation_site(user)) {
      const Op op = unit_[*id].op;
      flow.checked |= op == Op::kCas && use.getOperandNo() == kCompareOperand;
      if (is_atomic(op)) return true;
    } else if (const auto access = plain_access(user)) {
      return access->value != use.get() || !pass_through(access->to, flow, next);
    } else if (is_own(user) || callee_name(user).starts_with("fenceline_")) {
      return false;
    } else if (isa<CallBase>(user) && !is_arithmetic_call(user)) {
      return true;
    }
    if (flow.reached.insert(&user).second && !isa<CmpInst>(user)) next.push_back(&user);
    return false;
  }

  // Returns whether all that is stored there stays in variables.
  bool pass_through(const Value* pointer, Flow& flow, SmallVectorImpl<Instruction*>& next) const {
    const SmallVector<const Value*> variables = variables_of(pointer);
    bool stays = !variables.empty();
    for (const Value* variable : variables) {
      for (Instruction* reader : readers_.lookup(variable)) {
        if (!flow.reached.insert(reader).second) continue;
        next.push_back(reader);
        if (const Value* to = plain_access(*reader)->to) stays &= pass_through(to, flow, next);
      }
    }
    return stays;
  }

  Flow flow_of(Instruction& read) const {
    Flow flow;
    SmallVector<Instruction*> next{&read};
    while (!next.empty()) {
      for (const Use& use : next.pop_back_val()->uses()) {
        if (pass_on(use, flow, next)) flow.sinks.insert(cast<Instruction>(use.getUser()));
      }
    }
    return flow;
  }

  // As opposed to a loop that walks through an array or along a list.
  bool is_repeated(Instruction& read, const Loop& loop) {
    if (!loop.contains(&read) || flows_[&read].sinks.contains(&read)) return false;
    bool advances = false;
    bool wraps = false;
    SCEVExprContains(address_of(read), [&](const SCEV* part) {
      const auto* step = dyn_cast<SCEVAddRecExpr>(part);
      advances |= step && step->getLoop() == &loop &&
                  facts_.evolution.getTypeSizeInBits(part->getType()) >= 32;
      wraps |= isa<SCEVUDivExpr>(part) && !facts_.evolution.isLoopInvariant(part, &loop);
      return false;
    });
    return !advances || wraps;
  }

  // Whether the loop's poll decides if the value is kept: it is a first try at what the loop reads
  // again, or it is read anew after each poll and used only once the loop has ended.
  bool is_validated_by(Instruction& read, const Loop& loop, const Instructions& steering) {
    const Flow& flow = flows_[&read];
    const auto polls = polls_.lookup(&loop);
    if (!loop.contains(&read)) {
      return any_of(polls, [&](Instruction* poll) {
        return any_of(flow.reached, [&](const Instruction* one) {
          return isa<PHINode, LoadInst>(one) && steering.contains(one) &&
                 flows_[poll].reached.contains(one);
        });
      });
    }
    const auto is_carried = [&](const Instruction* one) {
      return isa<PHINode>(one) && one->getParent() == loop.getHeader();
    };
    return is_contained(polls, &read) ||
           (is_repeated(read, loop) && none_of(flow.reached, is_carried) &&
            facts_.loops.getLoopFor(read.getParent()) == &loop &&
            none_of(flow.sinks, [&](const Instruction* sink) { return loop.contains(sink); }) &&
            any_of(polls,
                   [&](Instruction* poll) { return facts_.dominators.dominates(poll, &read); }));
  }

  ReadRole role_of(Instruction& read) {
    if (flows_[&read].checked || any_of(exits_, [&](const auto& one) {
          return is_validated_by(read, *one.first, one.second);
        }))
      return ReadRole::kPoll;
    return flows_[&read].sinks.empty() ? ReadRole::kControl : ReadRole::kData;
  }

  // What is stored there is computed from the value, or has been compared with it.
  Update update_of(Instruction& read) {
    const Flow& flow = flows_[&read];
    const auto adds = [](const Instruction* one) {
      return is_contained(
          {Instruction::Add, Instruction::Sub, Instruction::FAdd, Instruction::FSub},
          one->getOpcode());
    };
    Update update = Update::kNone;
    for (Instruction* store : stores_.lookup(address_of(read))) {
      const bool computes = flow.sinks.contains(store);
      if (computes && any_of(flow.reached, adds)) return Update::kCounts;
      const Value* value = without_casts(store->getOperand(kValueOperand));
      const auto compares = [&](const Instruction* one) {
        return isa<CmpInst>(one) && !isa<Constant>(value) &&
               any_of(one->operands(),
                      [&](const Value* side) { return without_casts(side) == value; });
      };
      if (computes || any_of(flow.reached, compares)) update = Update::kSettles;
    }
    return update;
  }

  Unit& unit_;
  LoopFacts facts_;
  std::vector<Instruction*> reads_;
  DenseMap<const Value*, SmallVector<Instruction*>> readers_;  // By variable.
  std::vector<std::pair<const Loop*, Instructions>> exits_;    // What each loop's exits depend on.
  DenseMap<const SCEV*, SmallVector<Instruction*>> stores_;    // The weak ones, by address.
  std::map<const Instruction*, Flow> flows_;
  DenseMap<const Loop*, SmallVector<Instruction*>> polls_;
};

}  // namespace

void classify_reads(Unit& unit, Function& function, RoleOf role_of) {
  std::vector<Instruction*> reads = instructions_of(function);
  std::erase_if(reads, [&](const Instruction* one) {
    const auto id = operation_site(*one);
    return !id || !is_atomic(unit[*id].op) || unit[*id].op == Op::kStore;
  });
  if (!reads.empty()) Roles(unit, function, std::move(reads), role_of).run();
}

}  // namespace fenceline::compiler
