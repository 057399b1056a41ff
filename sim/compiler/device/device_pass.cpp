#include "sim/compiler/device/device_pass.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "sim/compiler/atomics.h"
#include "sim/compiler/builtins/assembly.h"
#include "sim/compiler/builtins/builtin.h"
#include "sim/compiler/builtins/intrinsics.h"
#include "sim/compiler/builtins/math_libraries.h"
#include "sim/compiler/device/arguments.h"
#include "sim/compiler/device/back_edges.h"
#include "sim/compiler/device/barrier_conditions.h"
#include "sim/compiler/device/barriers.h"
#include "sim/compiler/device/contraction.h"
#include "sim/compiler/device/convergence.h"
#include "sim/compiler/device/flatten.h"
#include "sim/compiler/device/foreign_ir.h"
#include "sim/compiler/device/gpu_layout.h"
#include "sim/compiler/device/lane_loops.h"
#include "sim/compiler/device/marks.h"
#include "sim/compiler/device/port_counters.h"
#include "sim/compiler/device/private_bounds.h"
#include "sim/compiler/device/quick_checks.h"
#include "sim/compiler/device/retarget.h"
#include "sim/compiler/device/saturation.h"
#include "sim/compiler/device/strided_reads.h"
#include "sim/compiler/llvm_passes.h"
#include "sim/compiler/real_code/source_graph.h"
#include "sim/compiler/runtime_access.h"
#include "sim/compiler/taints/notes.h"
#include "sim/compiler/taints/tracking.h"
#include "sim/compiler/taints/twins.h"
#include "sim/compiler/taints/unset_locals.h"
#include "sim/compiler/wave_code/wave_code.h"

namespace fenceline::compiler {

using namespace llvm;

namespace {

// An intrinsic that means the same on the host, and makes no access that would go unchecked.
bool is_portable(const CallInst& call) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&call);
  if (!intrinsic || intrinsic->getIntrinsicID() == Intrinsic::not_intrinsic) return false;
  const Function& callee = *intrinsic->getCalledFunction();
  if (callee.isTargetIntrinsic() || callee.getName().contains("_register") ||
      callee.getName().starts_with("llvm.stack"))
    return false;
  const bool takes_pointer =
      any_of(call.args(), [](const Value* one) { return one->getType()->isPtrOrPtrVectorTy(); });
  return !takes_pointer || callee.onlyAccessesInaccessibleMemory() || isa<MemIntrinsic>(call) ||
         intrinsic->isAssumeLikeIntrinsic();
}

// Translates builtins, and refuses every call that nothing will define.
void lower_calls(Unit& unit, Function& function, MathLibraries& libraries) {
  for (Instruction* instruction : instructions_of(function)) {
    auto* call = dyn_cast<CallInst>(instruction);
    if (call && call->isIndirectCall()) {
      Builder builder(call);
      call_hook(builder, "fenceline_check_callee", builder.getVoidTy(),
                {unit.emit_site(builder, {}), call->getCalledOperand()});
    }
    const auto* callee = call ? dyn_cast<Function>(call->getCalledOperand()) : nullptr;
    if (!callee || !callee->isDeclaration() || lower_builtin(unit, *call)) continue;
    const StringRef name = callee->getName();
    if (is_portable(*call) || is_in_runtime(name) || libraries.defines(name)) continue;
    Builder builder(call);
    unit.emit_unsupported(
        builder,
        (callee->isIntrinsic() ? "the intrinsic " : "the device function ") + readable_name(name));
    replace(*call, nullptr);
  }
  remove_buffer_resources(function);
}

// The device library moves the bytes of every SHMEM-style put and get in one function.
bool is_in_transfer(const Instruction& access) {
  for (const DILocation* at = access.getDebugLoc().get(); at; at = at->getInlinedAt()) {
    if (at->getScope()->getSubprogram()->getName().starts_with("fenceline_carry")) return true;
  }
  return false;
}

void lower_accesses(Unit& unit, Function& function, const std::vector<GlobalVariable*>& shared) {
  const auto emit = [&](Builder& builder, Site site, Operands operands) {
    if (const auto* address = dyn_cast_or_null<PtrToIntInst>(operands.address)) {
      site.shared_variable = shared_variable_of(address->getPointerOperand(), shared);
    }
    return emit_suspension(unit, builder, std::move(site), operands);
  };
  for (Instruction* instruction : instructions_of(function)) {
    const std::optional<PlainAccess> access = marked_access(*instruction);
    if (!access) {
      lower_atomic(unit, *instruction, Side::kDevice, emit);
      continue;
    }
    const LoadInst* load = access->to ? nullptr : load_after(*instruction);
    Site site{.nontemporal = access->nontemporal,
              .redundant = is_from_triton(*function.getParent()),
              .in_transfer = is_in_transfer(*instruction),
              .tallies = load && is_tally(*load)};
    if (!access->from || !access->to) {
      site.shared_variable = shared_variable_of(access->from ? access->from : access->to, shared);
    }
    Builder builder(instruction);
    emit_check(builder, "fenceline_", unit.emit_site(builder, site), *access);
    instruction->eraseFromParent();
  }
}

