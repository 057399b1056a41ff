#include "sim/compiler/builtins/assembly.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <map>

#include "sim/compiler/address_spaces.h"
#include "sim/compiler/atomics.h"
#include "sim/compiler/builtins/builtin.h"
#include "sim/compiler/builtins/hardware_registers.h"
#include "sim/compiler/builtins/lds_loads.h"
#include "sim/compiler/builtins/statement.h"
#include "sim/compiler/device/barriers.h"
#include "sim/compiler/driver/target.h"
#include "sim/compiler/taints/loads_in_flight.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

using Meaning = std::function<void(BuiltinCall&, Statement&)>;
using Meanings = std::map<std::string, Meaning, std::less<>>;

Meaning load_instruction(unsigned bytes, bool is_signed) {
  return [=](BuiltinCall& c, Statement& s) {
    Value* value = emit_access(
        c.unit, c,
        {s.address(1, 2), c.getIntNTy(8 * bytes), nullptr, s.bits().scope(), s.bits().nontemporal});
    s.write(0, bytes < 4 ? c.CreateIntCast(value, c.getInt32Ty(), is_signed) : value);
  };
}

Meaning store_instruction(unsigned bytes) {
  return [=](BuiltinCall& c, Statement& s) {
    Type* type = c.getIntNTy(8 * bytes);
    emit_access(c.unit, c,
                {s.address(0, 2), type, s.read(1, type), s.bits().scope(), s.bits().nontemporal});
  };
}

// The scalar register that has the place in LDS of a load to it. It lasts between statements.
Value* m0_of(BuiltinCall& c) {
  constexpr const char* kName = "fenceline.m0";
  Function& function = *c.call.getFunction();
  if (Value* known = function.getValueSymbolTable()->lookup(kName)) return known;
  Builder entry(&*function.getEntryBlock().getFirstInsertionPt());
  Value* m0 = entry.CreateAlloca(c.getInt32Ty(), 0, nullptr, kName);
  entry.CreateStore(c.getInt32(0), m0);
  return m0;
}

// `global_load_lds_dword OFFSET, BASE`, or `buffer_load_dword OFFSET, BUFFER, OFFSET offen lds`.
Meaning lds_load_instruction(unsigned bytes, bool from_buffer) {
  return [=](BuiltinCall& c, Statement& s) {
    Type* word = c.getInt32Ty();
    Value* place = c.CreateIntToPtr(c.CreateLoad(word, m0_of(c)), c.getPtrTy(kSharedSpace));
    Value* offset = c.getInt32(s.take_offset());
    Value* policy = c.getInt32((s.bits().sc0 || s.bits().glc ? 1 : 0) |
                               (s.bits().nontemporal ? 2 : 0) | (s.bits().sc1 ? 16 : 0));
    if (!from_buffer) {
      Value* source = c.CreateAddrSpaceCast(s.address(0, 1), c.getPtrTy(kGlobalSpace));
      return mark_as_assembly(*c.CreateIntrinsic(
          Intrinsic::amdgcn_global_load_lds, {source, place, c.getInt32(bytes), offset, policy}));
    }
    s.expect(s.size() == 5 && s.text(3) == "offen" && s.text(4) == "lds");
    mark_as_assembly(
        *c.CreateIntrinsic(Intrinsic::amdgcn_raw_buffer_load_lds,
                           {s.read(1, FixedVectorType::get(word, 4)), place, c.getInt32(bytes),
                            s.read(0, word), s.read(2, word), offset, policy}));
  };
}

using TypeOf = Type* (*)(Builder&);

template <unsigned Bits>
Type* integer_of(Builder& builder) {
  return builder.getIntNTy(Bits);
}
Type* one_float(Builder& builder) { return builder.getFloatTy(); }
Type* two_floats(Builder& builder) { return FixedVectorType::get(builder.getFloatTy(), 2); }
Type* two_halves(Builder& builder) { return FixedVectorType::get(builder.getHalfTy(), 2); }
Type* two_shorts(Builder& builder) { return FixedVectorType::get(builder.getInt16Ty(), 2); }

// With sc0 or glc, a destination for the old value comes first.
Meaning update_instruction(AtomicRMWInst::BinOp operation, TypeOf type) {
  return [=](BuiltinCall& c, Statement& s) {
    const size_t first = s.bits().sc0 || s.bits().glc ? 1 : 0;
    Value* old = emit_update(c, operation, s.address(first, first + 2), s.read(first + 1, type(c)),
                             s.bits().scope_of_update());
    if (first == 1) s.write(0, old);
  };
}