KernelInfo describe(Unit& unit, Function& kernel) {
  KernelInfo info{.symbol = kernel.getName().str(),
                  .name = readable_name(kernel.getName()),
                  .wave_size = unit.manifest.wave_size,
                  .pointers = unit.types.pointers_of(kernel)};
  info.max_threads = most_threads_of(kernel).value_or(info.max_threads);
  for (const Instruction* instruction : instructions_of(kernel)) {
    const auto site = suspension_site(*instruction);
    info.has_atomics |= site && is_atomic(unit[*site].op);
    info.signals |= site && may_signal(unit[*site].op);
  }
  return info;
}

// Those that a kernel may call through a pointer.
void list_functions(Unit& unit, Module& device, DeviceSymbols& symbols) {
  for (Function* function : definitions_in(device)) {
    if (is_kernel(*function) || !function->hasAddressTaken()) continue;
    // Linking finds it by a name that no host function has.
    auto* alias = GlobalAlias::create(GlobalValue::ExternalLinkage, "fenceline.function", function);
    symbols.functions.push_back(alias->getName().str());
  }
  unit.manifest.functions = symbols.functions.size();
}

// Returns the function's twin, if it can have one.
Function* follow_unwritten(Unit& unit, Function& function) {
  Function* twin = make_twin(function);
  if (twin) track_unwritten(unit, *twin, Side::kDevice);
  notice_unset_locals(function);
  return twin;
}

void instrument(Unit& unit, Function& function, const DeviceGlobals& globals,
                MathLibraries& libraries, DeviceSymbols& symbols) {
  const bool kernel = is_kernel(function);
  const size_t first_site = unit.manifest.sites.size();
  if (kernel) expose_pointer_arguments(function);
  if (kernel) unit.sources.push_back(source_graph(function));
  lower_assembly(unit, function);
  lower_barriers_and_waits(unit, function);
  saturate_halves(function);
  lower_calls(unit, function, libraries);
  settle_contraction(function);
  lower_accesses(unit, function, globals.shared_in(function));
  if (!kernel) refuse_suspensions(unit, function);
  if (kernel) mark_barrier_conditions(unit, function);

  share_casts_of_variables(function);
  normalize_loops(function);
  if (kernel) add_joins(unit, function);
  add_back_edges(unit, function, kernel);
  if (kernel) number_positions(unit, function);
  hoist_strided_reads(function);
  if (kernel) read_arguments_in_place(function);
  check_private_bounds(unit, function);
  globals.expand_constants(&function);

  if (!kernel) {
    globals.rebind(function);
    follow_unwritten(unit, function);
    quicken_checks(unit, function);
    keep_counters_in_registers(function);
    return;
  }
  KernelInfo info = describe(unit, function);
  info.first_site = first_site;
  info.sites = unit.manifest.sites.size() - first_site;
  const std::vector<uint64_t> written_words = written_words_of(function);
  globals.describe_shared(function, info);
  globals.rebind(function);
  Function* twin = follow_unwritten(unit, function);
  symbols.wave_kernels.push_back(copy_for_wave_code(function));
  quicken_checks(unit, function);
  keep_counters_in_registers(function);
  Function* entry = make_entry(function, info.arguments);
  make_coroutine(unit, *entry);
  for (const auto& [argument, words] : zip(info.arguments, written_words))
    argument.written_words = words;
  if (std::vector<Argument> same; twin) {
    twin = make_entry(*twin, same);
    make_coroutine(unit, *twin);
    pair_up(*entry, *twin);
  }
  symbols.kernels.push_back(entry->getName().str());
  unit.manifest.kernels.push_back(std::move(info));
}

}  // namespace

DeviceSymbols translate_device(Unit& unit, Module& device, const Module& host) {
  note_unset_locals(device);
  flatten(device);
  DeviceGlobals globals(unit, device);
  MathLibraries libraries(device.getContext());
  DeviceSymbols symbols;
  list_functions(unit, device, symbols);
  for (Function* function : definitions_in(device)) {
    instrument(unit, *function, globals, libraries, symbols);
  }
  globals.finish(symbols);

  const std::vector<Function*> instrumented = definitions_in(device);
  libraries.link_into(device);
  for (Function* function : definitions_in(device)) {
    if (!is_contained(instrumented, function)) {
      promote_locals(*function);
      lower_calls(unit, *function, libraries);
      settle_contraction(*function);
    }
    lower_gpu_layout(unit, *function);
  }

  retarget(device, host);
  for (const std::string& kernel : symbols.kernels) mark_as_lane_code(*device.getFunction(kernel));
  make_wave_code(unit, device, symbols.wave_kernels);
  return symbols;
}

}  // namespace fenceline::compiler