void add_memory_instructions(Meanings& all, const std::string& space) {
  struct Width {
    const char* load;
    const char* store;
    unsigned bytes;
  };
  for (const auto [load, store, bytes] : std::initializer_list<Width>{{"ubyte", "byte", 1},
                                                                      {"ushort", "short", 2},
                                                                      {"dword", "dword", 4},
                                                                      {"dwordx2", "dwordx2", 8},
                                                                      {"dwordx3", "dwordx3", 12},
                                                                      {"dwordx4", "dwordx4", 16},
                                                                      {"u8", "b8", 1},
                                                                      {"u16", "b16", 2},
                                                                      {"b32", "b32", 4},
                                                                      {"b64", "b64", 8},
                                                                      {"b128", "b128", 16}}) {
    all[space + "_load_" + load] = load_instruction(bytes, false);
    all[space + "_store_" + store] = store_instruction(bytes);
  }
  all[space + "_load_sbyte"] = load_instruction(1, true);
  all[space + "_load_sshort"] = load_instruction(2, true);
  using enum AtomicRMWInst::BinOp;
  for (const auto& [name, operation] : {std::pair{"swap", Xchg},
                                        {"add", Add},
                                        {"sub", Sub},
                                        {"and", And},
                                        {"or", Or},
                                        {"xor", Xor},
                                        {"smin", Min},
                                        {"smax", Max},
                                        {"umin", UMin},
                                        {"umax", UMax}}) {
    all[space + "_atomic_" + name] = update_instruction(operation, integer_of<32>);
    all[space + "_atomic_" + name + "_x2"] = update_instruction(operation, integer_of<64>);
  }
  all[space + "_atomic_add_f32"] = update_instruction(FAdd, one_float);
  all[space + "_atomic_pk_add_f16"] = update_instruction(FAdd, two_halves);
  all[space + "_atomic_pk_add_bf16"] = update_instruction(FAdd, two_shorts);
}

Meaning operation_on(TypeOf type, Instruction::BinaryOps operation) {
  return [=](BuiltinCall& c, Statement& s) {
    s.expect_at_most(3);
    s.write(0, c.CreateBinOp(operation, s.read(1, type(c)), s.read(2, type(c))));
  };
}

// The intrinsic takes `count` operands and gives a result, all of one type.
Meaning intrinsic_on(TypeOf type, Intrinsic::ID id, size_t count) {
  return [=](BuiltinCall& c, Statement& s) {
    s.expect_at_most(count + 1);
    SmallVector<Value*> operands;
    for (size_t i = 1; i <= count; ++i) operands.push_back(s.read(i, type(c)));
    s.write(0, c.CreateIntrinsic(type(c), id, operands));
  };
}

void move_word(BuiltinCall& c, Statement& s) {
  s.expect_at_most(2);
  Value* word = s.read(1, c.getInt32Ty());
  if (s.text(0) != "m0") return s.write(0, word);
  c.CreateStore(word, m0_of(c));
}

// A number, or hwreg(REGISTER) with perhaps an offset and a size.
Value* register_field(BuiltinCall& c, Statement& s, size_t index) {
  StringRef text = s.text(index);
  if (!text.consume_front("hwreg(") || !text.consume_back(")")) return c.getInt32(s.number(index));
  const auto [name, field] = text.split(',');
  const std::map<StringRef, uint64_t> ids{{"HW_REG_MODE", kModeRegister},
                                          {"HW_REG_HW_ID", kPlaceRegister},
                                          {"HW_REG_XCC_ID", kChipletRegister},
                                          {"HW_REG_HW_ID1", kRdnaPlaceRegister}};
  const uint64_t id = ids.contains(name.trim()) ? ids.at(name.trim()) : s.number_in(name);
  const uint64_t offset = field.empty() ? 0 : s.number_in(field.split(',').first);
  const uint64_t size = field.empty() ? 32 : s.number_in(field.split(',').second);
  return c.getInt32(RegisterField{id, offset, size}.encode());
}

void set_register_instruction(BuiltinCall& c, Statement& s) {
  c.CreateIntrinsic(Intrinsic::amdgcn_s_setreg,
                    {register_field(c, s, 0), s.read(1, c.getInt32Ty())});
}

Waits waits_of(BuiltinCall& c, Statement& s) {
  Waits waits;
  for (size_t i = 0; i < s.size(); ++i) {
    const auto [counter, count] = s.text(i).split('(');
    if (count.empty()) return decode_waits(c.unit, s.number(i));
    const uint64_t left = s.number_in(count.rtrim(')'));
    const bool all = left == 0;
    if (counter == "vmcnt") waits.vmcnt = left;
    waits.stores |= all && counter == "vmcnt" && vmcnt_covers_stores(c.unit.manifest.target);
    waits.lds |= all && counter == "lgkmcnt";
  }
  return waits;
}

// The instruction that follows an acquire at that scope.
Meaning invalidation(std::optional<Scope> fixed) {
  return [=](BuiltinCall& c, Statement& s) {
    if (const auto scope = fixed ? fixed : s.bits().scope())
      c.CreateFence(AtomicOrdering::Acquire, scope_id(c.getContext(), *scope));
  };
}

void write_back_instruction(BuiltinCall& c, Statement& s) {
  const auto scope = has_scope_bits(c.unit.manifest.target) ? s.bits().scope() : Scope::kSystem;
  if (scope) emit_write_back(c, *scope);
}

Meanings make_meanings() {
  Meanings all{
      {"s_barrier",
       [](BuiltinCall& c, Statement&) { c.CreateIntrinsic(Intrinsic::amdgcn_s_barrier, {}); }},
      {"s_trap", [](BuiltinCall& c, Statement&) { c.CreateIntrinsic(Intrinsic::trap, {}); }},
      {"s_waitcnt", [](BuiltinCall& c, Statement& s) { emit_wait(c, waits_of(c, s)); }},
      {"s_waitcnt_vscnt",
       [](BuiltinCall& c, Statement& s) { emit_wait(c, {.stores = s.number(1) == 0}); }},
      {"buffer_wbl2", write_back_instruction},
      {"buffer_inv", invalidation(std::nullopt)},
      {"buffer_invl2", invalidation(Scope::kSystem)},
      {"buffer_wbinvl1", invalidation(Scope::kAgent)},
      {"buffer_wbinvl1_vol", invalidation(Scope::kAgent)},
      {"s_getreg_b32",
       [](BuiltinCall& c, Statement& s) {
         s.write(0, c.CreateIntrinsic(Intrinsic::amdgcn_s_getreg, {register_field(c, s, 1)}));
       }},
      {"s_setreg_b32", set_register_instruction},
      {"s_setreg_imm32_b32", set_register_instruction},
      {"s_memtime", intrinsic_on(integer_of<64>, Intrinsic::amdgcn_s_memtime, 0)},
      {"s_memrealtime", intrinsic_on(integer_of<64>, Intrinsic::amdgcn_s_memrealtime, 0)},
      {"s_mov_b32", move_word},
      {"v_mov_b32", move_word},
      {"v_readfirstlane_b32", intrinsic_on(integer_of<32>, Intrinsic::amdgcn_readfirstlane, 1)},
      {"v_add_u32", operation_on(integer_of<32>, Instruction::Add)},
      {"v_add_f32", operation_on(one_float, Instruction::FAdd)},
      {"v_mul_f32", operation_on(one_float, Instruction::FMul)},
      {"v_pk_min_f16", intrinsic_on(two_halves, Intrinsic::minnum, 2)},
      {"v_pk_max_f16", intrinsic_on(two_halves, Intrinsic::maxnum, 2)},
  };
  for (const auto& [suffix, type] : {std::pair{"f16", &two_halves}, {"f32", &two_floats}}) {
    all[std::string("v_pk_add_") + suffix] = operation_on(type, Instruction::FAdd);
    all[std::string("v_pk_mul_") + suffix] = operation_on(type, Instruction::FMul);
    all[std::string("v_pk_fma_") + suffix] = intrinsic_on(type, Intrinsic::fma, 3);
  }
  for (const std::string suffix : {"i16", "u16"}) {
    all["v_pk_add_" + suffix] = operation_on(two_shorts, Instruction::Add);
    all["v_pk_sub_" + suffix] = operation_on(two_shorts, Instruction::Sub);
  }
  // These affect only timing.
  for (const char* name : {"s_nop", "v_nop", "s_sleep", "s_setprio", "s_wakeup"})
    all[name] = [](BuiltinCall&, Statement&) {};
  for (const auto& [name, bytes] :
       {std::pair{"ubyte", 1}, {"ushort", 2}, {"dword", 4}, {"dwordx3", 12}, {"dwordx4", 16}}) {
    all[std::string("global_load_lds_") + name] = lds_load_instruction(bytes, false);
    all[std::string("buffer_load_") + name] = lds_load_instruction(bytes, true);
  }
  add_memory_instructions(all, "global");
  add_memory_instructions(all, "flat");
  return all;
}

const Meanings& meanings() {
  static const Meanings kAll = make_meanings();
  return kAll;
}

// The block's outputs and then its inputs. An output starts as the input that is tied to it.
std::vector<Value*> registers_of(BuiltinCall& c, const InlineAsm& assembly) {
  std::vector<Value*> registers;
  unsigned argument = 0;
  unsigned result = 0;
  for (const InlineAsm::ConstraintInfo& constraint : assembly.ParseConstraints()) {
    if (constraint.Type == InlineAsm::isClobber) continue;
    if (!constraint.hasArg()) {
      registers.push_back(Constant::getNullValue(
          c.type()->isStructTy() ? c.type()->getStructElementType(result++) : c.type()));
      continue;
    }
    Value* input = registers.emplace_back(c[argument++]);
    size_t output = 0;
    if (!constraint.Codes.empty() && !StringRef(constraint.Codes[0]).getAsInteger(10, output))
      registers[output] = input->getType() == registers[output]->getType()
                              ? input
                              : from_bits(c, to_integer(c, input), registers[output]->getType());
  }
  return registers;
}

Value* results_of(BuiltinCall& c, const InlineAsm& assembly, const std::vector<Value*>& registers) {
  Value* results = c.type()->isStructTy() ? PoisonValue::get(c.type()) : nullptr;
  unsigned result = 0;
  for (const auto& [index, constraint] : enumerate(assembly.ParseConstraints())) {
    if (constraint.Type != InlineAsm::isOutput || constraint.hasArg()) continue;
    if (!results) return registers[index];
    results = c.CreateInsertValue(results, registers[index], result++);
  }
  return results;
}

bool counts_in_vmcnt(const Unit& unit, StringRef mnemonic) {
  return (mnemonic.starts_with("global_") || mnemonic.starts_with("flat_") ||
          mnemonic.starts_with("buffer_load_")) &&
         (!mnemonic.contains("_store_") || vmcnt_covers_stores(unit.manifest.target));
}

void lower_block(BuiltinCall& c, bool has_lds_loads) {
  const auto& assembly = *cast<InlineAsm>(c.call.getCalledOperand());
  std::vector<Value*> registers = registers_of(c, assembly);
  LoadsInFlight loads(c, registers);
  for (const StringRef line : split(assembly.getAsmString(), '\n')) {
    Statement statement(line.split(';').first.split("//").first, c, registers);
    const std::string mnemonic = statement.mnemonic().str();
    if (mnemonic.empty()) continue;
    const auto meaning = meanings().find(mnemonic);
    if (meaning == meanings().end()) {
      c.refuse("the assembly instruction " + mnemonic);
      continue;
    }
    // A refusal has to come before what has been emitted with made-up operands.
    Instruction* start = c.Insert(new FreezeInst(c.getFalse()));
    const std::vector<Value*> earlier = registers;
    meaning->second(c, statement);
    if (counts_in_vmcnt(c.unit, mnemonic)) loads.issue(earlier);
    if (has_lds_loads && mnemonic.starts_with("global_") &&
        !mnemonic.starts_with("global_load_lds"))
      emit_counted(c.unit, c);
    if (mnemonic == "s_waitcnt") loads.wait(waits_of(c, statement).vmcnt);
    Builder before(start);
    if (!statement.understood())
      c.unit.emit_unsupported(before, "the operands or modifiers of this " + mnemonic);
    start->eraseFromParent();
  }
  replace(c.call, results_of(c, assembly, registers));
}

}  // namespace

void lower_assembly(Unit& unit, Function& function) {
  const bool has_lds_loads = loads_to_lds(function);
  for (Instruction* instruction : instructions_of(function)) {
    auto* plain = dyn_cast<CallInst>(instruction);
    if (!plain || !plain->isInlineAsm()) continue;
    BuiltinCall call(unit, *plain);
    lower_block(call, has_lds_loads);
  }
  drop_needless_notes(function);
}

std::vector<std::string> supported_mnemonics() {
  const auto names = make_first_range(meanings());
  return {names.begin(), names.end()};
}

}  // namespace fenceline::compiler
